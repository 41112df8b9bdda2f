package sharedmem_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/sharedmem"
)

// swap exchanges values between the two threads of a block.
func swap[T any](t *grid.Thread, v T) T {
	s := sharedmem.PerType[T](t, "s", 2)
	s.Store(t, t.Rank(), v)
	t.SyncThreads()
	v = s.Load(t, 1-t.Rank())
	t.SyncThreads()
	return v
}

func TestPerTypeIsOneArrayForEachType(t *testing.T) {
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		require.NoError(t, d.LaunchFunc(grid.Cover(4, 2), func(thread *grid.Thread) {
			own, other := thread.Rank(), 1-thread.Rank()
			assert.EqualValues(t, other, swap(thread, int8(own)))
			assert.EqualValues(t, other, swap(thread, int64(own)))
			assert.Equal(t, "s<int8>", sharedmem.PerType[int8](thread, "s", 2).Name())
			{
				type item int16
				assert.Equal(t, item(other), swap(thread, item(own)))
			}
			type item int32 // another type, which prints the same
			assert.Equal(t, item(other), swap(thread, item(own)))
		}))
	}, gridtest.Runs(2))
}
