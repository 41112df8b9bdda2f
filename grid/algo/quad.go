package algo

import "github.com/simt/simt/grid"

// A quad is four consecutive items. As on a GPU, moving them in one access is quicker: it is checked once.
type quad[T any] struct{ a, b, c, d T }

// byQuads visits the quads of in, and then the items that are left over.
func byQuads[T any](t *grid.Thread, in grid.Buffer[T], four func(i int, q quad[T]), one func(i int, x T)) {
	quads := grid.View[quad[T]](in)
	for i := range quads.Len() {
		four(i, quads.Load(t, i))
	}
	for i := 4 * quads.Len(); i < in.Len(); i++ {
		one(i, in.Load(t, i))
	}
}

// each calls f on the items of in, in order.
func each[T any](t *grid.Thread, in grid.Buffer[T], f func(T)) {
	byQuads(t, in, func(_ int, q quad[T]) {
		f(q.a)
		f(q.b)
		f(q.c)
		f(q.d)
	}, func(_ int, x T) { f(x) })
}
