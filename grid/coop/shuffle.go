package coop

import (
	"math/bits"

	"github.com/simt/simt/grid/warp"
)

// Shuffle is shfl: the v of the member with the given rank, taken modulo g.Size().
func Shuffle[T any](g Tile, v T, rank int) T {
	if uint(rank) >= uint(g.size) {
		rank = (rank%g.size + g.size) % g.size
	}
	return fetch(g, v, rank)
}

// ShuffleUp is shfl_up: the v of the member delta ranks below, or the caller's own if there is none.
func ShuffleUp[T any](g Tile, v T, delta int) T {
	if got := below(g, v, delta); uint(delta) <= uint(g.rank) {
		return got
	}
	return v
}

// ShuffleDown is shfl_down: the v of the member delta ranks above, or the caller's own if there is none.
func ShuffleDown[T any](g Tile, v T, delta int) T {
	if got := above(g, v, delta); uint(delta) < uint(g.size-g.rank) {
		return got
	}
	return v
}

// ShuffleXor is shfl_xor: the v of rank g.Rank()^rankMask, or the caller's own if there is none.
func ShuffleXor[T any](g Tile, v T, rankMask int) T {
	if got := across(g, v, rankMask); uint(g.rank^rankMask) < uint(g.size) {
		return got
	}
	return v
}

// fetch, below, above and across return an undefined value for a member that does
// not exist. A regular tile's lanes all pass one argument, which compiles to a copy.

func fetch[T any](g Tile, v T, rank int) T {
	if g.regular {
		return warp.Shuffle(g.t, g.mask, v, rank, g.span)
	}
	return warp.Shuffle(g.t, g.mask, v, bits.TrailingZeros32(withoutLowest(g.mask, min(max(rank, 0), g.size-1))))
}

func below[T any](g Tile, v T, delta int) T {
	if g.regular {
		return warp.ShuffleUp(g.t, g.mask, v, delta, g.span)
	}
	return fetch(g, v, g.rank-delta)
}

func above[T any](g Tile, v T, delta int) T {
	if g.regular {
		return warp.ShuffleDown(g.t, g.mask, v, delta, g.span)
	}
	return fetch(g, v, g.rank+delta)
}

func across[T any](g Tile, v T, rankMask int) T {
	if g.regular {
		return warp.ShuffleXor(g.t, g.mask, v, rankMask, g.span)
	}
	return fetch(g, v, g.rank^rankMask)
}

// MatchAny is match_any: the mask, by rank, of the members whose v has the same
// bits as the caller's. It needs Volta.
func MatchAny[T comparable](g Tile, v T) uint32 { return g.byRank(warp.MatchAny(g.t, g.mask, v)) }

// MatchAll is match_all: the mask of all ranks and true if every v has the same
// bits, and otherwise 0 and false. It needs Volta.
func MatchAll[T comparable](g Tile, v T) (ranks uint32, same bool) {
	lanes, same := warp.MatchAll(g.t, g.mask, v)
	return g.byRank(lanes), same
}
