package hostmap

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// Load is the host's plain load. It must be ordered with the kernels' stores.
func (r *Region[T]) Load(i int) T {
	a, engine := r.at(i, core.Plain)
	v := make([]T, 1)
	if engine == nil {
		copy(core.BytesOf(v), a.Bytes())
	} else if err := engine.HostLoad(a, core.BytesOf(v)); err != nil {
		panic(bridge.Error(err))
	}
	return v[0]
}

// Store is the host's plain store. It must be ordered with the kernels' accesses.
func (r *Region[T]) Store(i int, v T) {
	a, engine := r.at(i, core.Plain)
	b := core.BytesOf([]T{v})
	if engine == nil {
		copy(a.Bytes(), b)
	} else if err := engine.HostStore(a, b); err != nil {
		panic(bridge.Error(err))
	}
}

// Add is the host's sequentially consistent atomic add. It returns the old value.
func Add[T atomics.Number](r *Region[T], i int, v T) T {
	return r.atomic(i, core.Atomic{Op: op.Add, Numeric: core.NumericOf[T](), Value: core.ToBits(v)})
}

// AtomicLoad is the host's sequentially consistent atomic load.
func AtomicLoad[T any](r *Region[T], i int) T { return r.atomic(i, core.Atomic{Op: op.Load}) }

// AtomicStore is the host's sequentially consistent atomic store.
func AtomicStore[T any](r *Region[T], i int, v T) {
	r.atomic(i, core.Atomic{Op: op.Store, Value: core.ToBits(v)})
}

// CAS is the host's sequentially consistent compare-and-swap, by bits. It returns the old value.
func CAS[T comparable](r *Region[T], i int, compare, v T) T {
	return r.atomic(i, core.Atomic{Op: op.CAS, Compare: core.ToBits(compare), Value: core.ToBits(v)})
}

func (r *Region[T]) atomic(i int, a core.Atomic) T {
	var engine core.Engine
	a.Access, engine = r.at(i, core.Strong)
	a.Scope, a.Order = op.SystemScope, core.SeqCst
	if err := a.Check(); err != nil {
		panic(bridge.Error(err))
	}
	if engine == nil {
		return core.FromBits[T](a.Perform())
	}
	old, err := engine.HostAtomic(&a)
	if err != nil {
		panic(bridge.Error(err))
	}
	return core.FromBits[T](old)
}

// at checks the host's access to element i. The engine is nil once the device is closed: the memory outlives it.
func (r *Region[T]) at(i int, mode core.Mode) (core.Access, core.Engine) {
	h := r.view.H
	if err := h.CheckHost(); err != nil {
		panic(bridge.Error(err))
	}
	if uint(i) >= uint(r.Len()) {
		panic(bridge.Error(core.Untype(r.view).RangeError(i)))
	}
	size := core.SizeOf[T]()
	a := core.Access{Mem: h.Mem, Offset: i * size, Size: size, Mode: mode}
	if h.Device.Closed.Load() {
		return a, nil
	}
	return a, h.Device.Engine
}
