package sim

import (
	"reflect"
	"unsafe"

	"github.com/simt/simt/internal/core"
)

// elementAt returns an element of m, in the type that m was allocated with. One that m holds only part of is zero.
func elementAt(m *core.Mem, i int) reflect.Value {
	size := int(m.Elem.Size())
	if (i+1)*size > len(m.Data) {
		return reflect.Zero(m.Elem)
	}
	return reflect.NewAt(m.Elem, unsafe.Pointer(&m.Data[i*size])).Elem()
}
