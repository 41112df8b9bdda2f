package corpus

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/genv1"
)

// A case is a function of a *trace and the thread's index, under the directive //corpus:OUTCOME.
// The test that builds this package writes a kernel for each, and the list of them.
type testCase struct {
	name    string
	outcome expectation
	kernel  func(args) grid.Kernel
}

type expectation int

const (
	agrees      expectation = iota // it is compiled, and gives what it gives uncompiled
	faults                         // it is compiled, and has the same fault
	refused                        // it is not compiled
	inDoubt                        // it agrees, but does not run compiled in a build that fuses
	inDoubtOnV3                    // the same, but only on amd64
)

const caseThreads = 32

// A trace stores the values that a case gives it, one after another.
type trace struct {
	t   *grid.Thread
	out grid.Buffer[int32]
	n   int
}

func (r *trace) add(v int32) {
	r.out.Store(r.t, r.n*caseThreads+r.t.GlobalX(), v)
	r.n++
}

func (r *trace) float(x float32) { r.add(int32(math.Float32bits(x))) }

func (r *trace) double(x float64) { r.add(int32(math.Float64bits(x))) }

func (r *trace) truth(p bool) {
	v := int32(2)
	if p {
		v = 1
	}
	r.add(v)
}

func TestCases(t *testing.T) {
	fuses := runtime.GOARCH != "amd64" || !genv1.Unfused
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			config := blocks(1, caseThreads)
			want, fault := outcome(config, 0, c.kernel, grid.WithoutCompiled())
			require.Equal(t, c.outcome == faults, fault != nil, "uncompiled: %v", fault)
			for _, vectors := range everyTarget() {
				got, err := outcome(config, 0, c.kernel, grid.RequireCompiled(), vectors)
				switch {
				case c.outcome == refused:
					require.ErrorContains(t, err, "no generated code")
				case c.outcome == inDoubt && fuses, c.outcome == inDoubtOnV3 && !genv1.Unfused:
					require.ErrorContains(t, err, "may fuse")
				default:
					require.Equal(t, fmt.Sprint(fault), fmt.Sprint(err))
					for at := 0; at < len(want); at += caseThreads {
						assert.Equal(t, want[at:][:caseThreads], got[at:][:caseThreads], "value %d", at/caseThreads)
					}
				}
			}
		})
	}
}
