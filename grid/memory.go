package grid

import (
	"reflect"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/hostmem"
)

// Alloc is cudaMalloc: n uninitialised elements of global memory, under a name
// for reports. It waits for nothing. Like make, it panics (with a [Finding]) on a
// bad length or type, and when memory runs out; see [WithMemoryLimit].
func Alloc[T any](d *Device, name string, n int) Buffer[T] {
	h, err := d.core().Alloc(name, reflect.TypeFor[T](), n, false, nil)
	must(err)
	return bufferOf(core.ViewOf[T](h))
}

// Upload is [Alloc] for memory that starts as a copy of host. It too waits for nothing.
func Upload[T any](d *Device, name string, host []T) Buffer[T] {
	h, err := d.core().Alloc(name, reflect.TypeFor[T](), len(host), true, core.BytesOf(host))
	must(err)
	return bufferOf(core.ViewOf[T](h))
}

// Wrap makes host itself global memory, with no copy. The caller may use the
// slice while no launch or copy does; a simulated device cannot check that.
// Wraps of slices that overlap are one memory, and races through them are found.
func Wrap[T any](d *Device, name string, host []T) Buffer[T] {
	h, err := d.core().Wrap(name, reflect.TypeFor[T](), core.BytesOf(host), cap(host)*core.SizeOf[T]())
	must(err)
	return bufferOf(core.ViewOf[T](h))
}

// Free is cudaFree, of the whole allocation that b is a view of. It is in the default stream
// (see [Stream]). Any later access is a fault. Freeing again, or the zero Buffer, does nothing.
func (b Buffer[T]) Free() { free(b.v.H) }

func free(h *core.Handle) {
	if h == nil {
		return
	}
	if h.Mem.Space == core.Shared {
		must(h.CheckHost())
	}
	must(h.Free())
}

// CopyFrom is cudaMemcpy from a host slice of b's length. It is in the default
// stream (see [Stream]), and returns the errors of the work that it waits for.
func (b Buffer[T]) CopyFrom(host []T) error {
	return transfer(core.Untype(b.v), len(host), core.Engine.Write, core.BytesOf(host))
}

// CopyTo is cudaMemcpy to a host slice of b's length. It waits as [Buffer.CopyFrom] does.
func (b Buffer[T]) CopyTo(host []T) error {
	return transfer(core.Untype(b.v), len(host), core.Engine.Read, core.BytesOf(host))
}

// Fill sets every element to v, and waits as [Buffer.CopyFrom] does.
// cudaMemset sets bytes, so its twin is View[byte](b).Fill(v).
func (b Buffer[T]) Fill(v T) error {
	return transfer(core.Untype(b.v), b.Len(), core.Engine.Fill, core.BytesOf([]T{v}))
}

// Download returns a copy of the elements. It is in the default stream (see [Stream]).
// It panics with a [Finding] after Free, and with a fault that no call has returned yet:
// [Buffer.CopyTo] returns those instead. Once one has, and after Close, it gives what the memory holds.
func (b Buffer[T]) Download() []T {
	host := []T{}
	download(core.Untype(b.v), func() []byte {
		host = make([]T, b.Len())
		return core.BytesOf(host)
	})
	return host
}

// download copies p's elements to the memory that allocate makes, unless p is NULL.
func download(p core.Untyped, allocate func() []byte) {
	if p.H == nil {
		must(checkNull(p))
		return
	}
	a, err := p.Whole()
	must(err)
	host, err := hostmem.Allocate(uint64(a.Size), allocate)
	must(err)
	if a.Size > 0 {
		must(p.H.Device.Engine.Download(a, host))
	}
}

// transfer checks a copy between p and n elements of the host's, and has the engine make it.
func transfer(p core.Untyped, n int, move func(core.Engine, core.Access, []byte) error, host []byte) error {
	if n != p.Len() {
		return export(core.OnBuffer(p.H.Name(), core.Errorf(core.BadArgument, "it has %d elements, and the host slice has %d; Slice the longer one", p.Len(), n)))
	}
	if p.H == nil {
		return export(checkNull(p))
	}
	if err := p.H.Device.Open(); err != nil {
		return export(err)
	}
	a, err := p.Whole()
	if a.Size > 0 && err == nil {
		err = move(p.H.Device.Engine, a, host)
	}
	return export(err)
}

// checkNull refuses a transfer through NULL that an offset has given a length.
func checkNull(p core.Untyped) error {
	if p.H == nil && p.Len() > 0 {
		return p.RangeError(0)
	}
	return nil
}
