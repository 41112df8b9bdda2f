package sharedmem

import (
	"reflect"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
)

// PerType is [Array] for generic helpers: like a __shared__ array in a function
// template, it is one array for each T. Reports call it name<T>.
func PerType[T any](t *grid.Thread, name string, n int) grid.Buffer[T] {
	elem, arrays := reflect.TypeFor[T](), bridge.Thread(t).Block.Arrays()
	for _, h := range arrays { // saves building the name again
		if rest, ok := strings.CutPrefix(h.Mem.Name, name); ok && h.Mem.Elem == elem && strings.HasPrefix(rest, "<") {
			return Array[T](t, h.Mem.Name, n)
		}
	}
	name += "<" + elem.String() + ">"
	for _, h := range arrays {
		if h.Mem.Name == name { // two types can print the same
			name += "'"
		}
	}
	return Array[T](t, name, n)
}
