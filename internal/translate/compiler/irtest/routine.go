package irtest

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// routine does what the runtime does for an Op, in the plainest way, and returns the results.
func (t *thread) routine(s *ir.Op, args []value) []value {
	switch s.Routine {
	case ir.Library:
		if class := s.Device.Info().Class; class != op.Fence && class != op.Hint {
			panic(op.Unhandled(s.Device))
		}
	case ir.Plain, ir.Writable:
		return args
	case ir.PerThread:
		return []value{t.junk(s.TypeArgs[0], t.size)}
	case ir.Interleaved:
		return []value{t.junk(s.TypeArgs[0], args[0].int()*core.RoundUp(t.size, core.WarpSize))}
	case ir.Combine:
		return t.combine(args[0])
	case ir.RequireDims:
		if slices.ContainsFunc(t.dim[args[0].int():], func(n int) bool { return n > 1 }) {
			panic(ErrDeclined)
		}
	case ir.RequirePlain, ir.AdmitVolatile: // no buffer is volatile
	case ir.Watch, ir.Spin, ir.SyncGrid, ir.ClusterBarrier: // one block runs at a time, and no buffer is freed

	case ir.Count:
		total := 0
		for _, other := range t.running() {
			total += args[0].at(other.rank).int()
		}
		return []value{number(total)}
	case ir.Active, ir.Exchange, ir.Collect, ir.Match, ir.Tensor:
		t.exchange(s, args)

	case ir.Exited:
		return []value{{parts: t.exited}}
	case ir.Live:
		return t.live()
	case ir.NextWarp:
		return []value{truth(t.nextWarp())}
	case ir.OfferedBlocks:
		t.taken = min(t.offered, args[0].int())
		return []value{number(t.taken)}
	case ir.RefuseBlocks:
		t.taken = 0
	case ir.Bail:
		t.bailed = args[0].int() + 1
	case ir.Bailed:
		rank := t.bailed - 1
		t.bailed = 0
		return []value{number(rank)}
	case ir.Stall:
		const patience = 2
		tired := args[2].int() >= patience
		if tired {
			t.at, t.stalled = args[1].int(), true
		}
		return []value{truth(tired)}
	case ir.Stalled:
		return []value{truth(t.stalled)}

	case ir.Resumed:
		return []value{number(t.at)}
	case ir.Exit:
		t.exited[t.rank] = truth(true)
	case ir.Leave:
		t.left = true
	case ir.Park, ir.ParkYield, ir.ParkMatch, ir.ParkShuffle:
		args = append(args, value{}, value{}) // only a shuffle has a lane and a width
		t.at = args[0].int()
		t.call = &call{s.Device, uint32(args[1].bits), args[2], args[3].int(), args[4].int()}
	case ir.ParkTensor:
		t.at, t.call = args[0].int(), &call{id: s.Device, mask: ^uint32(0), value: args[1]}
	case ir.Result, ir.Shuffled:
		return []value{t.result}
	default:
		panic(fmt.Errorf("cannot run %v", s))
	}
	return nil
}

// junk returns an array of junk, as one that an earlier block has used may hold.
func (b *block) junk(elem types.Type, n int) value {
	mem := value{parts: make([]value, n)}
	for i := range mem.parts {
		if ir.Is(elem, types.IsInteger) {
			mem.parts[i] = wrapped(0x5bd1e995*uint64(i+1), elem)
		}
	}
	return mem
}

func (b *block) combine(mem value) []value {
	sums := value{parts: make([]value, len(mem.parts))}
	b.flushes = append(b.flushes, func() {
		for i, sum := range sums.parts {
			mem.parts[i].bits += sum.bits
		}
	})
	// The runtime may decline, so try both answers.
	return []value{sums, truth(b.size%2 == 0)}
}

func (b *block) running() []*thread {
	return slices.DeleteFunc(slices.Clone(b.threads[b.first:b.end]), (*thread).gone)
}

// live narrows the running threads to those from the first that has not exited to the last.
func (b *block) live() []value {
	running := b.running()
	if len(running) == 0 {
		b.end = b.first
	} else {
		b.first, b.end = running[0].rank, running[len(running)-1].rank+1
	}
	return []value{number(b.first), number(b.end), truth(len(running) == b.end-b.first)}
}

func (b *block) nextWarp() bool {
	for b.turns*core.WarpSize < b.size {
		b.first = b.turns * core.WarpSize
		b.end = min(b.first+core.WarpSize, b.size)
		b.turns++
		if len(b.running()) > 0 {
			return true
		}
	}
	b.first, b.end, b.turns = 0, b.size, 0
	return false
}

// exchange makes a warp call for all the running threads. Its operands are an array for the results,
// and then as many as the call has of an array of values, the mask, the lane and the width.
func (b *block) exchange(s *ir.Op, args []value) {
	operand := func(i, rank int) value {
		switch {
		case i == 2 && s.Routine == ir.Tensor:
			return number(^uint32(0))
		case i >= len(args):
			return value{}
		case i > 1 && s.Args[i].(*ir.Call).Func == ir.Same:
			return args[i]
		}
		return *args[i].at(rank)
	}
	running := b.running()
	for _, t := range running {
		mask, lane, width := operand(2, t.rank), operand(3, t.rank), operand(4, t.rank)
		t.call = &call{s.Device, uint32(mask.bits), operand(1, t.rank), lane.int(), width.int()}
	}
	for _, t := range running {
		if t.call != nil {
			b.meet(t)
		}
		if t.call != nil {
			panic(fmt.Errorf("thread %d waits for lanes that the block does not run", t.rank))
		}
		*args[0].at(t.rank) = t.result
	}
}
