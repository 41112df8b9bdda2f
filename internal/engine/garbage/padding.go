package garbage

import (
	"reflect"
	"slices"

	"github.com/simt/simt/internal/memo"
)

var paddings memo.Table // reflect.Type to []bool

// paddingOf says for each byte of a type whether it is padding, or in a field named _. It returns nil if none is.
func paddingOf(t reflect.Type) []bool {
	if t.Kind() != reflect.Struct && t.Kind() != reflect.Array {
		return nil
	}
	return memo.Get(&paddings, t, func() []bool { return findPadding(t) })
}

func findPadding(t reflect.Type) []bool {
	if t.Kind() == reflect.Array {
		if each := paddingOf(t.Elem()); each != nil {
			return slices.Repeat(each, t.Len())
		}
		return nil
	}
	padding := slices.Repeat([]bool{true}, int(t.Size()))
	for f := range t.Fields() {
		if own := padding[f.Offset:][:f.Type.Size()]; f.Name != "_" {
			clear(own)
			copy(own, paddingOf(f.Type))
		}
	}
	if !slices.Contains(padding, true) {
		return nil
	}
	return padding
}
