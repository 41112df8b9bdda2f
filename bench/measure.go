package main

import (
	"math"
	"runtime"
	"time"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
)

// A way is a way to run a kernel with simt.
type way struct {
	name       string
	options    []grid.Option
	uncompiled bool
}

var (
	vector     = way{name: "vector"}
	scalar     = way{name: "scalar", options: []grid.Option{grid.WithoutVectors()}}
	uncompiled = way{name: "uncompiled", uncompiled: true}
	simulated  = way{name: "simulated", options: []grid.Option{grid.Simulate(1)}}
)

// A cost is what one warm launch takes.
type cost struct {
	ns     float64 // the best time
	allocs float64 // the mean number of allocations
	held   float64 // bytes of heap and stacks that the device keeps, beyond its buffers
}

// missing stands for a figure that could not be taken.
var missing = math.NaN()

// best returns the least time of f in nanoseconds, and the number of calls: 3, or as many as fit the budget.
func (s *session) best(f func()) (ns float64, calls int) {
	least := time.Duration(math.MaxInt64)
	for end := time.Now().Add(s.budget); calls < 3 || time.Now().Before(end); calls++ {
		start := time.Now()
		f()
		least = min(least, time.Since(start))
	}
	return float64(least), calls
}

// measure checks a first launch of the job, and then times more.
func (s *session) measure(name string, job *kernels.Job, w way) cost {
	name += ", " + w.name
	d := grid.NewDevice(w.options...)
	defer func() { s.ok(name, d.Close()) }()
	k, output := job.Upload(d)
	launch := func() { s.ok(name, d.Launch(job.Config, k)) }
	if w.uncompiled {
		thread := k.Run
		launch = func() { s.ok(name, d.LaunchFunc(job.Config, thread)) }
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
	return cost{
		ns:     ns,
		allocs: float64(after.Mallocs-warm.Mallocs) / float64(calls),
		held:   max(0, float64(after.HeapAlloc+after.StackInuse)-float64(cold.HeapAlloc+cold.StackInuse)),
	}
}

func memory() (m runtime.MemStats) {
	runtime.GC()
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
