package trial

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/genv1"
	"trial/machine"
)

// A block of 44 threads is a chunk of 32, and then a masked tail, or else a group of 8 and a scalar tail.
const blockSize, threads = 44, 44 * 50

var line = grid.Cover(threads, blockSize)

type kernel[T, U any] interface {
	grid.Kernel
	set(args[T, U])
}

type input[T any] struct {
	config grid.Config
	a, b   []T
	n      int
	atEnd  bool // the buffers end at a guard page, and otherwise start at one

	inPlace     bool // out is a
	mayBeScalar bool // vector code may find that a guess is wrong
}

func run[T, U any](ctx context.Context, t *testing.T, k kernel[T, U], in input[T], way ...grid.Option) ([]U, error) {
	d := grid.NewDevice(way...)
	defer func() { _ = d.Close() }() // its error is the launch's
	a, b := guarded[T](t, len(in.a), in.atEnd), guarded[T](t, len(in.b), in.atEnd)
	copy(a, in.a)
	copy(b, in.b)
	out := grid.Wrap(d, "out", guarded[U](t, maxResults*len(in.a), in.atEnd))
	all := args[T, U]{grid.Wrap(d, "a", a), grid.Wrap(d, "b", b), out, in.n}
	if in.inPlace {
		all.out = any(all.a).(grid.Buffer[U])
	}
	k.set(all)
	if err := d.LaunchContext(ctx, in.config, k); err != nil {
		return nil, err
	}
	return all.out.Download(), nil
}

// same compares floats by their bits, but takes all NaNs to be alike.
func same[U comparable](a, b U) bool {
	if x, y := reflect.ValueOf(a), reflect.ValueOf(b); x.CanFloat() {
		return math.Float64bits(x.Float()) == math.Float64bits(y.Float()) ||
			math.IsNaN(x.Float()) && math.IsNaN(y.Float())
	}
	return a == b
}

func agree[T any, U comparable](t *testing.T, k kernel[T, U], in input[T]) {
	t.Helper()
	want, err := run(t.Context(), t, k, in, grid.WithoutCompiled())
	require.NoError(t, err)
	forEachTarget(func(lanes int, vectors grid.Vectors) {
		before := machine.Runs[lanes].Load()
		got, err := run(t.Context(), t, k, in, grid.RequireCompiled(), grid.WithVectors(vectors))
		require.NoError(t, err)
		if lanes > 0 && in.config.Block.X >= lanes && !in.mayBeScalar && genv1.NeverFuses {
			assert.Greater(t, machine.Runs[lanes].Load(), before, "%T did not run with %d lanes", k, lanes)
		}
		for i, w := range want {
			if thread := i % len(in.a); !same(got[i], w) {
				assert.Failf(t, "the outputs differ",
					"%T, %s after lanes=%d: result %d of thread %d, with %v, %v and n=%d, is %v, not %v",
					k, vectors, lanes, i/len(in.a), thread, in.a[thread], in.b[thread], in.n, got[i], w)
				return
			}
		}
	})
}

// forEachTarget runs f with each real target alone, as 0, and then with an interpreted one of some lanes before the best.
func forEachTarget(f func(lanes int, vectors grid.Vectors)) {
	for _, vectors := range realTargets() {
		f(0, vectors)
	}
	defer func() { useNarrow, useWide = false, false }()
	for _, lanes := range []int{4, 16} {
		useNarrow, useWide = lanes == 4, lanes == 16
		f(lanes, "")
	}
}

func realTargets() []grid.Vectors {
	return slices.DeleteFunc([]grid.Vectors{grid.AVX512, grid.AVX2, grid.NEON}, func(v grid.Vectors) bool { return !v.Available() })
}

// pairs gives the threads each pair of the edge cases, and then random operands.
func pairs[T any](edges []T, random func(*rand.Rand) T) input[T] {
	in, r := input[T]{config: line}, rand.New(rand.NewPCG(1, 2))
	for range threads {
		in.a, in.b = append(in.a, random(r)), append(in.b, random(r))
	}
	for i, at := range r.Perm(threads)[:len(edges)*len(edges)] {
		in.a[at], in.b[at] = edges[i/len(edges)], edges[i%len(edges)]
	}
	return in
}

func someIntegers[T integer]() input[T] {
	var edges []T
	for _, bit := range []int{0, 3, 5, 6, 7, 15, 24, 31, 32, 53, 63} {
		edges = append(edges, T(1)<<bit-1, T(1)<<bit, T(1)<<bit+1, -(T(1) << bit))
	}
	return pairs(edges, func(r *rand.Rand) T { return T(r.Int64()-1<<62) >> r.IntN(8) })
}

func someFloats[T float]() input[T] {
	edges := []T{T(math.NaN())}
	for _, x := range []float64{
		0, 0.5, 1, 2.5, 88.7, 104, 709.4, 709.78, 710, 745.1, 746,
		1 << 31, 1 << 32, 1 << 63, 1e-40, 1e-310, 1e38, math.Inf(1),
	} {
		edges = append(edges, T(x), T(-x))
	}
	return pairs(edges, func(r *rand.Rand) T { return T((r.Float64() - 0.5) * 1500 / float64(int(1)<<r.IntN(10))) })
}

func (in input[T]) with(n int) input[T] {
	in.n = n
	return in
}

func TestIntegers(t *testing.T) {
	agree(t, new(integers[int8]), someIntegers[int8]())
	agree(t, new(integers[uint16]), someIntegers[uint16]())
	agree(t, new(integers[int32]), someIntegers[int32]())
	agree(t, new(integers[uint32]), someIntegers[uint32]())
	agree(t, new(integers[int]), someIntegers[int]())
	agree(t, new(integers[uint64]), someIntegers[uint64]())
	agree(t, new(bitCounts), someIntegers[uint64]())
}

func TestUniformIntegers(t *testing.T) {
	agreeOnUniforms[uint8](t)
	agreeOnUniforms[int16](t)
	agreeOnUniforms[uint32](t)
	agreeOnUniforms[int](t)
	agreeOnUniforms[uint64](t)
}

// Each block has one pair of operands, so there are many small ones.
func agreeOnUniforms[T integer](t *testing.T) {
	in := someIntegers[T]()
	in.config = grid.Cover(threads/16*16, 16)
	for i := 0; i < len(in.a); i += 9 {
		in.b[i] = in.a[i]
	}
	agree(t, new(uniforms[T]), in)
}

func TestInputsOfAnySize(t *testing.T) {
	for _, n := range []int{0, -2000, 1<<29 - 2000, 1<<31 - 2000, math.MaxInt - 2000} {
		in := someIntegers[int32]().with(n)
		in.mayBeScalar = n > 1<<28
		agree(t, new(narrowed), in)
	}
}

func TestFloats(t *testing.T) {
	agree(t, new(floats[float32]), someFloats[float32]())
	agree(t, new(floats[float64]), someFloats[float64]())
	agree(t, new(deviceMath), someFloats[float32]())
	agree(t, new(products), someFloats[float32]())
}

func TestControl(t *testing.T) {
	in := someIntegers[int32]()
	for n := range 2 {
		agree(t, new(branches), in.with(n))
		agree(t, new(arrays), in.with(n))
		agree(t, new(endless), in.with(5*n))
	}
	agree(t, new(strides), in)
	agree(t, new(together), in)
	agree(t, new(nobody), in)
	agree(t, new(searches), in)

	masks := someIntegers[uint32]().with(-1)
	masks.config = grid.Cover(2048, 64)
	agree(t, new(lanes), masks)
}

func TestMemory(t *testing.T) {
	agree(t, new(moves[uint8]), someIntegers[uint8]())
	agree(t, new(moves[int16]), someIntegers[int16]())
	agree(t, new(moves[int32]), someIntegers[int32]())
	agree(t, new(moves[int]), someIntegers[int]())
	agree(t, new(once[int8]), someIntegers[int8]())
	agree(t, new(once[uint16]), someIntegers[uint16]())
	agree(t, new(once[int32]), someIntegers[int32]())
	agree(t, new(once[int]), someIntegers[int]())
	for _, wanted := range []bool{false, true} {
		in := pairs(nil, func(r *rand.Rand) bool { return r.IntN(2) == 0 })
		agree(t, &flags{table: [3]bool{true, false, true}, wanted: wanted}, in)
	}
	agree(t, new(updates[int32]), someIntegers[int32]())
	agree(t, new(meetings), someIntegers[int32]())
	agree(t, new(updates[uint64]), someIntegers[uint64]())
	agree(t, new(structs), pairs(nil, func(r *rand.Rand) mixed {
		return mixed{r.IntN(2) == 0, int16(r.Uint32()), [2]int32{r.Int32(), -r.Int32()}, r.Int64() - 1<<62}
	}))
}

func TestAtomics(t *testing.T) {
	agree(t, new(others), someIntegers[int32]())
	agree(t, new(sums[float32]), someFloats[float32]().with(1))
	agree(t, new(sums[float64]), someFloats[float64]().with(1))

	// With no NaN among them, the sums show their order. Those of 70 rounds outgrow a queue.
	tame := pairs(nil, func(r *rand.Rand) float32 { return r.Float32() - 0.3 })
	agree(t, new(sums[float32]), tame.with(0))
	tame.config = grid.Cover(blockSize, blockSize)
	agree(t, new(sums[float32]), tame.with(70))
}

func TestWideAccesses(t *testing.T) {
	for _, atEnd := range []bool{false, true} {
		bytes, shorts, words := someIntegers[int8](), someIntegers[uint16](), someIntegers[int32]()
		bytes.atEnd, shorts.atEnd, words.atEnd = atEnd, atEnd, atEnd
		agree(t, new(neighbours[int8]), bytes)
		agree(t, new(neighbours[uint16]), shorts)
		longs := someIntegers[int]()
		longs.atEnd = atEnd
		for _, n := range []int{threads, 2048} { // so that the last thread is in a tail, and in a whole group
			words, longs := words, longs
			words.a, words.b, longs.a, longs.b = words.a[:n], words.b[:n], longs.a[:n], longs.b[:n]
			words.config, longs.config = grid.Cover(n/8, 64), grid.Cover(n/8, 64)
			agree(t, new(spaced[int32]), words)
			agree(t, new(spaced[int]), longs)
		}
		agree(t, new(casts), words)
		agree(t, new(parts), words)
	}
	agree(t, new(halves), someFloats[float32]())
}

func TestIndices(t *testing.T) {
	in := someIntegers[int32]()
	lookUp := &tables{weights: [3][4]int32{{1, 2, 3, 4}, {50, 60, 70, 80}, {900, 1000, 1100, 1200}}}
	for i := range lookUp.bytes {
		lookUp.bytes[i] = int8(i * 7)
	}
	agree(t, lookUp, in.with(3))
	for _, n := range []int{1, 300, -3} {
		in.mayBeScalar = n < 0
		agree(t, new(guessed), in.with(n))
	}
	in.config, in.mayBeScalar = grid.Config{Grid: grid.Dim(1), Block: grid.Dim(64, 3)}, false
	agree(t, new(shifted), in)
	in.config = grid.Cover(2048, 64)
	for _, n := range []int{0, 3, 8, 64, -64} {
		in.mayBeScalar = n < 0 || n%32 != 0
		agree(t, new(tiles), in.with(n))
		agree(t, new(words), in.with(n))
		agree(t, new(butterfly), in.with(max(n, 0)))
	}
}

func TestBlockShapes(t *testing.T) {
	in := someIntegers[int32]()
	for _, block := range []grid.Dim3{
		grid.Dim(16, 16), grid.Dim(27, 3, 2), grid.Dim(27, 4, 2), grid.Dim(7, 9), grid.Dim(8, 1, 5),
	} {
		in.config = grid.Config{Grid: grid.Dim(3), Block: block}
		agree(t, new(rows), in)
		agree(t, new(product), in)
	}
}

// The last block's last thread has the buffers' last elements, so a lane past it that touched memory would crash.
func TestTails(t *testing.T) {
	for _, size := range []int{3, 6, 9, 15, 17, 24, 31, 47, 61} { // with a multiple of 7, two threads of moves would meet
		agreeOnTail(t, size, new(moves[uint8]), someIntegers[uint8]())
		agreeOnTail(t, size, new(moves[int16]), someIntegers[int16]())
		agreeOnTail(t, size, new(moves[int32]), someIntegers[int32]())
		agreeOnTail(t, size, new(moves[int]), someIntegers[int]())
		agreeOnTail(t, size, new(updates[int32]), someIntegers[int32]())
	}
}

func agreeOnTail[T integer](t *testing.T, size int, k kernel[T, T], in input[T]) {
	t.Helper()
	n := 23 * size // some kernels index up to 63
	in.config = grid.Cover(n, size)
	in.a, in.b = in.a[:n], in.b[:n]
	in.atEnd, in.mayBeScalar = true, true
	agree(t, k, in)
}

// faultAlike checks that compiled code reports the fault that uncompiled code does.
func faultAlike(t *testing.T, k kernel[int32, int32], in input[int32]) {
	t.Helper()
	var want, got grid.Finding
	_, err := run(t.Context(), t, k, in, grid.WithoutCompiled())
	require.ErrorAs(t, err, &want)
	forEachTarget(func(_ int, vectors grid.Vectors) {
		_, err := run(t.Context(), t, k, in, grid.RequireCompiled(), grid.WithVectors(vectors))
		require.ErrorAs(t, err, &got)
		assert.Equal(t, want.Message, got.Message)
		assert.Equal(t, want.Sites, got.Sites)
	})
}

// plain returns one block's input of n zeros and n ones.
func plain(block grid.Dim3, n int) input[int32] {
	config := grid.Config{Grid: grid.Dim(1), Block: block}
	return input[int32]{config: config, a: make([]int32, n), b: slices.Repeat([]int32{1}, n)}
}

func TestLowestThreadFaults(t *testing.T) {
	for _, bad := range [][2]int{{3, 5}, {5, 3}, {35, 33}, {42, 9}, {20, 43}} {
		in := plain(grid.Dim(blockSize), blockSize)
		in.a[bad[0]], in.b[bad[1]] = -1, 0
		faultAlike(t, new(chase), in)
	}
}

func TestOnlyActiveLanesFault(t *testing.T) {
	for _, block := range []grid.Dim3{grid.Dim(64), grid.Dim(32, 2)} {
		for _, in := range []input[int32]{plain(block, 64).with(3), plain(block, 64).with(-3)} {
			in.atEnd, in.mayBeScalar = in.n > 0, true
			for i := 3; i < 61; i++ {
				in.a[i] = 2
			}
			agree(t, new(partly), in)
			for _, bad := range [][2]int32{{int32(32 + 10*in.n), 2}, {17, 1}, {40, 1}} {
				faulty := in
				faulty.a = slices.Clone(in.a)
				faulty.a[bad[0]] = bad[1]
				faultAlike(t, new(partly), faulty)
				faulty.inPlace = true
				faultAlike(t, new(partly), faulty)
			}
		}
	}
}

func TestOnlyTheFirstLaneOrTheLastIsOutside(t *testing.T) {
	in := plain(grid.Dim(32), 32)
	in.a[1] = 31
	agree(t, new(beyond), in)
	for _, starts := range [][]int32{{-1, 31}, {1, 31}, {0, 30}, {0, 32}} {
		copy(in.a, starts)
		faultAlike(t, new(beyond), in)
	}
}

func TestFaultInAGridStrideLoop(t *testing.T) {
	in := plain(grid.Dim(64), 1000)
	in.mayBeScalar = true
	agree(t, new(sweep), in)
	in.a[333] = 1000
	faultAlike(t, new(sweep), in)
}

// Collections stop the world and shrink stacks while the loop runs.
func TestLongLoopSurvivesCollections(t *testing.T) {
	in := someIntegers[int32]().with(200_000)
	in.config = grid.Cover(blockSize, blockSize)
	want, err := run(t.Context(), t, new(endless), in, grid.WithoutCompiled())
	require.NoError(t, err)
	for _, vectors := range realTargets() {
		var collections sync.WaitGroup
		collections.Go(func() {
			for range 5 {
				runtime.GC()
			}
		})
		got, err := run(t.Context(), t, new(endless), in, grid.RequireCompiled(), grid.WithVectors(vectors))
		collections.Wait()
		require.NoError(t, err)
		assert.Equal(t, want, got, vectors)
	}
}

func TestEndlessLoopYieldsAndIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, func() {
		runtime.GC()
		cancel()
	})
	_, err := run(ctx, t, new(endless), someIntegers[int32]().with(math.MaxInt), grid.RequireCompiled())
	require.ErrorIs(t, err, context.Canceled)
	assert.NotContains(t, err.Error(), "abandon")
}
