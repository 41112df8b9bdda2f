// Package porttest tests that a kernel in Go does what its CUDA original does. "simt port -test" writes such tests.
//
//	func TestBlur(t *testing.T) {
//		porttest.Run(t, porttest.Case[Blur]{PTX: "testdata/blur.ptx", Kernel: "blur"})
//	}
//
// It runs the original's PTX and the port on the same inputs, and compares every buffer, surface and device variable, and
// what they print. It guesses the inputs and the launch, and a [Case] may give any of them instead.
//
// A run counts only if the original has no error in it, gives one result under different schedules, and changes some
// value to one that is no NaN. A test with no such run is skipped, and says what the original did.
package porttest

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/ptx"
	"github.com/simt/simt/internal/memo"
)

// A Case is a port and its original. K is a struct with a field for each of the original's parameters, in their order,
// and perhaps one more that is named Globals. Only PTX and Kernel must be set.
type Case[K any] struct {
	PTX    string // the file's path from the package's directory
	Kernel string // the original's name, as for [ptx.Module.Kernel]

	// Config is the launch. Each of Grid, Block and SharedBytes is guessed if it is zero.
	Config grid.Config

	// Setup may replace any of k's fields, which hold guesses: buffers of 65,536 seeded values, and one size for every
	// integer. It is called for each run, and must do the same each time. Its buffers must have been written in full.
	Setup func(d *grid.Device, k *K)

	// NewGlobals is the port's function of that name, and Variables has the CUDA name of each field of its result.
	// Their initial values are compared too. Then constants and arrays that are all zero are given guesses.
	NewGlobals any
	Variables  map[string]string

	// Tolerance is how far a float may be from the original's, as a share of its size, or of the median size of its
	// buffer's results if that is more. The default is [DefaultTolerance], and a half may always be two steps away.
	// With [Exact] every value must be equal.
	Tolerance float64
}

const (
	// DefaultTolerance allows for fused products, approximate functions, and sums in another order.
	DefaultTolerance = 1e-4
	// Exact is the tolerance that allows nothing. Any NaN still equals any other.
	Exact = -1
)

// Run compares a port with its original: simulated with every checker on, natively, and natively without any code
// from "simt gen". It logs the runs that counted. It skips the test if the PTX file is missing.
func Run[K any, P interface {
	*K
	grid.Kernel
}](t testing.TB, c Case[K]) {
	t.Helper()
	m, err := load(c.PTX)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf(`needs %s, the original's PTX: run "simt port -test" again where nvcc can compile the source`, c.PTX)
	} else if err != nil {
		t.Fatal(err)
	}
	info, err := m.Lookup(c.Kernel)
	if err != nil {
		t.Fatal(err)
	}
	if info.Err != nil {
		t.Skipf("the original cannot run here: %v", info.Err)
	}
	p := &pair{
		module: m, original: info, config: c.Config, variables: c.Variables, tolerance: cmp.Or(c.Tolerance, DefaultTolerance),
		newPort: func() grid.Kernel { return P(new(K)) }, newGlobals: reflect.ValueOf(c.NewGlobals),
		setup: func(d *grid.Device, k grid.Kernel) {
			if c.Setup != nil {
				c.Setup(d, k.(P))
			}
		},
	}
	s := &search{pair: p, log: t.Logf, onlyGuesses: c.Setup == nil}
	switch err := s.run(); {
	case err != nil:
		t.Fatal(err)
	case s.compared == 0:
		t.Skip(s.excuse())
	}
}

// modules has the files that have been loaded, by their absolute paths. One often serves dozens of tests.
var modules memo.Table

func load(file string) (*ptx.Module, error) {
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	once := memo.Get(&modules, path, func() func() (*ptx.Module, error) {
		return sync.OnceValues(func() (*ptx.Module, error) { return ptx.Load(workingDirectory{}, filepath.ToSlash(file)) })
	})
	return once()
}

// workingDirectory also has the files above it, so that PTX is known to be stale wherever its source lies.
type workingDirectory struct{}

func (workingDirectory) Open(name string) (fs.File, error) { return os.Open(filepath.FromSlash(name)) }
