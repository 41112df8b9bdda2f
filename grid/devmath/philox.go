package devmath

import "math"

// A Philox is curandStatePhilox4_32_10_t: Salmon and others' counter-based random
// generator, which gives the same integers as cuRAND's. It is cheap to make, so
// give each thread its own. It holds no pointers, so a buffer can keep it between launches.
type Philox struct {
	seed, sequence uint64
	block          uint64 // the number of the next four words
	words          [4]uint32
	left           int32 // how many of those are unused

	spare    float32 // Normal's next result
	hasSpare bool
}

// NewPhilox is curand_init. The sequences of one seed are independent, and offset skips that many integers of one.
func NewPhilox(seed, sequence, offset uint64) Philox {
	p := Philox{seed: seed, sequence: sequence, block: offset / 4}
	p.refill()
	p.left -= int32(offset % 4)
	return p
}

// refill encrypts the counter with the seed, in ten rounds.
func (p *Philox) refill() {
	a, b, c, d := uint32(p.block), uint32(p.block>>32), uint32(p.sequence), uint32(p.sequence>>32)
	keyLo, keyHi := uint32(p.seed), uint32(p.seed>>32)
	for range 10 {
		x, y := uint64(a)*0xd2511f53, uint64(c)*0xcd9e8d57
		a, b, c, d = uint32(y>>32)^b^keyLo, uint32(y), uint32(x>>32)^d^keyHi, uint32(x)
		keyLo, keyHi = keyLo+0x9e3779b9, keyHi+0xbb67ae85
	}
	p.words, p.left = [4]uint32{a, b, c, d}, 4
	p.block++
}

// Uint32 is curand.
func (p *Philox) Uint32() uint32 {
	if p.left == 0 {
		p.refill()
	}
	p.left--
	return p.words[3-p.left]
}

// Uniform is curand_uniform: above 0, and up to 1.
func (p *Philox) Uniform() float32 { return mul(float32(p.Uint32()), 0x1p-32) + 0x1p-33 }

// Normal is curand_normal: its mean is 0, and its standard deviation 1.
func (p *Philox) Normal() float32 {
	if p.hasSpare = !p.hasSpare; !p.hasSpare {
		return p.spare
	}
	radius := Sqrt(mul(-2, Log(p.Uniform())))
	angle := mul(2*math.Pi, p.Uniform())
	p.spare = mul(radius, FastCos(angle))
	return mul(radius, FastSin(angle))
}
