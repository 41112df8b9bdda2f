package main

import (
	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/bench/production"
	"github.com/simt/simt/grid"
)

func (s *benchmark) production() {
	t := s.table("Kernels in the idioms of production CUDA: microseconds a launch, and how many times as long as plain Go:",
		"kernel", "vector", "scalar", "plain Go", "vector / plain", "scalar / plain")
	cases := s.chosen(production.Cases)
	if len(cases) > 0 && !isCompiled(cases[0].New(cases[0].Tiny)) {
		s.printf("\nThis table is skipped, since its kernels are not compiled. Run: go generate ./bench/production\n")
		return
	}
	for _, c := range cases {
		job := c.New(c.Full)
		v := s.measure(c.Name, job, vector).ns
		plain, _ := s.best(job.Plain)
		sc := s.measure(c.Name, job, scalar).ns
		t.row(c.Name, v/1e3, sc/1e3, plain/1e3, v/plain, sc/plain)
	}
	t.mean(2)
}

func isCompiled(job *kernels.Job) bool {
	d := grid.NewDevice(grid.RequireCompiled())
	defer d.Close()
	k, _ := job.Upload(d)
	return d.Launch(job.Config, k) == nil
}
