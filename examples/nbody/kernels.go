package main

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/devmath"
	"github.com/simt/simt/grid/vec"
	"github.com/simt/simt/sharedmem"
)

const (
	blockSize = 64
	softening = 0.01 // added to squared distances, so that a body does not pull on itself
	timeStep  = 0.01
)

// pull returns the acceleration that a body gives to one at p.
func pull(p vec.Float3, body vec.Float4) vec.Float3 {
	r := body.XYZ().Sub(p)
	inverse := devmath.Rsqrt(r.Dot(r) + softening)
	return r.Scale(body.W * inverse * inverse * inverse)
}

// step moves every body on by timeStep. A body is its position, and its mass in W.
// Others still read the old positions, so the new ones go to a second buffer.
type step struct {
	bodies, moved grid.Buffer[vec.Float4]
	velocities    grid.Buffer[vec.Float3]
}

//simt:kernel
func (k *step) Run(t *grid.Thread) {
	tile := sharedmem.Dynamic[vec.Float4](t)
	i, n := t.GlobalX(), k.bodies.Len()

	// A thread past the end stays, because it helps to load the tiles.
	var self vec.Float4
	if i < n {
		self = k.bodies.Load(t, i)
	}
	var acceleration vec.Float3
	for base := 0; base < n; base += t.BlockDim.X {
		if j := base + t.ThreadIdx.X; j < n {
			tile.Store(t, t.ThreadIdx.X, k.bodies.Load(t, j))
		}
		t.SyncThreads()
		for j := range min(t.BlockDim.X, n-base) {
			acceleration = acceleration.Add(pull(self.XYZ(), tile.Load(t, j)))
		}
		t.SyncThreads()
	}

	if i < n {
		v := k.velocities.Load(t, i).Add(acceleration.Scale(timeStep))
		p := self.XYZ().Add(v.Scale(timeStep))
		k.velocities.Store(t, i, v)
		k.moved.Store(t, i, vec.Make4(p.X, p.Y, p.Z, self.W))
	}
}
