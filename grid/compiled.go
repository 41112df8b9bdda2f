package grid

import "github.com/simt/simt/internal/core"

// WithoutCompiled makes a native device ignore the code of "simt gen". Results
// and faults are the same either way. The environment variable SIMT_COMPILED=off
// makes this the default.
func WithoutCompiled() Option { return compileMode(core.NeverCompiled) }

// RequireCompiled makes it an [Unsupported] fault, which says why, for a kernel
// type to run uncompiled on a native device: because it has no generated code,
// that code is stale, or it does not serve the launch. Functions still run. The
// environment variable SIMT_COMPILED=require makes this the default.
func RequireCompiled() Option { return compileMode(core.RequireCompiled) }

func compileMode(m core.CompileMode) Option {
	return Option{func(o *core.Options) { o.Extra = append(o.Extra, m) }}
}

// compiledForm returns the generated function that runs a whole block of the launch's kernel, or nil.
func compiledForm(l *core.Launch) func(*core.Thread) bool {
	mode := l.Device.CompileMode()
	if mode == core.NeverCompiled {
		return nil
	}
	var run func(*core.Thread) bool
	why := core.ErrNoCode
	if core.Compile != nil {
		run, why = core.Compile(l)
	}
	if run != nil || mode != core.RequireCompiled {
		return run
	}
	return func(t *core.Thread) bool {
		t.Fail("launch", core.NotCompiled(why))
		return false
	}
}
