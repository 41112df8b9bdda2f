package genv1

import (
	"bytes"
	"fmt"
	"runtime"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// A Block runs the blocks of one launch, one after another.
type Block struct {
	t    *core.Thread // stands for whichever thread is running
	site int

	kernel  *entry
	launch  *core.Launch
	run     func() // nil if the code does not serve this launch
	size    int
	vectors targets
	spins   int
	bailed  int // the thread that a loop was given up at, plus 1
	stalls  []stall
	merging merging

	// The running threads are those from first up to end that have not exited.
	// They are the whole block's, or during its turn one warp's.
	first, end int
	warp       int // how many warps have had their turn
	exited     []uint8
	anyExited  bool

	arguments []core.View[byte] // the memory of the kernel's fields
	watched   []*core.Handle
	volatile  []*core.Handle // the volatile ones among the arguments, once for each field whose accesses are plain
	queues    []*Queue
	machine   *machine
}

func (e *entry) run(t *core.Thread) bool {
	b, ok := t.Block.Frame.(*Block)
	if !ok || b.launch != t.Launch {
		b = &Block{t: t, site: -1, kernel: e, launch: t.Launch, size: t.BlockDim.Count(), vectors: targetsOf(t.Launch.Device)}
		t.Block.Frame, t.Block.Site, t.Block.Flush = b, nil, nil
		if e.yieldsToCoverage(t.Launch.Device) {
			return false
		}
		if err := b.setUp(); err == nil {
			t.Block.Site = b.locate
		} else if t.Launch.Device.Compiled == core.RequireCompiled {
			t.Fail("launch", core.NotCompiled(err))
		}
	}
	if b.run == nil {
		return false
	}
	if b.anyExited {
		clear(b.exited)
	}
	b.t, b.first, b.end, b.anyExited = t, 0, b.size, false
	b.run()
	return true
}

// setUp runs the kernel's Setup. A fault in it only means that the launch runs
// uncompiled, which then reports the fault if a thread gets that far.
func (b *Block) setUp() (err error) {
	exec := b.t.Exec
	b.t.Exec = trial{exec}
	defer func() {
		b.t.Exec = exec
		if p := recover(); p != nil {
			err = fmt.Errorf("its generated code does not serve this launch: %v", p)
		}
	}()
	setup := b.kernel.Setup
	if generic, ok := b.launch.Kernel.(interface{ SimtSetupV1(*Block) func() }); setup == nil && ok {
		setup = generic.SimtSetupV1
	}
	run := setup(b)
	insist(!core.RaceEnabled || len(b.volatile) == 0, "an argument is volatile, and Go's race detector would take its accesses for plain ones")
	b.run = run
	return nil
}

// A trial turns faults into panics.
type trial struct{ core.Exec }

func (trial) Fault(_ *core.Thread, f core.Finding) { panic(f.Message) }

// locate completes the thread's index, and returns the stack that the uncompiled kernel would have.
func (b *Block) locate() []runtime.Frame {
	b.t.ThreadIdx = b.t.BlockDim.At(b.t.Rank())
	return b.kernel.frames(b.site)
}

// Thread returns the running thread. Its ThreadIdx is good only for Rank.
func (b *Block) Thread() *grid.Thread { return publicThread(b.t) }

// At says which thread is about to make a call that may fault, and at which of the kernel's Sites.
func (b *Block) At(site, rank int) *grid.Thread {
	b.site, b.t.ThreadIdx.X = site, rank
	return publicThread(b.t)
}

// Size returns the number of threads in a block.
func (b *Block) Size() int { return b.size }

// First returns the lowest rank among the running threads.
func (b *Block) First() int { return b.first }

// Stopped reports whether the launch is being torn down.
func (b *Block) Stopped() bool { return b.t.Key == core.Stopped }

// StopFlag returns a word whose bits are all set once the launch is being torn down.
func (b *Block) StopFlag() *uint64 { return &b.t.Key }

// Poll does not return if the launch is being torn down.
func (b *Block) Poll() { b.t.Exec.Converge(b.t) }

// Stop ends a thread, at one of the kernel's Sites, once Stopped has reported true.
//
//go:noinline
func (b *Block) Stop(site, rank int) any {
	b.At(site, rank%b.size) // blocks that run as one count their threads on
	b.Poll()
	return Unreachable
}

// Bail says that a thread loop is given up before the thread of a rank has done anything.
func (b *Block) Bail(rank int) { b.bailed = rank + 1 }

// Bailed returns the rank that Bail was given since the last call, or -1.
func (b *Block) Bailed() int {
	rank := b.bailed - 1
	b.bailed = 0
	return rank
}

// Spin lets other blocks run now and then, in a loop that may wait for one.
func (b *Block) Spin() {
	const every = 16
	if b.spins++; b.spins%every != 0 {
		return
	}
	b.t.Exec.Sleep(b.t, 0)
	for _, h := range b.watched {
		if h.Key == 0 {
			b.t.Fail("atomic", h.Mem.CheckLive())
		}
	}
}

// SyncGrid is coop.SyncGrid, for the whole block.
func (b *Block) SyncGrid() { b.t.Exec.SyncGrid(b.t) }

// ClusterBarrier is an operation on the cluster's barrier, for the whole block.
func (b *Block) ClusterBarrier(id Op) { b.t.Exec.ClusterBarrier(b.t, op.ID(id)) }

// Exited returns a flag for each thread, which is set to 1 when it returns. Call Live after setting any.
func (b *Block) Exited() Mem[uint8] {
	if b.exited == nil {
		b.exited = make([]uint8, b.size)
	}
	return b.exited
}

// Live returns the range of ranks that holds the running threads, and whether all in it run.
func (b *Block) Live() (first, end int, dense bool) {
	if b.exited == nil || bytes.IndexByte(b.exited[b.first:b.end], 1) < 0 {
		return b.first, b.end, true
	}
	b.anyExited = true
	flags := b.exited[b.first:b.end]
	gone := bytes.IndexByte(flags, 0)
	if gone < 0 {
		b.end = b.first
		return b.first, b.end, true
	}
	flags = flags[gone:]
	n, run := bytes.Count(flags, []byte{0}), bytes.IndexByte(flags, 1)
	if b.first += gone; run < 0 || run == n {
		b.end = b.first + n
		return b.first, b.end, true
	}
	b.end = b.first + bytes.LastIndexByte(flags, 0) + 1
	return b.first, b.end, false
}

// NextWarp narrows the running threads to the next warp that has any. After the last it reports false, and all run again.
func (b *Block) NextWarp() bool {
	for b.warp*core.WarpSize < b.size {
		b.first = b.warp * core.WarpSize
		b.end = min(b.first+core.WarpSize, b.size)
		if b.warp++; b.lanes(b.first) != 0 {
			return true
		}
	}
	b.first, b.end, b.warp = 0, b.size, 0
	return false
}

// lanes returns the lanes that have not exited, of the warp that starts at a rank.
func (b *Block) lanes(start int) uint32 {
	n := min(b.size-start, core.WarpSize)
	lanes := ^uint32(0) >> (core.WarpSize - n)
	if b.anyExited {
		for lane, gone := range b.exited[start : start+n] {
			lanes &^= uint32(gone) << lane
		}
	}
	return lanes
}
