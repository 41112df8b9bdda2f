package passes

import (
	"go/types"
	"maps"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/front"
)

// The host may make any of a kernel's buffers volatile, and the compiler cannot see that. Mostly it makes no
// difference: a volatile access is relaxed, so whatever a plain one gives is allowed. This file finds the fields for
// which it does. Their accesses are marked as volatile, or else the kernel requires them to be plain.

// findVolatileFields finds the fields through which a loop may wait, and those whose elements a plain access may tear.
// If the loop could do nothing but wait, the field is taken to be volatile.
//
// Before:
//
//	flag = -1
//	for flag < 0 {
//		flag = totals[0]
//	}
//	at = id
//	for at > 0 {
//		at = out[at>>1]
//	}
//	i = 0
//	x = 1
//	for i < size && x != 0 {
//		x = in[i]
//		i = i + 1
//	}
//
// After:
//
//	setup: {
//		AdmitVolatile(k.totals)
//		RequirePlain(k.out)
//	}
//	flag = -1
//	for flag < 0 {
//		flag = volatile(totals[0])
//	}
//	at = id
//	for at > 0 {
//		at = out[at >> 1]
//	}
//	i = 0
//	x = 1
//	for i < size && x != 0 {
//		x = in[i]
//		i = i + 1
//	}
func (u *unit) findVolatileFields() {
	var polled, doubtful []ir.Stmt
	for s := range ir.All(u.Body...) {
		if mem := ir.MemOfAccess(s); mem != nil && mayTear(ir.Elem(mem.T)) {
			doubtful = append(doubtful, s)
		}
		loop, ok := s.(*ir.Loop)
		switch {
		case !ok || !endsByMemory(loop):
		case onlyWaits(loop):
			polled = append(polled, rereads(loop)...)
		default:
			doubtful = append(doubtful, rereads(loop)...)
		}
	}
	for _, field := range u.fieldsOf(polled) {
		u.takeAsVolatile(field)
	}
	u.requirePlain(doubtful)
}

// mayTear reports whether a volatile access moves a value at once, and Go may move it in parts.
func mayTear(t types.Type) bool {
	if _, isBasic := t.Underlying().(*types.Basic); isBasic || front.IsGeneric(t) {
		return false
	}
	return slices.Contains([]int64{2, 4, 8}, ir.Sizes.Sizeof(t))
}

// rereads returns a loop's plain loads, but for those that come to a new element in each round.
func rereads(loop *ir.Loop) (loads []ir.Stmt) {
	counter, next := stepOf(loop)
	moving := in(ir.Assigned(loop))
	follows := func(e ir.Expr) (ir.Linear, bool) {
		linear, ok := ir.Affine(e, moving)
		return linear, ok && len(linear.Terms) == 1 && linear.Terms[0].Var == counter
	}
	counts := false
	if counter != nil {
		step, ok := follows(next)
		counts = ok && ir.Equal(step.Coef(counter), ir.NewInt(1))
	}
	for s := range ir.All(loop.Body...) {
		if load, ok := s.(*ir.Load); ok && !load.Volatile {
			if _, moves := follows(load.Index); !moves || !counts {
				loads = append(loads, load)
			}
		}
	}
	return loads
}

// onlyWaits reports whether each round of a loop does as the last did, unless another thread has changed memory.
func onlyWaits(loop *ir.Loop) bool {
	// This starts from the doubt that each variable changes, so it keeps those that feed themselves.
	changing := ir.Assigned(loop)
	for size := -1; size != len(changing); {
		size = len(changing)
		still := varSet{}
		for s := range ir.All(loop.Body...) {
			if readsAny(s, in(changing)) {
				maps.Copy(still, ir.Assigned(s))
			}
		}
		changing = still
	}
	return !ir.Contains(one(loop), func(s ir.Stmt) bool {
		switch s.(type) {
		case *ir.Store, *ir.Update, *ir.Wait:
			return true
		case *ir.If, *ir.Loop, *ir.Load:
			return readsAny(s, in(changing))
		}
		return false
	})
}

// requireSteady is for statements in which each thread loads for itself what the block then takes to be one value.
func (u *unit) requireSteady(list []ir.Stmt) {
	var loads []ir.Stmt
	for s := range ir.All(list...) {
		if load, ok := s.(*ir.Load); ok && ir.IsUniform(load.Index) {
			loads = append(loads, load)
		}
	}
	u.requirePlain(loads)
}

// requirePlain declines the launches in which a field that some accesses reach is volatile, unless they allow for that.
func (u *unit) requirePlain(accesses []ir.Stmt) {
	for _, field := range u.fieldsOf(accesses) {
		settled := slices.Concat(operandsOf(u.Kernel, ir.AdmitVolatile), PlainFields(u.Kernel))
		if !slices.ContainsFunc(settled, func(e ir.Expr) bool { return ir.Equal(e, field.Args[0]) }) {
			u.require(ir.RequirePlain, field.Args[0])
		}
	}
}

// takeAsVolatile marks every access to the memory that an Op takes from a field.
func (u *unit) takeAsVolatile(field *ir.Op) {
	views := u.viewsOf(field)
	for s := range ir.All(u.Body...) {
		switch s := s.(type) {
		case *ir.Load:
			s.Volatile = s.Volatile || views[s.Mem]
		case *ir.Store:
			s.Volatile = s.Volatile || views[s.Mem]
		}
	}
	u.require(ir.AdmitVolatile, field.Args[0])
}

// fieldsOf returns the Ops that give the memory of the fields which some accesses may reach.
func (u *unit) fieldsOf(accesses []ir.Stmt) (fields []*ir.Op) {
	for _, s := range u.Setup {
		if field, ok := s.(*ir.Op); ok && field.IsParameter() && accesses != nil {
			views := u.viewsOf(field)
			if slices.ContainsFunc(accesses, func(access ir.Stmt) bool { return views[ir.MemOfAccess(access)] }) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// viewsOf returns the variables that may stand for a field's memory.
func (u *unit) viewsOf(field *ir.Op) varSet {
	views := varSet{field.Dsts[0]: true}
	for size := -1; size != len(views); {
		size = len(views)
		for s := range ir.All(u.all()...) {
			if v, value := wholeAssign(s); v != nil && ir.IsMem(v.T) && ir.AnyVar(value, in(views)) {
				views[v] = true
			}
		}
	}
	return views
}

// PlainFields returns the fields that k, after [Run], requires not to be volatile.
func PlainFields(k *ir.Kernel) []ir.Expr { return operandsOf(k, ir.RequirePlain) }

// operandsOf returns the operand of each call of a routine in k's Setup.
func operandsOf(k *ir.Kernel, r ir.Routine) (operands []ir.Expr) {
	for _, s := range k.Setup {
		if call, ok := s.(*ir.Op); ok && call.Routine == r {
			operands = append(operands, call.Args[0])
		}
	}
	return operands
}

// TakeAsVolatile makes a kernel that has just been lowered serve the launches that another copy of it declines, since
// one of its [PlainFields] is volatile. It returns those fields of k.
func TakeAsVolatile(k, plain *ir.Kernel) (fields []ir.Expr) {
	u := newUnit(k)
	for _, s := range k.Setup {
		field, ok := s.(*ir.Op)
		isSame := func(e ir.Expr) bool { return ir.PrintExpr(e) == ir.PrintExpr(field.Args[0]) }
		if ok && field.IsParameter() && slices.ContainsFunc(PlainFields(plain), isSame) {
			u.takeAsVolatile(field)
			fields = append(fields, field.Args[0])
		}
	}
	return fields
}
