//go:build long

package check_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/observe/check"
	"github.com/simt/simt/internal/setup"
	"github.com/simt/simt/internal/source/srcmap"
	"github.com/simt/simt/sharedmem"
)

// denseKernel returns one in which every thread takes the same random steps, mostly on an element of its own.
func denseKernel(g *generator, x, y grid.Buffer[int32]) func(*grid.Thread) {
	type buffer = grid.Buffer[int32]
	var steps []step
	for range 4 + g.IntN(12) {
		place, flip, stride := g.IntN(3), pick(g, 0, 0, 0, 0, 1, 32, 64), pick(g, 1, 1, 1, 1, 0)
		scope := g.scope()
		load := func(t *grid.Thread, b buffer, i int) { b.Load(t, i) }
		access := pick(g, load, load, load,
			func(t *grid.Thread, b buffer, i int) { b.Load(t, i/8) },
			func(t *grid.Thread, b buffer, i int) { grid.View[[4]int32](b).Load(t, i/4) },
			func(t *grid.Thread, b buffer, i int) { b.Store(t, i, 1) },
			func(t *grid.Thread, b buffer, i int) { b.Store(t, i, int32(i)) },
			func(t *grid.Thread, b buffer, i int) { b.Store(t, i, b.Load(t, i)+int32(i)) },
			func(t *grid.Thread, b buffer, i int) { atomics.Add(t, b, i, 1) },
			func(t *grid.Thread, b buffer, i int) { atomics.Max(t, b, i/8, int32(i%3), scope) },
		)
		meet := pick[step](g, (*grid.Thread).SyncThreads, (*grid.Thread).SyncThreads, func(*grid.Thread) {}, func(*grid.Thread) {},
			func(t *grid.Thread) { warp.Sync(t, warp.Full) }, pick(g, func(*grid.Thread) {}, func(t *grid.Thread) { fence.Device(t) }))
		steps = append(steps, meet, func(t *grid.Thread) {
			b := []buffer{x, y, sharedmem.Array[int32](t, "s", 64)}[place]
			access(t, b, (t.GlobalX()^flip)*stride%b.Len())
		})
	}
	return func(t *grid.Thread) {
		sharedmem.Array[int32](t, "s", 64).Store(t, t.ThreadIdx.X, 0)
		t.SyncThreads()
		for _, s := range steps {
			s(t)
		}
	}
}

func TestShortcutsRememberWhatTheLongWayDoes(t *testing.T) {
	const programs = 100
	racy := 0
	for seed := range uint64(programs) {
		source := new(srcmap.Reader)
		short, long := check.New(check.Settings{}, source, nil), check.New(check.Settings{}, source, nil)
		long.WithoutShortcuts()
		both := bridge.Option(func(s *setup.Settings) {
			s.Unchecked = true
			if seed%4 < 2 { // the first listener hears most words without an event
				s.Simulate(wordListener{short, short}, struct{ event.Listener }{long})
			} else {
				s.Simulate(struct{ event.Listener }{short}, struct{ event.Listener }{long})
			}
		})
		findings(seed, func(d *grid.Device) {
			g, s := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}, d.NewStream()
			x, y := zeros(d, "x", 128), zeros(d, "y", 128)
			for range 1 + seed%2 {
				enqueue(s, 2, 64, denseKernel(g, x, y))
			}
			require.NoError(t, s.Synchronize(ctx))
			require.True(t, short.RemembersTheSame(long), "program %d", seed)
			found := short.Findings(bridge.Device(d))
			require.Equal(t, long.Findings(bridge.Device(d)), found, "program %d", seed)
			racy += min(len(found), 1)
		}, both)
	}
	assert.Greater(t, racy, programs/4)
}

// A wordListener is a checker that is no judge.
type wordListener struct {
	event.Listener
	event.WordListener
}
