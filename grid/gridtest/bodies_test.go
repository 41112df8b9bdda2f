package gridtest_test

import (
	"errors"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
)

func shape(blocks, threads int) grid.Config {
	return grid.Config{Grid: grid.Dim(blocks), Block: grid.Dim(threads)}
}

func zeros(d *grid.Device, name string, n int) grid.Buffer[int32] {
	return grid.Upload(d, name, make([]int32, n))
}

var errWrong = errors.New("wrong result")

func expect(ok bool, err error) error {
	if err == nil && !ok {
		return errWrong
	}
	return err
}

// counter is right under any schedule.
func counter(d *grid.Device) error {
	n := zeros(d, "n", 1)
	err := d.LaunchFunc(shape(2, 2), func(t *grid.Thread) { atomics.Add(t, n, 0, 1) })
	return expect(n.Download()[0] == 4, err)
}

// lostUpdate has no race, and is wrong if a thread is preempted between its two atomics.
func lostUpdate(d *grid.Device) error {
	n := zeros(d, "n", 1)
	err := d.LaunchFunc(shape(4, 1), func(t *grid.Thread) {
		for range 3 {
			v := atomics.Load(t, n, 0, atomics.SeqCst)
			atomics.Store(t, n, 0, v+1, atomics.SeqCst)
		}
	})
	return expect(n.Download()[0] == 12, err)
}

// staleFlag has no race, and is wrong only after a stale read.
func staleFlag(d *grid.Device) error {
	data, flag := zeros(d, "data", 1), zeros(d, "flag", 1)
	return d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
		if t.BlockIdx.X == 0 {
			atomics.Store(t, data, 0, 42)
			atomics.Store(t, flag, 0, 1)
		} else if atomics.Load(t, flag, 0) == 1 {
			t.Assert(atomics.Load(t, data, 0) == 42, "the data follows the flag")
		}
	})
}

// freeList pops and pushes nodes. Unless tag counts the changes of the head, it has an ABA problem.
func freeList(blocks, threads, rounds int, tag int32) func(*grid.Device) error {
	const nodes, mask = 8, 0xff
	return func(d *grid.Device) error {
		head, users := zeros(d, "head", 1), zeros(d, "users", nodes)
		next := grid.Upload(d, "next", []int32{1, 2, 3, 4, 5, 6, 7, nodes})
		pop := func(t *grid.Thread) int {
			for {
				h := atomics.Or(t, head, 0, 0)
				if h&mask == nodes {
					return nodes
				}
				fence.Device(t)
				after := atomics.Or(t, next, int(h&mask), 0)
				if atomics.CAS(t, head, 0, h, h&^mask+tag+after) == h {
					fence.Device(t)
					return int(h & mask)
				}
			}
		}
		return d.LaunchFunc(shape(blocks, threads), func(t *grid.Thread) {
			for range rounds {
				n := pop(t)
				if n == nodes {
					continue
				}
				t.Assert(atomics.Add(t, users, n, 1) == 0, "a node has two users")
				atomics.Sub(t, users, n, 1)
				for pushed := false; !pushed; {
					h := atomics.Or(t, head, 0, 0)
					atomics.Exch(t, next, n, h&mask)
					fence.Device(t)
					pushed = atomics.CAS(t, head, 0, h, h&^mask+tag+int32(n)) == h
				}
			}
		})
	}
}

// floatSum depends on the order of its atomics. It never reads its result.
func floatSum(d *grid.Device) error {
	in := grid.Upload(d, "in", []float32{1e8, 1, -1e8, 3})
	total := grid.Upload(d, "total", []float32{0})
	return d.LaunchFunc(shape(4, 1), func(t *grid.Thread) { atomics.Add(t, total, 0, in.Load(t, t.BlockIdx.X)) })
}

// partialWarp combines 11 lanes by shuffles, some of which are from absent lanes.
func partialWarp(combine func(a, b int32) int32, guarded bool) func(*grid.Device) error {
	return func(d *grid.Device) error {
		out := grid.Alloc[int32](d, "out", 4) // mostly unwritten
		return d.LaunchFunc(shape(1, 11), func(t *grid.Thread) {
			v := int32(-1 - t.Lane())
			for delta := 8; delta > 0; delta /= 2 {
				if other := warp.ShuffleDown(t, 0x7ff, v, delta); !guarded || t.Lane()+delta < 11 {
					v = combine(v, other)
				}
			}
			if t.Lane() == 0 {
				out.Store(t, 0, v)
			}
		})
	}
}
