package lower

import (
	"go/ast"
	"slices"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// An access is a direct load, store or update, and the library call that takes
// its place if nothing is known of its memory.
type access struct {
	mem    *ir.Var
	guard  *ir.Guard
	direct ir.Stmt
	call   *ir.Op
}

// directly makes the statement for an access to an element of plain memory.
type directly func(mem *ir.Var, index ir.Expr) ir.Stmt

// access emits the guarded statement that direct makes. call is the same
// operation by way of the library, and fail reports an index outside the view.
func (l *lowerer) access(at ast.Node, v view, i ir.Expr, direct directly, call, fail *ir.Op) {
	mem := &ir.Var{Name: "mem", T: v.mem.Type()}
	l.emit(&ir.Assign{Dst: mem, Src: v.mem})
	a := access{mem: mem, guard: l.guard(at, v.has(i), fail), call: call}
	a.direct = direct(mem, v.index(i))
	call.Dsts, call.Site = ir.Written(a.direct), l.site(at)
	call.From = l.from()
	l.emit(a.direct)
	l.accesses = append(l.accesses, a)
}

// loadOrStore lowers a plain or volatile access.
func (l *lowerer) loadOrStore(c deviceCall) []value {
	var v view
	var i ir.Expr
	switch c.id {
	case op.BufferLoad, op.BufferStore:
		v, i = viewOf(c.args[0]), c.operand(1)
	case op.MatrixLoad, op.MatrixStore:
		m := c.args[0].(record)
		row, col, cols := c.operand(1), c.operand(2), m.parts[1].(ir.Expr)
		l.guard(c.at, ir.NewWithin(col, cols), l.libraryCall(c.withZeros(3, len(c.args))))
		v, i = viewOf(m.parts[0]), ir.Add(ir.Mul(row, cols), col)
	default:
		panic(op.Unhandled(c.id))
	}
	if c.id.Info().Effect.Has(op.Writes) {
		x := l.close(c.args[len(c.args)-1])
		store := func(mem *ir.Var, index ir.Expr) ir.Stmt { return &ir.Store{Mem: mem, Index: index, Value: x} }
		l.access(c.at, v, i, store, library(op.BufferStore, v.buffer(), i, x), ir.NewOp(ir.BadStore, ir.Faults, v.buffer(), i))
		return nil
	}
	dst := &ir.Var{T: ir.Elem(v.mem.Type())}
	load := func(mem *ir.Var, index ir.Expr) ir.Stmt { return &ir.Load{Dst: dst, Mem: mem, Index: index} }
	l.access(c.at, v, i, load, library(op.BufferLoad, v.buffer(), i), ir.NewOp(ir.BadLoad, ir.Faults, v.buffer(), i))
	return []value{l.open(dst)}
}

// settleAccesses follows each slice of memory back to its origins. Accesses to
// memory that may be freed or foreign go back to being library calls.
func (l *lowerer) settleAccesses() {
	sources := map[*ir.Var][]*ir.Var{}
	origin := map[*ir.Var]*ir.Op{}
	for s := range ir.All(slices.Concat(l.k.Setup, l.k.Body)...) {
		for _, v := range ir.Written(s) {
			if o, ok := s.(*ir.Op); ok {
				origin[v] = o
			}
			ir.ReadVars(s, func(from *ir.Var) {
				if ir.IsMem(v.T) && ir.IsMem(from.T) {
					sources[v] = append(sources[v], from)
				}
			})
		}
	}
	origins := func(v *ir.Var) (ops []*ir.Op) {
		for seen, i := []*ir.Var{v}, 0; i < len(seen); i++ {
			if o := origin[seen[i]]; o != nil {
				ops = append(ops, o)
			}
			for _, from := range sources[seen[i]] {
				if !slices.Contains(seen, from) {
					seen = append(seen, from)
				}
			}
		}
		return ops
	}
	for v := range ir.Assigned(l.k.Body...) {
		v.Shared = ir.IsMem(v.T) && !slices.ContainsFunc(origins(v), func(o *ir.Op) bool {
			return o.Routine != ir.SharedElems && o.Routine != ir.VolatileElems
		})
	}

	replace := map[ir.Stmt][]ir.Stmt{}
	for _, a := range l.accesses {
		ops := origins(a.mem)
		from := func(r ir.Routine) bool {
			return slices.ContainsFunc(ops, func(o *ir.Op) bool { return o.Routine == r })
		}
		direct := !from(ir.UnknownElems)
		switch s := a.direct.(type) {
		case *ir.Load:
			s.Volatile = from(ir.VolatileElems)
		case *ir.Store:
			s.Volatile = from(ir.VolatileElems)
		case *ir.Update: // floats round otherwise in shared memory than in global
			direct = direct && (!s.AddsFloats() || a.mem.Shared == from(ir.SharedElems))
		}
		if !direct {
			replace[a.guard], replace[a.direct] = []ir.Stmt{}, []ir.Stmt{a.call}
			continue
		}
		for _, o := range ops {
			if o.IsParameter() {
				o.Effect = ir.Faults // its checks stay, even if the value loaded is never used
				if a.call.Device.Info().Effect.Has(op.Writes) {
					o.Routine = ir.Writable
				}
			}
		}
	}
	l.k.Body = ir.Rewrite(l.k.Body, func(s ir.Stmt) []ir.Stmt {
		if r, ok := replace[s]; ok {
			return r
		}
		if o, ok := s.(*ir.Op); ok && o.Routine == ir.VolatileElems { // the accesses now say so
			s = &ir.Assign{Dst: o.Dsts[0], Src: o.Args[0]}
		}
		return []ir.Stmt{s}
	})
}
