package main

import (
	"errors"
	"math"
	"runtime"
	"slices"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
)

func (s *benchmark) algo() {
	n := 1 << 22
	if s.tiny {
		n = 1 << 10
	}
	t := s.table("Package algo beside plain parallel Go, and its sort beside slices.Sort: nanoseconds an element:",
		"algorithm", "algo", "plain Go", "times as long")
	numbers := kernels.Random[int32](1, n, 256)
	type ints = grid.Buffer[int32]
	reduceRow := func(name string, reduce func(d algo.Queue, in ints) (int32, error)) {
		algoRow(t, name, numbers, 1, kernels.PlainSum, func(d algo.Queue, in, out ints) error {
			sum, err := reduce(d, in)
			return errors.Join(err, out.CopyFrom([]int32{sum}))
		})
	}
	reduceRow("sum", algo.DeviceSum[int32])
	reduceRow("reduce, own kernel", func(d algo.Queue, in ints) (int32, error) { return algo.DeviceReduceWith[kernels.Adding](d, in, 0) })
	reduceRow("reduce, func value", kernels.ReduceByAdd)
	var none int32 // an operator that captures it cannot be inlined
	closure := func(a, b int32) int32 { return a + b + none }
	reduceRow("reduce, closure", func(d algo.Queue, in ints) (int32, error) { return algo.DeviceReduce(d, in, 0, closure) })
	algoRow(t, "running sum", numbers, n, plainRunningSum, algo.DeviceInclusiveSum[int32])
	algoRow(t, "scan, own kernel", numbers, n, plainRunningSum, algo.DeviceInclusiveScanWith[kernels.Adding, int32])
	algoRow(t, "scan, func value", numbers, n, plainRunningSum, kernels.ScanByAdd)
	algoRow(t, "scan, closure", numbers, n, plainRunningSum, func(d algo.Queue, in, out ints) error {
		return algo.DeviceInclusiveScan(d, in, out, closure)
	})
	algoRow(t, "histogram", kernels.Random[uint32](1, n, 256), 256, kernels.PlainHistogram, algo.DeviceHistogram[uint32, uint32])
	algoRow(t, "radix sort", kernels.Random[uint32](1, n, math.MaxInt), n, func(in, out []uint32) {
		copy(out, in)
		slices.Sort(out)
	}, algo.DeviceSortKeys[uint32])
}

// algoRow checks that two ways agree on an output that starts as zeros, and then times them.
func algoRow[T comparable](t *table, name string, host []T, outLen int, plain func(in, out []T), device func(d algo.Queue, in, out grid.Buffer[T]) error) {
	s := t.s
	if !s.only.MatchString(name) {
		return
	}
	d := grid.NewDevice()
	defer func() { s.ok(name, d.Close()) }()
	want := make([]T, outLen)
	in, out := grid.Upload(d, "in", host), grid.Upload(d, "out", want)
	plain(host, want)
	if s.ok(name, device(d, in, out)) && !slices.Equal(out.Download(), want) {
		s.ok(name, errors.New("the output differs from that of plain Go"))
	}
	own, _ := s.best(func() { s.ok(name, device(d, in, out)) })
	other, _ := s.best(func() { plain(host, want) })
	n := float64(len(host))
	t.row(name, own/n, other/n, own/other)
}

// plainRunningSum sums one part of in for each core but the last, and then scans all the parts.
func plainRunningSum(in, out []int32) {
	parts := runtime.GOMAXPROCS(0)
	start := func(p int) int { return len(in) * p / parts }
	before := make([]int32, parts)
	for p := 1; p < parts; p++ {
		before[p] = before[p-1]
		kernels.PlainSum(in[start(p-1):start(p)], before[p:])
	}
	kernels.Parallel(parts, func(p, _ int) {
		sum, out := before[p], out[start(p):start(p+1)]
		for i, v := range in[start(p):][:len(out)] {
			sum += v
			out[i] = sum
		}
	})
}
