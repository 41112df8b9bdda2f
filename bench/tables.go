package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/simt/simt/bench/kernels"
)

func (s *benchmark) native() {
	pocl, compiled := s.peer(poCL), compiledWays()
	best := compiled[0].name
	t := s.table("Nanoseconds of wall time for each GPU thread; how many times as long as the limit, and how many times faster than PoCL:",
		slices.Concat([]string{"kernel"}, namesOf(compiled),
			[]string{"uncompiled", "plain Go", "limit", "PoCL", best + " / limit", best + " vs PoCL", "scalar vs PoCL"})...)
	for _, list := range [][]kernels.Case{kernels.Core, kernels.More} {
		for _, c := range s.chosen(list) {
			job := c.New(c.Full)
			n := float64(job.Threads())
			peer, limit := pocl(c.Name, c.Full, job)/n, s.limit(c.Name, c.Full, job)/n
			var own []float64
			for _, w := range compiled {
				own = append(own, s.measure(c.Name, job, w).ns/n)
			}
			plain, _ := s.best(job.Plain)
			few := c.New(c.Uncompiled)
			asWritten := s.measure(c.Name, few, uncompiled).ns / float64(few.Threads())
			t.row(c.Name, append(own, asWritten, plain/n, limit, peer, own[0]/limit, peer/own[0], peer/own[len(own)-1])...)
		}
		t.mean(2)
	}
	if s.peers.chosen != nil {
		s.printf("\nPoCL's best settings:\n\n- %s\n", strings.Join(s.peers.chosen, "\n- "))
	}
}

func (s *benchmark) launch() {
	pocl, c := s.peer(poCL), kernels.Launch
	job := c.New(c.Full)
	t := s.table("An empty launch, waited for:", "", "microseconds", "allocations")
	for _, w := range []way{{"compiled", vector.options}, uncompiled} {
		cost := s.measure(c.Name, job, w)
		t.row(w.name, cost.ns/1e3, cost.allocs)
	}
	t.row("PoCL", pocl(c.Name, c.Full, job)/1e3, missing)
}

func (s *benchmark) size() {
	t := s.table("A warm launch of n threads and of ten times as many: nanoseconds a thread, allocations a launch, and whole MiB that the device keeps:",
		"kernel", "n", "ns", "ns at 10n", "allocations", "at 10n", "MiB", "MiB at 10n")
	for _, w := range []way{vector, uncompiled} {
		for _, c := range s.chosen(kernels.Core[:2]) {
			n := c.Full
			if w.name == uncompiled.name {
				n = c.Uncompiled
			}
			a, b := s.measure(c.Name, c.New(n), w), s.measure(c.Name, c.New(10*n), w)
			// What a device keeps is a difference of Go's heap and stacks, which is good only to about half a MiB.
			mebibytes := func(c cost) string { return fmt.Sprintf("%.0f", c.held/(1<<20)) }
			t.line([]string{
				c.Name + ", " + w.name, fmt.Sprint(n), format(a.ns / float64(n)), format(b.ns / float64(10*n)),
				format(a.allocs), format(b.allocs), mebibytes(a), mebibytes(b),
			})
		}
	}
}

func (s *benchmark) cores() {
	all := runtime.GOMAXPROCS(0)
	defer runtime.GOMAXPROCS(all)
	heads, counts := []string{"kernel", "ns on 1 core"}, []int{1}
	for n := 1; n < all; {
		n = min(2*n, all)
		heads, counts = append(heads, fmt.Sprint(n, " cores")), append(counts, n)
	}
	t := s.table("Nanoseconds a thread on one core, and how many times faster on more:", heads...)
	row := func(name string, job *kernels.Job, time func() float64) {
		var figures []float64
		for _, n := range counts {
			runtime.GOMAXPROCS(n)
			ns := time() / float64(job.Threads())
			if n > 1 {
				ns = figures[0] / ns
			}
			figures = append(figures, ns)
		}
		t.row(name, figures...)
	}
	for _, c := range s.chosen(kernels.Core, kernels.More) {
		job := c.New(c.Large)
		row(c.Name, job, func() float64 { return s.measure(c.Name, job, vector).ns })
	}
	for _, c := range s.chosen(kernels.Core[:2]) {
		job := c.New(c.Uncompiled)
		row(c.Name+", uncompiled", job, func() float64 { return s.measure(c.Name, job, uncompiled).ns })
	}
	for _, c := range s.chosen(kernels.More[len(kernels.More)-1:]) { // what the machine itself allows
		job := c.New(c.Full)
		row(c.Name+", plain Go", job, func() float64 {
			ns, _ := s.best(job.Plain)
			return ns
		})
	}
}

func (s *benchmark) simulator() {
	ocl, numba := s.peer(oclgrind), s.peer(numbaSimulator)
	t := s.table("Simulated with all checks on: nanoseconds a thread, and how many times faster than each peer:",
		"kernel", "simt", "Oclgrind", "Numba", "vs Oclgrind", "vs Numba")
	for _, c := range s.chosen(kernels.Core) {
		job := c.New(c.Simulated)
		n := float64(job.Threads())
		own, o := s.measure(c.Name, job, simulated).ns/n, ocl(c.Name, c.Simulated, job)/n
		few := c.New(c.Numba)
		nb := numba(c.Name, c.Numba, few) / float64(few.Threads())
		t.row(c.Name, own, o, nb, o/own, nb/own)
	}
	t.mean(2)
}

func (s *benchmark) checkers() {
	t := s.table("Simulated with all checks on: microseconds a block, with n blocks and with ten times as many:", "kernel", "n", "µs", "µs at 10n")
	for _, c := range s.chosen(kernels.Ordering) {
		perBlock := func(n int) float64 { return s.measure(c.Name, c.New(n), simulated).ns / 1e3 / float64(n) }
		t.row(c.Name, float64(c.Simulated), perBlock(c.Simulated), perBlock(10*c.Simulated))
	}
	for _, c := range s.chosen(kernels.Core[:1]) {
		s.printf("\nWith %d threads of %s, the whole process peaks at %.0f MiB.\n", c.Full, c.Name, s.peak(c, simulated)/(1<<20))
	}
}
