package half

// Float16x2 is __half2. A view of them must start at a multiple of 4 bytes.
type Float16x2 struct{ X, Y Float16 }

// ToFloat16x2 is __floats2half2_rn.
func ToFloat16x2(x, y float32) Float16x2 { return Float16x2{ToFloat16(x), ToFloat16(y)} }

// Float32 is __half22float2.
func (h Float16x2) Float32() (x, y float32) { return h.X.Float32(), h.Y.Float32() }

// Add is __hadd2.
func (h Float16x2) Add(o Float16x2) Float16x2 { return Float16x2{h.X.Add(o.X), h.Y.Add(o.Y)} }

// Sub is __hsub2.
func (h Float16x2) Sub(o Float16x2) Float16x2 { return Float16x2{h.X.Sub(o.X), h.Y.Sub(o.Y)} }

// Mul is __hmul2.
func (h Float16x2) Mul(o Float16x2) Float16x2 { return Float16x2{h.X.Mul(o.X), h.Y.Mul(o.Y)} }

// FMA is __hfma2.
func (h Float16x2) FMA(y, z Float16x2) Float16x2 {
	return Float16x2{h.X.FMA(y.X, z.X), h.Y.FMA(y.Y, z.Y)}
}

// BFloat16x2 is __nv_bfloat162. A view of them must start at a multiple of 4 bytes.
type BFloat16x2 struct{ X, Y BFloat16 }

// ToBFloat16x2 is __floats2bfloat162_rn.
func ToBFloat16x2(x, y float32) BFloat16x2 { return BFloat16x2{ToBFloat16(x), ToBFloat16(y)} }

// Float32 is __bfloat1622float2.
func (h BFloat16x2) Float32() (x, y float32) { return h.X.Float32(), h.Y.Float32() }

// Add is __hadd2.
func (h BFloat16x2) Add(o BFloat16x2) BFloat16x2 { return BFloat16x2{h.X.Add(o.X), h.Y.Add(o.Y)} }

// Sub is __hsub2.
func (h BFloat16x2) Sub(o BFloat16x2) BFloat16x2 { return BFloat16x2{h.X.Sub(o.X), h.Y.Sub(o.Y)} }

// Mul is __hmul2.
func (h BFloat16x2) Mul(o BFloat16x2) BFloat16x2 { return BFloat16x2{h.X.Mul(o.X), h.Y.Mul(o.Y)} }

// FMA is __hfma2.
func (h BFloat16x2) FMA(y, z BFloat16x2) BFloat16x2 {
	return BFloat16x2{h.X.FMA(y.X, z.X), h.Y.FMA(y.Y, z.Y)}
}
