package irtest

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A Launch is a row of blocks, and the kernel's arguments. out and totals start as zeros, as many as In has elements.
type Launch struct {
	Blocks int
	Block  [3]int // a 0 stands for 1
	N, M   int
	In     []int

	// Steps is how many statements it may run in all.
	Steps int
}

// A Result is what a launch left in memory, or else its fault.
type Result struct {
	Out, Totals []int
	Fault       string
}

// The errors that are not the compiler's fault.
var (
	ErrTooLong  = errors.New("the launch takes too many steps")
	ErrDeclined = errors.New("the kernel does not serve this launch")
)

// A fault is the panic by which a kernel fails, as it is meant to.
type fault string

// Run interprets a launch: one block after another, and the threads of each in order from one wait to the next.
// It is an error to do what generated code does not check, such as to read outside a Mem, or to read a variable
// that has no value.
func Run(k *ir.Kernel, l Launch) (r Result, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case fault:
			r = Result{Fault: string(p)}
		case error:
			err = p
		default:
			panic(p)
		}
	}()
	in, out, totals := make([]value, len(l.In)), make([]value, len(l.In)), make([]value, len(l.In))
	for i, n := range l.In {
		in[i] = number(n)
	}
	b := &block{k: k, steps: l.Steps, size: 1, vars: map[*ir.Var]value{}}
	b.vars[k.Receiver] = value{parts: []value{number(l.N), number(l.M), {parts: in}, {parts: out}, {parts: totals}}}
	for d := range 3 {
		b.dim[d] = max(l.Block[d], 1)
		b.size *= b.dim[d]
		b.vars[k.BlockDim[d]] = number(b.dim[d])
		b.vars[k.BlockIdx[d]] = number(0)
		b.vars[k.GridDim[d]] = number(1)
	}
	b.vars[k.Size] = number(b.size)
	b.vars[k.GridDim[0]] = number(l.Blocks)
	b.exited = make([]value, b.size)

	b.own().list(k.Setup)
	for ; b.index < l.Blocks; b.index += b.taken {
		for b.offered, b.taken = l.Blocks-b.index, 0; b.taken == 0; b.offered-- {
			b.taken = 1
			b.run()
		}
	}
	for _, flush := range b.flushes {
		flush()
	}
	for i := range l.In {
		r.Out = append(r.Out, out[i].int())
		r.Totals = append(r.Totals, totals[i].int())
	}
	return r, nil
}

// A block is a worker, at one of its blocks.
type block struct {
	k           *ir.Kernel
	index, size int
	dim         [3]int
	steps       int // that are left
	vars        map[*ir.Var]value
	threads     []*thread
	flushes     []func()

	offered, taken int // blocks that may run as one, and that have

	exited     []value
	first, end int  // the running threads
	turns      int  // that warps have had
	bailed     int  // the thread at which a trial gave up, plus 1
	stalled    bool // a thread loop has left threads to the next Machine
}

// A thread runs statements. The block's own code runs as one whose rank is -1.
type thread struct {
	*block
	rank int
	vars map[*ir.Var]value

	call   *call // what it waits for
	result value
	pause  func() // in the program of one thread: returns once the call is complete
	at     int    // in a Machine: the wait to go on from
	left   bool   // it has reached the Machine's end
}

func (b *block) own() *thread { return &thread{block: b, rank: -1, vars: b.vars} }

func (t *thread) gone() bool { return t.exited[t.rank].bits != 0 }

func (b *block) run() {
	b.vars[b.k.BlockIdx[0]] = number(b.index)
	b.first, b.end, b.threads = 0, b.size, nil
	clear(b.exited)
	for rank := range b.size {
		t := &thread{block: b, rank: rank, vars: map[*ir.Var]value{}}
		for d, index := range b.indexOf(rank) {
			t.vars[b.k.Thread[d]] = number(index)
		}
		t.vars[b.k.Rank] = number(rank)
		b.threads = append(b.threads, t)
	}
	hasLoops := ir.Has[*ir.Threads](b.k.Body...)
	switch {
	case !hasLoops && ir.Has[*ir.Wait](b.k.Body...):
		b.runCoroutines(b.k.Body, func(t *thread) { b.exited[t.rank] = truth(true) })
	case hasLoops || ir.Has[*ir.Machine](b.k.Body...) || ir.Contains(b.k.Body, isBlocksPart):
		b.own().list(b.k.Body)
	default:
		for _, t := range b.threads {
			t.list(b.k.Body)
		}
	}
}

// isBlocksPart reports whether s is a call that only the program of a block makes.
func isBlocksPart(s ir.Stmt) bool {
	call, ok := s.(*ir.Op)
	return ok && call.Routine >= ir.SyncGrid && call.Routine != ir.Spin
}

func (b *block) indexOf(rank int) [3]int {
	return [3]int{rank % b.dim[0], rank / b.dim[0] % b.dim[1], rank / b.dim[0] / b.dim[1]}
}

// abandoned is the panic that unwinds a waiting thread, once another has ended the launch.
type abandoned struct{}

// runCoroutines runs statements that hold waits, for the threads that have not left.
func (b *block) runCoroutines(body []ir.Stmt, atEnd func(*thread)) {
	resume := make([]func() (struct{}, bool), b.size)
	for rank, t := range b.threads {
		next, stop := iter.Pull(func(yield func(struct{}) bool) {
			defer func() {
				if p := recover(); p != nil && p != (abandoned{}) {
					panic(p)
				}
			}()
			t.pause = func() {
				if !yield(struct{}{}) {
					panic(abandoned{})
				}
			}
			t.list(body)
			atEnd(t)
		})
		defer stop()
		resume[rank] = next
	}
	b.schedule(func(t *thread) { resume[t.rank]() })
}

func (t *thread) read(v *ir.Var) value {
	if x, ok := t.vars[v]; ok {
		return x
	}
	if x, ok := t.block.vars[v]; ok {
		return x
	}
	panic(fmt.Errorf("%s is read before it is assigned", ir.PrintExpr(v)))
}

func (t *thread) eval(e ir.Expr) value { return env(t.read).eval(e) }

func (t *thread) holds(cond ir.Expr) bool { return t.eval(cond).bits != 0 }

// The targets of a Return, and of a Guard that gives up a trial.
var returned, gaveUp = &ir.Label{}, &ir.Label{}

// list runs statements, and returns the label that they jumped to, if any.
func (t *thread) list(list []ir.Stmt) *ir.Label {
	for _, s := range list {
		if jump := t.stmt(s); jump != nil {
			return jump
		}
	}
	return nil
}

func (b *block) step() {
	if b.steps--; b.steps < 0 {
		panic(ErrTooLong)
	}
}

func (t *thread) stmt(s ir.Stmt) (jump *ir.Label) {
	t.step()
	switch s := s.(type) {
	case *ir.Assign:
		t.assign(s.Dst, t.eval(s.Src))
	case *ir.Load:
		t.vars[s.Dst] = *t.element(s.Mem, s.Index)
	case *ir.Store:
		*t.element(s.Mem, s.Index) = t.eval(s.Value)
	case *ir.Update:
		t.update(s)
	case *ir.Guard:
		if !t.holds(s.Cond) {
			return t.fail(s.Fail)
		}
	case *ir.Op:
		for i, result := range t.routine(s, env(t.read).evalAll(s.Args)) {
			t.vars[s.Dsts[i]] = result
		}
	case *ir.Wait:
		t.wait(s)
	case *ir.If:
		if t.holds(s.Cond) {
			return t.list(s.Then)
		}
		return t.list(s.Else)
	case *ir.Loop:
		for jump == nil && t.holds(s.Cond) {
			t.step()
			jump = t.list(s.Body)
		}
	case *ir.Block:
		jump = t.list(s.Body)
	case *ir.Break:
		return s.Label
	case *ir.Return:
		return returned
	case *ir.Threads:
		t.threadLoop(s)
	case *ir.Machine:
		if t.rank >= 0 { // it has yet to be cut, and only marks a region
			return t.list(s.Body)
		}
		t.machine(s)
	}
	if jump == ir.LabelOf(s) {
		return nil
	}
	return jump
}

// update runs an atomic on an int.
func (t *thread) update(s *ir.Update) {
	element := t.element(s.Mem, s.Index)
	old := *element
	a := core.Atomic{Access: core.Access{Size: 8}, Op: s.Op, Numeric: core.Signed, Value: core.Bits{Lo: t.eval(s.Value).bits}}
	if s.Compare != nil {
		a.Compare.Lo = t.eval(s.Compare).bits
	}
	element.bits = a.Apply(core.Bits{Lo: old.bits}).Lo
	t.vars[s.Old] = old
}

func (t *thread) element(mem *ir.Var, index ir.Expr) *value {
	return t.read(mem).at(t.eval(index).int())
}

func (t *thread) assign(dst ir.Expr, x value) {
	var whole ir.Expr
	var part int
	switch dst := dst.(type) {
	case *ir.Var:
		t.vars[dst] = x
		return
	case *ir.Field:
		whole, part = dst.X, dst.N
	case *ir.Index:
		whole, part = dst.X, t.eval(dst.I).int()
	}
	if ir.IsMem(whole.Type()) {
		*t.eval(whole).at(part) = x
		return
	}
	changed := env(t.read).expanded(whole)
	*changed.at(part) = x
	t.assign(whole, changed)
}

// fail runs the report of a Guard that does not hold.
func (t *thread) fail(report *ir.Op) *ir.Label {
	if report.Routine == ir.Bail {
		t.routine(report, env(t.read).evalAll(report.Args))
		return gaveUp
	}
	rank := t.rank
	if rank < 0 {
		rank = t.first
	}
	panic(fault(fmt.Sprintf("block %d, thread %d, line %d", t.index, rank, report.Site)))
}

func (t *thread) wait(w *ir.Wait) {
	operand := func(e ir.Expr) value {
		if e == nil {
			return value{}
		}
		return t.eval(e)
	}
	if w.Why == ir.Trial { // before it is cut, a trial never gives up
		t.vars[w.Dst] = number(-1)
		return
	}
	t.call = &call{id: w.Device, mask: uint32(operand(w.Mask).bits), value: operand(w.Value)}
	t.call.lane, t.call.width = operand(w.Lane).int(), operand(w.Width).int()
	t.pause()
	t.vars[w.Dst] = t.result
}

func (t *thread) threadLoop(s *ir.Threads) {
	if s.Lockstep {
		t.lockstep(s, t.ranksOf(s))
		return
	}
	if t.taken > 1 {
		t.wideLoop(s)
		return
	}
	for _, rank := range t.ranksOf(s) {
		if t.runThread(rank, s) == gaveUp {
			return
		}
	}
}

// wideLoop runs a loop for several blocks at once. Its threads have no rank, unless that is their x.
func (t *thread) wideLoop(s *ir.Threads) {
	for _, index := range t.indicesOf(s) {
		if index[0] < 0 || index[0] >= min(t.taken*t.size, ir.MaxThreads) {
			panic(fmt.Errorf("a loop over %d blocks runs column %d", t.taken, index[0]))
		}
		wide := &thread{block: t.block, vars: map[*ir.Var]value{}}
		for d := range 3 {
			wide.vars[t.k.Thread[d]] = number(index[d])
		}
		wide.list(s.Body)
	}
}

// ranksOf lists the threads within a loop's bounds.
func (t *thread) ranksOf(s *ir.Threads) (ranks []int) {
	for _, index := range t.indicesOf(s) {
		ranks = append(ranks, (index[2]*t.dim[1]+index[1])*t.dim[0]+index[0])
	}
	return ranks
}

func (t *thread) indicesOf(s *ir.Threads) (indices [][3]int) {
	lo, hi, step := [3]int{}, [3]int{1, 1, 1}, 1
	for d := range t.k.Dims {
		lo[d], hi[d] = t.eval(s.Lo[d]).int(), t.eval(s.Hi[d]).int()
	}
	if s.Step != nil {
		step = t.eval(s.Step).int()
	}
	for z := lo[2]; z < hi[2]; z++ {
		for y := lo[1]; y < hi[1]; y++ {
			for x := lo[0]; x < hi[0]; x += step {
				t.step()
				indices = append(indices, [3]int{x, y, z})
			}
		}
	}
	return indices
}

// lockstep runs a loop that keeps its warp calls, one warp after another, or else gives up.
func (b *block) lockstep(s *ir.Threads, ranks []int) {
	whole := len(ranks)%core.WarpSize == 0 && (b.k.Dims == 1 || b.dim[0]%core.WarpSize == 0)
	for i, rank := range ranks {
		whole = whole && rank%core.WarpSize == i%core.WarpSize && !b.threads[rank].gone()
	}
	// The back end may decline, so try both answers.
	if !whole || b.index%2 == 1 {
		b.bailed = b.first + 1
		return
	}
	for warp := range slices.Chunk(ranks, core.WarpSize) {
		for _, t := range b.threads {
			t.left = !slices.Contains(warp, t.rank)
		}
		b.runCoroutines(s.Body, func(t *thread) { t.left = true })
	}
	for _, t := range b.threads {
		t.left = false
	}
}

// runThread runs one thread's part of a loop, even if it has exited: to pass it over is the program's job.
func (b *block) runThread(rank int, s *ir.Threads) *ir.Label {
	if rank < 0 || rank >= b.size {
		panic(fmt.Errorf("a loop runs thread %d of %d", rank, b.size))
	}
	t := b.threads[rank]
	if t.left { // by a Return, which is there only while the kernel is being cut
		return nil
	}
	jump := t.list(s.Body)
	t.left = jump == returned
	return jump
}

func (b *block) machine(s *ir.Machine) {
	if b.stalled { // the others have come to its end already
		for _, t := range b.threads {
			t.left = t.at == 0
		}
		b.stalled = false
	}
	b.schedule(func(t *thread) {
		t.list(s.Body)
		if t.call == nil && !t.left && !t.gone() {
			panic(fmt.Errorf("thread %d leaves a Machine without saying why", t.rank))
		}
	})
	for _, t := range b.threads {
		t.at, t.left = 0, false
	}
}
