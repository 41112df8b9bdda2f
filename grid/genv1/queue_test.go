package genv1

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// push does what vector code does with a chunk's operands, which are bits in lanes of type U.
func push[U uint32 | uint64](q *Queue, indices []int32, values []U) {
	copy(q.entries.indices[q.n:], indices)
	copy(lanesOf[U](q.entries.values)[q.n:], values)
	if q.n += len(indices); q.n >= q.limit {
		q.Drain(0)
	}
}

// agreesWithTheLibrary compares a queue with one atomic after another, on elements of type T.
func agreesWithTheLibrary[T atomics.Number, U uint32 | uint64](t *testing.T, edges []T, ops ...Op) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 400 {
		id, shared := ops[round%len(ops)], r.IntN(2) == 0
		got := make([]T, 4)
		for i := range got {
			got[i] = edges[r.IntN(len(edges))]
		}
		want := slices.Clone(got)
		q := QueueOf[T](new(Block), 0, Atomics{Op: id, Start: Start(got), Pitch: SizeOf[T](), Shared: shared, AtOnce: true})
		a := core.Atomic{Access: core.Access{Mem: spaces[shared], Size: SizeOf[T]()}, Op: op.ID(id), Numeric: core.NumericOf[T]()}
		var indices []int32
		var values []U
		olds := map[int]U{}
		for lane := range 6 {
			index := r.Int32N(5) - 1
			a.Value, a.Compare = core.ToBits(edges[r.IntN(len(edges))]), core.ToBits(edges[r.IntN(len(edges))])
			indices, values = append(indices, index), append(values, U(a.Value.Lo))
			lanesOf[U](q.compares[:])[lane] = U(a.Compare.Lo)
			if index >= 0 {
				olds[lane] = U(core.ToBits(want[index]).Lo)
				want[index] = core.FromBits[T](a.Apply(core.ToBits(want[index])))
			}
		}
		push(q, indices, values)
		assert.Equal(t, core.BytesOf(want), core.BytesOf(got), "%v of %T at %v", a.Op, got, indices)
		for lane, old := range olds {
			assert.Equal(t, old, lanesOf[U](q.olds[:])[lane], "%v of %T at %v", a.Op, got, indices)
		}
	}
}

func TestAQueueDoesWhatTheLibraryDoes(t *testing.T) {
	floats := []float64{0, math.Copysign(0, -1), 1.1, -1.1, 3e8, 1e-40, -1.2e-38, 1.3e-38, 0x1p-100, -0x1p-101, 1e-310, math.Inf(1), math.Inf(-1), math.NaN()}
	var singles []float32
	var halves []half.Float16
	var brains []half.BFloat16
	for _, x := range floats {
		singles = append(singles, float32(x))
		halves, brains = append(halves, half.ToFloat16(float32(x))), append(brains, half.ToBFloat16(float32(x)))
	}
	agreesWithTheLibrary[float32, uint32](t, singles, OfAdd, OfAdd, OfMin, OfMax, OfCAS, OfExch)
	agreesWithTheLibrary[float64, uint64](t, floats, OfAdd, OfMin, OfMax, OfCAS)
	agreesWithTheLibrary[half.Float16, uint32](t, append(halves, 1, 0x83ff, 0x7bff), OfAdd)
	agreesWithTheLibrary[half.BFloat16, uint32](t, append(brains, 1, 0x807f, 0x7f7f), OfAdd)
	agreesWithTheLibrary[int32, uint32](t, []int32{0, -1, 5, math.MinInt32, math.MaxInt32}, OfMin, OfMax, OfXor)
	agreesWithTheLibrary[uint32, uint32](t, []uint32{0, 1, 5, 1 << 31, math.MaxUint32}, OfMin, OfMax, OfInc, OfDec)
	agreesWithTheLibrary[int64, uint64](t, []int64{0, -1, 5 << 32, math.MinInt64, math.MaxInt64}, OfMin, OfMax, OfAnd, OfOr)
}

func TestQueuesLoseNoAdditionOfAnotherWorker(t *testing.T) {
	const workers, rounds = 4, 2000
	sums, one := elemsOf[float32](core.NewBytes(16, 16)), math.Float32bits(1)
	var all sync.WaitGroup
	for range workers {
		all.Go(func() {
			b := new(Block)
			q := QueueOf[float32](b, 0, Atomics{Op: OfAdd, Start: Start(sums), Pitch: 4, Masked: true})
			for range rounds {
				push(q, []int32{0, 1, -1, 1, 1, 2, 3, 3}, slices.Repeat([]uint32{one}, 8))
			}
			b.Flush()
		})
	}
	all.Wait()
	assert.Equal(t, []float32{workers * rounds, 3 * workers * rounds, workers * rounds, 2 * workers * rounds}, sums)
}
