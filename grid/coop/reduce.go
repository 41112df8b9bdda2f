package coop

// Integer is any integer type, but for those defined as a uint16. That leaves
// out the types of package half, on whose bits Go's operators would work.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | uint16 | ~uint32 | ~uint64
}

// Number is an [Integer] or a floating-point type.
type Number interface{ Integer | ~float32 | ~float64 }

// Reduce is cg::reduce: every member gets the same combination of all their
// values. op must be associative. It need not commute: its first operand always
// comes from the lower ranks.
func Reduce[T any](g Tile, v T, op func(a, b T) T) T {
	for d := 1; d < g.span; d *= 2 {
		if next := above(g, v, d); g.rank+d < g.size {
			v = op(v, next)
		}
	}
	return fetch(g, v, 0)
}

// InclusiveScan is cg::inclusive_scan: the combination of the values of ranks 0
// up to the caller's. op is as for [Reduce].
func InclusiveScan[T any](g Tile, v T, op func(a, b T) T) T {
	for d := 1; d < g.span; d *= 2 {
		if previous := below(g, v, d); g.rank >= d {
			v = op(previous, v)
		}
	}
	return v
}

// ExclusiveScan is cg::exclusive_scan: the combination of the values of the ranks
// below the caller's. Rank 0 gets the zero T, whatever op is.
func ExclusiveScan[T any](g Tile, v T, op func(a, b T) T) T {
	v = below(g, InclusiveScan(g, v, op), 1)
	if g.rank == 0 {
		var zero T
		return zero
	}
	return v
}

// Plus is cg::plus, and cub::Sum. Like the other operators here, pass it without
// a type argument: coop.Reduce(tile, v, coop.Plus).
func Plus[T Number](a, b T) T { return a + b }

// Min is cg::less, and cub::Min: the lesser value. A NaN loses to a number.
func Min[T Number](a, b T) T {
	if b < a || a != a {
		return b
	}
	return a
}

// Max is cg::greater, and cub::Max: the greater value. A NaN loses to a number.
func Max[T Number](a, b T) T {
	if b > a || a != a {
		return b
	}
	return a
}

// BitAnd is cg::bit_and.
func BitAnd[T Integer](a, b T) T { return a & b }

// BitOr is cg::bit_or.
func BitOr[T Integer](a, b T) T { return a | b }

// BitXor is cg::bit_xor.
func BitXor[T Integer](a, b T) T { return a ^ b }
