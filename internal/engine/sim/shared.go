package sim

import (
	"runtime"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/garbage"
)

// Declared implements [core.Exec].
func (t *thread) Declared(_ *core.Thread, m *core.Mem) {
	if t.stopped {
		return
	}
	b := t.block.owning(m)
	name := b.name
	for _, c := range []byte(m.Name) {
		name = garbage.Scramble(name ^ uint64(c))
	}
	t.Stack = t.world.unwinder.Capture(event.Here(), &t.core)
	t.world.declare(t, t.block.launch.stream.device, m, name)
	bufferOf(m).Block = &b.Block
	b.core.Redeclared = redeclared
	b.launch.noteStatic(b.core.StaticBytes())

	d := &bufferOf(m).declaration
	if d.stack != t.Stack {
		d.stack, d.later = t.Stack, nil
	}
	if d.rank = t.Rank; b != t.block {
		d.stack = nil // the block has yet to make a call of its own
	}
}

// A declaration is the first call in a block that asked for a shared array.
type declaration struct {
	stack *event.Stack
	rank  int
	later *event.Stack // the last call that has been compared with it
}

// redeclared warns if two functions ask for one name. Here they get one array, and in CUDA each has its own.
func redeclared(c *core.Thread, m *core.Mem) {
	t, _ := c.Exec.(*thread)
	// To look at a stack takes time, and most threads make the same calls.
	// So past the first block one lane stands for its warp.
	if t.stopped || (t.bit != 1 && t.block.Rank != 0) {
		return
	}
	d, stack := &bufferOf(m).declaration, t.world.unwinder.Capture(event.Here(), &t.core)
	if d.stack == nil {
		d.stack, d.rank = stack, t.Rank
	}
	if stack == d.later {
		return
	}
	d.later = stack
	first, second := declarer(d.stack), declarer(stack)
	sameLine := first.File == second.File && first.Line == second.Line
	if sameLine || functionOf(first) == functionOf(second) || (!core.IsUserFrame(first) && !core.IsUserFrame(second)) {
		return
	}

	names := []string{functionOf(first), functionOf(second)}
	slices.Sort(names) // so that the warning is the same, whichever came first
	f := core.Errorf(core.BadShared, "%s and %s both declare %q, and get one array", names[0], names[1], m.Name)
	f.Buffer = m.Name
	f.Severity, f.Kernel = core.Warning, c.Launch.Name()
	f.Sites = []core.Site{t.block.threads[d.rank].Site("declare", d.stack), t.Site("declare", stack)}
	f.Detail = "Within a block one name is one array. In CUDA, each function's __shared__ variable is its own."
	f.Fix = "give each its own name; or if one array is meant, " +
		"declare it in one function, and pass it on or call that function."
	t.block.launch.stream.device.warnOnce(t, f)
}

// declarer returns the frame that called package sharedmem.
func declarer(s *event.Stack) runtime.Frame {
	if i := slices.IndexFunc(s.Frames(), event.IsKernelFrame); i >= 0 {
		return s.Frames()[i]
	}
	return runtime.Frame{}
}

// functionOf returns a frame's function without its path.
// The body of a loop over an iterator counts as the function around it.
func functionOf(f runtime.Frame) string {
	name, _, _ := strings.Cut(f.Function[strings.LastIndexByte(f.Function, '/')+1:], "-range")
	return name
}
