package vec

import (
	"reflect"

	"github.com/simt/simt/internal/core"
)

func init() {
	align[int8]()
	align[uint8]()
	align[int16]()
	align[uint16]()
	align[int32]()
	align[uint32]()
	align[int64]()
	align[uint64]()
	align[float32]()
	align[float64]()
}

// align tells grid.View how a GPU aligns the vectors of T.
func align[T Scalar]() {
	const most = 16
	for _, v := range []reflect.Type{reflect.TypeFor[Vec2[T]](), reflect.TypeFor[Vec4[T]]()} {
		core.Alignment[v] = min(int(v.Size()), most)
	}
}
