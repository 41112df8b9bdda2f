package amd64

import (
	"math"

	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// F16C converts halves that lie side by side, in half a register.

func float16ToFloat32(sideBySide func(*builder, vec) vec) vector.Sequence {
	return func(b *builder, _ int64, in ...vec) vec {
		return withOneNaN(b, b.Each("VCVTPH2PS {h1}, {0}", sideBySide(b, in[0])))
	}
}

func packHalves(b *builder, x vec) vec {
	return b.Each("VPERMQ $0x08, {1}, {0}", b.Each("VPACKUSDW {1}, {1}, {0}", x))
}

func float32ToFloat16(b *builder, _ int64, in ...vec) vec {
	const toNearestEven = "VCVTPS2PH $0, {1}, {h0}"
	return b.Each("VPMOVZXWD {h1}, {0}", b.Each(toNearestEven, withOneNaN(b, in[0])))
}

// withOneNaN replaces each NaN by the one that a GPU gives. The processor would keep its sign and its payload.
func withOneNaN(b *builder, x vec) vec {
	return b.Blend(4, b.Op(isa.FloatNotEqual, 4, x, x), b.Splat(4, math.MaxInt32), x)
}
