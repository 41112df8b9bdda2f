// Package learn holds the lessons of "simt learn". A lesson's prose explains, and
// whatever it says of a run's outcome comes from that run.
package learn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/profile"
)

// A Lesson is a kernel that goes wrong or is slow, and its fix.
type Lesson struct {
	Name    string
	Summary string

	arch   grid.Arch // the card that shows it best
	memory grid.MemoryModel
	seeds  int // how many schedules to try
	// waste makes it a lesson in speed. It returns the count that the fix brings to 0, and its name.
	waste func(profile.Counts) (int, string)

	intro    string
	wrong    version
	why      string
	immune   func(grid.Arch) string // why a card cannot give the wrong result, or ""
	tempting *version               // a fix that is none
	right    version
	caveat   string // on the page of the wrong version, if the checkers' fix is only the first step
}

// A version is one kernel, and how to run it.
type version struct {
	kernel []string // its type, and the functions that it calls
	note   string
	needs  int // the least compute capability
	run    func(d *grid.Device) result
	h100   string // what a real one did
}

// A result is what a run computed.
type result struct {
	text string
	ok   bool
	err  error // of the launch
}

// All returns the lessons, in the order of the course.
func All() []*Lesson {
	return []*Lesson{
		coalescing, missingBarrier, bankConflicts, sharedLocks, atomicArguments, aba,
		messagePassing, gridBarrier, mutex, warpSpinLock, volatileReset, mappedAtomics,
		pipeline, clusterMemory,
	}
}

// Find returns the lesson of a name.
func Find(name string) (*Lesson, error) {
	var names []string
	for _, l := range All() {
		if l.Name == name {
			return l, nil
		}
		names = append(names, l.Name)
	}
	return nil, fmt.Errorf("unknown lesson %q; the lessons are %s", name, strings.Join(names, ", "))
}

// FindArch returns the card of a name, in any case.
func FindArch(name string) (grid.Arch, error) {
	cards := []grid.Arch{grid.Kepler, grid.Maxwell, grid.Pascal, grid.Turing, grid.Hopper}
	if i := slices.IndexFunc(cards, func(a grid.Arch) bool { return strings.EqualFold(a.Name, name) }); i >= 0 {
		return cards[i], nil
	}
	return grid.Arch{}, fmt.Errorf("unknown card %q; the cards are kepler, maxwell, pascal, turing and hopper", name)
}

func blocks(n, threads int) grid.Config {
	return grid.Config{Grid: grid.Dim(n), Block: grid.Dim(threads)}
}

// table returns f(0) to f(n-1).
func table(n int, f func(i int) int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(f(i))
	}
	return values
}

func zeros(d *grid.Device, name string, n int) grid.Buffer[int32] {
	return grid.Upload(d, name, make([]int32, n))
}

// expect launches a kernel, and compares what it leaves in a buffer with what it should.
func expect(d *grid.Device, c grid.Config, k grid.Kernel, name string, out grid.Buffer[int32], want ...int32) result {
	err := d.Launch(c, k)
	if d.Err() != nil {
		return result{text: "the kernel does not finish", err: err}
	}
	r := compare(name, out.Download(), want...)
	r.err = err
	return r
}

func compare(name string, got []int32, want ...int32) result {
	wrong := 0
	for i := range want {
		if got[i] != want[i] {
			wrong++
		}
	}
	switch {
	case len(want) > 1 && wrong > 0:
		return result{text: fmt.Sprintf("%d of the %d values of %s are wrong", wrong, len(want), name)}
	case len(want) > 1:
		return result{text: fmt.Sprintf("all %d values of %s are right", len(want), name), ok: true}
	case wrong > 0:
		return result{text: fmt.Sprintf("%s is %d, and should be %d", name, got[0], want[0])}
	}
	return result{text: fmt.Sprintf("%s is %d, as it should be", name, got[0]), ok: true}
}
