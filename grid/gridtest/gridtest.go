// Package gridtest runs a test's body under many schedules of a simulated device.
package gridtest

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/simt/simt/grid"
)

// An Option sets up a search.
type Option struct{ apply func(*config) }

type config struct {
	runs int
	seed uint64
	on   []grid.Option
}

// Runs sets the number of schedules.
func Runs(n int) Option { return Option{func(c *config) { c.runs = n }} }

// Seed sets the first seed.
func Seed(s uint64) Option { return Option{func(c *config) { c.seed = s }} }

// On adds options to every device.
func On(opts ...grid.Option) Option { return Option{func(c *config) { c.on = append(c.on, opts...) }} }

// A Report says what a search found.
type Report struct {
	Runs     int
	Findings []grid.Finding

	err error
}

// Err returns nil unless a body failed or an Error was found.
func (r Report) Err() error { return r.err }

// Run calls body under many schedules, and fails the test at the first that fails.
func Run(tb testing.TB, body func(t *T, d *grid.Device), opts ...Option) {
	tb.Helper()
	r := Explore(func(d *grid.Device) error {
		t := newT(tb)
		done := make(chan struct{})
		go func() {
			defer close(done)
			defer t.finish()
			body(t, d)
		}()
		<-done
		_, err := t.result()
		return err
	}, opts...)
	if err := r.Err(); err != nil {
		tb.Fatal(err)
	}
}

// Explore calls body under many schedules, and stops at the first that fails.
func Explore(body func(d *grid.Device) error, opts ...Option) Report { return search(body, true, opts) }

// Outcomes counts what body returns under many schedules. A run that returns an error is not counted.
func Outcomes[K comparable](body func(d *grid.Device) (K, error), opts ...Option) (map[K]int, Report) {
	counts := map[K]int{}
	return counts, search(func(d *grid.Device) error {
		k, err := body(d)
		if err == nil {
			counts[k]++
		}
		return err
	}, false, opts)
}

func search(body func(*grid.Device) error, stop bool, opts []Option) (r Report) {
	c := config{runs: 100}
	for _, o := range opts {
		o.apply(&c)
	}
	for r.Runs < c.runs && (r.err == nil || !stop) {
		seed := c.seed + uint64(r.Runs)
		d := grid.NewDevice(append(slices.Clip(c.on), grid.Simulate(seed))...)
		err := body(d)
		err = errors.Join(err, d.Close())
		r.Runs++
		for _, f := range d.Findings() {
			if !slices.ContainsFunc(r.Findings, func(g grid.Finding) bool { return g.Kind == f.Kind && g.Buffer == f.Buffer }) {
				r.Findings = append(r.Findings, f)
			}
			if err == nil && f.Severity == grid.Error {
				err = f
			}
		}
		if err != nil && r.err == nil {
			r.err = fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	return r
}
