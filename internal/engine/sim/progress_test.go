package sim_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/longtest"
)

// verdict returns the findings of a search, in brief.
func verdict(body func(*grid.Device) error, opts ...gridtest.Option) (all []string) {
	r := gridtest.Explore(body, append([]gridtest.Option{gridtest.Runs(64), gridtest.On(impatient)}, opts...)...)
	for _, f := range r.Findings {
		all = append(all, fmt.Sprintf("%v: %v", f.Severity, f.Kind))
	}
	if all == nil && r.Err() != nil {
		return []string{r.Err().Error()}
	}
	return all
}

var (
	hangs   = []string{"error: no progress"}
	mayHang = []string{"warning: no progress"}
)

func raise(flag ints) func(*grid.Thread) {
	return func(t *grid.Thread) { atomics.Store(t, flag, 0, 1, atomics.System) }
}

func await(flag ints) func(*grid.Thread) {
	return func(t *grid.Thread) {
		for atomics.Load(t, flag, 0, atomics.System) == 0 {
		}
	}
}

func TestTheHostMustHelpAKernelToStart(t *testing.T) {
	for name, c := range map[string]struct {
		wait func(s *grid.Stream, flag *hostmap.Region[int32])
		want []string
	}{
		"it only spins": {func(_ *grid.Stream, flag *hostmap.Region[int32]) {
			for hostmap.AtomicLoad(flag, 0) == 0 {
			}
		}, mayHang},
		"it queries once": {func(s *grid.Stream, flag *hostmap.Region[int32]) {
			s.Query()
			for hostmap.AtomicLoad(flag, 0) == 0 {
			}
		}, mayHang},
		"it keeps querying": {func(s *grid.Stream, flag *hostmap.Region[int32]) {
			for hostmap.AtomicLoad(flag, 0) == 0 {
				s.Query()
			}
		}, nil},
		"it queries now and then": {func(s *grid.Stream, flag *hostmap.Region[int32]) {
			for polls := 1; hostmap.AtomicLoad(flag, 0) == 0; polls++ {
				if polls%1000 == 0 {
					s.Query()
				}
			}
		}, nil},
		"it gives up": {func(_ *grid.Stream, flag *hostmap.Region[int32]) {
			for polls := 0; polls < 100 && hostmap.AtomicLoad(flag, 0) == 0; polls++ {
			}
		}, nil},
	} {
		body := func(d *grid.Device) error {
			s, flag := d.NewStream(), mapped(t, d, "flag")
			err := s.LaunchFunc(shape(1, 1), raise(flag.Device()))
			c.wait(s, flag)
			return errors.Join(err, d.Synchronize(t.Context()))
		}
		assert.Equal(t, c.want, verdict(body, gridtest.On(grid.Allow(grid.ScheduleDependent, "flag"))), name)
	}
}

func TestAKernelThatHasStartedGoesOn(t *testing.T) {
	assert.Empty(t, verdict(func(d *grid.Device) error {
		s, ready, ping, pong := d.NewStream(), mapped(t, d, "ready"), mapped(t, d, "ping"), mapped(t, d, "pong")
		err := s.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
			raise(ready.Device())(t)
			await(ping.Device())(t)
			raise(pong.Device())(t)
		})
		for hostmap.AtomicLoad(ready, 0) == 0 {
			s.Query()
		}
		hostmap.AtomicStore(ping, 0, 1)
		for hostmap.AtomicLoad(pong, 0) == 0 {
		}
		return errors.Join(err, d.Synchronize(t.Context()))
	}))
}

func TestAKernelMayStarveAnotherStream(t *testing.T) {
	search := func(streams int, first, second func(ints) func(*grid.Thread)) []string {
		return verdict(func(d *grid.Device) error {
			s, flag := []*grid.Stream{d.NewStream(), d.NewStream()}, zeros(d, "flag", 1)
			return errors.Join(s[0].LaunchFunc(shape(1, 2), first(flag)), s[streams-1].LaunchFunc(shape(1, 2), second(flag)), d.Synchronize(t.Context()))
		})
	}
	locked := func(lock ints) func(*grid.Thread) {
		return func(t *grid.Thread) {
			for atomics.CAS(t, lock, 0, 0, 1) != 0 {
			}
			atomics.Exch(t, lock, 0, 0)
		}
	}
	assert.Equal(t, mayHang, search(2, raise, await))
	assert.Equal(t, mayHang, search(2, await, raise))
	assert.Empty(t, search(1, raise, await))
	assert.Equal(t, hangs, search(1, await, raise))
	assert.Empty(t, search(2, locked, locked), "whoever holds a lock has started")
}

func TestASearchEndsALoopThatKeepsChangingMemory(t *testing.T) {
	longtest.Only(t)
	search := func(kernel func(*grid.Thread, ints)) []string {
		return verdict(func(d *grid.Device) error {
			x := zeros(d, "x", 1<<16)
			return d.LaunchFunc(shape(2, 1), func(t *grid.Thread) { kernel(t, x) })
		}, gridtest.Runs(1), gridtest.On(patience(1<<8)))
	}
	assert.Equal(t, hangs, search(func(t *grid.Thread, x ints) {
		for done := false; !done; {
			for atomics.CAS(t, x, 0, 0, 1) != 0 {
			}
			done = atomics.Load(t, x, 1) != 0
			atomics.Exch(t, x, 0, 0)
		}
	}))
	assert.Equal(t, hangs, search(func(t *grid.Thread, x ints) {
		for i := 0; i != 1; i += 2 {
			atomics.Add(t, x, 0, 1)
		}
	}), "it only seems to count")
	assert.Empty(t, search(func(t *grid.Thread, x ints) {
		for range 1 << 15 {
			atomics.Add(t, x, 0, 1)
		}
	}))
	assert.Empty(t, search(func(t *grid.Thread, x ints) {
		for atomics.Add(t, x, 0, 1) < 1<<15 {
			atomics.Store(t, x, 1+int(atomics.Add(t, x, 0, 1)), 1)
		}
	}), "it writes ever other places")
}

var ticks int

func expired(deadline time.Time) bool { return time.Now().After(deadline) }

func TestALoopThatEndsByAClockIsNoHang(t *testing.T) {
	const polls = 1 << 14 // 16 patiences
	for name, kernel := range map[string]func(*grid.Thread, ints){
		"of cycles": func(t *grid.Thread, x ints) {
			for began := t.Clock64(); atomics.Load(t, x, 0) == 0 && t.Clock64()-began < 1<<35; {
			}
		},
		"of real time": func(t *grid.Thread, x ints) {
			for deadline := time.Now().Add(10 * time.Millisecond); atomics.Load(t, x, 0) == 0 && !expired(deadline); {
			}
		},
		"that is a timer": func(t *grid.Thread, x ints) {
			for timeout := time.After(10 * time.Millisecond); atomics.Load(t, x, 0) == 0; {
				select {
				case <-timeout:
					return
				default:
				}
			}
		},
		"that is a variable": func(t *grid.Thread, x ints) {
			for ticks = 0; atomics.Load(t, x, 0) == 0; {
				if ticks = 1 + ticks; ticks < polls {
					continue
				} else {
					break
				}
			}
		},
		"in a switch": func(t *grid.Thread, x ints) {
			for ticks = 0; atomics.Load(t, x, 0) == 0; ticks++ {
				switch {
				case ticks > polls:
					return
				}
			}
		},
	} {
		d, threads := newDevice(t, 1, patience(1<<10)), 1
		if name == "of cycles" {
			threads = 64
		}
		x := zeros(d, "x", 1)
		require.NoError(t, d.LaunchFunc(shape(1, threads), func(t *grid.Thread) { kernel(t, x) }), name)
	}
}

// probeTable looks for an absent key in a full table.
func probeTable(d *grid.Device, slots, threads int, counts bool) error {
	table := zeros(d, "table", slots)
	return d.LaunchFunc(shape(1, threads), func(t *grid.Thread) {
		for i := t.Rank(); table.Load(t, i%slots) == 0; {
			if i++; !counts {
				i %= slots
			}
		}
	})
}

func TestALapOfALargeTableShowsAHang(t *testing.T) {
	longtest.Only(t)
	for counts, slots := range map[bool]int{false: 9001, true: 1001} {
		var last lastStep
		d := newDevice(t, 1, patience(1<<13), heardBy(&last))
		require.ErrorIs(t, probeTable(d, slots, 8, counts), grid.NoProgress)
		assert.Less(t, last.step, uint64(1<<18), "a thread that explores is given 2^21")
	}
}

func TestAHostThatSleepsBetweenPollsIsSoonFound(t *testing.T) {
	flag, polls := mapped(t, newDevice(t, 1), "flag"), 0
	done := make(chan any)
	go func() {
		defer func() { done <- recover() }()
		for hostmap.AtomicLoad(flag, 0) == 0 {
			polls++
		}
	}()
	err, _ := (<-done).(error)
	require.ErrorIs(t, err, grid.NoProgress)
	assert.Less(t, polls, 1000)
}
