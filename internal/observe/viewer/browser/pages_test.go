package browser_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/async"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/ptx"
	"github.com/simt/simt/grid/trace"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/observe/viewer"
	"github.com/simt/simt/internal/setup"
	"github.com/simt/simt/internal/teach/learn"
	"github.com/simt/simt/sharedmem"
)

// pages holds the files that the tests open, by name.
type pages map[string]string

// oddName would end the page's script, and add an element, if it were not kept as text.
const oddName = `</script><img id="injected" src="x"><!-- ${1} `

// oldPage was written by the release before, from a run with two streams, a host thread, a race and a hang.
const oldPage = "testdata/95b77dc.html"

func writePages(t *testing.T) pages {
	t.Helper()
	all, dir := pages{}, t.TempDir()
	for _, lesson := range learn.All() {
		all[lesson.Name] = filepath.Join(dir, lesson.Name+".html")
		require.NoError(t, lesson.Teach(io.Discard, learn.Options{HTML: all[lesson.Name]}))
	}
	for name, run := range map[string]func(*grid.Device) error{"streams": twoDevices, "barriers": reverse(512), "cuda": cudaRace, "pipe": stuckPipe} {
		all[name] = record(t, &trace.Recorder{Title: name}, run)
	}
	all["failure"] = record(t, &trace.Recorder{Title: strings.Repeat("TestALongName", 6), Failure: errors.New(strings.Repeat("got 1, want 2\n", 99))}, reverse(256))
	all["odd"] = record(t, &trace.Recorder{Title: oddName, Note: oddName, Failure: errors.New(oddName)}, func(d *grid.Device) error {
		out := grid.Alloc[int32](d, oddName, 1)
		return d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) { out.Store(t, 0, int32(t.BlockIdx.X)) })
	})
	all["cut"] = cutPage(t)
	all["old"] = transplant(t, oldPage, all["aba"])
	return all
}

func record(tb testing.TB, rec *trace.Recorder, run func(*grid.Device) error) (file string) {
	tb.Helper()
	d, file := grid.NewDevice(rec.Option()), filepath.Join(tb.TempDir(), "run.html")
	_ = run(d) // the page shows what went wrong
	_ = d.Close()
	require.NoError(tb, rec.WriteFile(file))
	return file
}

// cutPage keeps a small part of a run, with a race whose first access came before that part, and a hang after it.
func cutPage(t *testing.T) (file string) {
	t.Helper()
	rec := viewer.NewRecorder(100)
	d := grid.NewDevice(bridge.Option(func(s *setup.Settings) {
		s.Simulate(rec)
		s.Sim.Patience = 1 << 10
	}))
	x, flag, own := grid.Upload(d, "x", []int32{0}), grid.Upload(d, "flag", []int32{0}), grid.Upload(d, "own", []int32{0})
	_ = d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
		if t.BlockIdx.X == 0 {
			x.Store(t, 0, 1)
			atomics.Store(t, flag, 0, 1)
			return
		}
		for atomics.Load(t, flag, 0) == 0 {
		}
		for i := range 400 {
			if own.Store(t, 0, int32(i+1)); i == 200 {
				x.Load(t, 0)
			}
		}
		for atomics.Load(t, flag, 0) == 1 {
		}
	})
	_ = d.Close()
	var page bytes.Buffer
	require.NoError(t, rec.WriteHTML(&page, viewer.Page{}))
	file = filepath.Join(t.TempDir(), "cut.html")
	require.NoError(t, os.WriteFile(file, page.Bytes(), 0o600))
	return file
}

// transplant returns a page that has the trace of one, and the script and the style of another.
func transplant(t *testing.T, from, into string) (file string) {
	t.Helper()
	old, err := os.ReadFile(from)
	require.NoError(t, err)
	page, err := os.ReadFile(into)
	require.NoError(t, err)
	element := regexp.MustCompile(`(?s)<script type="application/json" id="trace">.*?</script>`)
	file = filepath.Join(t.TempDir(), "transplant.html")
	require.NoError(t, os.WriteFile(file, element.ReplaceAllLiteral(page, element.Find(old)), 0o600))
	return file
}

// reverse makes about six events for each of n elements.
func reverse(n int) func(*grid.Device) error {
	return func(d *grid.Device) error {
		in, out := grid.Upload(d, "in", make([]int32, n)), grid.Alloc[int32](d, "out", n)
		return d.LaunchFunc(grid.Cover(n, 256), func(t *grid.Thread) {
			tile := sharedmem.Array[int32](t, "tile", 256)
			tile.Store(t, t.ThreadIdx.X, in.Load(t, t.GlobalX()))
			t.SyncThreads()
			out.Store(t, t.GlobalX(), tile.Load(t, 255-t.ThreadIdx.X)+tile.Load(t, 0))
		})
	}
}

// twoDevices hands data to a peer by an event and a copy, and races with that copy from another stream.
func twoDevices(d *grid.Device) error {
	peer := d.NewPeer()
	defer peer.Close()
	x, y := grid.Upload(d, "x", make([]int32, 8)), grid.Alloc[int32](peer, "y", 8)
	a, b, c, ready := d.NewStream(), d.NewStream(), peer.NewStream(), d.NewEvent()
	shape := grid.Config{Grid: grid.Dim(1, 2), Block: grid.Dim(2, 2)}
	double := func(buffer grid.Buffer[int32]) func(*grid.Thread) {
		return func(t *grid.Thread) {
			buffer.Store(t, 4*t.BlockIdx.Y+t.Rank(), 2*buffer.Load(t, 4*t.BlockIdx.Y+t.Rank())+1)
		}
	}
	return errors.Join(
		a.LaunchFunc(shape, double(x)), a.Record(ready), b.LaunchFunc(shape, double(x)),
		c.Wait(ready), grid.CopyAsync(c, y, x), c.LaunchFunc(shape, double(y)),
		c.Synchronize(context.Background()), d.Synchronize(context.Background()))
}

func cudaRace(d *grid.Device) error {
	module, err := ptx.Load(os.DirFS("../../check/testdata/cuda"), "races.ptx")
	if err != nil {
		return err
	}
	k, err := module.Kernel("fail_increment", grid.Upload(d, "x", make([]int32, 32)), grid.Upload(d, "y", make([]int32, 32)))
	if err != nil {
		return err
	}
	return d.Launch(grid.Cover(16, 8), k)
}

// stuckPipe has one block of a cluster wait for a phase that lacks an arrival, and the other at the cluster's barrier.
func stuckPipe(d *grid.Device) error {
	in := grid.Upload(d, "in", []int32{1, 2, 3, 4})
	return d.LaunchFunc(grid.Config{Grid: grid.Dim(2), Block: grid.Dim(2), Cluster: grid.Dim(2)}, func(t *grid.Thread) {
		stage, full := sharedmem.Array[int32](t, "stage", 2), coop.NewBarrier(t, "full", 2+t.BlockIdx.X)
		async.Copy(t, stage.Offset(t.ThreadIdx.X), in.Offset(t.GlobalX()), 1)
		full.TrackCopies()
		full.ArriveAndWait()
		atomics.Add(t, stage, 0, 1)
		coop.SyncCluster(t)
	})
}
