package native

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic" // its Int64 is aligned on 32-bit processors too
	"time"

	"github.com/simt/simt/internal/core"
)

const (
	// faultGrace is how long blocks below a faulty one may run on, so that the
	// fault reported is the lowest block's, whatever the timing.
	faultGrace = 250 * time.Millisecond
	// abandonAfter is how long a stopped thread has to make a library call.
	abandonAfter = time.Second
	// maxChunk bounds the blocks that a worker takes at once.
	maxChunk = 256
)

// A launch is a kernel under way.
type launch struct {
	*core.Launch
	engine   *engine
	compiled core.BlockFunc // nil if threads run one by one
	workers  []*worker
	threads  int // in a block
	share    int // blocks that one worker may hold
	chunk    int
	// Workers take whole clusters, so those are what chunk, limit and next count. A block that is alone is one.
	clusters, clusterSize int

	limit atomic.Int64 // blocks from here on stop, or never start
	left  atomic.Int32 // workers still running
	done  chan struct{}
	alarm chan struct{} // holds a token after a fault

	mu        sync.Mutex
	fault     *core.Finding
	stoppedAt *core.Site // where the first thread to be stopped was
	grid      gridBarrier

	_    [128]byte
	next atomic.Int64 // the first block that no worker has taken
	_    [128]byte
}

func (e *engine) run(ctx context.Context, cl *core.Launch) error {
	l := &launch{Launch: cl, engine: e, threads: cl.Block.Count(), done: make(chan struct{}), alarm: make(chan struct{}, 1)}
	if ctx.Err() != nil {
		return l.canceled(ctx)
	}
	cl.Starting()
	blocks, resident := cl.Grid.Count(), cl.Device.Arch.Resident(cl.Config)
	l.clusterSize = cl.ClusterSize()
	l.clusters = blocks / l.clusterSize
	n := min(runtime.GOMAXPROCS(0), cores, l.clusters, resident/l.clusterSize)
	if e.Serial {
		n = 1
	}
	l.share = (resident + n - 1) / n
	l.chunk = max(1, min(maxChunk, l.share/l.clusterSize, l.clusters/(16*n)))
	l.compiled = compiledForm(cl)
	l.grid.blocks = blocks
	l.limit.Store(int64(l.clusters))
	l.left.Store(int32(n))

	var err error
	if l.workers, err = e.hire(n); err != nil {
		return err
	}
	defer e.retire(l.workers)
	allWorkers.Add(int64(n))
	defer allWorkers.Add(int64(-n))
	for i, w := range l.workers {
		w.fit.Store(false)
		go w.work(l, i)
	}
	return l.supervise(ctx)
}

// compiledForm returns the generated function that runs a whole block of a launch's kernel, or nil.
func compiledForm(l *core.Launch) core.BlockFunc {
	mode := l.Device.Compiled
	if mode == core.NeverCompiled || l.Runner == nil {
		return nil
	}
	run, why := l.Forms.Block.Get()
	if why == nil || mode != core.RequireCompiled {
		return run
	}
	return func(t *core.Thread) bool {
		t.Fail("launch", core.NotCompiled(why))
		return false
	}
}

// supervise waits for the workers, and stops them if there is a reason to.
func (l *launch) supervise(ctx context.Context) error {
	var reason *core.Finding
	select {
	case <-l.done:
	case <-l.alarm:
		l.await(faultGrace, func() {})
	case <-ctx.Done():
		reason = new(l.canceled(ctx))
	case <-l.engine.quit:
		reason = new(core.ErrClosed)
		reason.Kernel = l.Name()
	}
	ended := l.left.Load() == 0
	if ended {
		reason = nil
	} else {
		l.limit.Store(0)
		ended = l.await(abandonAfter, l.poke)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fault != nil {
		reason = l.fault
	} else if reason == nil {
		return nil
	} else if l.stoppedAt != nil {
		reason.Sites = append(reason.Sites, *l.stoppedAt)
	}
	f := *reason
	if !ended {
		l.abandon(&f)
	}
	if l.fault != nil {
		l.engine.poison(f)
	}
	return f
}

func (l *launch) canceled(ctx context.Context) core.Finding {
	f := core.Interrupted(context.Cause(ctx))
	f.Kernel, f.Cause = l.Name(), ctx.Err()
	return f
}

// await calls each once a millisecond until the workers have ended, and reports whether they did in time.
// It wants ticks as well as time, so that a process that was suspended gives up on nobody.
func (l *launch) await(patience time.Duration, each func()) bool {
	tick := time.NewTicker(time.Millisecond)
	defer tick.Stop()
	for deadline, ticks := time.Now().Add(patience), 0; ticks < 50 || time.Now().Before(deadline); ticks++ {
		each()
		select {
		case <-l.done:
			return true
		case <-tick.C:
		}
	}
	return false
}

// poke sends every thread's next memory access down the slow path, where it ends.
func (l *launch) poke() {
	for _, w := range l.workers {
		w.mu.Lock()
		for _, ln := range w.lanes {
			core.SetKey(&ln.t.Key, core.Stopped)
		}
		w.mu.Unlock()
	}
}

// abandon adds to f the threads that would not stop.
func (l *launch) abandon(f *core.Finding) {
	f.Message += "; a loop that makes no library call cannot be stopped, so its goroutine was abandoned"
	for _, w := range l.workers {
		if block, thread, ok := w.position(); ok {
			f.Sites = append(f.Sites, core.Site{Op: "abandoned", Kernel: l.Name(), Block: block, Thread: thread})
		}
	}
	e := l.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		e.strays = append(e.strays, *f)
	}
}

// fail records a block's fault, and stops that block and all above it.
func (l *launch) fail(block int, f core.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped(block) {
		return
	}
	l.fault = &f
	for limit := l.limit.Load(); int64(block) < limit && !l.limit.CompareAndSwap(limit, int64(block)); {
		limit = l.limit.Load()
	}
	select {
	case l.alarm <- struct{}{}:
	default:
	}
}

func (l *launch) stopped(block int) bool { return int64(block) >= l.limit.Load() }

// stopping reports whether any block has been stopped, so that waiting for others is in vain.
func (l *launch) stopping() bool { return l.stopped(l.clusters - 1) }

// noteStop remembers where a cancelled thread was, if it is the first.
func (l *launch) noteStop(t *core.Thread) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stoppedAt == nil && l.fault == nil && l.stopping() {
		l.stoppedAt = new(t.Site("stopped"))
	}
}

// A gridBarrier counts blocks for coop.SyncGrid.
type gridBarrier struct {
	mu              sync.Mutex
	blocks, arrived int // blocks that have not ended, and those of them that wait
	phase           atomic.Int64
}

// arrive adds a waiting block, and returns the phase whose end it waits for.
func (g *gridBarrier) arrive() int64 { return g.update(0, 1) }

// leave takes out a block that has ended.
func (g *gridBarrier) leave() { g.update(-1, 0) }

func (g *gridBarrier) update(blocks, arrived int) int64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.blocks += blocks
	if g.arrived += arrived; g.arrived < g.blocks {
		return g.phase.Load()
	}
	g.arrived = 0
	return g.phase.Add(1) - 1
}
