package main

import (
	"errors"
	"math"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
)

// A way is a way to run a kernel with simt.
type way struct {
	name    string
	options []grid.Option
}

var (
	vector     = way{name: "vector", options: []grid.Option{grid.RequireCompiled()}}
	scalar     = way{name: "scalar", options: []grid.Option{grid.RequireCompiled(), grid.WithoutVectors()}}
	uncompiled = way{name: "uncompiled", options: []grid.Option{grid.WithoutCompiled()}}
	simulated  = way{name: "simulated", options: []grid.Option{grid.Simulate(1)}}
)

// compiledWays returns a way for each target that the processor has, the best first, and then the scalar loops.
func compiledWays() (ways []way) {
	for _, target := range []struct {
		name    string
		vectors grid.Vectors
	}{{"AVX-512", grid.AVX512}, {"AVX2", grid.AVX2}, {"NEON", grid.NEON}} {
		if target.vectors.Available() {
			ways = append(ways, way{target.name, []grid.Option{grid.RequireCompiled(), grid.WithVectors(target.vectors)}})
		}
	}
	return append(ways, scalar)
}

func namesOf(ways []way) (names []string) {
	for _, w := range ways {
		names = append(names, w.name)
	}
	return names
}

// A cost is what one warm launch takes.
type cost struct {
	ns     float64 // the best time
	allocs float64 // the mean number of allocations
	held   float64 // bytes of heap and stacks that the device keeps, beyond its buffers
}

// missing stands for a figure that could not be taken.
var missing = math.NaN()

// best returns the least time of f in nanoseconds, and the number of calls: 3, or as many as fit the budget.
func (s *benchmark) best(f func()) (ns float64, calls int) {
	least := time.Duration(math.MaxInt64)
	for end := time.Now().Add(s.budget); calls < 3 || time.Now().Before(end); calls++ {
		start := time.Now()
		f()
		least = min(least, time.Since(start))
	}
	return float64(least), calls
}

// measure checks a first launch of the job, and then times more.
func (s *benchmark) measure(name string, job *kernels.Job, w way) cost {
	name += ", " + w.name
	d := grid.NewDevice(w.options...)
	defer func() { s.ok(name, d.Close()) }()
	k, output := job.Upload(d)
	launch := func() {
		if k, ok := k.(interface{ Reset() error }); ok {
			s.ok(name, k.Reset())
		}
		s.ok(name, d.Launch(job.Config, k))
	}
	cold := memory()
	launch()
	if !s.ok(name, job.Check(output())) {
		return cost{missing, missing, missing}
	}
	warm := memory()
	ns, calls := s.best(launch)
	after := memory()
	runtime.KeepAlive(job)
	runtime.KeepAlive(output)
	runtime.KeepAlive(k)
	return cost{
		ns:     ns,
		allocs: float64(after.Mallocs-warm.Mallocs) / float64(calls),
		held:   max(0, float64(after.HeapAlloc+after.StackInuse)-float64(cold.HeapAlloc+cold.StackInuse)),
	}
}

func memory() (m runtime.MemStats) {
	runtime.GC()
	runtime.GC() // the first only releases the stacks of ended goroutines
	runtime.ReadMemStats(&m)
	return m
}

// geomean returns the geometric mean of the figures that are not missing.
func geomean(figures []float64) float64 {
	var sum, n float64
	for _, f := range figures {
		if !math.IsNaN(f) {
			sum, n = sum+math.Log(f), n+1
		}
	}
	return math.Exp(sum / n)
}

// peak returns the most bytes that Go holds from the system during one launch of a case at its full size.
func (s *benchmark) peak(c kernels.Case, w way) (most float64) {
	debug.FreeOSMemory()
	job, d := c.New(c.Full), grid.NewDevice(w.options...)
	k, output := job.Upload(d)
	done := make(chan error)
	go func() { done <- d.Launch(job.Config, k) }()
	for ended := false; !ended; {
		select {
		case err := <-done:
			ended = true
			s.ok(c.Name, err)
		case <-time.After(10 * time.Millisecond):
		}
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		most = max(most, float64(m.Sys-m.HeapReleased))
	}
	s.ok(c.Name, errors.Join(job.Check(output()), d.Close()))
	return most
}
