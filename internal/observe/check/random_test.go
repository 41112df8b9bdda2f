package check_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/setup"
	"github.com/simt/simt/sharedmem"
)

var programs = flag.Uint64("programs", longtest.Pick[uint64](40, 400), "how many random programs to give the fast and the slow detector")

// A generator writes a random program. Each cell is a buffer, so that a finding names it. A
// program of random accesses would race at once, so most pass from thread to thread down a chain,
// by some means that may or may not be enough. Nothing waits for a flag: the schedule decides who sees it.
type generator struct {
	*rand.Rand
	device *grid.Device
	cells  []*hostmap.Region[int32]
	flags  []grid.Buffer[int32]
	wide   grid.Buffer[int32] // for plain accesses of several sizes, and long copies
	value  int32              // no two stores have the same
}

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func (g *generator) fresh() int32 { g.value += 100; return g.value }

func (g *generator) scope() atomics.Option {
	return pick(g, atomics.Block, atomics.Device, atomics.Device, atomics.Device, atomics.System, atomics.System)
}

type step func(*grid.Thread)

// A target makes accesses to one place.
type target func() step

func (g *generator) target() target {
	switch cell, near := pick(g, g.cells...).Device(), g.edge(); g.IntN(4) {
	case 0:
		return func() step { return g.wideAccess(near + g.IntN(4)) }
	case 1:
		return func() step {
			access := g.access()
			return func(t *grid.Thread) { access(t, sharedmem.Array[int32](t, "shared", 1)) }
		}
	default:
		return func() step {
			access := g.access()
			return func(t *grid.Thread) { access(t, cell) }
		}
	}
}

// edge returns an index of the wide buffer, at or near the edge of a page of shadow memory.
func (g *generator) edge() int { return pick(g, 0, 1022, 1024, 2046, 3000) }

func (g *generator) wideAccess(i int) step {
	v, pairs, triples := g.fresh(), grid.View[[2]int32](g.wide), grid.View[[3]int32](g.wide)
	return pick[step](g,
		func(t *grid.Thread) { g.wide.Load(t, i) },
		func(t *grid.Thread) { g.wide.Store(t, i, v) },
		func(t *grid.Thread) { pairs.Load(t, i/2) },
		func(t *grid.Thread) { triples.Store(t, i/3, [3]int32{v, v, v}) },
		func(t *grid.Thread) { grid.View[byte](g.wide).Load(t, 4*i+1) },
	)
}

func (g *generator) access() func(*grid.Thread, grid.Buffer[int32]) {
	type buffer = grid.Buffer[int32]
	v, scope := g.fresh(), g.scope()
	return pick(g,
		func(t *grid.Thread, b buffer) { b.Load(t, 0) },
		func(t *grid.Thread, b buffer) { b.Load(t, 0) },
		func(t *grid.Thread, b buffer) { b.Store(t, 0, v) },
		func(t *grid.Thread, b buffer) { b.Store(t, 0, v) },
		func(t *grid.Thread, b buffer) { atomics.Add(t, b, 0, 1, scope) },
		pick(g,
			func(t *grid.Thread, b buffer) { b.Volatile().Load(t, 0) },
			func(t *grid.Thread, b buffer) { b.Volatile().Store(t, 0, v) },
			func(t *grid.Thread, b buffer) { atomics.Load(t, b, 0, scope) },
			func(t *grid.Thread, b buffer) { atomics.Store(t, b, 0, v, scope) },
		),
	)
}

func (g *generator) fence(half atomics.Option) step {
	call := pick(g, fence.Block, fence.Device, fence.Device, fence.Device, fence.System, fence.System)
	order := pick(g, atomics.Relaxed, half, half, atomics.AcqRel, atomics.SeqCst, atomics.SeqCst, pick(g, atomics.Acquire, atomics.Release))
	return func(t *grid.Thread) { call(t, order) }
}

func (g *generator) signal(flag grid.Buffer[int32]) step {
	v, scope, order := g.fresh(), g.scope(), pick(g, atomics.Relaxed, atomics.Relaxed, atomics.Release, atomics.SeqCst)
	return pick[step](g,
		func(t *grid.Thread) { atomics.Store(t, flag, 0, v, scope, order) },
		func(t *grid.Thread) { atomics.Add(t, flag, 0, 1, scope, order) },
		func(t *grid.Thread) { atomics.Add(t, flag, 0, 1, scope, order) },
	)
}

func (g *generator) poll(flag grid.Buffer[int32]) step {
	scope, order, polls := g.scope(), pick(g, atomics.Relaxed, atomics.Relaxed, atomics.Acquire, atomics.SeqCst), 1+g.IntN(8)
	look := pick[step](g,
		func(t *grid.Thread) { atomics.Load(t, flag, 0, scope, order) },
		func(t *grid.Thread) { atomics.CAS(t, flag, 0, -1, 0, scope, order) },
	)
	return func(t *grid.Thread) {
		for range polls {
			look(t)
		}
	}
}

// kernel returns a launch in which a few threads act, and all meet.
func (g *generator) kernel() (grid.Config, func(*grid.Thread)) {
	config := grid.Config{Grid: grid.Dim(1 + g.IntN(3)), Block: grid.Dim(pick(g, 1, 1, 2, 2, 3, 3, 4, 4, 4, 4, 4, 34)), Cooperative: true}
	var steps []step
	someone := func() int { return g.IntN(config.Grid.X)*config.Block.X + pick(g, 0, 1, 2, 3, 33)%config.Block.X }
	give := func(who int, more ...step) {
		for _, s := range more {
			steps = append(steps, func(t *grid.Thread) {
				if t.GlobalX() == who {
					s(t)
				}
			})
		}
	}
	who, cell := someone(), g.target()
	for range 2 + g.IntN(8) {
		if g.IntN(5) == 0 {
			cell = g.target()
		}
		if g.IntN(3) > 0 {
			give(who, cell())
		}
		next, flag := someone(), pick(g, g.flags...)
		switch mask := pick(g, warp.Full, 0b11, 0b110, 0b1101); g.IntN(12) {
		case 0, 1, 2:
			give(who, g.fence(atomics.Release))
			steps = append(steps, (*grid.Thread).SyncThreads)
			next = who - who%config.Block.X + next%config.Block.X
		case 3, 4:
			steps = append(steps, func(t *grid.Thread) {
				if mask>>t.Lane()&1 != 0 {
					warp.Sync(t, mask)
				}
			})
			next = who - who%config.Block.X + next%config.Block.X
		case 5:
			steps = append(steps, pick[step](g, coop.SyncGrid, func(t *grid.Thread) { warp.Any(t, warp.Full, true) }))
		case 6:
			give(next, g.poll(pick(g, g.cells...).Device()))
		default:
			give(who, g.fence(atomics.Release), g.signal(flag))
			give(next, g.poll(flag))
		}
		who = next
		give(who, g.fence(atomics.Acquire))
	}
	give(who, cell())
	return config, func(t *grid.Thread) {
		for _, s := range steps {
			s(t)
		}
	}
}

func (g *generator) run() {
	d := g.device
	for i := range 3 {
		g.cells = append(g.cells, mapped(d, fmt.Sprint("cell ", i), 1))
	}
	g.wide = zeros(d, "wide", 3100)
	toHost := mapped(d, "host flag", 1)
	g.flags = []grid.Buffer[int32]{zeros(d, "flag 0", 1), zeros(d, "flag 1", 1), toHost.Device()}
	streams, mark := []*grid.Stream{d.NewStream(), d.NewNonBlockingStream()}, d.NewEvent()
	for n := range pick(g, 1, 1, 3, 6, 10) {
		s, cell := pick(g, streams...), pick(g, g.cells...)
		from, to := g.edge()+g.IntN(4), g.edge()+g.IntN(4)
		bulk := pick(g, cell.Device(), g.wide.Slice(min(from, to), max(from, to)))
		switch kind := g.IntN(14); {
		case n == 0 || kind < 4:
			_ = s.LaunchFunc(g.kernel())
		case kind < 6:
			_ = s.Record(mark)
			_ = pick(g, streams...).Wait(mark)
		case kind < 8:
			_ = s.Synchronize(ctx)
		case kind == 8 || kind == 11:
			_ = grid.FillAsync(s, bulk, g.fresh())
		case kind == 9:
			bulk.Download()
		case kind == 10:
			cell.Store(0, g.fresh())
			hostmap.Add(toHost, 0, 1)
		default:
			for range 10 {
				hostmap.AtomicLoad(toHost, 0)
			}
			cell.Load(0)
		}
	}
	_ = d.Synchronize(ctx)
}

// firsts notes when the checker first reports an error on each buffer.
type firsts map[string]event.Seq

func (f firsts) Found(seq event.Seq, finding core.Finding) {
	if finding.Kind == core.DataRace && finding.Severity == core.Error && f[finding.Buffer] == 0 {
		f[finding.Buffer] = seq
	}
}

func (r refRace) is(f grid.Finding) bool {
	_, earlier := r.earlier.Stack.Line()
	_, later := r.later.Stack.Line()
	// The reference excuses no plain load.
	severe := f.Severity == grid.Severity(r.severity) || strings.HasPrefix(f.Message, "a plain load") || strings.HasPrefix(f.Message, "a CAS loop")
	return f.Buffer == r.later.Buffer.Name && severe && f.Sites[0].Line == earlier && f.Sites[1].Line == later
}

// The checker must report nothing that the reference does not, and the first race on each buffer at the
// very same access. It may be later in a few programs, since it keeps only some of the accesses to a cell.
func TestFastDetectorAgreesWithTheReference(t *testing.T) {
	var racy, clean, late int
	for seed := range *programs {
		slow, fast := newReference(), firsts{}
		found := findings(seed, func(d *grid.Device) {
			(&generator{Rand: rand.New(rand.NewPCG(seed, 0)), device: d}).run()
		}, append(withHostAtomics(), bridge.Option(func(s *setup.Settings) { s.Simulate(slow, watcher{firsts: fast}) }), grid.Allow(grid.UninitialisedRead, "shared"))...)

		for _, f := range found {
			require.Equal(t, grid.DataRace, f.Kind, "program %d: %v", seed, f)
			require.True(t, slices.ContainsFunc(slow.races, func(r refRace) bool { return r.is(f) }), "program %d: a false alarm: %v", seed, f)
		}
		want := firsts{}
		for _, r := range slow.races {
			want.Found(r.later.Seq, core.Finding{Kind: core.DataRace, Severity: r.severity, Buffer: r.later.Buffer.Name})
		}
		for mem, accesses := range slow.accesses {
			switch at := want[mem.Name]; {
			case at == 0 && len(accesses) > 1:
				require.Zero(t, fast[mem.Name], "program %d", seed)
				clean++
			case at != 0 && fast[mem.Name] != at:
				require.False(t, fast[mem.Name] != 0 && fast[mem.Name] < at, "program %d: a false alarm on %q", seed, mem.Name)
				t.Logf("program %d: the race on %q at event %d is found at %d", seed, mem.Name, at, fast[mem.Name])
				late++
			case at != 0:
				racy++
			}
		}
	}
	t.Logf("%d buffers are racy, %d clean, %d found late or never", racy, clean, late)
	assert.Greater(t, min(racy, clean), int(*programs)/2, "the programs must have plenty of both")
	assert.LessOrEqual(t, late, 1+racy/100)
}

// A watcher listens only for findings.
type watcher struct {
	event.Deaf
	firsts
}
