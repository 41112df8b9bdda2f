package isa

// Operations that do in one step what the vectoriser can also do in several.
var (
	Mul64 = define("Mul64", lanes, Optional|Commutes)

	// Select has the bits of z where those of y are set, and otherwise those of x. It takes the place of Pick.
	Select = define("Select", lanes, Optional, 4, 8)

	// PermuteTwo is Permute, for a table of two registers: x, and then z. It needs Permute and Select.
	PermuteTwo = define("PermuteTwo", lanes, Optional)

	// In lanes of 4 bytes, Conflicts sets bit j of lane i if lane j is before it and equal to it.
	// TopBit is the number of a lane's highest bit that is set, or -1. A target has both or neither.
	Conflicts = define("Conflicts", lanes, Optional)
	TopBit    = define("TopBit", lanes, Optional)

	// StoreHalf writes at y the half of x that the constant z numbers. It is for a processor
	// whose loads of single lanes would have to wait for a whole vector's store to reach the cache.
	StoreHalf = define("StoreHalf", effect, Optional)

	// EstimateInverseRoot is 1 / Sqrt of a float32, to 1.5 parts in 1<<12. For a subnormal x it may be infinite.
	EstimateInverseRoot = define("EstimateInverseRoot", lanes, Optional)

	MaskNot  = define("MaskNot", mask, OfMaskRegisters)
	IfNotAll = define("IfNotAll", effect, OfMaskRegisters) // a branch, on lanes of 4 bytes
)

// Alternatives are the pairs of Optional operations of which a target needs one.
var Alternatives = [][2]*Op{{Pick, Select}}
