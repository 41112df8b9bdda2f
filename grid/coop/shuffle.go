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
func ShuffleUp[T any](g Tile, v T, delta int) T { return fetchOrOwn(g, v, g.rank-delta) }

// ShuffleDown is shfl_down: the v of the member delta ranks above, or the caller's own if there is none.
func ShuffleDown[T any](g Tile, v T, delta int) T { return fetchOrOwn(g, v, g.rank+delta) }

// ShuffleXor is shfl_xor: the v of rank g.Rank()^rankMask, or the caller's own if there is none.
func ShuffleXor[T any](g Tile, v T, rankMask int) T { return fetchOrOwn(g, v, g.rank^rankMask) }

func fetchOrOwn[T any](g Tile, v T, rank int) T {
	if uint(rank) >= uint(g.size) {
		rank = g.rank
	}
	return fetch(g, v, rank)
}

// fetch returns the v of a rank that exists.
func fetch[T any](g Tile, v T, rank int) T {
	if g.regular {
		return warp.Shuffle(g.t, g.mask, v, rank, g.span)
	}
	return warp.Shuffle(g.t, g.mask, v, bits.TrailingZeros32(withoutLowest(g.mask, rank)))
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
