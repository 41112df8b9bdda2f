package isa

// Integers in lanes.
var (
	Add    = define("Add", lanes, Commutes, 4, 8)
	Sub    = define("Sub", lanes, 0, 4, 8)
	Mul32  = define("Mul32", lanes, Commutes)
	And    = define("And", lanes, Commutes)
	Or     = define("Or", lanes, Commutes)
	Xor    = define("Xor", lanes, Commutes)
	AndNot = define("AndNot", lanes, 0) // x &^ y

	// The whole products of the low 32 bits of lanes of 64.
	MulHalves         = define("MulHalves", lanes, Commutes)
	MulHalvesUnsigned = define("MulHalvesUnsigned", lanes, Commutes)

	Min32         = define("Min32", lanes, Commutes)
	Max32         = define("Max32", lanes, Commutes)
	Min32Unsigned = define("Min32Unsigned", lanes, Commutes)
	Max32Unsigned = define("Max32Unsigned", lanes, Commutes)

	// y is a constant from 1 to the lane's bits less one.
	ShiftLeft          = define("ShiftLeft", lanes, 0, 4, 8)
	ShiftRight         = define("ShiftRight", lanes, Optional, 4, 8)
	ShiftRightUnsigned = define("ShiftRightUnsigned", lanes, 0, 4, 8)

	// y has an unsigned count for each lane. As in Go, a large one shifts all the bits out.
	ShiftLeftBy          = define("ShiftLeftBy", lanes, 0, 4, 8)
	ShiftRightBy         = define("ShiftRightBy", lanes, Optional, 4, 8)
	ShiftRightUnsignedBy = define("ShiftRightUnsignedBy", lanes, 0, 4, 8)

	Equal           = define("Equal", mask, Commutes, 4, 8)
	Greater         = define("Greater", mask, 0, 4, 8)
	GreaterUnsigned = define("GreaterUnsigned", mask, Optional, 4, 8)

	// These are the functions of package math/bits.
	OnesCount    = define("OnesCount", lanes, Optional, 4, 8)
	Reverse      = define("Reverse", lanes, Optional, 4, 8)
	ReverseBytes = define("ReverseBytes", lanes, Optional, 4, 8)
)

// Floats in lanes. Each gives the bits that Go gives on the same processor, but for the payload of a NaN.
var (
	FloatAdd    = define("FloatAdd", lanes, Commutes, 4, 8)
	FloatSub    = define("FloatSub", lanes, 0, 4, 8)
	FloatMul    = define("FloatMul", lanes, Commutes, 4, 8)
	FloatDiv    = define("FloatDiv", lanes, 0, 4, 8)
	FloatMin    = define("FloatMin", lanes, 0, 4, 8) // the built-in min: a NaN wins, and -0 is below 0
	FloatMax    = define("FloatMax", lanes, Optional, 4, 8)
	Sqrt        = define("Sqrt", lanes, 0, 4, 8)
	RoundToEven = define("RoundToEven", lanes, 0, 4, 8)
	Floor       = define("Floor", lanes, 0, 4, 8)
	Ceil        = define("Ceil", lanes, 0, 4, 8)
	Trunc       = define("Trunc", lanes, 0, 4, 8)
	FMA         = define("FMA", lanes, 0, 4, 8) // x*y + z, rounded once
	Exp         = define("Exp", lanes, Optional, 8)

	// These round as their namesakes in genv1 do. Without them, a loop that has one needs genv1.NeverFuses.
	MulAdd    = define("MulAdd", lanes, Optional, 4, 8)    // x*y + z
	MulSub    = define("MulSub", lanes, Optional, 4, 8)    // x*y - z
	SubMul    = define("SubMul", lanes, Optional, 4, 8)    // z - x*y
	MulSubMul = define("MulSubMul", lanes, Optional, 4, 8) // x*y - z*w
	MulAddMul = define("MulAddMul", lanes, Optional, 4, 8) // x*y + z*w

	// All but FloatNotEqual are false for a NaN.
	FloatEqual        = define("FloatEqual", mask, 0, 4, 8)
	FloatNotEqual     = define("FloatNotEqual", mask, 0, 4, 8)
	FloatLess         = define("FloatLess", mask, 0, 4, 8)
	FloatLessEqual    = define("FloatLessEqual", mask, 0, 4, 8)
	FloatGreater      = define("FloatGreater", mask, 0, 4, 8)
	FloatGreaterEqual = define("FloatGreaterEqual", mask, 0, 4, 8)
)

// Conversions. Where Go leaves a result to the platform, they give what Go's compiler does on the target.
var (
	SignExtend       = define("SignExtend", lanes, Widens)
	ZeroExtend       = define("ZeroExtend", lanes, Widens)
	Truncate         = define("Truncate", lanes, Narrows)
	Float32ToFloat64 = define("Float32ToFloat64", lanes, Widens)
	Float64ToFloat32 = define("Float64ToFloat32", lanes, Narrows)
	Int32ToFloat32   = define("Int32ToFloat32", lanes, 0)
	Int32ToFloat64   = define("Int32ToFloat64", lanes, Widens)
	Int64ToFloat32   = define("Int64ToFloat32", lanes, Narrows)
	Int64ToFloat64   = define("Int64ToFloat64", lanes, 0)
	Uint64ToFloat32  = define("Uint64ToFloat32", lanes, Narrows)
	Uint64ToFloat64  = define("Uint64ToFloat64", lanes, 0)
	Float32ToInt32   = define("Float32ToInt32", lanes, 0)
	Float64ToInt32   = define("Float64ToInt32", lanes, Narrows)
	Float32ToUint32  = define("Float32ToUint32", lanes, 0)
	Float64ToUint32  = define("Float64ToUint32", lanes, Narrows)
	Float32ToInt64   = define("Float32ToInt64", lanes, Widens)
	Float64ToInt64   = define("Float64ToInt64", lanes, 0)
	Float32ToUint64  = define("Float32ToUint64", lanes, Widens|Optional)
	Float64ToUint64  = define("Float64ToUint64", lanes, Optional)

	// A Float16 lies in a lane of 4 bytes, extended with zeros. These are package half's conversions, NaNs included.
	Float16ToFloat32 = define("Float16ToFloat32", lanes, 0)
	Float32ToFloat16 = define("Float32ToFloat16", lanes, 0)

	// The low 32 bits of a conversion to an int64.
	Float32ToInt64Low = define("Float32ToInt64Low", lanes, Optional)
	Float64ToInt64Low = define("Float64ToInt64Low", lanes, Narrows|Optional)
)

// Moves between lanes.
var (
	Broadcast      = define("Broadcast", lanes, 0, 4, 8)   // has the low bytes of the general register x in all lanes
	First          = define("First", scalar, 0, 4, 8)      // the first lane, extended with zeros
	BroadcastFirst = define("BroadcastFirst", lanes, 0, 4) // has x's first lane in all
	UpperHalf      = define("UpperHalf", lanes, Optional)  // has the upper half of x in its lower. Templates that widen need it
	JoinHalves     = define("JoinHalves", lanes, 0)        // the lower half of x, and then that of y

	// Swap exchanges each two neighbouring blocks of its size. A target needs only the sizes below a vector's.
	Swap = define("Swap", lanes, 0, 4, 8, 16, 32)

	// Permute gives lane i the lane of x that y's lane i names, modulo their number. Lanes have 4 bytes.
	Permute = define("Permute", lanes, Optional)

	// Pick takes lane i of 4 bytes from y if bit i of the constant z is set, and otherwise from x.
	// The bits that are set are those of one lane of 4 bytes, or of one of 8.
	Pick = define("Pick", lanes, Optional)

	// ShuffleBytes gives each byte that byte of x's same block of 16 which y's names, or 0 if y's is -1. It needs LoadBlock.
	ShuffleBytes = define("ShuffleBytes", lanes, Optional)

	// Within each block of 16 bytes, these take lanes from x and y in turn: from the block's lower half, or its upper.
	ZipLow  = define("ZipLow", lanes, Optional, 4, 8)
	ZipHigh = define("ZipHigh", lanes, Optional, 4, 8)
)

// Masks have a bool for each lane of a vector. Without mask registers, a mask is a vector in which a lane is all ones
// or all zeros, and the vectoriser uses the operations on integers in place of those that are marked OfMaskRegisters.
var (
	MaskAnd     = define("MaskAnd", mask, OfMaskRegisters|Commutes)
	MaskOr      = define("MaskOr", mask, OfMaskRegisters|Commutes)
	MaskXor     = define("MaskXor", mask, OfMaskRegisters|Commutes)
	MaskAndNot  = define("MaskAndNot", mask, OfMaskRegisters)
	MaskToLanes = define("MaskToLanes", lanes, OfMaskRegisters, 4, 8) // all ones where x is set, and otherwise zero
	LanesToMask = define("LanesToMask", mask, OfMaskRegisters, 4, 8)  // the reverse
	MaskUpper   = define("MaskUpper", mask, OfMaskRegisters)          // UpperHalf, for lanes of 4 bytes
	MaskJoin    = define("MaskJoin", mask, OfMaskRegisters)           // JoinHalves, for the same

	Blend    = define("Blend", lanes, 0, 4, 8) // y where the mask x is set, and otherwise z
	MaskBits = define("MaskBits", scalar, 0)   // has bit i set if lane i of 4 bytes is

	// Branches, on lanes of 4 bytes.
	IfAny         = define("IfAny", effect, 0)
	IfNone        = define("IfNone", effect, 0)
	IfAnyMissing  = define("IfAnyMissing", effect, 0)         // a lane is set in y and not in x
	IfAnyNegative = define("IfAnyNegative", effect, Optional) // x is a vector
)

// Vectors in memory, at the address x for a load. A lane whose mask is not set must not touch memory.
// Loads and stores of whole registers need no row: they are kinds of instruction in regalloc.
var (
	LoadBroadcast = define("LoadBroadcast", lanes, 0, 1, 2, 4, 8)

	// These move a block of 16 bytes. A target has all three and the zips, or none; but one of 4 lanes inserts no block.
	LoadBlock   = define("LoadBlock", lanes, Optional)   // gives the first block
	InsertBlock = define("InsertBlock", lanes, Optional) // is x, with the bytes at y as the block that the constant z numbers
	StoreBlock  = define("StoreBlock", effect, Optional) // writes that block of x at y

	// These read a small integer for each lane of 4 bytes.
	LoadSmall         = define("LoadSmall", lanes, 0, 1, 2)
	LoadSmallUnsigned = define("LoadSmallUnsigned", lanes, 0, 1, 2)

	// StoreSmall writes at y the low bytes of each lane of 4. Its x is what Pack, if there is one, makes of them.
	StoreSmall = define("StoreSmall", effect, 0, 1, 2)
	Pack       = define("Pack", lanes, Optional, 1, 2)

	StoreFirst = define("StoreFirst", effect, 0, 1, 2, 4, 8) // writes the first bytes of x at y

	// For the sizes below 4 these are LoadSmallUnsigned and StoreSmall, with no Pack.
	LoadMasked  = define("LoadMasked", lanes, Optional, 1, 2, 4, 8)   // under the mask y
	StoreMasked = define("StoreMasked", effect, Optional, 1, 2, 4, 8) // writes x at z, under the mask y

	// The Index of their address is a vector of signed lanes of 4 bytes, of which the size 8 takes the lower half.
	// Where lanes meet, Scatter leaves the last one's value.
	Gather  = define("Gather", lanes, Optional, 4, 8)   // under the mask y
	Scatter = define("Scatter", effect, Optional, 4, 8) // writes x at z, under the mask y

	Prefetch = define("Prefetch", effect, Optional) // never faults
)
