package ir

import (
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"
)

// Operands returns e's immediate subexpressions.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Unary:
		return []Expr{e.X}
	case *Binary:
		return []Expr{e.X, e.Y}
	case *Convert:
		return []Expr{e.X}
	case *Within:
		return []Expr{e.I, e.N}
	case *Call:
		return e.Args
	case *Field:
		return []Expr{e.X}
	case *Index:
		return []Expr{e.X, e.I}
	case *Compose:
		return e.Elems
	}
	return nil
}

// WithOperands returns e with f applied to its immediate subexpressions, folded.
func WithOperands(e Expr, f func(Expr) Expr) Expr {
	old := Operands(e)
	ops := make([]Expr, len(old))
	for i, o := range old {
		ops[i] = f(o)
	}
	if slices.Equal(ops, old) {
		return e
	}
	switch e := e.(type) {
	case *Unary:
		return NewUnary(e.Op, ops[0])
	case *Binary:
		return NewBinary(e.Op, ops[0], ops[1])
	case *Convert:
		return NewConvert(ops[0], e.T)
	case *Within:
		return NewWithin(ops[0], ops[1])
	case *Call:
		return NewCall(e.Func, e.T, ops...)
	case *Field:
		return NewField(ops[0], e.N)
	case *Index:
		return NewIndex(ops[0], ops[1])
	}
	return &Compose{ops, e.Type()}
}

// Substitute returns e with each variable replaced by what f gives for it, if that is not nil.
func Substitute(e Expr, f func(*Var) Expr) Expr {
	if v, ok := e.(*Var); ok {
		if r := f(v); r != nil {
			return r
		}
	}
	return WithOperands(e, func(o Expr) Expr { return Substitute(o, f) })
}

// Any reports whether f holds for e or any expression in it.
func Any(e Expr, f func(Expr) bool) bool {
	if f(e) {
		return true
	}
	// The passes spend much of their time here, so the usual nodes do without the slice that Operands makes.
	switch e := e.(type) {
	case *Var, *Const:
		return false
	case *Binary:
		return Any(e.X, f) || Any(e.Y, f)
	}
	return slices.ContainsFunc(Operands(e), func(o Expr) bool { return Any(o, f) })
}

// AnyVar reports whether f holds for any variable in e.
func AnyVar(e Expr, f func(*Var) bool) bool {
	return Any(e, func(o Expr) bool {
		v, ok := o.(*Var)
		return ok && f(v)
	})
}

// IsUniform reports whether e reads only uniform variables.
func IsUniform(e Expr) bool { return !AnyVar(e, func(v *Var) bool { return !v.Uniform }) }

// Speculable reports whether e can be evaluated without the guards before it.
func Speculable(e Expr) bool {
	return !Any(e, func(o Expr) bool {
		switch o := o.(type) {
		case *Binary:
			return NeedsGuard(o.Op, o.Y)
		case *Index:
			n, isConst := IntValue(o.I)
			array, isArray := o.X.Type().Underlying().(*types.Array)
			return !isConst || !isArray || n < 0 || n >= array.Len()
		}
		return false
	})
}

// NeedsGuard reports whether a binary operation with y on its right may panic.
func NeedsGuard(op token.Token, y Expr) bool {
	sign := -2 // unknown
	if c, ok := y.(*Const); ok && c.Value != nil && Is(c.T, types.IsInteger) {
		sign = constant.Sign(c.Value)
	}
	switch op {
	case token.QUO, token.REM:
		return !Is(y.Type(), types.IsFloat|types.IsComplex) && (sign == 0 || sign == -2)
	case token.SHL, token.SHR:
		return !Is(y.Type(), types.IsUnsigned) && sign < 0
	}
	return false
}

// Equal reports whether two expressions are the same tree.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	same := false
	switch a := a.(type) {
	case *Const:
		b, ok := b.(*Const)
		same = ok && types.Identical(a.T, b.T) && (a.Value == nil) == (b.Value == nil) &&
			(a.Value == nil || constant.Compare(a.Value, token.EQL, b.Value))
	case *Unary:
		b, ok := b.(*Unary)
		same = ok && a.Op == b.Op
	case *Binary:
		b, ok := b.(*Binary)
		same = ok && a.Op == b.Op
	case *Convert:
		b, ok := b.(*Convert)
		same = ok && types.Identical(a.T, b.T)
	case *Within:
		_, same = b.(*Within)
	case *Call:
		b, ok := b.(*Call)
		same = ok && a.Func == b.Func && types.Identical(a.T, b.T)
	case *Field:
		b, ok := b.(*Field)
		same = ok && a.N == b.N
	case *Index:
		_, same = b.(*Index)
	}
	return same && slices.EqualFunc(Operands(a), Operands(b), Equal)
}

// Root returns the variable at the start of an assignment's destination.
func Root(dst Expr) *Var {
	for {
		if v, ok := dst.(*Var); ok {
			return v
		}
		dst = Operands(dst)[0]
	}
}

// Lists returns the statement lists directly inside s.
func Lists(s Stmt) []*[]Stmt {
	switch s := s.(type) {
	case *If:
		return []*[]Stmt{&s.Then, &s.Else}
	case *Loop:
		return []*[]Stmt{&s.Body}
	case *Block:
		return []*[]Stmt{&s.Body}
	case *Threads:
		return []*[]Stmt{&s.Body}
	case *Machine:
		return []*[]Stmt{&s.Body}
	}
	return nil
}

// All yields the statements and all those inside them, in order.
func All(list ...Stmt) iter.Seq[Stmt] {
	return func(yield func(Stmt) bool) { Contains(list, func(s Stmt) bool { return !yield(s) }) }
}

// Contains reports whether f holds for any of the statements, or for any inside them.
func Contains(list []Stmt, f func(Stmt) bool) bool {
	return slices.ContainsFunc(list, func(s Stmt) bool {
		return f(s) || slices.ContainsFunc(Lists(s), func(l *[]Stmt) bool { return Contains(*l, f) })
	})
}

// MapReads replaces each expression that s itself reads by f's result. Where a
// statement needs a variable, such as a Load's Mem, other results are ignored.
// The variable that an Assign changes in part is not among those read.
func MapReads(s Stmt, f func(Expr) Expr) {
	each := func(es ...*Expr) {
		for _, e := range es {
			if *e != nil {
				*e = f(*e)
			}
		}
	}
	mem := func(m **Var) {
		if v, ok := f(*m).(*Var); ok {
			*m = v
		}
	}
	switch s := s.(type) {
	case *Assign:
		s.Dst = mapPlace(s.Dst, f)
		each(&s.Src)
	case *Load:
		mem(&s.Mem)
		each(&s.Index)
	case *Store:
		mem(&s.Mem)
		each(&s.Index, &s.Value)
	case *Update:
		mem(&s.Mem)
		each(&s.Index, &s.Compare, &s.Value)
	case *Guard:
		each(&s.Cond)
		MapReads(s.Fail, f)
	case *Op:
		for i := range s.Args {
			each(&s.Args[i])
		}
	case *If:
		each(&s.Cond)
	case *Loop:
		each(&s.Cond)
	case *Wait:
		each(&s.Mask, &s.Value, &s.Lane, &s.Width)
	case *Threads:
		each(&s.Lo[0], &s.Lo[1], &s.Lo[2], &s.Hi[0], &s.Hi[1], &s.Hi[2], &s.Step)
	}
}

func mapPlace(dst Expr, f func(Expr) Expr) Expr {
	switch d := dst.(type) {
	case *Field:
		return &Field{mapPlace(d.X, f), d.N}
	case *Index:
		return &Index{mapPlace(d.X, f), f(d.I)}
	}
	return dst
}

// ReadVars calls f for each use of a variable that s itself reads.
func ReadVars(s Stmt, f func(*Var)) {
	MapReads(s, func(e Expr) Expr {
		AnyVar(e, func(v *Var) bool {
			f(v)
			return false
		})
		return e
	})
}

// Written returns the variables that s itself assigns, in whole or in part.
func Written(s Stmt) []*Var {
	var v *Var
	switch s := s.(type) {
	case *Assign:
		v = Root(s.Dst)
	case *Load:
		v = s.Dst
	case *Update:
		v = s.Old
	case *Wait:
		v = s.Dst
	case *Op:
		return s.Dsts
	}
	if v == nil {
		return nil
	}
	return []*Var{v}
}

// Assigned returns the set of variables that the statements, or those inside them, assign.
func Assigned(list ...Stmt) map[*Var]bool {
	set := map[*Var]bool{}
	for s := range All(list...) {
		for _, v := range Written(s) {
			set[v] = true
		}
	}
	return set
}

// Private is Assigned without the Mems of which the statements only assign elements.
func Private(list ...Stmt) map[*Var]bool {
	set := map[*Var]bool{}
	for s := range All(list...) {
		if !AssignsElement(s) {
			for _, v := range Written(s) {
				set[v] = true
			}
		}
	}
	return set
}

// AssignsElement reports whether s assigns an element of a Mem, or a part of one, as it does to an array in its home.
func AssignsElement(s Stmt) bool {
	a, ok := s.(*Assign)
	return ok && a.Dst != Root(a.Dst) && IsMem(Root(a.Dst).T)
}

// IsThreadIndex reports whether v is Rank or a component of Thread.
func (k *Kernel) IsThreadIndex(v *Var) bool { return v == k.Rank || slices.Contains(k.Thread[:], v) }
