package ir

import (
	"go/token"
	"go/types"
	"path"
	"strings"

	"github.com/simt/simt/internal/op"
)

// A Call applies a pure function that cannot fail.
type Call struct {
	Func Func
	Args []Expr
	T    types.Type
}

// Runtime is the import path of the package that generated code calls.
const Runtime = op.Module + "/grid/genv1"

// The other packages that have a [Func].
const (
	Math    = "math"
	Bits    = "math/bits"
	DevMath = op.Module + "/grid/devmath"
	Half    = op.Module + "/grid/half"
)

// A Func is a pure function that cannot fail.
type Func uint8

// The functions.
const (
	// Go's built-in ones. FuncMin and FuncMax have two operands.
	FuncMin Func = iota + 1
	FuncMax
	FuncLen

	// Properties and views of a Buffer or a Matrix, which is the first operand.
	BufferName
	BufferVolatile
	MatrixRows
	MatrixCols
	MatrixBuffer

	// The runtime's. Package genv1 says what each does.
	Opaque
	HandleOf
	WindowStart
	WindowLen
	WindowPos
	Window
	Cast
	SizeOf
	VolatileHandle
	IsVolatile
	SameAllocation
	StartsAligned
	MatrixOf
	Names
	Small
	Ones
	Quotient
	Until
	Below
	Agree
	Same
	Each

	// Sums of floats that round once or twice, as Go's compiler chooses for the processor. No other sum is
	// ever fused, so a pass must not take these apart.
	MulAdd    // x*y + z
	MulSub    // x*y - z
	SubMul    // z - x*y
	MulAddMul // x*y + z*w
	MulSubMul // x*y - z*w

	// Marks that lowering puts on a float, and package fusion removes. Each returns its operand.
	Passed   // through a call that Go does not inline
	Doubtful // through a call that it may inline
	Stored   // through memory

	FMA32 // devmath.FMA

	// The conversions of package half that have branches.
	ToFloat16
	ToBFloat16
	FromFloat16

	// Those of package bits, at the width of their first operand.
	BitsLeadingZeros
	BitsLen
	BitsOnesCount
	BitsTrailingZeros
	BitsReverse
	BitsReverseBytes
	BitsRotateLeft

	// All those of package math that have one result.
	MathAbs
	MathAcos
	MathAcosh
	MathAsin
	MathAsinh
	MathAtan
	MathAtan2
	MathAtanh
	MathCbrt
	MathCeil
	MathCopysign
	MathCos
	MathCosh
	MathDim
	MathErf
	MathErfc
	MathErfcinv
	MathErfinv
	MathExp
	MathExp2
	MathExpm1
	MathFMA
	MathFloat32bits
	MathFloat32frombits
	MathFloat64bits
	MathFloat64frombits
	MathFloor
	MathGamma
	MathHypot
	MathIlogb
	MathInf
	MathIsInf
	MathIsNaN
	MathJ0
	MathJ1
	MathJn
	MathLdexp
	MathLog
	MathLog10
	MathLog1p
	MathLog2
	MathLogb
	MathMax
	MathMin
	MathMod
	MathNaN
	MathNextafter
	MathNextafter32
	MathPow
	MathPow10
	MathRemainder
	MathRound
	MathRoundToEven
	MathSignbit
	MathSin
	MathSinh
	MathSqrt
	MathTan
	MathTanh
	MathTrunc
	MathY0
	MathY1
	MathYn

	funcCount
)

// A funcInfo says how Go spells a Func: as a method of the library, or else by its package and name.
type funcInfo struct {
	pkg, name string
	device    op.ID
}

var funcs = [funcCount]funcInfo{
	FuncMin: {name: "min"},
	FuncMax: {name: "max"},
	FuncLen: {name: "len"},

	BufferName:     {device: op.BufferName},
	BufferVolatile: {device: op.BufferVolatile},
	MatrixRows:     {device: op.MatrixRows},
	MatrixCols:     {device: op.MatrixCols},
	MatrixBuffer:   {device: op.MatrixBuffer},

	HandleOf:       {pkg: Runtime, name: "HandleOf"},
	WindowStart:    {pkg: Runtime, name: "WindowStart"},
	WindowLen:      {pkg: Runtime, name: "WindowLen"},
	WindowPos:      {pkg: Runtime, name: "WindowPos"},
	Window:         {pkg: Runtime, name: "Window"},
	Cast:           {pkg: Runtime, name: "Cast"},
	SizeOf:         {pkg: Runtime, name: "SizeOf"},
	VolatileHandle: {pkg: Runtime, name: "Volatile"},
	IsVolatile:     {pkg: Runtime, name: "IsVolatile"},
	SameAllocation: {pkg: Runtime, name: "SameAllocation"},
	StartsAligned:  {pkg: Runtime, name: "StartsAligned"},

	Opaque:    {pkg: Runtime, name: "Dynamic"},
	MatrixOf:  {pkg: Runtime, name: "Matrix"},
	Names:     {pkg: Runtime, name: "Names"},
	Small:     {pkg: Runtime, name: "Small"},
	Ones:      {pkg: Runtime, name: "Ones"},
	Quotient:  {pkg: Runtime, name: "Quotient"},
	Until:     {pkg: Runtime, name: "Until"},
	Below:     {pkg: Runtime, name: "Below"},
	Agree:     {pkg: Runtime, name: "Agree"},
	Same:      {pkg: Runtime, name: "Same"},
	Each:      {pkg: Runtime, name: "Each"},
	MulAdd:    {pkg: Runtime, name: "MulAdd"},
	MulSub:    {pkg: Runtime, name: "MulSub"},
	SubMul:    {pkg: Runtime, name: "SubMul"},
	MulAddMul: {pkg: Runtime, name: "MulAddMul"},
	Passed:    {name: "Passed"},
	Doubtful:  {name: "Doubtful"},
	Stored:    {name: "Stored"},
	MulSubMul: {pkg: Runtime, name: "MulSubMul"},

	FMA32: {pkg: DevMath, name: "FMA"},

	ToFloat16:   {pkg: Half, name: "ToFloat16"},
	ToBFloat16:  {pkg: Half, name: "ToBFloat16"},
	FromFloat16: {pkg: Half, name: "Float16.Float32"},

	BitsLeadingZeros:  {pkg: Bits, name: "LeadingZeros"},
	BitsLen:           {pkg: Bits, name: "Len"},
	BitsOnesCount:     {pkg: Bits, name: "OnesCount"},
	BitsTrailingZeros: {pkg: Bits, name: "TrailingZeros"},
	BitsReverse:       {pkg: Bits, name: "Reverse"},
	BitsReverseBytes:  {pkg: Bits, name: "ReverseBytes"},
	BitsRotateLeft:    {pkg: Bits, name: "RotateLeft"},

	MathAbs:             {pkg: Math, name: "Abs"},
	MathAcos:            {pkg: Math, name: "Acos"},
	MathAcosh:           {pkg: Math, name: "Acosh"},
	MathAsin:            {pkg: Math, name: "Asin"},
	MathAsinh:           {pkg: Math, name: "Asinh"},
	MathAtan:            {pkg: Math, name: "Atan"},
	MathAtan2:           {pkg: Math, name: "Atan2"},
	MathAtanh:           {pkg: Math, name: "Atanh"},
	MathCbrt:            {pkg: Math, name: "Cbrt"},
	MathCeil:            {pkg: Math, name: "Ceil"},
	MathCopysign:        {pkg: Math, name: "Copysign"},
	MathCos:             {pkg: Math, name: "Cos"},
	MathCosh:            {pkg: Math, name: "Cosh"},
	MathDim:             {pkg: Math, name: "Dim"},
	MathErf:             {pkg: Math, name: "Erf"},
	MathErfc:            {pkg: Math, name: "Erfc"},
	MathErfcinv:         {pkg: Math, name: "Erfcinv"},
	MathErfinv:          {pkg: Math, name: "Erfinv"},
	MathExp:             {pkg: Math, name: "Exp"},
	MathExp2:            {pkg: Math, name: "Exp2"},
	MathExpm1:           {pkg: Math, name: "Expm1"},
	MathFMA:             {pkg: Math, name: "FMA"},
	MathFloat32bits:     {pkg: Math, name: "Float32bits"},
	MathFloat32frombits: {pkg: Math, name: "Float32frombits"},
	MathFloat64bits:     {pkg: Math, name: "Float64bits"},
	MathFloat64frombits: {pkg: Math, name: "Float64frombits"},
	MathFloor:           {pkg: Math, name: "Floor"},
	MathGamma:           {pkg: Math, name: "Gamma"},
	MathHypot:           {pkg: Math, name: "Hypot"},
	MathIlogb:           {pkg: Math, name: "Ilogb"},
	MathInf:             {pkg: Math, name: "Inf"},
	MathIsInf:           {pkg: Math, name: "IsInf"},
	MathIsNaN:           {pkg: Math, name: "IsNaN"},
	MathJ0:              {pkg: Math, name: "J0"},
	MathJ1:              {pkg: Math, name: "J1"},
	MathJn:              {pkg: Math, name: "Jn"},
	MathLdexp:           {pkg: Math, name: "Ldexp"},
	MathLog:             {pkg: Math, name: "Log"},
	MathLog10:           {pkg: Math, name: "Log10"},
	MathLog1p:           {pkg: Math, name: "Log1p"},
	MathLog2:            {pkg: Math, name: "Log2"},
	MathLogb:            {pkg: Math, name: "Logb"},
	MathMax:             {pkg: Math, name: "Max"},
	MathMin:             {pkg: Math, name: "Min"},
	MathMod:             {pkg: Math, name: "Mod"},
	MathNaN:             {pkg: Math, name: "NaN"},
	MathNextafter:       {pkg: Math, name: "Nextafter"},
	MathNextafter32:     {pkg: Math, name: "Nextafter32"},
	MathPow:             {pkg: Math, name: "Pow"},
	MathPow10:           {pkg: Math, name: "Pow10"},
	MathRemainder:       {pkg: Math, name: "Remainder"},
	MathRound:           {pkg: Math, name: "Round"},
	MathRoundToEven:     {pkg: Math, name: "RoundToEven"},
	MathSignbit:         {pkg: Math, name: "Signbit"},
	MathSin:             {pkg: Math, name: "Sin"},
	MathSinh:            {pkg: Math, name: "Sinh"},
	MathSqrt:            {pkg: Math, name: "Sqrt"},
	MathTan:             {pkg: Math, name: "Tan"},
	MathTanh:            {pkg: Math, name: "Tanh"},
	MathTrunc:           {pkg: Math, name: "Trunc"},
	MathY0:              {pkg: Math, name: "Y0"},
	MathY1:              {pkg: Math, name: "Y1"},
	MathYn:              {pkg: Math, name: "Yn"},
}

// FuncOf returns the Func that a function of package math, bits, devmath or half is, if it is one.
// A method's name starts with that of its type.
func FuncOf(importPath, name string) (Func, bool) {
	if importPath == Bits {
		name = strings.TrimRight(name, "0123456789")
	}
	for f := FMA32; f < funcCount; f++ {
		if funcs[f] == (funcInfo{pkg: importPath, name: name}) {
			return f, true
		}
	}
	return 0, false
}

// Device returns the library's method that f is, or op.None.
func (f Func) Device() op.ID { return funcs[f].device }

// Package returns the import path of f's package. It is empty for a built-in function, a method and the compiler's own.
func (f Func) Package() string { return funcs[f].pkg }

// Name returns f's name within its package, without a width.
func (f Func) Name() string { return funcs[f].name }

func (f Func) String() string {
	switch {
	case f.Device() != op.None:
		return f.Device().String()
	case f.Package() == "" || f.Package() == Runtime:
		return f.Name()
	}
	return path.Base(f.Package()) + "." + f.Name()
}

// IsMinMax reports whether f is the built-in min or max.
func (f Func) IsMinMax() bool { return f == FuncMin || f == FuncMax }

// CountsBits reports whether f gives a number of bits of its operand.
func (f Func) CountsBits() bool { return BitsLeadingZeros <= f && f <= BitsTrailingZeros }

// MayFuse reports whether f is a sum that some processors fuse with a product.
func (f Func) MayFuse() bool { return MulAdd <= f && f <= MulSubMul }

// Unfused returns what a call whose Func MayFuse means on a processor that fuses nothing.
func (e *Call) Unfused() Expr {
	product, z := Mul(e.Args[0], e.Args[1]), e.Args[2]
	switch e.Func {
	case MulAdd:
		return &Binary{token.ADD, z, product}
	case MulSub:
		return &Binary{token.SUB, product, z}
	case SubMul:
		return &Binary{token.SUB, z, product}
	case MulAddMul:
		return &Binary{token.ADD, product, Mul(z, e.Args[3])}
	case MulSubMul:
		return &Binary{token.SUB, product, Mul(z, e.Args[3])}
	}
	panic(e.Func.String() + " is never fused")
}
