package machine

import (
	"math"

	"github.com/simt/simt/grid/devmath"
	"github.com/simt/simt/grid/genv1"
)

func f32(x uint64) float32    { return math.Float32frombits(uint32(x)) }
func f64(x uint64) float64    { return math.Float64frombits(x) }
func bits32(x float32) uint64 { return uint64(math.Float32bits(x)) }
func bits64(x float64) uint64 { return math.Float64bits(x) }

// arithmetic has the operations on floats of one size.
func arithmetic[T float32 | float64](fma func(x, y, z T) T) map[string]func(x, y, z, w T) T {
	all := map[string]func(x, y, z, w T) T{
		"FloatAdd":  func(x, y, _, _ T) T { return x + y },
		"FloatSub":  func(x, y, _, _ T) T { return x - y },
		"FloatMul":  func(x, y, _, _ T) T { return x * y },
		"FloatDiv":  func(x, y, _, _ T) T { return x / y },
		"FloatMin":  func(x, y, _, _ T) T { return min(x, y) },
		"FloatMax":  func(x, y, _, _ T) T { return max(x, y) },
		"FMA":       func(x, y, z, _ T) T { return fma(x, y, z) },
		"MulAdd":    func(x, y, z, _ T) T { return genv1.MulAdd(x, y, z) },
		"MulSub":    func(x, y, z, _ T) T { return genv1.MulSub(x, y, z) },
		"SubMul":    func(x, y, z, _ T) T { return genv1.SubMul(x, y, z) },
		"MulSubMul": genv1.MulSubMul[T],
		"MulAddMul": genv1.MulAddMul[T],
	}
	for name, f := range map[string]func(float64) float64{
		"Sqrt": math.Sqrt, "RoundToEven": math.RoundToEven, "Floor": math.Floor,
		"Ceil": math.Ceil, "Trunc": math.Trunc, "Exp": math.Exp,
	} {
		all[name] = func(x, _, _, _ T) T { return T(f(float64(x))) }
	}
	return all
}

func init() {
	shorts := arithmetic(devmath.FMA)
	for name, long := range arithmetic(math.FMA) {
		short := shorts[name]
		lanewise(name, 4, func(size int, x [4]uint64) uint64 {
			if size == 4 {
				return bits32(short(f32(x[0]), f32(x[1]), f32(x[2]), f32(x[3])))
			}
			return bits64(long(f64(x[0]), f64(x[1]), f64(x[2]), f64(x[3])))
		})
	}

	lanewise("EstimateInverseRoot", 4, func(_ int, x [4]uint64) uint64 { // as bad as it may be
		return bits32(float32((1 + 1.49/(1<<12)*float64(int(x[0]%3)-1)) / math.Sqrt(float64(f32(x[0])))))
	})

	compare := func(name string, f func(x, y float64) bool) {
		comparison(name, func(size int, x, y uint64) bool {
			if size == 4 {
				return f(float64(f32(x)), float64(f32(y)))
			}
			return f(f64(x), f64(y))
		})
	}
	compare("FloatEqual", func(x, y float64) bool { return x == y })
	compare("FloatNotEqual", func(x, y float64) bool { return x != y })
	compare("FloatLess", func(x, y float64) bool { return x < y })
	compare("FloatLessEqual", func(x, y float64) bool { return x <= y })
	compare("FloatGreater", func(x, y float64) bool { return x > y })
	compare("FloatGreaterEqual", func(x, y float64) bool { return x >= y })

	convert := func(name string, from, to int, f func(x uint64) uint64) {
		operations[name] = func(m *machine, i *instr) {
			x := m.vector(&i.in[0])
			m.setLanes(i, to, m.bytes/max(from, to), func(lane int) uint64 { return f(x.lane(from, lane)) })
		}
	}
	convert("SignExtend", 4, 8, func(x uint64) uint64 { return uint64(int32(x)) })
	convert("ZeroExtend", 4, 8, func(x uint64) uint64 { return x })
	convert("Truncate", 8, 4, func(x uint64) uint64 { return x })
	convert("Float32ToFloat64", 4, 8, func(x uint64) uint64 { return bits64(float64(f32(x))) })
	convert("Float64ToFloat32", 8, 4, func(x uint64) uint64 { return bits32(float32(f64(x))) })
	convert("Int32ToFloat32", 4, 4, func(x uint64) uint64 { return bits32(float32(int32(x))) })
	convert("Int32ToFloat64", 4, 8, func(x uint64) uint64 { return bits64(float64(int32(x))) })
	convert("Int64ToFloat32", 8, 4, func(x uint64) uint64 { return bits32(float32(int64(x))) })
	convert("Int64ToFloat64", 8, 8, func(x uint64) uint64 { return bits64(float64(int64(x))) })
	convert("Uint64ToFloat32", 8, 4, func(x uint64) uint64 { return bits32(float32(x)) })
	convert("Uint64ToFloat64", 8, 8, func(x uint64) uint64 { return bits64(float64(x)) })
	convert("Float32ToInt32", 4, 4, func(x uint64) uint64 { return uint64(int32(f32(x))) })
	convert("Float64ToInt32", 8, 4, func(x uint64) uint64 { return uint64(int32(f64(x))) })
	convert("Float32ToUint32", 4, 4, func(x uint64) uint64 { return uint64(uint32(f32(x))) })
	convert("Float64ToUint32", 8, 4, func(x uint64) uint64 { return uint64(uint32(f64(x))) })
	convert("Float32ToInt64", 4, 8, func(x uint64) uint64 { return uint64(int64(f32(x))) })
	convert("Float64ToInt64", 8, 8, func(x uint64) uint64 { return uint64(int64(f64(x))) })
	convert("Float32ToUint64", 4, 8, func(x uint64) uint64 { return uint64(f32(x)) })
	convert("Float64ToUint64", 8, 8, func(x uint64) uint64 { return uint64(f64(x)) })
	convert("Float32ToInt64Low", 4, 4, func(x uint64) uint64 { return uint64(int64(f32(x))) })
	convert("Float64ToInt64Low", 8, 4, func(x uint64) uint64 { return uint64(int64(f64(x))) })
}
