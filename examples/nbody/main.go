// Nbody moves a cloud of bodies under their own gravity. Every body pulls on every
// other, and a block loads them a tile at a time into dynamic shared memory.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/vec"
)

func main() {
	const n, steps = 500, 4
	d := grid.NewDevice()
	bodies := randomBodies(n)
	moved, err := simulate(d, bodies, steps)
	d.Close()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d bodies, %d steps, within 1e-5 of plain Go's: %v\n", n, steps, slices.EqualFunc(moved, plainSimulate(bodies, steps), near))
}

// simulate returns where bodies that start at rest are after some steps.
func simulate(d *grid.Device, bodies []vec.Float4, steps int) ([]vec.Float4, error) {
	const bodyBytes = 16
	k := &step{
		bodies:     grid.Upload(d, "even bodies", bodies),
		moved:      grid.Alloc[vec.Float4](d, "odd bodies", len(bodies)),
		velocities: grid.Upload(d, "velocities", make([]vec.Float3, len(bodies))),
	}
	c := grid.Cover(len(bodies), blockSize)
	c.SharedBytes = blockSize * bodyBytes
	for range steps {
		if err := d.Launch(c, k); err != nil {
			return nil, err
		}
		k.bodies, k.moved = k.moved, k.bodies
	}
	return k.bodies.Download(), nil
}

func plainSimulate(bodies []vec.Float4, steps int) []vec.Float4 {
	bodies, velocities := slices.Clone(bodies), make([]vec.Float3, len(bodies))
	for range steps {
		for i, a := range bodies {
			for _, b := range bodies {
				r := b.XYZ().Sub(a.XYZ())
				square := float64(r.Dot(r)) + softening
				velocities[i] = velocities[i].Add(r.Scale(timeStep * b.W / float32(square*math.Sqrt(square))))
			}
		}
		for i, v := range velocities {
			bodies[i] = bodies[i].Add(vec.Make4(v.X, v.Y, v.Z, 0).Scale(timeStep))
		}
	}
	return bodies
}

func near(a, b vec.Float4) bool {
	const distance = 1e-5
	r := a.Sub(b)
	return r.Dot(r) < distance*distance
}

// randomBodies fills the unit cube with a total mass of about 1.
func randomBodies(n int) []vec.Float4 {
	r, bodies := rand.New(rand.NewPCG(1, 2)), make([]vec.Float4, n)
	for i := range bodies {
		bodies[i] = vec.Make4(r.Float32(), r.Float32(), r.Float32(), 2*r.Float32()/float32(n))
	}
	return bodies
}
