package vector

import (
	"go/types"

	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// pickByHalves is pick for a target that selects by a vector. A tree needs one such constant for each of its levels,
// where a chain would need one for each lane.
func (e *emitter) pickByHalves(at laneAddress, t types.Type) (v Vec) {
	size := laneSize(t)

	// The register that this returns has the numbers of n lanes from the first on, over and over.
	var repeating func(first, n int64) regalloc.Reg
	repeating = func(first, n int64) regalloc.Reg {
		if n == 1 {
			return e.read(isa.LoadBroadcast, sizeOf(t), at(first))
		}
		half := n / 2
		isUpper := e.Constants(size, func(lane int64) int64 { return -(lane / half & 1) })[0]
		lower := repeating(first, half)
		return e.pure(isa.Select, size, lower, isUpper, repeating(first+half, half))
	}
	inRegister := e.target.vectorBytes() / size
	for first := int64(0); first < int64(e.lanes); first += inRegister {
		v = append(v, repeating(first, inRegister))
	}
	if sizeOf(t) < 4 {
		return e.wrap(v, t)
	}
	return v
}
