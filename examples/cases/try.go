package cases

import (
	"errors"
	"fmt"
	"log"

	"github.com/simt/simt/grid"
)

// A Trial runs an experiment on a new device, and reports whether the result is wrong.
type Trial func(d *grid.Device) (wrong bool, err error)

// A Tally counts the runs of a trial.
type Tally struct {
	Runs, Wrong int
	Raced       int // those in which the checker reported a data race, whatever the result
	Hung        int
}

// Try runs a trial on a simulated card with each seed below runs. The memory model is Hardware, unless an option says otherwise.
func Try(trial Trial, card grid.Arch, runs int, opts ...grid.Option) (Tally, error) {
	tally := Tally{Runs: runs}
	for seed := range uint64(runs) {
		d := NewDevice(card, seed, opts...)
		wrong, err := trial(d)
		switch err = errors.Join(err, d.Close()); {
		case errors.Is(err, grid.NoProgress):
			tally.Hung++
			continue
		case errors.Is(err, grid.DataRace):
			tally.Raced++
		case err != nil:
			return tally, fmt.Errorf("seed %d on %v: %w", seed, card, err)
		}
		if wrong {
			tally.Wrong++
		}
	}
	return tally, nil
}

// NewDevice returns the device that [Try] uses for a seed.
func NewDevice(card grid.Arch, seed uint64, opts ...grid.Option) *grid.Device {
	base := []grid.Option{grid.Simulate(seed), grid.WithArch(card), grid.WithMemory(grid.Hardware), grid.WithSource(Source)}
	return grid.NewDevice(append(base, opts...)...)
}

// Show prints a line with the result of [Try]. It ends the program on an error.
func Show(label string, trial Trial, card grid.Arch, runs int, opts ...grid.Option) {
	tally, err := Try(trial, card, runs, opts...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("  %-38s %-8v %v\n", label, card, tally)
}

func (t Tally) String() string {
	text := fmt.Sprintf("wrong in %d of %d runs", t.Wrong, t.Runs)
	switch {
	case t.Hung > 0:
		return "hangs"
	case t.Wrong == 0:
		text = "right"
	}
	if t.Raced > 0 {
		text += "; race reported"
	}
	return text
}

// Shape returns a one-dimensional launch.
func Shape(blocks, threads int) grid.Config {
	return grid.Config{Grid: grid.Dim(blocks), Block: grid.Dim(threads)}
}
