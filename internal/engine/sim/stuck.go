package sim

import (
	"fmt"
	"math/bits"
	"runtime"
	"time"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/source/srcmap"
)

// A Go loop that makes no library call takes no steps, so only real time shows it. A host thread that waits looks
// now and then at whether the world has moved. If not, it finds the kernel's line in a dump of the goroutines, and asks
// the source. A look changes nothing in the run. It counts looks and not time, so a suspended process loses nothing.

var lookEvery = 250 * time.Millisecond

// How many looks in a row must find no step, for each thing that the source can say.
const (
	endlessLooks  = 4   // the loop cannot end; this is certain however slow the machine is
	waitingLooks  = 40  // only another goroutine can end it
	workingLooks  = 80  // it may end
	countingLooks = 480 // it counts, or reads a clock
)

// A stall counts the looks in a row that have found the world as it was.
type stall struct {
	beat  uint64
	looks int
}

// beat changes with every event. It is read without synchronization, like all that a stuck thread has left.
//
//go:norace
func (w *world) beat() uint64 { return uint64(w.seq) + w.point.Step }

// lookForStuck returns the fault if a kernel thread is stuck.
func (w *world) lookForStuck(v *stall) *core.Finding {
	if beat := w.beat(); beat != v.beat || !w.busy.Load() {
		*v = stall{beat: beat}
		return nil
	}
	// A lone device acts only on what is certain. It is the user's to bound, with a context.
	v.looks++
	if v.looks != endlessLooks && (!w.mustEnd || v.looks%waitingLooks != 0) {
		return nil
	}
	k, l, block, rank := w.runner()
	frames := framesAbove(fmt.Sprintf("/sim.(*worker).work(%p", k))
	source := srcmap.NewReader(w.sources) // the world's own belongs to the thread
	need := patienceAt(source, frames)
	if frames == nil || l == nil || v.looks < need || w.beat() != v.beat {
		return nil
	}

	f := core.Errorf(core.NoProgress, "a loop never ends, and makes no library call")
	f.Detail = "Nothing in it can change its condition. In CUDA such a loop is undefined, and may stop other threads too."
	f.Fix = "give the loop an exit; to wait for another thread, poll device memory with an atomic or volatile load."
	if need > endlessLooks {
		f.Message = fmt.Sprintf("a thread has made no library call for %v, so this is probably a hang", time.Duration(v.looks)*lookEvery)
		f.Detail = "Other threads run only during a library call, so they cannot change a Go variable that it waits for."
		f.Fix += " If it does end, call t.Converge() in it now and then."
	}
	f.Detail += " Go cannot stop it: the device is abandoned to its goroutine."
	site := core.Site{Op: "loop", Kernel: l.Name(), Block: l.Grid.At(block), Thread: l.Block.At(rank)}
	site.Place(frames)
	f.Kernel, f.Sites = site.Kernel, []core.Site{site}
	return new(f.Quoted(source))
}

// AwaitHost waits until done is closed, by the goroutine that is the host of a simulated device. root is how a dump spells that goroutine's
// first call, as far as tells it from others. If the host spins on Go's memory while kernels wait to run, it returns a fault, and the device is lost.
func AwaitHost(e core.Engine, done <-chan struct{}, root func() string) *core.Finding {
	d, _ := e.(*device)
	w, looks := d.world, time.NewTicker(lookEvery)
	defer looks.Stop()
	for v := (stall{}); ; {
		select {
		case <-done:
			return nil
		case <-looks.C:
		}
		if beat := w.beat(); beat != v.beat || w.busy.Load() || !w.hasTasks() {
			v = stall{beat: beat}
		}
		if v.looks++; v.looks%waitingLooks != 0 {
			continue
		}
		frames, source := framesAbove(root()), srcmap.NewReader(w.sources)
		if patienceAt(source, frames) > waitingLooks {
			continue
		}
		f := core.Errorf(core.NoProgress, "the host spins with no library call while work waits, so this is probably a hang")
		f.Detail = "Kernels run only during the host's calls. Go cannot stop the loop: the device is abandoned to its goroutine."
		f.Fix = "wait with Synchronize; or poll a hostmap region, and call Query in the loop."
		f.Sites = []core.Site{{Op: "loop"}}
		f.Sites[0].Place(frames)
		f = f.Quoted(source)
		w.abandon(calm, f)
		return &f
	}
}

//go:norace
func (w *world) hasTasks() bool { return w.tasks > 0 }

// patienceAt returns how many looks a thread at some frames is given.
func patienceAt(source *srcmap.Reader, frames []runtime.Frame) int {
	loops, counting, waits := 0, 0, false
	for _, frame := range frames {
		around, _ := source.Loops(frame)
		for _, l := range around {
			stuck, forGood := l.CannotEndItself()
			if forGood {
				return endlessLooks
			}
			waits = waits || stuck
			loops, counting = loops+1, counting+int(core.Truth(l.Counts() || l.ReadsClock()))
		}
	}
	switch {
	case waits:
		return waitingLooks
	case counting == loops:
		return countingLooks
	}
	return workingLooks
}

// runner returns the kernel thread that has the step, if one has, and its worker.
//
//go:norace
func (w *world) runner() (k *worker, l *core.Launch, block, rank int) {
	a := w.current
	if a == nil {
		return nil, nil, 0, 0
	}
	t := a.thread
	if p := a.warp; p != nil {
		t = p.lanes[max(bits.Len32(p.group&^w.group)-1, 0)]
	}
	if t.Block == nil {
		return nil, nil, 0, 0
	}
	return t.worker, t.Block.Task.Launch, t.Block.Rank, t.Rank
}
