package check_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/setup"
	"github.com/simt/simt/internal/source/srcmap"
)

var (
	update = flag.Bool("update", false, "rewrite the golden reports and the pages of docs/findings")
	seeds  = flag.Uint64("seeds", longtest.Pick[uint64](1, 6), "how many schedules to try on each kernel")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // the heap is small, and thousands of devices pass through it
	m.Run()
}

var (
	ctx = context.Background()
	// impatient makes hangs cheap.
	impatient = bridge.Option(func(s *setup.Settings) { s.Sim.Patience = 1 << 12 })
	// lowestFirst makes inOrder the chooser.
	lowestFirst = bridge.Option(func(s *setup.Settings) { s.Sim.Chooser = inOrder{} })
)

// inOrder runs the lowest thread until it waits, on fresh memory, so that golden reports depend on no seed.
type inOrder struct{}

func (inOrder) Pick(*choice.Actor, choice.Kind, int) int { return 0 }

func (inOrder) Next(p *choice.Point) (*choice.Actor, int) {
	isBefore := func(a, b *choice.Actor) bool {
		switch {
		case a.Role != b.Role:
			return a.Role < b.Role
		case a.Task != b.Task:
			return a.Task < b.Task
		}
		return a.Block < b.Block || (a.Block == b.Block && a.Thread < b.Thread)
	}
	lowest := p.Ready[0]
	for _, a := range p.Ready {
		if isBefore(a, lowest) {
			lowest = a
		}
	}
	return lowest, math.MaxInt
}

// findings runs a program on a new simulated device. The program ignores errors, since each is a finding too.
func findings(seed uint64, program func(*grid.Device), opts ...grid.Option) []grid.Finding {
	d := grid.NewDevice(append([]grid.Option{grid.Simulate(seed)}, opts...)...)
	defer d.Close()
	program(d)
	return d.Findings()
}

func report(fs []grid.Finding) string {
	var b strings.Builder
	for _, f := range fs {
		fmt.Fprintln(&b, f.Error())
	}
	return b.String()
}

// golden compares text with a file.
func golden(t *testing.T, name, text string) {
	t.Helper()
	if *update {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	require.Equal(t, readFile(t, name), text, "if the change is meant, run go test -update")
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// needSource skips a test of reports, which read the source, under -trimpath.
func needSource(t *testing.T) {
	t.Helper()
	if file, line := core.UserLine(core.Callers()); new(srcmap.Reader).Line(file, line) == "" {
		t.Skip("the source is not where it was compiled")
	}
}

// A verdict is what a finding says, without its words.
type verdict struct {
	kind     grid.Kind
	severity grid.Severity
	missing  grid.Missing
}

func (v verdict) String() string {
	return fmt.Sprintf("%v (%v, lacks %q)", v.kind, v.severity, v.missing)
}

func race(m grid.Missing) verdict    { return verdict{grid.DataRace, grid.Error, m} }
func caution(m grid.Missing) verdict { return verdict{grid.DataRace, grid.Warning, m} }
func fault(k grid.Kind) verdict      { return verdict{k, grid.Error, 0} }
func warning(k grid.Kind) verdict    { return verdict{k, grid.Warning, 0} }

// anyRace is for a mistake whose best diagnosis depends on how far the threads have come.
var anyRace = race(0)

func (v verdict) matches(f grid.Finding) bool {
	return f.Kind == v.kind && f.Severity == v.severity && (f.Missing == v.missing || v == anyRace)
}

func verdicts(fs []grid.Finding) (vs []verdict) {
	for _, f := range fs {
		vs = append(vs, verdict{f.Kind, f.Severity, f.Missing})
	}
	return vs
}

func shape(blocks, threads int) grid.Config {
	return grid.Config{Grid: grid.Dim(blocks), Block: grid.Dim(threads)}
}

func launch(d *grid.Device, blocks, threads int, kernel func(*grid.Thread)) {
	_ = d.LaunchFunc(shape(blocks, threads), kernel)
}

func enqueue(s *grid.Stream, blocks, threads int, kernel func(*grid.Thread)) {
	_ = s.LaunchFunc(shape(blocks, threads), kernel)
}

func zeros(d *grid.Device, name string, n int) grid.Buffer[int32] {
	return grid.Upload(d, name, make([]int32, n))
}

// input returns a buffer "in" of numbers from 1 to 1000.
func input(d *grid.Device, n int) grid.Buffer[int32] {
	rng, values := rand.New(rand.NewPCG(1, 2)), make([]int32, n)
	for i := range values {
		values[i] = 1 + rng.Int32N(1000)
	}
	return grid.Upload(d, "in", values)
}

func mapped(d *grid.Device, name string, n int) *hostmap.Region[int32] {
	r, err := hostmap.Alloc[int32](d, name, n)
	if err != nil {
		panic(err)
	}
	return r
}
