package spellings

import (
	"math"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/devmath"
	"github.com/simt/simt/sharedmem"
)

type body = kernels.Body

const softening = 0.01

var nBodies = []spelling{
	spell("BlockDim, Rsqrt", sharing(16*block, cover), func(o operands[body]) grid.Kernel { return &nBodyDynamic{o} }),
	spell("methods, range", cover, func(o operands[body]) grid.Kernel { return &nBodyMethods{o} }),
	spell("guards", cover, func(o operands[body]) grid.Kernel { return &nBodyGuards{o} }).short(37),
	spell("arrays", cover, func(o operands[body]) grid.Kernel { return &nBodyArrays{o} }),
	spell("int32", cover, func(o operands[body]) grid.Kernel { return &nBodyPorted{o.in, o.out, int32(o.n)} }),
}

type vec struct{ x, y, z float32 }

func position(b body) vec { return vec{b.X, b.Y, b.Z} }

func (v vec) minus(o vec) vec { return vec{v.x - o.x, v.y - o.y, v.z - o.z} }

func (v vec) dot(o vec) float32 { return float32(v.x*o.x) + float32(v.y*o.y) + float32(v.z*o.z) }

func (v *vec) addScaled(o vec, by float32) {
	v.x += float32(o.x * by)
	v.y += float32(o.y * by)
	v.z += float32(o.z * by)
}

type nBodyDynamic struct{ operands[body] }

//simt:kernel
func (k *nBodyDynamic) Run(t *grid.Thread) {
	s := sharedmem.Dynamic[body](t)
	me := position(k.in.Load(t, t.GlobalX()))
	var acc vec
	for part := 0; part < t.GridDim.X; part++ {
		s.Store(t, t.ThreadIdx.X, k.in.Load(t, part*t.BlockDim.X+t.ThreadIdx.X))
		t.SyncThreads()
		for j := 0; j < t.BlockDim.X; j++ {
			d := position(s.Load(t, j)).minus(me)
			inv := devmath.Rsqrt(d.dot(d) + softening)
			acc.addScaled(d, s.Load(t, j).W*inv*inv*inv)
		}
		t.SyncThreads()
	}
	k.out.Store(t, t.GlobalX(), body{X: acc.x, Y: acc.y, Z: acc.z})
}

type nBodyMethods struct{ operands[body] }

func (v *vec) attract(me vec, other body) {
	d := position(other).minus(me)
	inv := 1 / devmath.Sqrt(d.dot(d)+softening)
	v.addScaled(d, other.W*inv*inv*inv)
}

//simt:kernel
func (k *nBodyMethods) Run(t *grid.Thread) {
	g, s := coop.ThisBlock(t), sharedmem.Array[body](t, "s", block)
	me, acc := position(k.in.Load(t, t.GlobalX())), &vec{}
	for part := range k.in.Len() / block {
		coop.Copy(t, g, s, k.in.Slice(part*block, (part+1)*block))
		g.Sync()
		for j := range s.Len() {
			acc.attract(me, s.Load(t, j))
		}
		g.Sync()
	}
	k.out.Store(t, t.GlobalX(), body{X: acc.x, Y: acc.y, Z: acc.z})
}

type nBodyGuards struct{ operands[body] }

//simt:kernel
func (k *nBodyGuards) Run(t *grid.Thread) {
	s, id, i := sharedmem.Array[body](t, "s", block), t.ThreadIdx.X, t.GlobalX()
	me := position(loadOr(t, k.in, i, k.n, body{}))
	var acc vec
	for first := 0; first < k.n; first += block {
		if first+id < k.n {
			s.Store(t, id, k.in.Load(t, first+id))
		}
		t.SyncThreads()
		if i < k.n {
			for j := range min(block, k.n-first) {
				if first+j == i {
					continue
				}
				acc.attract(me, s.Load(t, j))
			}
		}
		t.SyncThreads()
	}
	if i < k.n {
		k.out.Store(t, i, body{X: acc.x, Y: acc.y, Z: acc.z})
	}
}

type nBodyArrays struct{ operands[body] }

func coordinates(b body) [3]float32 { return [3]float32{b.X, b.Y, b.Z} }

//simt:kernel
func (k *nBodyArrays) Run(t *grid.Thread) {
	s := sharedmem.Array[body](t, "s", block)
	me := coordinates(k.in.Load(t, t.GlobalX()))
	var acc [3]float32
	for next := t.ThreadIdx.X; next < k.n; next += t.BlockDim.X {
		t.SyncThreads()
		s.Store(t, t.ThreadIdx.X, k.in.Load(t, next))
		t.SyncThreads()
		for j := range block {
			other := s.Load(t, j)
			d, r2 := coordinates(other), float32(softening)
			for axis := range d {
				d[axis] -= me[axis]
				r2 += float32(d[axis] * d[axis])
			}
			f := other.W / (r2 * float32(math.Sqrt(float64(r2))))
			for axis, distance := range d {
				acc[axis] += float32(f * distance)
			}
		}
	}
	k.out.Store(t, t.GlobalX(), body{X: acc[0], Y: acc[1], Z: acc[2]})
}

type nBodyPorted struct {
	bodies, out grid.Buffer[body]
	n           int32
}

//simt:kernel
func (k nBodyPorted) Run(t *grid.Thread) {
	s := sharedmem.Array[body](t, "s", block)
	id, i := int32(t.ThreadIdx.X), int32(t.GlobalX())
	me := k.bodies.Load(t, int(i))
	var ax, ay, az float32
	for first := int32(0); first < k.n; first += block {
		s.Store(t, int(id), k.bodies.Load(t, int(first+id)))
		t.SyncThreads()
		for j := int32(0); j < block; j++ {
			dx, dy, dz := s.Load(t, int(j)).X-me.X, s.Load(t, int(j)).Y-me.Y, s.Load(t, int(j)).Z-me.Z
			inv := float32(1 / math.Sqrt(float64(float32(dx*dx)+dy*dy+dz*dz+softening)))
			f := s.Load(t, int(j)).W * inv * inv * inv
			ax += dx * f
			ay += dy * f
			az += dz * f
		}
		t.SyncThreads()
	}
	k.out.Store(t, int(i), body{X: ax, Y: ay, Z: az})
}
