package profile_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/profile"
	"github.com/simt/simt/sharedmem"
)

// pattern has each lane with an index store to shared memory and load from it, and the same in global memory.
func pattern[T any](t *testing.T, index []int, seed uint64) profile.Report {
	t.Helper()
	const n = 2048
	return measure(t, grid.Cover(32, 32), func(d *grid.Device) func(*grid.Thread) {
		in, out := grid.Upload(d, "in", make([]T, n)), grid.Alloc[T](d, "out", n)
		return func(t *grid.Thread) {
			s, i := sharedmem.Array[T](t, "s", n), index[t.Lane()]
			if i >= 0 {
				s.Store(t, i, in.Load(t, i))
			}
			t.SyncThreads()
			if i >= 0 {
				out.Store(t, i, s.Load(t, i))
			}
		}
	}, grid.Simulate(seed), grid.Allow(grid.DataRace, "s"), grid.Allow(grid.DataRace, "out"))
}

func TestCountsMatchNsightCompute(t *testing.T) {
	f, err := os.Open("testdata/h100.csv")
	require.NoError(t, err)
	defer func() { require.NoError(t, f.Close()) }()
	in := csv.NewReader(f)
	in.Comment = '#'
	rows, err := in.ReadAll()
	require.NoError(t, err)
	require.NotEmpty(t, rows)

	bySize := map[string]func(*testing.T, []int, uint64) profile.Report{
		"1": pattern[uint8], "2": pattern[uint16], "4": pattern[float32], "8": pattern[float64], "16": pattern[[4]float32],
	}
	for i, row := range rows {
		r, want := bySize[row[1]](t, numbers(t, strings.Fields(row[2])), uint64(i)), numbers(t, row[3:])
		load, store, name := r.Loads().Total(), r.Stores().Total(), fmt.Sprintf("%s, %s bytes", row[0], row[1])
		assert.Equal(t, want, []int{load.Wavefronts, load.BankConflicts, store.Wavefronts, store.BankConflicts, load.Sectors}, name)
		assert.Equal(t, load.Sectors, store.Sectors, name)
		assert.Equal(t, []int{1, 1, 1, 1}, []int{load.SharedRequests, store.SharedRequests, load.GlobalRequests, store.GlobalRequests}, name)
	}
}

func numbers(t *testing.T, fields []string) (ns []int) {
	t.Helper()
	for _, f := range fields {
		n, err := strconv.Atoi(f)
		require.NoError(t, err)
		ns = append(ns, n)
	}
	return ns
}
