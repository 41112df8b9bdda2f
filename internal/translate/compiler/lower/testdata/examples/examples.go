// Package examples has a small kernel for each thing that lowering does. examples.ir has what they become.
package examples

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

type ints struct{ out grid.Buffer[int] }

func bump(x *int) int {
	*x++
	return *x
}

// The call comes before the plain read, and after min.
//
//simt:kernel
type order ints

func (k *order) Run(t *grid.Thread) {
	x := t.Rank()
	t.Sleep(x + min(x, 5) + bump(&x))
}

// The pointer outlives the iteration, so each iteration allocates.
//
//simt:kernel
type iterations struct{}

func (k *iterations) Run(t *grid.Thread) {
	var last *int
	for j := 0; j < 4; j++ {
		last = &j
	}
	t.Sleep(*last)
}

type point struct{ x, y int }

func (p point) flipped() point { return point{p.y, p.x} }

// Structs are split, and closures and slices of local arrays vanish.
//
//simt:kernel
type static struct{}

func (k *static) Run(t *grid.Thread) {
	p := point{t.Rank(), 1}
	p = p.flipped()
	var a [4]int
	set := func(s []int) { s[p.x] = p.y }
	set(a[1:])
	t.Sleep(a[2])
}

// Every jump becomes a break.
//
//simt:kernel
type jumps struct{}

func (k *jumps) Run(t *grid.Thread) {
	for i := range 3 {
		switch i {
		case t.Rank():
			continue
		case 1:
			goto done
		}
		t.SyncThreads()
	}
done:
}

// Memory is accessed directly, and a volatile access says that it is one.
//
//simt:kernel
type memory ints

func (k *memory) Run(t *grid.Thread) {
	s := sharedmem.Array[int](t, "s", 32)
	s.Store(t, t.Lane(), k.out.Volatile().Load(t, 0))
	atomics.Add(t, k.out.Slice(1, 3), 1, warp.ShuffleDown(t, 0xff, 7, 1))
}

// A product is fused with each sum that it reaches, unless it is rounded or comes by way of a loop.
//
//simt:kernel
type floats struct{}

func (k *floats) Run(t *grid.Thread) {
	x := float32(t.Rank())
	p := x * 0.3
	sum := p + x
	sum = sum - float32(x*x)
	for range 2 {
		sum += p
		p = sum * x
	}
	t.Sleep(int(sum - x/4))
}
