package grid

import (
	"cmp"
	"context"

	"github.com/simt/simt/internal/core"
)

// Copy is cudaMemcpy between buffers of one length, such as one of [Alloc] and that of a hostmap
// region. It waits as [Buffer.CopyFrom] does. Between peers it is cudaMemcpyPeer, and waits on both.
func Copy[T any](dst, src Buffer[T]) error {
	return copyNow(core.Untype(dst.v), core.Untype(src.v))
}

func copyNow(dst, src core.Untyped) error {
	if err := sameLength(dst, src); err != nil || dst.Len() == 0 {
		return export(err)
	}
	if err := cmp.Or(checkNull(dst), checkNull(src)); err != nil {
		return export(err)
	}
	d := dst.H.Device
	to, err := copiedBy(d, dst)
	if err != nil {
		return export(err)
	}
	if peer := src.H.Device; peer != d && peer.Host == d.Host && peer.Open() == nil {
		if err := peer.Engine.Await(context.Background()); err != nil {
			return export(err)
		}
	}
	from, err := copiedBy(d, src)
	if err != nil {
		return export(err)
	}
	return export(d.Engine.Copy(to, from))
}

// CopyAsync is cudaMemcpyAsync, between buffers of one length. For a host side,
// pass the buffer of a hostmap region or of [Wrap]. A wrapped slice is CUDA's pageable
// memory: the call then waits for the copy, and the slice may be read or refilled at once.
// A copy to a slice also orders the stream's work so far before the host's next step.
func CopyAsync[T any](s *Stream, dst, src Buffer[T]) error {
	return s.copy(core.Untype(dst.v), core.Untype(src.v))
}

func (s *Stream) copy(dst, src core.Untyped) error {
	to, err := s.copies(dst)
	if err != nil {
		return export(err)
	}
	from, err := s.copies(src)
	if err != nil {
		return export(err)
	}
	if err := sameLength(dst, src); err != nil || dst.Len() == 0 {
		return export(err)
	}
	return export(s.s.Copy(to, from))
}

// FillAsync is [Buffer.Fill] in a stream. cudaMemsetAsync is that of a View[byte].
func FillAsync[T any](s *Stream, dst Buffer[T], v T) error {
	to, err := s.copies(core.Untype(dst.v))
	if err == nil && dst.Len() > 0 {
		err = s.s.Fill(to, core.BytesOf([]T{v}))
	}
	return export(err)
}

// FreeAsync is cudaFreeAsync: [Buffer.Free] once the stream's work so far has ended. The host does not wait.
// b must come from [Alloc] or [Upload] on the stream's device.
func FreeAsync[T any](s *Stream, b Buffer[T]) error {
	if err := s.open(); err != nil || b.v.H == nil {
		return export(err)
	}
	if b.v.H.Device != &s.d.c {
		return export(core.OnBuffer(b.Name(), core.Errorf(core.WrongDevice, "the buffer belongs to another device than the stream")))
	}
	return export(b.v.H.FreeIn(s.s))
}

func sameLength(dst, src core.Untyped) error {
	if dst.Len() == src.Len() {
		return nil
	}
	return core.OnBuffer(dst.H.Name(), core.Errorf(core.BadArgument,
		"it has %d elements, and the source %q has %d; Slice the longer one", dst.Len(), src.H.Name(), src.Len()))
}

// copies checks that s can copy to or from p.
func (s *Stream) copies(p core.Untyped) (core.Access, error) {
	if err := s.open(); err != nil {
		return core.Access{}, err
	}
	if p.H == nil {
		return core.Access{}, checkNull(p)
	}
	return copiedBy(&s.d.c, p)
}

// copiedBy checks that d can copy to or from p.
func copiedBy(d *core.Device, p core.Untyped) (core.Access, error) {
	if err := d.Open(); err != nil {
		return core.Access{}, err
	}
	owner := p.H.Device
	if owner.Host != d.Host {
		return core.Access{}, core.OnBuffer(p.H.Name(), core.Errorf(core.WrongDevice,
			"the buffer belongs to another device than the copy, and not to a peer"))
	}
	// What a peer's kernel left unfinished must not pass for a result.
	if owner != d && p.H.Mem.Space == core.Global {
		if err := owner.Engine.Err(); err != nil {
			return core.Access{}, err
		}
	}
	return p.Whole()
}
