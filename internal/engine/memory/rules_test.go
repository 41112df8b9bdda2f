package memory_test

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/setup"
)

// A program returns errWrong, an assertion or a hang if its outcome is wrong. Races do not count: outcomes do.
type program func(d *grid.Device) error

var (
	errWrong = errors.New("wrong result")
	one      = grid.Config{Grid: grid.Dim(1), Block: grid.Dim(1)}
)

func expect(got, want int32) error {
	if got != want {
		return errWrong
	}
	return nil
}

type kernel struct {
	run  func(t *grid.Thread, x, y ints)
	x, y ints
}

func (k kernel) Run(t *grid.Thread) { k.run(t, k.x, k.y) }

func zeros(d *grid.Device, name string) ints { return grid.Upload(d, name, make([]int32, 64)) }

func launch(blocks, threads int, run func(t *grid.Thread, x, y ints)) program {
	return func(d *grid.Device) error {
		return d.Launch(grid.Config{Grid: grid.Dim(blocks), Block: grid.Dim(threads)}, kernel{run, zeros(d, "x"), zeros(d, "y")})
	}
}

func counts(run func(t *grid.Thread, x, y ints)) program {
	return func(d *grid.Device) error {
		x := zeros(d, "x")
		return errors.Join(d.Launch(grid.Cover(4, 1), kernel{run: run, x: x}), expect(x.Download()[0], 4))
	}
}

func inStreams(run func(d *grid.Device, write, read grid.Kernel) error) program {
	return func(d *grid.Device) error {
		x := zeros(d, "x")
		return run(d, kernel{run: func(t *grid.Thread, _, _ ints) { x.Store(t, 0, 1) }},
			kernel{run: func(t *grid.Thread, _, _ ints) { t.Assert(x.Load(t, 0) == 1, "stale") }})
	}
}

func toHost(run func(t *grid.Thread, x, flag ints)) program {
	return func(d *grid.Device) error {
		x, errX := hostmap.Alloc[int32](d, "x", 1)
		flag, errFlag := hostmap.Alloc[int32](d, "flag", 1)
		s := d.NewStream()
		return errors.Join(errX, errFlag, s.Launch(one, kernel{run, x.Device(), flag.Device()}), expect(receive(s, x, flag), 1))
	}
}

func onBothSides(run func(*grid.Stream, *hostmap.Region[int32]) int32) program {
	return func(d *grid.Device) error {
		r, err := hostmap.Alloc[int32](d, "r", 2)
		return errors.Join(err, expect(run(d.NewStream(), r), 2))
	}
}

func meets(run func(*grid.Device, ints) error) program {
	return func(d *grid.Device) error { return run(d, zeros(d, "arrived")) }
}

func TestRules(t *testing.T) {
	small := grid.Hopper
	small.SMs, small.BlocksPerSM = 2, 2
	impatient := bridge.Option(func(s *setup.Settings) { s.Sim.Patience = 1 << 12 })
	for _, rule := range []struct {
		name         string
		card         grid.Arch
		wrong, right program
	}{
		{"1 only an atomic is indivisible", grid.Hopper, counts(countWrong), counts(countRight)},
		{"2 barrier", grid.Hopper, launch(1, 64, reverseWrong), launch(1, 64, reverseRight)},
		{"3 warp sync", grid.Hopper, launch(1, 32, swapWrong), launch(1, 32, swapRight)},
		{"4 release and acquire", grid.Hopper, launch(2, 1, handOverWrong), launch(2, 1, handOverRight)},
		{"5 scope", grid.Hopper, launch(2, 1, scopeWrong), launch(2, 1, scopeRight)},
		{"6 chains", grid.Hopper, launch(3, 1, relayWrong), launch(3, 1, relayRight)},
		{"7 coherence", grid.Hopper, launch(2, 1, rereadWrong), launch(2, 1, rereadRight)},
		{"8 store buffering", grid.Hopper, launch(2, 1, excludeWrong), launch(2, 1, excludeRight)},
		{"9 streams", grid.Hopper, inStreams(streamsWrong), inStreams(streamsRight)},
		{"10 system scope", grid.Hopper, toHost(toHostWrong), toHost(toHostRight)},
		{"11 sides", grid.Hopper, onBothSides(sidesWrong), onBothSides(sidesRight)},
		{"12 shared atomics", grid.Pascal, launch(1, 33, markWrong), launch(1, 33, markRight)},
		{"13 lockstep", grid.Pascal, launch(1, 2, lockWrong), launch(1, 2, lockRight)},
		{"14 residency", small, meets(meetWrong), meets(meetRight)},
	} {
		t.Run(rule.name, func(t *testing.T) {
			run := func(p program, seed uint64, model grid.MemoryModel) ([]grid.Finding, error) {
				d := grid.NewDevice(grid.Simulate(seed), grid.WithArch(rule.card), grid.WithMemory(model), impatient)
				defer d.Close()
				err := p(d)
				return d.Findings(), err
			}
			failed := false
			for seed := range uint64(60) {
				if !failed {
					_, err := run(rule.wrong, seed, grid.Strict)
					failed = errors.Is(err, errWrong) || errors.Is(err, grid.Assertion) || errors.Is(err, grid.NoProgress)
				}
				if seed > longtest.Pick[uint64](4, 60) {
					continue
				}
				for _, model := range []grid.MemoryModel{grid.Strict, grid.Hardware} {
					findings, err := run(rule.right, seed, model)
					require.NoError(t, err, "seed %d", seed)
					require.Empty(t, findings, "seed %d", seed)
				}
			}
			assert.True(t, failed, "the wrong kernel never went wrong")
		})
	}
}

func TestThePageQuotesTheseKernels(t *testing.T) {
	functions := func(name string) []string {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		return regexp.MustCompile(`(?ms)^func (?:[^\n]* }$|.*?^}$)`).FindAllString(strings.ReplaceAll(string(text), "\r", ""), -1)
	}
	assert.Equal(t, functions("kernels_test.go"), functions("../../../docs/memory-model.md"))
}
