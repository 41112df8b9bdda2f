package grid

import (
	"reflect"
	"slices"

	"github.com/simt/simt/internal/core"
)

// Alloc is cudaMalloc: n uninitialised elements of global memory, under a name
// for reports. Like make, it panics (with a [Finding]) on a bad length or type,
// and past the device's memory limit.
func Alloc[T any](d *Device, name string, n int) Buffer[T] {
	return attach[T](d, reserve[T](d, name, n))
}

// Upload is [Alloc] and a copy of host.
func Upload[T any](d *Device, name string, host []T) Buffer[T] {
	m := reserve[T](d, name, len(host))
	m.Defined = true
	copy(m.Data, core.BytesOf(host))
	return attach[T](d, m)
}

// Wrap makes host itself global memory, with no copy. The caller may use the
// slice while no launch or copy does; a simulated device cannot check that.
func Wrap[T any](d *Device, name string, host []T) Buffer[T] {
	_, err := d.core().Reserve(name, reflect.TypeFor[T](), 0)
	must(err)
	return attach[T](d, &core.Mem{Name: name, Elem: reflect.TypeFor[T](), Data: core.BytesOf(host), Defined: true})
}

func reserve[T any](d *Device, name string, n int) *core.Mem {
	elem := reflect.TypeFor[T]()
	bytes, err := d.core().Reserve(name, elem, n)
	must(err)
	return &core.Mem{Name: name, Elem: elem, Data: core.NewBytes(bytes, core.CacheLine), OnFree: func() { d.c.Release(bytes) }}
}

func attach[T any](d *Device, m *core.Mem) Buffer[T] {
	h, err := m.Attach(&d.c)
	must(err)
	return bufferOf[T](h, 0, len(m.Data)/core.SizeOf[T]())
}

// Free is cudaFree, of the whole allocation that b is a view of. It waits for no
// stream: any later access is a fault. Freeing again, or the zero Buffer, does nothing.
func (b Buffer[T]) Free() {
	if b.m == nil {
		return
	}
	if b.m.Mem.Space == core.Shared {
		must(b.m.CheckHost())
	}
	b.m.Mem.Free()
}

// CopyFrom is cudaMemcpy from a host slice of b's length. It waits for no stream.
func (b Buffer[T]) CopyFrom(host []T) error {
	a, err := b.transfer(len(host))
	if a.Size > 0 && err == nil {
		err = b.m.Device.Engine.HostStore(a, core.BytesOf(host))
	}
	return export(err)
}

// CopyTo is cudaMemcpy to a host slice of b's length. It waits for no stream.
func (b Buffer[T]) CopyTo(host []T) error {
	a, err := b.transfer(len(host))
	if a.Size > 0 && err == nil {
		err = b.m.Device.Engine.HostLoad(a, core.BytesOf(host))
	}
	return export(err)
}

// Fill is cudaMemset, for whole elements. It waits for no stream.
func (b Buffer[T]) Fill(v T) error {
	const pieceBytes = 256 << 10
	a, err := b.transfer(b.Len())
	if a.Size == 0 || err != nil {
		return export(err)
	}
	piece := core.BytesOf(slices.Repeat([]T{v}, min(b.Len(), pieceBytes/core.SizeOf[T]()+1)))
	for end := a.Offset + a.Size; a.Offset < end && err == nil; a.Offset += a.Size {
		a.Size = min(len(piece), end-a.Offset)
		err = b.m.Device.Engine.HostStore(a, piece[:a.Size])
	}
	return export(err)
}

// Download returns a copy of the elements. It waits for no stream, and works
// after a fault and after Close too. It panics with a [Finding] after Free.
func (b Buffer[T]) Download() []T {
	host := make([]T, b.Len())
	if b.m == nil {
		return host
	}
	a, err := b.view().Whole()
	must(err)
	if d := b.m.Device; a.Size > 0 && (d.Closed.Load() || d.Engine.HostLoad(a, core.BytesOf(host)) != nil) {
		copy(core.BytesOf(host), a.Bytes())
	}
	return host
}

// transfer checks a copy between b and n elements of the host's.
func (b Buffer[T]) transfer(n int) (core.Access, error) {
	if n != b.Len() {
		return core.Access{}, core.OnBuffer(b.Name(), core.Errorf(core.BadArgument, "it has %d elements, and the host slice has %d; Slice the longer one", b.Len(), n))
	}
	if b.m == nil {
		return core.Access{}, nil
	}
	if err := b.m.Device.Open(); err != nil {
		return core.Access{}, err
	}
	return b.view().Whole()
}
