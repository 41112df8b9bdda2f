package grid_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/sharedmem"
)

type atomicGroup struct {
	Op, Type, Space string
	Cases           [][5]hexBits // old, operand, compare, returned, stored
}

type update[T any] func(*grid.Thread, grid.Buffer[T], int, T, ...atomics.Option) T

func numberOps[T atomics.Number]() map[string]update[T] {
	return map[string]update[T]{"Add": atomics.Add[T], "Sub": atomics.Sub[T], "Exch": atomics.Exch[T], "Min": atomics.Min[T], "Max": atomics.Max[T]}
}

func integerOps[T atomics.Integer]() map[string]update[T] {
	ops := numberOps[T]()
	ops["And"], ops["Or"], ops["Xor"] = atomics.And[T], atomics.Or[T], atomics.Xor[T]
	return ops
}

func checkAtomics[T comparable](ops map[string]update[T]) func(*testing.T, *grid.Device, atomicGroup) {
	value := func(h hexBits) T { return core.FromBits[T](core.Bits{Lo: uint64(h)}) }
	return func(t *testing.T, d *grid.Device, g atomicGroup) {
		t.Helper()
		n := len(g.Cases)
		global, out := grid.Alloc[T](d, "cells", n), grid.Alloc[[2]T](d, "out", n)
		mustLaunch(t, d, shape(1, n), func(t *grid.Thread) {
			i, cells := t.Rank(), global
			c := g.Cases[i]
			if g.Space == "shared" {
				cells = sharedmem.Array[T](t, "cells", n)
			}
			cells.Store(t, i, value(c[0]))
			var old T
			if g.Op == "CAS" {
				old = atomics.CAS(t, cells, i, value(c[2]), value(c[1]))
			} else {
				old = ops[g.Op](t, cells, i, value(c[1]))
			}
			out.Store(t, i, [2]T{old, cells.Load(t, i)})
		})
		for i, r := range out.Download() {
			c := g.Cases[i]
			if got := [2]hexBits{hexBits(core.ToBits(r[0]).Lo), hexBits(core.ToBits(r[1]).Lo)}; got != [2]hexBits(c[3:]) {
				t.Errorf("%s %s %s %x: got %x", g.Op, g.Type, g.Space, c, got)
			}
		}
	}
}

func TestAtomicsMatchH100(t *testing.T) {
	unsigned := integerOps[uint32]()
	unsigned["Inc"], unsigned["Dec"] = atomics.Inc[uint32], atomics.Dec[uint32]
	checks := map[string]func(*testing.T, *grid.Device, atomicGroup){
		"int32": checkAtomics(integerOps[int32]()), "uint32": checkAtomics(unsigned), "uint16": checkAtomics[uint16](nil),
		"int64": checkAtomics(integerOps[int64]()), "uint64": checkAtomics(integerOps[uint64]()),
		"float32": checkAtomics(numberOps[float32]()), "float64": checkAtomics(numberOps[float64]()),
		"float16": checkAtomics(numberOps[half.Float16]()), "bfloat16": checkAtomics(numberOps[half.BFloat16]()),
	}
	groups := readH100[struct{ Groups []atomicGroup }](t, "atomics").Groups
	require.Len(t, groups, 80)
	onBothEngines(t, func(t *testing.T, open opener) {
		d := open()
		for _, g := range groups {
			checks[g.Type](t, d, g)
		}
	})
}

func TestContendedAtomicsAreExact(t *testing.T) {
	type pair struct{ A, B uint64 }
	onBothEngines(t, func(t *testing.T, open opener) {
		const blocks, threads = 16, 32
		d := open()
		ints, floats := grid.Upload(d, "ints", []int{0, 0}), grid.Upload(d, "floats", []float32{0})
		halves, wide := grid.Upload(d, "halves", make([]half.Float16, 3)), grid.Upload(d, "wide", []pair{{}})
		mustLaunch(t, d, shape(blocks, threads), func(t *grid.Thread) {
			atomics.Sub(t, ints, 0, 1)
			atomics.Max(t, ints, 1, t.GlobalX())
			atomics.Add(t, floats, 0, 0.5)
			atomics.Add(t, halves, t.BlockIdx.X%2, half.ToFloat16(1))
			for old := atomics.Load(t, wide, 0); t.Rank() == 0; {
				seen := atomics.CAS(t, wide, 0, old, pair{old.A + 1, old.B + 2})
				if seen == old {
					break
				}
				old = seen
			}
		})
		require.Equal(t, []int{-512, 511}, ints.Download())
		require.Equal(t, []float32{256}, floats.Download())
		require.Equal(t, "[256 256 0]", fmt.Sprint(halves.Download()))
		require.Equal(t, []pair{{16, 32}}, wide.Download())
	})
}

func TestFloatMinAndMaxPreferNumbers(t *testing.T) {
	d := openerFor(t)()
	nan, negZero := float32(math.NaN()), float32(math.Copysign(0, -1))
	b := grid.Upload(d, "b", []float32{nan, 1, 0, negZero, -2, -2})
	mustLaunch(t, d, shape(1, 1), func(t *grid.Thread) {
		atomics.Min(t, b, 0, 3)
		atomics.Max(t, b, 1, nan)
		atomics.Min(t, b, 2, negZero)
		atomics.Max(t, b, 3, 0)
		atomics.Min(t, b, 4, -3)
		atomics.Max(t, b, 5, -3)
	})
	require.Equal(t, "[3 1 -0 0 -3 -2]", fmt.Sprint(b.Download()))
}
