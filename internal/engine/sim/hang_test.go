package sim_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/sharedmem"
)

func twoSMs() grid.Option {
	small := grid.Hopper
	small.SMs, small.BlocksPerSM = 2, 2
	return grid.WithArch(small)
}

func gridBarrier(arrived grid.Buffer[int32]) func(*grid.Thread) {
	return func(t *grid.Thread) {
		if t.ThreadIdx.X == 0 {
			atomics.Add(t, arrived, 0, 1)
			for int(atomics.Load(t, arrived, 0)) != t.GridDim.X {
			}
		}
		t.SyncThreads()
	}
}

func TestHangsSayWhoWaitsForWhat(t *testing.T) {
	for name, c := range map[string]struct {
		option grid.Option
		launch func(d *grid.Device, x grid.Buffer[int32]) error
		says   []string
	}{
		"grid barrier beyond residency": {twoSMs(), func(d *grid.Device, x grid.Buffer[int32]) error {
			return d.LaunchFunc(shape(5, 64), gridBarrier(x))
		}, []string{"1 of the 5 blocks", `4 threads spin on "x"[0], which stays 4`, "252 threads wait at a block barrier", "hang_test.go", "ResidentBlocks"}},

		"lock within a lockstep warp": {kepler, func(d *grid.Device, _ grid.Buffer[int32]) error {
			return d.Launch(shape(1, 32), new(cases.MutexFenced(cases.NewGuarded(d))))
		}, []string{"lockstep", `31 threads spin on "lock"[0]`, "1 thread waits for the warp to reconverge", "mutex.go"}},

		"CAS loop on NaN": {hardware, func(d *grid.Device, _ grid.Buffer[int32]) error {
			cell := grid.Upload(d, "cell", []float32{float32(math.NaN())})
			return d.LaunchFunc(shape(1, 32), func(t *grid.Thread) {
				for seen, guess := atomics.Load(t, cell, 0), float32(0); seen != guess; {
					guess = seen
					seen = atomics.CAS(t, cell, 0, guess, guess*0.5+1)
				}
			})
		}, []string{"NaN", "bits"}},

		"plain spin": {hardware, func(d *grid.Device, x grid.Buffer[int32]) error {
			return d.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
				for x.Load(t, 1) == 0 {
				}
			})
		}, []string{`1 thread spins on "x"[1], which stays 0`}},

		"spin that counts its tries": {hardware, func(d *grid.Device, x grid.Buffer[int32]) error {
			return d.LaunchFunc(shape(2, 8), func(t *grid.Thread) {
				var tries int32
				for ; atomics.Load(t, x, 0) == 0; tries++ {
					t.Sleep(min(int(tries), 1000))
				}
				x.Store(t, 1, tries)
			})
		}, []string{"no thread can change", "16 threads spin"}},

		"spin that may be counting": {hardware, func(d *grid.Device, x grid.Buffer[int32]) error {
			return d.LaunchFunc(shape(2, 8), func(t *grid.Thread) {
				for tries := int32(0); atomics.Load(t, x, 0) == 0; tries++ {
					t.Assert(tries >= 0, "too many tries")
				}
			})
		}, []string{"probably", "16 threads spin"}},

		"spin that tallies its tries in memory": {kepler, func(d *grid.Device, x grid.Buffer[int32]) error {
			return d.LaunchFunc(shape(1, 32), func(t *grid.Thread) {
				for atomics.CAS(t, x, 0, 0, 1) != 0 {
					atomics.Add(t, x, 1, 1)
				}
				atomics.Exch(t, x, 0, 0)
			})
		}, []string{"lockstep", "31 threads spin"}},

		"walk round a list with a cycle": {hardware, func(d *grid.Device, _ grid.Buffer[int32]) error {
			next := cases.NewList(d, 20).Next
			return d.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
				for n := int32(0); n >= 0; n = next.Load(t, int(n)) {
				}
			})
		}, []string{"1 thread loops"}},

		"spin through barriers": {hardware, func(d *grid.Device, x grid.Buffer[int32]) error {
			return d.LaunchFunc(shape(1, 4), func(t *grid.Thread) {
				for !t.SyncThreadsOr(t.ThreadIdx.X == 0 && atomics.Load(t, x, 0) != 0) {
				}
			})
		}, []string{`1 thread spins on "x"[0]`}},

		"mask that names a lane at a barrier": {hardware, func(d *grid.Device, _ grid.Buffer[int32]) error {
			return d.LaunchFunc(shape(1, 32), func(t *grid.Thread) {
				if t.Lane() < 16 {
					warp.Ballot(t, warp.Full, true)
				}
				t.SyncThreads()
			})
		}, []string{"16 threads wait at warp.Ballot with mask 0xffffffff for lane 16"}},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range seeds(2) {
				d := newDevice(t, seed, c.option, impatient)
				err := c.launch(d, zeros(d, "x", 2))
				require.ErrorIs(t, err, grid.NoProgress)
				for _, want := range append(c.says, "no progress") {
					require.ErrorContains(t, err, want)
				}
				require.ErrorIs(t, d.Err(), grid.NoProgress)
			}
		})
	}
}

func TestHonestLoopsAreNoHang(t *testing.T) {
	longtest.Only(t)
	const long = 1 << 18 // twice the patience with a thread that polls
	for name, kernel := range map[string]func(t *grid.Thread, x grid.Buffer[int32]){
		"rereads one value": func(t *grid.Thread, x grid.Buffer[int32]) {
			for range long {
				x.Load(t, 0)
			}
		},
		"gives up after many polls": func(t *grid.Thread, x grid.Buffer[int32]) {
			for try := 0; try < long && atomics.Load(t, x, 0) == 0; try++ {
			}
		},
		"gives up by a break": func(t *grid.Thread, x grid.Buffer[int32]) {
			for try := 0; atomics.Load(t, x, 0) == 0; try++ {
				if try == long {
					break
				}
			}
		},
		"gives up by a flag": func(t *grid.Thread, x grid.Buffer[int32]) {
			for left, done := long, false; !done; {
				done = atomics.Load(t, x, 0) != 0
				if left -= 1; left < 0 {
					done = true
				}
			}
		},
		"gives up in a way that the source hides": func(t *grid.Thread, x grid.Buffer[int32]) {
			for try := 1; atomics.Load(t, x, 0) == 0; try++ {
				if try%(long/8) == 0 {
					atomics.Store(t, x, 0, 1)
				}
			}
		},
		"tallies until another has seen enough": func(t *grid.Thread, x grid.Buffer[int32]) {
			for t.ThreadIdx.X == 0 && atomics.Load(t, x, 0) == 0 {
				atomics.Add(t, x, 1, 1)
			}
			for atomics.Load(t, x, 1) < long/4 {
			}
			atomics.Store(t, x, 0, 1)
		},
		"waits again and again for what is there": func(t *grid.Thread, x grid.Buffer[int32]) {
			for range long / 8 {
				for atomics.Load(t, x, 0) != 0 {
				}
			}
		},
		"stores what is there": func(t *grid.Thread, x grid.Buffer[int32]) {
			for range long {
				x.Store(t, 0, 0)
			}
		},
		"only meets": func(t *grid.Thread, _ grid.Buffer[int32]) {
			for range long / 2 {
				t.SyncThreads()
			}
		},
		"waits for a slow reader": func(t *grid.Thread, x grid.Buffer[int32]) {
			for t.ThreadIdx.X == 0 && atomics.Load(t, x, 0) == 0 {
			}
			for i := 0; t.ThreadIdx.X != 0 && i < long; i++ {
				x.Load(t, 1)
			}
			atomics.Store(t, x, 0, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDevice(t, 1, impatient)
			x := zeros(d, "x", 2)
			require.NoError(t, d.LaunchFunc(shape(1, 2), func(t *grid.Thread) { kernel(t, x) }))
		})
	}
}

func TestManyBoundedPollersAreNoHang(t *testing.T) {
	longtest.Only(t)
	d := newDevice(t, 1, impatient)
	x := zeros(d, "x", 1)
	require.NoError(t, d.LaunchFunc(shape(8, 1), func(t *grid.Thread) {
		for try := 0; atomics.Load(t, x, 0) == 0; try++ {
			if try == 30_000 {
				return
			}
		}
	}))
}

func TestBlocksComeInForThoseThatWait(t *testing.T) {
	longtest.Only(t)
	d := newDevice(t, 1)
	require.NoError(t, d.LaunchFunc(shape(260, 32), gridBarrier(zeros(d, "arrived", 1))))

	t.Run("even if they change memory as they wait", func(t *testing.T) {
		x := zeros(d, "x", 2)
		require.NoError(t, d.LaunchFunc(shape(9, 1024), func(t *grid.Thread) {
			if t.ThreadIdx.X == 0 {
				for atomics.Add(t, x, 0, 1); atomics.Load(t, x, 0) != 9; {
					atomics.Add(t, x, 1, 1)
				}
			}
		}))
	})
}

func TestSpinsEndWithoutYields(t *testing.T) {
	for _, card := range cards {
		for _, model := range []grid.MemoryModel{grid.Strict, grid.Hardware} {
			always(t, func(d *grid.Device) {
				turn := zeros(d, "turn", 1)
				require.NoError(t, d.LaunchFunc(shape(3, 33), func(t *grid.Thread) {
					baton := sharedmem.Array[int32](t, "baton", 1).Volatile()
					if t.ThreadIdx.X == 0 {
						baton.Store(t, 0, 0)
					}
					t.SyncThreads()
					switch t.ThreadIdx.X {
					case 32:
						for int(turn.Load(t, 0)) != 2-t.BlockIdx.X {
						}
						baton.Store(t, 0, 1)
					case 0:
						for baton.Load(t, 0) == 0 {
						}
						atomics.Add(t, turn, 0, 1)
					}
				}))
				assert.Equal(t, []int32{3}, turn.Download())
			}, grid.WithArch(card), grid.WithMemory(model))
		}
	}
}

func TestHostThatSpinsForEver(t *testing.T) {
	d := newDevice(t, 1, impatient)
	flag := mapped(t, d, "flag")
	for _, load := range []func(*hostmap.Region[int32], int) int32{hostmap.AtomicLoad[int32], (*hostmap.Region[int32]).Load} {
		func() {
			defer func() {
				err, _ := recover().(error)
				require.ErrorIs(t, err, grid.NoProgress)
				require.ErrorContains(t, err, `1 host thread spins on "flag"[0]`)
			}()
			for load(flag, 0) == 0 {
			}
		}()
	}
	require.NoError(t, d.Err(), "the device is not to blame")
}

func TestHostThatPollsForAWhile(t *testing.T) {
	longtest.Only(t)
	d := newDevice(t, 1, impatient)
	s, flag := d.NewStream(), mapped(t, d, "flag")
	require.NoError(t, s.LaunchFunc(shape(2, 32), func(t *grid.Thread) {
		for flag.Device().Volatile().Load(t, 0) == 0 {
		}
	}))
	for polls := 1; !s.Query(); polls++ {
		if polls == 50_000 {
			hostmap.AtomicStore(flag, 0, 1)
		}
	}
	require.NoError(t, d.Err())
}

func TestHostThatPollsAHungStream(t *testing.T) {
	d := newDevice(t, 1, impatient, twoSMs())
	s := d.NewStream()
	require.NoError(t, s.LaunchFunc(shape(5, 1), gridBarrier(zeros(d, "x", 1))))
	for !s.Query() {
	}
	require.ErrorIs(t, d.Err(), grid.NoProgress)
}
