package event

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/core"
)

//go:noinline
func capture(u *Unwinder) *Stack { return u.Capture(Here(), new(core.Thread)) }

//go:noinline
func locals(u *Unwinder) uint64 { return u.Capture(Here(), new(core.Thread)).Locals() }

func inlined(u *Unwinder) *Stack { return capture(u) }

func TestOneChainIsOneStack(t *testing.T) {
	var u, other Unwinder
	var got []*Stack
	var line int
	kernel := func(*core.Thread) {
		for _, u := range []*Unwinder{&u, &other} {
			got = append(got, inlined(u))
		}
		got = append(got, inlined(&u))
		_, _, line, _ = runtime.Caller(0)
	}
	Root(&core.Launch{Program: core.Program{Thread: kernel}}, nil)

	assert.Same(t, got[0], got[1])
	assert.NotSame(t, got[0], got[2], "a helper does not hide its caller")
	assert.Same(t, got[2], StackAt(got[2].Slot))

	frames := got[2].Frames()
	assert.Contains(t, frames[0].Function, "inlined")
	assert.Equal(t, line-1, frames[1].Line)
	assert.Len(t, frames, 2, "it ends at the kernel")
}

func TestLocalsSeeACounter(t *testing.T) {
	var u Unwinder
	if locals(&u) == 0 {
		t.Skip("no frame pointers")
	}
	seen := map[uint64]bool{}
	Root(&core.Launch{Program: core.Program{Thread: func(*core.Thread) {
		for range 100 {
			seen[locals(&u)] = true
		}
	}}}, nil)
	assert.Len(t, seen, 100)
}
