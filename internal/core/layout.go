package core

import (
	"reflect"
	"strings"

	"go.uber.org/atomic"

	"github.com/simt/simt/internal/memo"
)

// A Layout is what a GPU makes of a Go type.
type Layout struct {
	Type reflect.Type
	// Err says why values of the type cannot live in device memory.
	Err error
	// Align is the alignment that a GPU needs, which for vectors and for alignas is stricter than HostAlign, Go's own.
	Align, HostAlign int
	// Unlike, if set, says where CUDA has padding that Go lacks. Kernels that keep to the type
	// cannot tell, but it gives other bytes another meaning than it does on a GPU.
	Unlike error
	// AllNumbers says that every byte is part of a number, so that any bits make a value, and a copy keeps them all.
	AllNumbers bool
}

var (
	layouts memo.Table // reflect.Type to *Layout
	// recentLayouts, by the type's address, spares the hashing to an uncompiled kernel that makes a view at each access.
	recentLayouts [251]atomic.Pointer[Layout]
)

// LayoutOf returns the layout of t.
func LayoutOf(t reflect.Type) *Layout {
	recent := &recentLayouts[reflect.ValueOf(t).Pointer()%uintptr(len(recentLayouts))]
	if l := recent.Load(); l != nil && l.Type == t {
		return l
	}
	l := memo.Get(&layouts, t, func() *Layout { return newLayout(t) })
	recent.Store(l)
	return l
}

func newLayout(t reflect.Type) *Layout {
	l := &Layout{Type: t, HostAlign: t.Align(), AllNumbers: partOf(t, hasOtherBytes) == nil}
	if p := partOf(t, isPointer); p != nil {
		l.Err = Errorf(BadArgument, "type %v holds a pointer (%v), and device memory cannot: use indices", t, p)
	} else if t.Size() == 0 {
		l.Err = Errorf(BadArgument, "type %v has size 0", t)
	} else if l.Align, l.Unlike = align(t); partOf(t, isAlignas) != nil {
		// Whoever writes alignas counts on CUDA's layout, and a wide access to any other would fault.
		l.Err, l.Unlike = l.Unlike, nil
	}
	return l
}

// CheckElem says why values of type t cannot live in device memory.
func CheckElem(t reflect.Type) error { return LayoutOf(t).Err }

// CheckBitCast says why the bytes of a value of one type cannot be taken for one of another.
func CheckBitCast(to, from reflect.Type) error {
	for _, l := range [...]*Layout{LayoutOf(to), LayoutOf(from)} {
		switch {
		case !l.AllNumbers:
			return Errorf(BadArgument, "BitCast takes only numbers, and arrays and structs of them with no padding or blank field, unlike %v", l.Type)
		case l.Err != nil:
			return l.Err
		case l.Unlike != nil:
			return l.Unlike
		}
	}
	if to.Size() != from.Size() {
		return Errorf(BadArgument, "BitCast needs types of one size, and %v has %d bytes where %v has %d", to, to.Size(), from, from.Size())
	}
	return nil
}

// hasOtherBytes reports whether t, apart from its fields and elements, has bytes that are no part of a number.
func hasOtherBytes(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return t.Kind() == reflect.Bool || isPointer(t)
	}
	var named uintptr
	for f := range t.Fields() {
		if f.Name != "_" {
			named += f.Type.Size()
		}
	}
	return named != t.Size()
}

// align follows C++: a type is aligned as its strictest part is.
func align(t reflect.Type) (strictest int, unlike error) {
	switch {
	case isAlignas(t):
		return alignments[t.Name()], nil
	case isVector(t):
		const widestAccess = 16
		return min(int(t.Size()), widestAccess), nil
	case t.Kind() == reflect.Array:
		return align(t.Elem())
	case t.Kind() == reflect.Complex64 || t.Kind() == reflect.Complex128:
		return int(t.Size()) / 2, nil
	case t.Kind() != reflect.Struct:
		return int(t.Size()), nil // Go's own is less, on a 32-bit processor
	}
	strictest = 1
	for f := range t.Fields() {
		need, inner := align(f.Type)
		if isAlignas(f.Type) && f.Index[0] != 0 {
			return need, Errorf(BadArgument, "%v must be the first field of %v: it aligns the whole struct", f.Type, t)
		}
		if inner != nil {
			return need, inner
		}
		if at := int(f.Offset); at%need != 0 {
			return need, lacksPadding(t, "before the field "+f.Name, RoundUp(at, need)-at)
		}
		strictest = max(strictest, need)
	}
	if size := int(t.Size()); size%strictest != 0 {
		return strictest, lacksPadding(t, "at the end", RoundUp(size, strictest)-size)
	}
	return strictest, nil
}

func lacksPadding(t reflect.Type, where string, bytes int) error {
	f := Errorf(Misaligned, "CUDA has %d bytes of padding %s of %v, for alignment, and Go has none", bytes, where, t)
	f.Fix = "add that padding as a field of type [n]byte, named _."
	return f
}

// isVector reports whether t is one of the library's types that a GPU aligns to its size.
// They are known by name, since their packages lie above this one.
func isVector(t reflect.Type) bool {
	name, _, _ := strings.Cut(t.Name(), "[")
	switch t.PkgPath() {
	case Module + "/grid/vec":
		return name == "Vec2" || name == "Vec4"
	case Module + "/grid/half":
		return name == "Float16x2" || name == "BFloat16x2"
	}
	return false
}

// alignments are those of the types of package grid that stand for alignas.
var alignments = map[string]int{"Align8": 8, "Align16": 16}

func isAlignas(t reflect.Type) bool {
	return t.PkgPath() == Module+"/grid" && alignments[t.Name()] != 0
}

func isPointer(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Slice, reflect.String, reflect.Map, reflect.Chan, reflect.Func, reflect.Interface:
		return true
	}
	return false
}

// partOf returns the first of t and its fields and elements that is wanted, or nil.
func partOf(t reflect.Type, wanted func(reflect.Type) bool) reflect.Type {
	switch {
	case wanted(t):
		return t
	case t.Kind() == reflect.Array:
		return partOf(t.Elem(), wanted)
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			if p := partOf(f.Type, wanted); p != nil {
				return p
			}
		}
	}
	return nil
}
