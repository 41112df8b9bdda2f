// Package memo remembers what has been worked out, for any number of goroutines.
package memo

import (
	"sync"
	"sync/atomic"
)

// A Table holds a value for each key. The zero Table is empty.
type Table struct {
	// It is a *sync.Map. Were that a field's type, Go would compile the generic code behind it again in every package that sees a Table.
	entries atomic.Value
}

// Get returns the key's value, which the first call computes. If several do so at once, all get the result of one.
func Get[V any](t *Table, key any, compute func() V) V {
	known, ok := t.load(key)
	if !ok {
		known = t.keep(key, compute())
	}
	value, _ := known.(V)
	return value
}

//go:noinline
func (t *Table) load(key any) (any, bool) {
	if entries, ok := t.entries.Load().(*sync.Map); ok {
		return entries.Load(key)
	}
	return nil, false
}

//go:noinline
func (t *Table) keep(key, value any) any {
	t.entries.CompareAndSwap(nil, new(sync.Map))
	entries, _ := t.entries.Load().(*sync.Map)
	kept, _ := entries.LoadOrStore(key, value)
	return kept
}
