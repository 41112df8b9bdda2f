package grid

import "github.com/simt/simt/internal/core"

// compiledForm returns the generated function that runs a whole block of the launch's kernel, or nil.
func compiledForm(*core.Launch) func(*core.Thread) bool { return nil }
