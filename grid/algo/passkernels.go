package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/genv1"
	"github.com/simt/simt/internal/bridge"
)

// The package's own kernels for a [Pass] depend on the device. A GPU has one for each operator. A native device has one
// for all, which hands each tile to loops in plain Go. Any other must see each access.

func sumOf[T coop.Number](c *call) passKernel[T] {
	return kernelFor(c, new(sumKernel[T]), coop.Plus[T], func(t *genv1.Tile[T]) {
		genv1.Sweep(t, func(a, b T) T { return a + b })
	})
}

func minOf[T coop.Number](c *call) passKernel[T] {
	return kernelFor(c, new(minKernel[T]), coop.Min[T], func(t *genv1.Tile[T]) {
		genv1.Sweep(t, func(a, b T) T { return coop.Min(a, b) })
	})
}

func maxOf[T coop.Number](c *call) passKernel[T] {
	return kernelFor(c, new(maxKernel[T]), coop.Max[T], func(t *genv1.Tile[T]) {
		genv1.Sweep(t, func(a, b T) T { return coop.Max(a, b) })
	})
}

// passOf returns the kernel for a function of the user's.
func passOf[T any](c *call, op func(a, b T) T) passKernel[T] {
	onGPU := &funcKernel[T]{op: newOperator(c, op)}
	if c.err != nil {
		return onGPU
	}
	sweep := genv1.SweepOf(bridge.Device(c.device), op)
	if sweep == nil {
		sweep = func(t *genv1.Tile[T]) { genv1.Sweep(t, op) }
	}
	return kernelFor(c, onGPU, op, sweep)
}

func kernelFor[T any](c *call, onGPU passKernel[T], op func(a, b T) T, sweep func(*genv1.Tile[T])) passKernel[T] {
	switch {
	case c.gpu || c.err != nil:
		return onGPU
	case !bridge.Device(c.device).Engine.Traits().Direct:
		return &checkedPass[T]{op: op}
	}
	return &nativePass[T]{
		op: op,
		foldQuarters: func(in grid.Buffer[T]) quad[T] {
			t := genv1.Tile[T]{Job: genv1.FoldQuarters, In: genv1.Elems(in)}
			sweep(&t)
			return quad[T]{t.Values[0], t.Values[1], t.Values[2], t.Values[3]}
		},
		scan: func(v T, in, out grid.Buffer[T], m mode) {
			t := genv1.Tile[T]{Job: genv1.ScanInclusive, In: genv1.Elems(in), Out: genv1.Elems(out), Values: [4]T{v}}
			if m == exclusive {
				t.Job = genv1.ScanExclusive
			}
			sweep(&t)
		},
	}
}

type checkedPass[T any] struct {
	Pass[T]
	op func(a, b T) T
}

func (k *checkedPass[T]) Run(t *grid.Thread) { k.Apply(t, k.op) }

type nativePass[T any] struct {
	Pass[T]
	op           func(a, b T) T
	foldQuarters func(in grid.Buffer[T]) quad[T]
	scan         func(v T, in, out grid.Buffer[T], m mode)
}

// Run leaves a buffer to the loops only after an access of its own, which faults if the buffer is not for this device.
//
//simt:kernel
//simt:nogpu
func (k *nativePass[T]) Run(t *grid.Thread) {
	foldQuarters := func(in grid.Buffer[T], _ int) quad[T] { return k.foldQuarters(in) }
	k.run(t, k.op, foldQuarters, func(v T, in, out grid.Buffer[T], _ int) {
		out.Store(t, 0, in.Load(t, 0))
		k.scan(v, in, out, k.mode)
	})
}

// These are for a GPU, and nothing else runs them.
type (
	funcKernel[T any] struct {
		Pass[T]
		op operator[T]
	}
	sumKernel[T coop.Number] struct{ Pass[T] }
	minKernel[T coop.Number] struct{ Pass[T] }
	maxKernel[T coop.Number] struct{ Pass[T] }
)

const onlyForGPU = "algo: the kernel is for a GPU"

//simt:kernel
func (k *funcKernel[T]) Run(*grid.Thread)        { panic(onlyForGPU) }
func (k *funcKernel[T]) RunOnGPU(t *grid.Thread) { k.applyOnGPU(t, k.op.applyOnGPU) }

//simt:kernel
func (k *sumKernel[T]) Run(*grid.Thread)        { panic(onlyForGPU) }
func (k *sumKernel[T]) RunOnGPU(t *grid.Thread) { k.applyOnGPU(t, coop.Plus[T]) }

//simt:kernel
func (k *minKernel[T]) Run(*grid.Thread)        { panic(onlyForGPU) }
func (k *minKernel[T]) RunOnGPU(t *grid.Thread) { k.applyOnGPU(t, coop.Min[T]) }

//simt:kernel
func (k *maxKernel[T]) Run(*grid.Thread)        { panic(onlyForGPU) }
func (k *maxKernel[T]) RunOnGPU(t *grid.Thread) { k.applyOnGPU(t, coop.Max[T]) }
