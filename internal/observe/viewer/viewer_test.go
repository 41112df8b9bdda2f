package viewer

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/examples/lessons"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/async"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/observe/viewer/witness"
	"github.com/simt/simt/internal/setup"
	"github.com/simt/simt/sharedmem"
)

var embedded = regexp.MustCompile(`(?s)<script type="application/json" id="trace">(.*?)</script>`)

// traceOf returns the document in the page of a run, which may fail. A witness checks the page, if it holds the whole run.
func traceOf(t *testing.T, limit int, run func(d *grid.Device) error, opts ...grid.Option) *document {
	t.Helper()
	return traceWith(t, Page{}, limit, run, opts...)
}

func traceWith(t *testing.T, p Page, limit int, run func(d *grid.Device) error, opts ...grid.Option) *document {
	t.Helper()
	r := NewRecorder(limit)
	w, witnessed := witness.New()
	d := grid.NewDevice(append(opts, witnessed, bridge.Option(func(s *setup.Settings) {
		s.Simulate(r)
		s.Sim.Patience = 1 << 10
	}))...)
	_ = run(d)
	_ = d.Close()
	var page bytes.Buffer
	require.NoError(t, r.WriteHTML(&page, p))
	doc := new(document)
	require.NoError(t, json.Unmarshal(embedded.FindSubmatch(page.Bytes())[1], doc))
	require.Equal(t, version, doc.Version)
	if doc.Cut == "" {
		require.NoError(t, w.Check(page.Bytes()))
	}
	return doc
}

func (d *document) who(e ref) string { return d.Threads[d.Events[e-1].Thread-1].Name }

func (d *document) op(e ref) string { return d.Sites[d.Events[e-1].Site-1].Op }

func (d *document) ops(events ...ref) (ops []string) {
	for _, e := range events {
		ops = append(ops, d.op(e))
	}
	return ops
}

func zeros(d *grid.Device, name string, n int) grid.Buffer[int32] {
	return grid.Upload(d, name, make([]int32, n))
}

func TestOnlyFencesThatReachEachOtherGetAnArrow(t *testing.T) {
	handOver := func(kernel func(lessons.Mailbox) grid.Kernel) *document {
		return traceOf(t, MaxEvents, func(d *grid.Device) error {
			return d.Launch(grid.Cover(2, 1), kernel(lessons.Mailbox{Data: zeros(d, "data", 1), Flag: zeros(d, "flag", 1), Out: zeros(d, "out", 1)}))
		})
	}
	right := handOver(func(m lessons.Mailbox) grid.Kernel { return (*lessons.HandOver)(&m) })
	require.Len(t, right.Arrows, 1)
	assert.Equal(t, []string{"fence.Device", "fence.Device"}, right.ops(right.Arrows[0].From, right.Arrows[0].To))
	assert.Equal(t, "No findings", right.Moments[0].Title)

	narrow := handOver(func(m lessons.Mailbox) grid.Kernel { return (*lessons.HandOverBlockFences)(&m) })
	assert.Empty(t, narrow.Arrows)
	assert.Equal(t, "scope", narrow.Moments[0].Missing)
	assert.Equal(t, []string{"store", "load"}, narrow.ops(narrow.Moments[0].Events...))
}

func TestEveryRaceIsDrawnBetweenTwoEvents(t *testing.T) {
	for seed := range uint64(16) {
		doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
			b := zeros(d, "b", 40)
			return d.LaunchFunc(grid.Cover(40, 40), func(t *grid.Thread) {
				v := b.Load(t, 39-t.ThreadIdx.X)
				b.Store(t, t.ThreadIdx.X, v+1)
			})
		}, grid.Simulate(seed))
		for _, m := range doc.Moments {
			if m.Level == levelError {
				require.NotEmpty(t, m.Missing, "seed %d: %s", seed, m.Sentence)
				require.Equal(t, doc.Events[m.Events[0]-1].Cell, doc.Events[m.Events[1]-1].Cell)
			}
		}
	}
}

func TestALockHasOneArrowForEachHandOver(t *testing.T) {
	doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
		k := cases.MutexFenced(cases.NewGuarded(d))
		return d.Launch(grid.Cover(10, 1), &k)
	})
	assert.Len(t, doc.Arrows, 9)
}

func TestStreamsAndHostThreadsHaveArrows(t *testing.T) {
	doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
		a, b, x, y, done := d.NewStream(), d.NewStream(), zeros(d, "x", 1), zeros(d, "y", 1), d.NewEvent()
		require.NoError(t, a.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) { x.Store(t, 0, 7) }))
		require.NoError(t, a.Record(done))
		require.NoError(t, b.Wait(done))
		require.NoError(t, grid.CopyAsync(b, y, x))
		d.Go(func() { assert.NoError(t, d.Synchronize(context.Background())) })()
		return nil
	})
	var arrows [][]string
	for _, a := range doc.Arrows {
		arrows = append(arrows, doc.ops(a.From, a.To))
	}
	assert.Subset(t, arrows, [][]string{{"record", "wait for event"}, {"Go", "start"}, {opAwait, "join"}, {"launch", "begin"}, {"CopyAsync", "copy from"}, {"copy to", opAwait}})
	block := doc.Groups[slices.IndexFunc(doc.Groups, func(g groupDoc) bool { return g.Kernel != "" })]
	assert.Equal(t, []string{"begin", "end"}, doc.ops(block.Launch, block.Await))
}

// busy makes 3000 events in one thread, none of them a repeat.
func busy(t *grid.Thread, own grid.Buffer[int32]) {
	for i := range 3000 {
		own.Store(t, t.BlockIdx.X, int32(i+1))
	}
}

func TestALongRunKeepsThePartAroundItsFinding(t *testing.T) {
	doc := traceOf(t, 400, func(d *grid.Device) error {
		own, flag, x := zeros(d, "own", 2), zeros(d, "flag", 1), zeros(d, "x", 1)
		return d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
			if t.BlockIdx.X == 0 {
				x.Store(t, 0, 1)
				atomics.Store(t, flag, 0, 1)
				return
			}
			for atomics.Load(t, flag, 0) == 0 {
			}
			busy(t, own)
			x.Load(t, 0)
			busy(t, own)
		})
	})
	assert.Regexp(t, `^The run had 60\d\d events. This page keeps 27\d\d to 31\d\d, around the finding.$`, doc.Cut)
	m := doc.Moments[0]
	require.Equal(t, []string{"store", "load"}, doc.ops(m.Events...))
	assert.Equal(t, kindCut, doc.Sites[doc.Events[m.Events[0]-1].Site-1].Kind)
	assert.Equal(t, "block 0", doc.Threads[doc.Events[m.Events[0]-1].Thread-1].Name)
	assert.Len(t, doc.Events, 400+1)
}

func TestAnAllowedRaceDoesNotHoldTheWindow(t *testing.T) {
	doc := traceOf(t, 400, func(d *grid.Device) error {
		own, x := zeros(d, "own", 2), zeros(d, "x", 1)
		return d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
			x.Store(t, 0, int32(t.BlockIdx.X))
			busy(t, own)
		})
	}, grid.Allow(grid.DataRace, "x"))
	assert.Contains(t, doc.Cut, "the last of them")
}

func TestAnErrorDisplacesAnEarlierWarning(t *testing.T) {
	doc := traceOf(t, 400, func(d *grid.Device) error {
		own, x := zeros(d, "own", 2), zeros(d, "x", 1)
		return d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
			x.Volatile().Store(t, 0, int32(t.BlockIdx.X))
			busy(t, own)
			x.Load(t, 5)
		})
	})
	require.Len(t, doc.Moments, 2)
	assert.Equal(t, []level{levelError, levelWarning}, []level{doc.Moments[0].Level, doc.Moments[1].Level})
	assert.Equal(t, kindFault, doc.Sites[doc.Events[doc.Moments[0].At-1].Site-1].Kind)
	assert.Contains(t, doc.Moments[1].Sentence, "outside the part")
}

func TestARaceFreeLostUpdateIsPointedOut(t *testing.T) {
	for seed := range uint64(8) {
		var total int32
		doc := traceWith(t, Page{Failure: assert.AnError}, MaxEvents, func(d *grid.Device) error {
			count := zeros(d, "count", 1)
			defer func() { total = count.Download()[0] }()
			return d.LaunchFunc(grid.Cover(8, 1), func(t *grid.Thread) { atomics.Exch(t, count, 0, atomics.Load(t, count, 0)+1) })
		}, grid.Simulate(seed), grid.WithMemory(grid.Hardware))
		assert.Equal(t, total < 8, doc.Moments[len(doc.Moments)-1].Title == "Lost update of count", "seed %d", seed)
	}
}

func TestARightHandOverIsNoLostUpdate(t *testing.T) {
	takeTurns := func(t *grid.Thread, turn grid.Buffer[int32]) {
		for atomics.Load(t, turn, 0) != int32(t.BlockIdx.X) {
		}
		atomics.Store(t, turn, 0, int32(t.BlockIdx.X+1))
	}
	testAndSet := func(t *grid.Thread, lock grid.Buffer[int32]) {
		for atomics.Load(t, lock, 0) != 0 || atomics.Exch(t, lock, 0, 1) != 0 {
		}
		atomics.Exch(t, lock, 0, 0)
	}
	titles := func(p Page, seed uint64, kernel func(*grid.Thread, grid.Buffer[int32])) (all []string) {
		doc := traceWith(t, p, MaxEvents, func(d *grid.Device) error {
			x := zeros(d, "x", 1)
			return d.LaunchFunc(grid.Cover(4, 1), func(t *grid.Thread) { kernel(t, x) })
		}, grid.Simulate(seed))
		for _, m := range doc.Moments {
			all = append(all, m.Title)
		}
		return all
	}
	for seed := range uint64(8) {
		assert.Equal(t, []string{"No findings"}, titles(Page{}, seed, testAndSet))
		assert.Equal(t, []string{"Failure"}, titles(Page{Failure: assert.AnError}, seed, takeTurns))
	}
}

func TestASpinIsOneEvent(t *testing.T) {
	doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
		flags := zeros(d, "flags", 2)
		return d.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) {
			for range 1000 {
				atomics.Load(t, flags, 0)
				atomics.CAS(t, flags, 1, 5, 6)
			}
		})
	})
	polls := 0
	for _, e := range doc.Events {
		if e.Cell != 0 {
			polls += 1 + e.Repeats
		}
	}
	assert.Equal(t, 2000, polls)
	assert.Less(t, len(doc.Events), 12)
}

func TestPlacesAreNamedAndShownByTheirType(t *testing.T) {
	type node struct {
		ok   bool
		next int16
		at   [2]float32
	}
	for _, c := range []struct {
		elem         reflect.Type
		offset       int
		bytes        []byte
		name, showed string
	}{
		{reflect.TypeFor[int8](), 3, []byte{0xfe}, "b[3]", "-2"},
		{reflect.TypeFor[half.Float16](), 2, []byte{0, 0x3e}, "b[1]", "1.5"},
		{reflect.TypeFor[uint16](), 4, []byte{1, 0, 2, 0}, "b[2:4]", "{1 2}"},
		{reflect.TypeFor[uint32](), 5, []byte{0xab}, "b[1]+1B", "0xab"},
		{reflect.TypeFor[node](), 12, core.BytesOf([]node{{true, -7, [2]float32{0.1, 2}}}), "b[1]", "{true -7 {0.1 2}}"},
		{reflect.TypeFor[node](), 20, core.BytesOf([]float32{2.5}), "b[1].at[1]", "2.5"},
		{reflect.TypeFor[[9]byte](), 0, make([]byte, 9), "b[0]", "{0 0 0 0 0 0 0 0 …}"},
	} {
		name, f := describePlace(place{&buffer{name: "b", elem: c.elem}, c.offset, len(c.bytes)})
		assert.Equal(t, []string{c.name, c.showed}, []string{name, f.text(string(c.bytes))})
	}
}

func TestACopyIsInFlightUntilItsWait(t *testing.T) {
	doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
		in := grid.Upload(d, "in", []int32{7, 8})
		return d.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) {
			s, full := sharedmem.Array[int32](t, "s", 2), coop.NewBarrier(t, "full", 1)
			async.Copy(t, s, in, 2)
			s.Load(t, 1)
			full.TrackCopies()
			full.ArriveAndWait()
			s.Load(t, 1)
		})
	})
	race := doc.Moments[slices.IndexFunc(doc.Moments, func(m momentDoc) bool { return m.Missing != "" })]
	require.Equal(t, []string{"async copy", "load"}, doc.ops(race.Events...))
	start := doc.Events[race.Events[0]-1]
	assert.Equal(t, "s[0:2]", start.Subject)
	assert.Greater(t, start.Lands, race.Events[1])

	last := doc.Events[slices.IndexFunc(doc.Events, func(e eventDoc) bool { return e.Loaded == "8" })]
	assert.Equal(t, start.Lands, last.From)
	assert.Equal(t, []string{"copy signals", "Barrier.Wait"}, doc.ops(doc.Arrows[0].From, doc.Arrows[0].To))
}

func TestSharedMemoryBelongsToItsBlockWhoeverAsksFirst(t *testing.T) {
	doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
		return d.LaunchFunc(grid.Config{Grid: grid.Dim(2), Block: grid.Dim(1), Cluster: grid.Dim(2)}, func(t *grid.Thread) {
			theirs := sharedmem.MapRank(t, sharedmem.Array[int32](t, "tile", 1), 1-t.BlockIdx.X)
			coop.SyncCluster(t)
			theirs.Store(t, 0, 1)
			coop.SyncCluster(t)
		})
	})
	var stores []string
	for i, e := range doc.Events {
		if e.Cell != 0 {
			stores = append(stores, doc.who(ref(i+1))+" to "+doc.Groups[doc.Buffers[doc.Cells[e.Cell-1].Buffer-1].Owner-1].Name)
		}
	}
	assert.ElementsMatch(t, []string{"block 0 to block 1", "block 1 to block 0"}, stores)
}
