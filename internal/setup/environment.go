package setup

import (
	"os"
	"strings"
	"sync"

	"github.com/simt/simt/internal/core"
)

const (
	compiledVariable = "SIMT_COMPILED"
	vectorsVariable  = "SIMT_VECTORS"
)

// ReadEnvironment sets the defaults that environment variables give.
func (s *Settings) ReadEnvironment() error {
	switch value := os.Getenv(compiledVariable); value {
	case "", "on":
	case "off":
		s.Compiled = core.NeverCompiled
	case "require":
		s.Compiled = core.RequireCompiled
	default:
		return core.Errorf(core.BadArgument, "%s is %q, and must be on, off or require", compiledVariable, value)
	}
	if value := os.Getenv(vectorsVariable); value != "on" {
		s.Vectors = core.Vectors(value)
		if err := s.Vectors.Validate(vectorsVariable); err != nil {
			return err
		}
	}
	return checkNamesOnce()
}

var checkNamesOnce = sync.OnceValue(func() error { return CheckNames(os.Environ(), compiledVariable, vectorsVariable) })

// CheckNames refuses a variable that starts as a known one does, and is not it.
// Other names that start with SIMT_ may be the user's own.
func CheckNames(environment []string, known ...string) error {
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		for _, right := range known {
			const telling = len("SIMT_") + 4
			if len(right) < telling {
				continue // too many names of the user's own would start so
			}
			start := strings.TrimSuffix(right[:telling], "S") // SIMT_RUN is a slip too
			if value != "" && name != right && strings.HasPrefix(name, start) {
				return core.Errorf(core.BadArgument, "there is no setting %s: did you mean %s?", name, right)
			}
		}
	}
	return nil
}
