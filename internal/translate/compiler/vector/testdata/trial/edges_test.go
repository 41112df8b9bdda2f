package trial

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
)

func TestEndsOfBuffers(t *testing.T) {
	agreeAtEnds[uint8](t)
	agreeAtEnds[int16](t)
	agreeAtEnds[int32](t)
	agreeAtEnds[int](t)

	// A byte is gathered from a word, and there is none in a shorter buffer.
	for n := 1; n <= 5; n++ {
		in := someIntegers[uint8]().with(n)
		in.config = grid.Cover(64, 64)
		in.mayBeScalar = n < 4
		for _, in.atEnd = range []bool{false, true} {
			agree(t, new(lastBytes), in)
		}
	}
}

func agreeAtEnds[T integer](t *testing.T) {
	const n = 128 // in whole chunks, so that vector code runs the last threads too
	in := someIntegers[T]()
	in.config, in.a, in.b = grid.Cover(n, 64), in.a[:n], in.b[:n]
	for _, in.atEnd = range []bool{false, true} {
		agree(t, new(ends[T]), in)
	}
}

func TestLargeOffsets(t *testing.T) { agree(t, new(distant), someIntegers[int]().with(100)) }

func TestBuffersThatAreOne(t *testing.T) {
	in := someIntegers[int32]()
	in.inPlace = true
	agree(t, new(inPlace), in)
}

func TestTablesWithPadding(t *testing.T) {
	k := new(padded)
	for i := range int32(4) {
		k.triples[i] = triple{x: i + 1, y: -1, z: 100 * i}
		k.marks[0][i].value, k.marks[1][i].value = 7+i, 70+i
	}
	agree(t, k, someIntegers[int32]())
}

// The offsets of a gather have 32 bits. Only the last page of this buffer is ever touched.
func TestBufferOfOver2GiB(t *testing.T) {
	records := guarded[record](t, 1<<27+64, true)
	last := records[len(records)-64:]
	for i := range last {
		last[i] = record{uint8(i), int64(i) << 32}
	}
	d := grid.NewDevice(grid.RequireCompiled())
	defer func() { assert.NoError(t, d.Close()) }()
	k := &far{grid.Wrap(d, "records", records), grid.Alloc[int64](d, "out", 64)}
	require.NoError(t, d.Launch(grid.Cover(64, 64), k))
	for i, got := range k.out.Download() {
		r := last[63-i*i%64]
		require.Equal(t, int64(r.tag)+r.value+int64(collatz(i+1)), got)
	}
}
