package cases

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
)

// List is a doubly linked ring of nodes, and a lock. In the unlink kernels, the one thread of block b removes node b+1.
type List struct{ Next, Prev, Lock grid.Buffer[int32] }

// NewList returns a ring of the nodes 0 to n-1, in order.
func NewList(d *grid.Device, n int32) List {
	next, prev := make([]int32, n), make([]int32, n)
	for i := range n {
		next[i], prev[i] = (i+1)%n, (i+n-1)%n
	}
	return List{grid.Upload(d, "next", next), grid.Upload(d, "prev", prev), grid.Upload(d, "lock", []int32{0})}
}

// Nodes returns the nodes that follow node 0.
func (l List) Nodes() (nodes []int32) {
	next := l.Next.Download()
	for n := next[0]; n != 0 && len(nodes) < len(next); n = next[n] {
		nodes = append(nodes, n)
	}
	return nodes
}

// UnlinkExch looks atomic, but only the exchanges are. Their addresses and values come from
// plain loads, which a neighbour may have outdated by then, so a removed node can stay in the list.
//
//simt:kernel
type UnlinkExch List

// Run implements [grid.Kernel].
func (k *UnlinkExch) Run(t *grid.Thread) {
	node := t.BlockIdx.X + 1
	atomics.Exch(t, k.Next, int(k.Prev.Load(t, node)), k.Next.Load(t, node))
	atomics.Exch(t, k.Prev, int(k.Next.Load(t, node)), k.Prev.Load(t, node))
}

// UnlinkLocked makes the loads and the stores one step, with a lock.
//
//simt:kernel
type UnlinkLocked List

// Run implements [grid.Kernel].
func (k *UnlinkLocked) Run(t *grid.Thread) {
	node := t.BlockIdx.X + 1
	for atomics.CAS(t, k.Lock, 0, 0, 1) != 0 {
	}
	fence.Device(t)
	prev, next := k.Prev.Load(t, node), k.Next.Load(t, node)
	k.Next.Store(t, int(prev), next)
	k.Prev.Store(t, int(next), prev)
	fence.Device(t)
	atomics.Exch(t, k.Lock, 0, 0)
}

// Pool is nodes for threads to take. Users counts who holds each, and Clashes how often one had two.
type Pool struct {
	Head                 grid.Buffer[uint32]
	Next, Users, Clashes grid.Buffer[uint32]
	Rounds               int // how many nodes each thread takes
}

// NewPool returns a stack of the nodes 0 to n-1. The number n ends it.
func NewPool(d *grid.Device, n uint32, rounds int) Pool {
	next := make([]uint32, n)
	for i := range n {
		next[i] = i + 1
	}
	return Pool{
		grid.Upload(d, "head", []uint32{0}), grid.Upload(d, "next", next),
		grid.Upload(d, "users", make([]uint32, n)), grid.Upload(d, "clashes", []uint32{0}), rounds,
	}
}

// TakeByAdd hands out each node once. A fetch-and-add needs no earlier look at
// Head, so there is nothing to go out of date, however long a thread is held up.
//
//simt:kernel
type TakeByAdd Pool

// Run implements [grid.Kernel].
func (k *TakeByAdd) Run(t *grid.Thread) {
	for range k.Rounds {
		node := int(atomics.Add(t, k.Head, 0, 1))
		if node < k.Users.Len() && atomics.Add(t, k.Users, node, 1) != 0 {
			atomics.Add(t, k.Clashes, 0, 1)
		}
	}
}

// TakeByCAS pops a node, uses it and pushes it back. It has no data race, but an ABA
// problem: between a pop's load of Next and its CAS, others may pop that node and the
// next, and push back only the first. Head is as it was, so the CAS installs a node in use.
//
//simt:kernel
type TakeByCAS Pool

// Run implements [grid.Kernel].
func (k *TakeByCAS) Run(t *grid.Thread) { borrow(t, Pool(*k), 0) }

// TakeByTaggedCAS counts every change in the upper half of Head, so a stale CAS fails.
//
//simt:kernel
type TakeByTaggedCAS Pool

// Run implements [grid.Kernel].
func (k *TakeByTaggedCAS) Run(t *grid.Thread) { borrow(t, Pool(*k), 1<<16) }

// borrow pops and pushes, and adds tag to Head with each change.
func borrow(t *grid.Thread, p Pool, tag uint32) {
	const nodeBits = 1<<16 - 1
	for range p.Rounds {
		head := atomics.Load(t, p.Head, 0, atomics.Acquire)
		node := int(head & nodeBits)
		if node == p.Next.Len() {
			continue // the stack is empty
		}
		after := atomics.Load(t, p.Next, node)
		if atomics.CAS(t, p.Head, 0, head, head&^nodeBits+tag+after, atomics.AcqRel) != head {
			continue
		}

		if atomics.Add(t, p.Users, node, 1) != 0 {
			atomics.Add(t, p.Clashes, 0, 1)
		}
		atomics.Sub(t, p.Users, node, 1)

		for pushed := false; !pushed; {
			head = atomics.Load(t, p.Head, 0)
			atomics.Store(t, p.Next, node, head&nodeBits)
			pushed = atomics.CAS(t, p.Head, 0, head, head&^nodeBits+tag+uint32(node), atomics.Release) == head
		}
	}
}
