package machine

import (
	"math"
	"math/bits"

	"github.com/simt/simt/grid/half"
)

var operations = map[string]func(*machine, *instr){"CallGo": callGo, "Pause": pause}

func bit(p bool) uint64 {
	if p {
		return 1
	}
	return 0
}

// signed extends the low bytes of x.
func signed(size int, x uint64) int64 { return int64(x<<(64-8*size)) >> (64 - 8*size) }

// lanewise defines an operation on the lanes of up to four operands. Its lanes have the size given, or else its own.
func lanewise(name string, size int, f func(size int, x [4]uint64) uint64) {
	operations[name] = func(m *machine, i *instr) {
		size := max(size, i.size)
		m.setLanes(i, size, m.bytes/size, func(lane int) uint64 { return f(size, m.lanesOf(i, size, lane)) })
	}
}

func (m *machine) lanesOf(i *instr, size, lane int) (x [4]uint64) {
	for n := range i.in {
		if o := &i.in[n]; o.kind != '$' {
			x[n] = m.vector(o).lane(size, lane)
		} else if x[n] = uint64(o.n); o.n < 1 || o.n >= int64(8*size) {
			panic("a constant shift is out of range")
		}
	}
	return x
}

func comparison(name string, f func(size int, x, y uint64) bool) {
	operations[name] = func(m *machine, i *instr) {
		x, y := *m.vector(&i.in[0]), *m.vector(&i.in[1])
		m.setMask(i, i.size, func(lane int) bool { return f(i.size, x.lane(i.size, lane), y.lane(i.size, lane)) })
	}
}

func init() {
	integer := func(size int, f func(size int, x, y uint64) uint64, names ...string) {
		for _, name := range names {
			lanewise(name, size, func(size int, x [4]uint64) uint64 { return f(size, x[0], x[1]) })
		}
	}
	integer(4, func(_ int, x, y uint64) uint64 { return x + y }, "Add")
	integer(4, func(_ int, x, y uint64) uint64 { return x - y }, "Sub")
	integer(4, func(_ int, x, y uint64) uint64 { return x * y }, "Mul32")
	integer(8, func(_ int, x, y uint64) uint64 { return x * y }, "Mul64")
	lanewise("Select", 4, func(_ int, x [4]uint64) uint64 { return x[0]&^x[1] | x[2]&x[1] })
	integer(8, func(_ int, x, y uint64) uint64 { return x & y }, "And")
	integer(8, func(_ int, x, y uint64) uint64 { return x | y }, "Or")
	integer(8, func(_ int, x, y uint64) uint64 { return x ^ y }, "Xor")
	integer(8, func(_ int, x, y uint64) uint64 { return x &^ y }, "AndNot")
	integer(8, func(_ int, x, y uint64) uint64 { return uint64(signed(4, x) * signed(4, y)) }, "MulHalves")
	integer(8, func(_ int, x, y uint64) uint64 { return uint64(uint32(x)) * uint64(uint32(y)) }, "MulHalvesUnsigned")
	integer(4, func(_ int, x, y uint64) uint64 { return uint64(min(int32(x), int32(y))) }, "Min32")
	integer(4, func(_ int, x, y uint64) uint64 { return uint64(max(int32(x), int32(y))) }, "Max32")
	integer(4, func(_ int, x, y uint64) uint64 { return min(x, y) }, "Min32Unsigned")
	integer(4, func(_ int, x, y uint64) uint64 { return max(x, y) }, "Max32Unsigned")
	integer(4, func(_ int, x, y uint64) uint64 { return x << y }, "ShiftLeft", "ShiftLeftBy")
	integer(4, func(_ int, x, y uint64) uint64 { return x >> y }, "ShiftRightUnsigned", "ShiftRightUnsignedBy")
	integer(4, func(size int, x, y uint64) uint64 { return uint64(signed(size, x) >> y) }, "ShiftRight", "ShiftRightBy")
	integer(4, func(_ int, x, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) }, "OnesCount")
	integer(4, func(size int, x, _ uint64) uint64 { return bits.Reverse64(x) >> (64 - 8*size) }, "Reverse")
	integer(4, func(size int, x, _ uint64) uint64 { return bits.ReverseBytes64(x) >> (64 - 8*size) }, "ReverseBytes")

	integer(4, func(_ int, x, _ uint64) uint64 {
		return uint64(math.Float32bits(half.Float16(x).Float32()))
	}, "Float16ToFloat32")
	integer(4, func(_ int, x, _ uint64) uint64 {
		return uint64(half.ToFloat16(math.Float32frombits(uint32(x))))
	}, "Float32ToFloat16")

	comparison("Equal", func(_ int, x, y uint64) bool { return x == y })
	comparison("Greater", func(size int, x, y uint64) bool { return signed(size, x) > signed(size, y) })
	comparison("GreaterUnsigned", func(_ int, x, y uint64) bool { return x > y })
}

// The moves between lanes, and the masks.
func init() {
	// from defines a move, given where each byte of the result comes from: an operand, or -1, and a place in it.
	from := func(name string, source func(m *machine, i *instr, at int) (operand, place int)) {
		operations[name] = func(m *machine, i *instr) {
			v := junkVector
			for at := range m.bytes {
				if n, place := source(m, i, at); n >= 0 {
					v[at] = m.register(&i.in[n])[place]
				}
			}
			*m.vector(&i.out) = v
		}
	}
	from("BroadcastFirst", func(_ *machine, i *instr, at int) (int, int) { return 0, at % i.size })
	from("UpperHalf", func(m *machine, _ *instr, at int) (int, int) { return -(2 * at / m.bytes), at + m.bytes/2 })
	from("JoinHalves", func(m *machine, _ *instr, at int) (int, int) { return 2 * at / m.bytes, at % (m.bytes / 2) })
	from("Swap", func(_ *machine, i *instr, at int) (int, int) { return 0, at ^ i.size })
	for name, half := range map[string]int{"ZipLow": 0, "ZipHigh": 8} {
		from(name, func(_ *machine, i *instr, at int) (int, int) {
			lane := at % 16 / i.size
			return lane % 2, at&^15 + half + lane/2*i.size + at%i.size
		})
	}
	from("Pick", func(_ *machine, i *instr, at int) (int, int) { return int(i.in[2].n >> (at / 4) & 1), at })
	from("Permute", func(m *machine, i *instr, at int) (int, int) {
		return 0, int(m.vector(&i.in[1]).lane(4, at/4)*4%uint64(m.bytes)) + at%4
	})
	from("PermuteTwo", func(m *machine, i *instr, at int) (int, int) {
		place := int(m.vector(&i.in[1]).lane(4, at/4)*4%uint64(2*m.bytes)) + at%4
		return place / m.bytes * 2, place % m.bytes
	})
	from("Broadcast", func(_ *machine, i *instr, at int) (int, int) { return 0, at % i.size })
	lanewise("TopBit", 4, func(_ int, x [4]uint64) uint64 { return uint64(bits.Len64(x[0]) - 1) })
	operations["Conflicts"] = func(m *machine, i *instr) {
		x := *m.vector(&i.in[0])
		m.setLanes(i, 4, m.bytes/4, func(lane int) (earlier uint64) {
			for other := range lane {
				earlier |= bit(x.lane(4, other) == x.lane(4, lane)) << other
			}
			return earlier
		})
	}
	operations["ShuffleBytes"] = func(m *machine, i *instr) {
		var v vector
		for at, from := range m.vector(&i.in[1])[:m.bytes] {
			if from != 0xff {
				v[at] = m.vector(&i.in[0])[at&^15:][:16][from]
			}
		}
		*m.vector(&i.out) = v
	}
	operations["First"] = func(m *machine, i *instr) { m.general[i.out.n] = m.vector(&i.in[0]).lane(i.size, 0) }
	operations["Blend"] = func(m *machine, i *instr) {
		m.setLanes(i, i.size, m.bytes/i.size, func(lane int) uint64 {
			return m.vector(&i.in[2-bit(m.isSet(&i.in[0], i.size, lane))]).lane(i.size, lane)
		})
	}

	logic := func(name string, f func(x, y uint64, half int) uint64) {
		operations[name] = func(m *machine, i *instr) {
			x, y := &i.in[0], &i.in[len(i.in)-1]
			if x.kind != 'm' || y.kind != 'm' {
				panic(name + " needs mask registers")
			}
			m.masks[i.out.n] = f(m.masks[x.n], m.masks[y.n], m.bytes/8)
		}
	}
	logic("MaskAnd", func(x, y uint64, _ int) uint64 { return x & y })
	logic("MaskOr", func(x, y uint64, _ int) uint64 { return x | y })
	logic("MaskXor", func(x, y uint64, _ int) uint64 { return x ^ y })
	logic("MaskAndNot", func(x, y uint64, _ int) uint64 { return x &^ y })
	logic("MaskNot", func(x, _ uint64, _ int) uint64 { return ^x })
	logic("MaskUpper", func(x, _ uint64, half int) uint64 { return x >> half })
	logic("MaskJoin", func(x, y uint64, half int) uint64 { return x&(1<<half-1) | y<<half })
	operations["MaskToLanes"] = func(m *machine, i *instr) {
		m.setLanes(i, i.size, m.bytes/i.size, func(lane int) uint64 { return -bit(m.isSet(&i.in[0], i.size, lane)) })
	}
	operations["LanesToMask"] = func(m *machine, i *instr) {
		m.setMask(i, i.size, func(lane int) bool { return m.vector(&i.in[0]).lane(i.size, lane) != 0 })
	}
	operations["MaskBits"] = func(m *machine, i *instr) { m.general[i.out.n] = m.maskBits(&i.in[0]) }
	branch("IfAny", func(m *machine, i *instr) bool { return m.maskBits(&i.in[0]) != 0 })
	branch("IfNone", func(m *machine, i *instr) bool { return m.maskBits(&i.in[0]) == 0 })
	branch("IfNotAll", func(m *machine, i *instr) bool { return m.maskBits(&i.in[0]) != 1<<(m.bytes/4)-1 })
	branch("IfAnyMissing", func(m *machine, i *instr) bool { return m.maskBits(&i.in[1])&^m.maskBits(&i.in[0]) != 0 })
	branch("IfAnyNegative", func(m *machine, i *instr) (found bool) {
		for lane := range m.bytes / 4 {
			found = found || m.vector(&i.in[0]).lane(4, lane) > math.MaxInt32
		}
		return found
	})
}

func (m *machine) maskBits(o *operand) (all uint64) {
	for lane := range m.bytes / 4 {
		all |= bit(m.isSet(o, 4, lane)) << lane
	}
	return all
}
