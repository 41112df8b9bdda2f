package vector

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// Other running threads see a thread's volatile accesses, its atomics and its fences. Vector code makes each for all
// its lanes before it goes on, which is an order that a GPU may take too. No loop that polls comes this far.

// update flattens an atomic. One that only loads or only stores is relaxed, as a volatile access is.
func (f *flattener) update(s *ir.Update) {
	switch {
	case s.Op == op.Load && s.Old == nil:
	case s.Op == op.Load:
		f.stmt(&ir.Load{Dst: s.Old, Mem: s.Mem, Index: s.Index, Site: s.Site, Volatile: true})
	case s.Op == op.Store:
		f.stmt(&ir.Store{Mem: s.Mem, Index: s.Index, Value: s.Value, Site: s.Site, Volatile: true})
	default:
		at := f.cells(&ir.Index{X: s.Mem, I: s.Index})[0]
		s.Mem, s.Index, s.Value = at.mem, at.index, f.scalar(s.Value)
		if s.Compare != nil {
			s.Compare = f.scalar(s.Compare)
		}
		f.emit(s)
		if old := s.Old; old != nil {
			s.Old = &ir.Var{T: old.T}
			f.assign(old, []ir.Expr{s.Old})
		}
	}
}

// allowFor makes the accesses to a slice volatile, if they are to be, until its result is called.
func (f *flattener) allowFor(slice *ir.Var, isVolatile bool) (end func()) {
	if isVolatile {
		t := ir.Elem(slice.T)
		if !isScalar(t) && !slice.Shared && len(leavesOf(t)) > 1 && sizeOf(t) <= 8 {
			decline("vector code would take this volatile value apart; to avoid that, View the buffer as one of integers")
		}
		f.volatile = slice
	}
	return func() { f.volatile = nil }
}

// refuseWarpSynchronous keeps scalar the code that was written for warps in lockstep, with volatile shared memory in
// place of SyncWarp. What it gives would depend on the width of the vectors.
func (l *loop) refuseWarpSynchronous() {
	for s := range ir.All(l.body...) {
		store, ok := s.(*ir.Store)
		if !ok || !store.Volatile || !store.Mem.Shared {
			continue
		}
		for _, later := range mayFollow(l.body, store) {
			if load, ok := later.(*ir.Load); ok && load.Volatile && load.Mem == store.Mem && !ir.Equal(load.Index, store.Index) {
				declineAt(load, "threads may see one another's volatile stores; to avoid that, put SyncWarp between them and this load")
			}
		}
	}
}

// mayFollow returns the statements of a list, at any depth, that a thread may run after one of them.
func mayFollow(list []ir.Stmt, first ir.Stmt) (later []ir.Stmt) {
	started := false
	for s := range ir.All(list...) {
		if started {
			later = append(later, s)
		}
		_, isLoop := s.(*ir.Loop)
		started = started || s == first || isLoop && slices.Contains(slices.Collect(ir.All(s)), first)
	}
	return later
}

// fence flattens a call, of which only a fence has a vector form.
func (f *flattener) fence(call *ir.Op) {
	var options []uint8
	for _, arg := range call.Args {
		if n, isConst := ir.IntValue(arg); isConst {
			options = append(options, uint8(n)) //nolint:gosec // an Option is a uint8
		}
	}
	scope, order, err := core.ParseOptions(options, core.SeqCst)
	isFence := call.Routine == ir.Library && call.Device.Info().Class == op.Fence
	if !isFence || len(options) < len(call.Args) || scope != 0 || err != nil {
		decline("%s", whyNoVectorForm(call))
	}
	if order != core.Relaxed {
		f.emit(call)
	}
}

// fence writes one fence for all the lanes.
func (e *emitter) fence(call *ir.Op) {
	if call.Device == op.FenceBlock { // one worker runs the whole block
		return
	}
	function := e.helper("Fence", fmt.Sprintf("(*%s.Lanes, uint64) { %[1]s.Fence() }", runtimeImport))
	e.act(isa.CallGo, 0, function, e.stage(0), e.register(linear{}))
}
