package core

import "reflect"

// An Untyped is a [View] whose element type is a value. Go compiles each method of a generic type four times for
// every instance, in every package that names it. So all that is off a kernel's hot path is a method of this.
type Untyped struct {
	H             *Handle
	Start, N, Pos int
	Elem          reflect.Type
}

// Untype returns v as an Untyped.
func Untype[T any](v View[T]) Untyped {
	return Untyped{v.H, v.Start, v.N, v.Pos, reflect.TypeFor[T]()}
}

// Len is [View.Len].
func (p Untyped) Len() int { return max(p.N-p.Pos, 0) }

// Size returns that of an element.
func (p Untyped) Size() int { return int(p.Elem.Size()) }

// Position is [View.Position].
func (p Untyped) Position() int { return p.Start + p.Pos*p.Size() }

func (p Untyped) has(i int) bool { return uint(p.Pos+i) < uint(p.N) }

// Whole checks a host transfer of the elements from the pointer on. p must not be NULL.
func (p Untyped) Whole() (Access, error) {
	a := Access{Mem: p.H.Mem, Mode: Copy}
	if err := p.H.CheckHost(); err != nil || p.Len() == 0 && p.Pos >= 0 {
		return a, err
	}
	if p.Pos < 0 {
		f := p.RangeError(0)
		f.Fix = "copy from an element that the buffer has: Offset has taken this pointer before the first."
		return a, f
	}
	a.Offset, a.Size = p.H.Origin+p.Position(), p.Len()*p.Size()
	return a, nil
}

// Span checks a thread's access to the n elements from the pointer on, which must start at a multiple of align bytes.
func (p Untyped) Span(t *Thread, what string, n, align int) Access {
	for _, i := range [...]int{0, n - 1} {
		if !p.has(i) || p.H.Key != t.Key {
			p.admit(t, what, i)
		}
	}
	if at := p.Position(); at&(align-1) != 0 {
		t.Fail(what, MisalignedAccess(p.H.Mem, at, align))
	}
	a := p.H.access(p.Start, p.Pos, p.Size())
	a.Size, a.Mode = n*a.Size, Copy
	return a
}

// admit follows a check that has failed. It ends the thread, unless element i is a peer's that the thread may access.
func (p Untyped) admit(t *Thread, op string, i int) {
	if !p.has(i) || !t.ReachesPeer(p.H) {
		t.Fail(op, p.Refusal(t.Launch.Device, i))
	}
}
