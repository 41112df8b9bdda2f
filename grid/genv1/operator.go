package genv1

import (
	"reflect"
	"runtime"
	"slices"
	"sync"

	"github.com/simt/simt/internal/core"
)

// An Operator is a function that a package may give to package algo, with algo's loops around a direct call of it.
type Operator struct {
	Sweep any // a func(*Tile[T]); for a method, it also takes the method value

	// Func is the operator, if it is a declared function. Sweep then names it too, and so cannot be stale.
	Func any

	// Method returns a value of the method, if the operator is one. Files then has its declaration.
	Method func() any

	// Otherwise Sweep has a copy of a function literal that captures nothing, and the rest is as for a [Kernel].
	// Sites are the first token and the last of the literal, and then of each function near it that could pass for it.
	Files      Files
	Undeclared Undeclared
	Sites      Sites
}

// Func gives a generic function its type arguments, as a call of package algo does.
func Func[T any](op func(a, b T) T) any { return op }

// An operatorEntry is a registered operator.
type operatorEntry struct {
	*entry
	function, sweep any
	method          func() any
}

var operators []operatorEntry // under the mutex

// SupplyOperators is [Supply] for operators.
func SupplyOperators[Here any](list ...Operator) bool {
	mutex.Lock()
	defer mutex.Unlock()
	for _, o := range list {
		e := &entry{Kernel: Kernel{Files: o.Files, Undeclared: o.Undeclared, Sites: o.Sites}, importPath: reflect.TypeFor[Here]().PkgPath()}
		e.pieces = sync.OnceValues(e.verify)
		operators = append(operators, operatorEntry{e, o.Func, o.Sweep, o.Method})
	}
	return true
}

// SweepOf returns the generated loops for an operator, or nil if it has none that the device may run.
func SweepOf[T any](d *core.Device, op func(a, b T) T) func(*Tile[T]) {
	mutex.Lock()
	all := operators
	mutex.Unlock()
	code := reflect.ValueOf(op).Pointer()
	for _, o := range all {
		sweep, _ := o.sweep.(func(*Tile[T]))
		if bound, ok := o.sweep.(func(*Tile[T], func(a, b T) T)); ok {
			sweep = func(t *Tile[T]) { bound(t, op) }
		}
		if sweep != nil && d.Compiled != core.NeverCompiled && !o.yieldsToCoverage(d) && o.startsAt(code) {
			return sweep
		}
	}
	return nil
}

// startsAt reports whether a function of the operator's type is that operator, given the address of its code.
func (o operatorEntry) startsAt(code uintptr) bool {
	if o.function != nil {
		return reflect.ValueOf(o.function).Pointer() == code
	}
	pieces, stale := o.pieces()
	if stale != nil {
		return false
	}
	if o.method != nil { // all its values share their code
		return readsReceivers() && reflect.ValueOf(o.method()).Pointer() == code
	}
	// A literal has no name, and Go may compile it several times. So it is known by its lines, if it has them to itself.
	lineOf := func(site int) int { return pieces[o.Sites[site][0]].Tokens[o.Sites[site][1]].Line }
	own, first, last := pieces[o.Sites[0][0]], lineOf(0), lineOf(1)
	if at := outermostFrame(code); at.File != own.file || at.Line < first || at.Line > last || !own.ownsLines {
		return false
	}
	for rival := 2; rival < len(o.Sites); rival += 2 {
		if lineOf(rival) <= last && first <= lineOf(rival+1) {
			return false
		}
	}
	return true
}

// outermostFrame returns the place of a function's first instruction in that function, and not in one that it inlines.
func outermostFrame(code uintptr) runtime.Frame {
	// These are taken for return addresses. Go lists the callers of inlined code only if another address follows.
	frames := runtime.CallersFrames(slices.Repeat([]uintptr{code + 1}, 2))
	for {
		frame, more := frames.Next()
		if frame.Func != nil && frame.Entry == code {
			return frame
		}
		if !more {
			return runtime.Frame{}
		}
	}
}
