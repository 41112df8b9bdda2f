package native

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"go.uber.org/atomic"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/coroutine"
)

// stallPatience is how long a worker's blocks may all spin before it admits more.
// Brief waits, for a lock or a neighbour on another core, then cost no memory.
const stallPatience = 100 * time.Microsecond

// keptLanes is the most coroutines that a worker keeps for the next launch.
const keptLanes = 2 * core.MaxBlockThreads

// A worker runs blocks on one goroutine and its coroutines. It outlives a
// launch, to keep those coroutines, unless the launch was stopped.
type worker struct {
	coroutine.Coroutine
	launch   *launch
	from, to int // blocks taken and not yet started

	resident []*block
	spare    []*block
	idle     []*lane
	current  *lane
	exits    int  // threads that have returned: the measure of progress
	hasCore  bool // see takeCore

	ending   bool       // every lane that is resumed must end
	question *core.Site // a lane that is resumed must only say where it waits

	fit atomic.Bool // it ended its last launch with every lane idle

	mu    sync.Mutex // guards lanes, which the supervisor reads
	lanes []*lane
	_     [128]byte
}

// work runs blocks until none is left. A thread that ends by Goexit takes this goroutine with it.
func (w *worker) work(l *launch, index int) {
	defer w.finish(l)
	w.launch, w.from, w.to = l, 0, 0
	if core.RaceEnabled {
		w.from = index
	}
	var stalled time.Time
	for len(w.resident) > 0 || w.admit() {
		exits := w.exits
		for _, b := range w.resident {
			if !b.takeTurn() {
				return
			}
		}
		w.leaveCore()
		w.resident = slices.DeleteFunc(w.resident, w.recycle)
		switch {
		case w.exits != exits:
			stalled = time.Time{}
			if len(w.resident) == 0 {
				continue
			}
		case l.stopping():
			return
		case stalled.IsZero() && !l.Cooperative:
			stalled = time.Now()
		case time.Since(stalled) > stallPatience:
			for range len(w.resident)/2 + 1 { // growing by half keeps the total work linear
				w.admit()
			}
			stalled = time.Time{}
		}
		runtime.Gosched()
		if w.exits == exits && coresAreShort() {
			w.takeCore()
		}
	}
}

// take returns the next block for this worker.
func (w *worker) take() (index int, ok bool) {
	l := w.launch
	if core.RaceEnabled {
		// A shared counter would order the blocks, and hide their races from the detector.
		index = w.from
		w.from += len(l.workers)
		return index, !l.stopped(index)
	}
	if w.from == w.to {
		// Chunks shrink towards the end, so that the workers finish together.
		n := max(min(l.chunk, (l.clusters-w.to)/(4*len(l.workers))), l.chunk/8, 1)
		if slices.ContainsFunc(w.resident, func(b *block) bool { return b.live > 0 }) {
			n = 1 // a block that is taken must have room to start
		}
		// Workers count past the last block, which must not wrap round where an int has 32 bits.
		w.from = int(min(l.next.Add(int64(n))-int64(n), int64(l.clusters)))
		w.to = w.from + n
	}
	w.from++
	return w.from - 1, !l.stopped(w.from - 1)
}

// admit makes one more block or cluster resident, if there is one and room for it.
func (w *worker) admit() bool {
	if len(w.resident) >= w.launch.share {
		return false
	}
	index, ok := w.take()
	if !ok {
		return false
	}
	// A stalled worker keeps asking for blocks, so only one that it gets is a sign of life.
	// The last of a chunk stands for the rest, since all workers write this one count.
	if w.from == w.to || core.RaceEnabled {
		w.launch.engine.pulse.started()
	}
	if w.launch.clusterSize > 1 {
		w.startCluster(index)
	} else {
		w.startBlock(index)
	}
	return true
}

func (w *worker) startBlock(index int) *block {
	b, ok := pop(&w.spare)
	if !ok {
		b = &block{worker: w}
	}
	b.start(index)
	w.resident = append(w.resident, b)
	return b
}

func (w *worker) recycle(b *block) bool {
	ended := b.live == 0 && (b.cluster == nil || b.cluster.hasEnded())
	if ended {
		if b.Flush != nil {
			b.Flush()
		}
		w.spare = append(w.spare, b)
	}
	return ended
}

func (w *worker) idleLane() *lane {
	ln, ok := pop(&w.idle)
	if !ok {
		ln = newLane(w)
		w.mu.Lock()
		w.lanes = append(w.lanes, ln)
		w.mu.Unlock()
	}
	return ln
}

func pop[T any](s *[]*T) (*T, bool) {
	n := len(*s) - 1
	if n < 0 {
		return nil, false
	}
	v := (*s)[n]
	*s = (*s)[:n]
	return v, true
}

// finish leaves the launch, and drops what would keep its memory alive.
func (w *worker) finish(l *launch) {
	w.leaveCore()
	fit := !w.ending && !l.stopping() && len(w.lanes) <= keptLanes
	if fit {
		w.spare = slices.Delete(w.spare, min(len(w.spare), 1), len(w.spare))
		for _, b := range w.spare {
			b.Frame, b.Site, b.Flush, b.cluster, b.Cluster = nil, nil, nil, nil, nil
		}
		for _, ln := range slices.Backward(w.idle) { // the ones just used are on top
			if ln.t.Launch == nil {
				break
			}
			ln.t.Launch, ln.t.Atomic.Mem, ln.spin = nil, nil, spinDetector{}
		}
		w.launch = nil
	} else {
		w.dismiss()
	}
	w.current = nil
	w.fit.Store(fit)
	if l.left.Add(-1) == 0 {
		close(l.done)
	}
}

// dismiss ends all lanes. One that ends can take with it the goroutine that
// resumed it, and the caller may be locked to its thread, which a coroutine
// forbids. So other goroutines do the resuming.
func (w *worker) dismiss() {
	w.ending = true
	var wg sync.WaitGroup
	rest := w.lanes
	for ; len(rest) > 0; wg.Wait() {
		wg.Go(func() {
			for len(rest) > 0 {
				if w.current, rest = rest[0], rest[1:]; !w.current.ended {
					w.current.interrupt()
				}
			}
		})
	}
}

// position returns the thread that a worker is stuck in. It reads without
// synchronization, since that thread answers to nothing.
//
//go:norace
func (w *worker) position() (block, thread core.Dim3, ok bool) {
	ln := w.current
	if ln == nil {
		return block, thread, false
	}
	return ln.t.BlockIdx, ln.t.ThreadIdx, true
}
