package main

import (
	"slices"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/bench/spellings"
)

func (s *benchmark) spellings() {
	pocl := s.peer(poCL)
	t := s.table("Other spellings of each kernel: microseconds a launch, how many times as long as the best, and how many times faster than PoCL:",
		"kernel", "vector", "vs the best", "vs PoCL")
	if c := kernels.Core[0]; !isCompiled(spellings.Of(c, c.Tiny)[1].Job) {
		s.printf("\nThis table is skipped, since its kernels are not compiled. Run: go generate ./bench/spellings\n")
		return
	}
	for _, list := range [][]kernels.Case{kernels.Core, kernels.More} {
		for _, c := range s.chosen(list) {
			all := spellings.Of(c, c.Full)
			var times []float64
			for _, one := range all {
				times = append(times, s.measure(one.Name, one.Job, vector).ns)
			}
			peer := pocl(c.Name, c.Full, all[0].Job)
			for i, ns := range times {
				t.row(all[i].Name, ns/1e3, ns/slices.Min(times), peer/ns)
			}
		}
		t.mean(2)
	}
}
