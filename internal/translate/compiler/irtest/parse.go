// Package irtest reads and runs IR, so that the compiler can be tested without building any generated code.
//
// [Parse] reads what [ir.Print] writes, as far as a test needs. A program has these variables to begin with:
//
//	id, threads               the thread's rank, and the size of its block
//	tx, ty, tz, dimX, ...     ThreadIdx and BlockDim; the shape is not settled if tx, ty or tz is used
//	blockX, gridX, ...        BlockIdx and GridDim
//	n, m                      two int arguments
//	in, out, totals, size     three Mems of ints, and the length of each
//	tile                      a shared Mem with an int for each thread
//
// [Run] interprets a kernel in any of its forms.
package irtest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// Parse returns the kernel whose body is src. Its Setup defines those arguments that src uses.
//
// Only the variables that are assigned outside any thread loop, in a program that has one, are marked as uniform.
// Each Guard has its line as its site. Parse is for tests, and panics at what it cannot read.
func Parse(src string) *ir.Kernel {
	r := &reader{fset: token.NewFileSet(), vars: map[string]*ir.Var{}, labels: map[string]*ir.Label{}}
	file, err := parser.ParseFile(r.fset, "", "package p; func _() {"+src+"\n}", parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	r.newKernel(words(src))
	r.k.Body = r.list(file.Decls[0].(*ast.FuncDecl).Body.List)
	return r.k
}

// words returns the identifiers in src.
func words(src string) map[string]bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), []byte(src), nil, 0)
	set := map[string]bool{}
	for _, tok, text := s.Scan(); tok != token.EOF; _, tok, text = s.Scan() {
		set[text] = true
	}
	return set
}

type reader struct {
	fset      *token.FileSet
	k         *ir.Kernel
	vars      map[string]*ir.Var
	labels    map[string]*ir.Label
	forABlock bool // the statements being read run once for a block
}

// arguments are the fields of every kernel.
var arguments = func() *types.Struct {
	var fields []*types.Var
	for _, name := range []string{"n", "m", "in", "out", "totals"} {
		t := types.Type(ir.Int)
		if len(name) > 1 {
			t = ir.MemOf(ir.Int)
		}
		fields = append(fields, types.NewField(token.NoPos, nil, name, t, false))
	}
	return types.NewStruct(fields, nil)
}()

func (r *reader) newKernel(uses map[string]bool) {
	r.forABlock = true
	k := &ir.Kernel{Receiver: r.declare("k", arguments), Size: r.declare("threads", ir.Int)}
	for d, axis := range []string{"X", "Y", "Z"} {
		k.BlockIdx[d] = r.declare("block"+axis, ir.Int)
		k.BlockDim[d] = r.declare("dim"+axis, ir.Int)
		k.GridDim[d] = r.declare("grid"+axis, ir.Int)
	}
	for i := range arguments.NumFields() {
		name, field := arguments.Field(i).Name(), ir.NewField(k.Receiver, i)
		switch {
		case !uses[name]:
		case ir.IsMem(field.Type()):
			k.Setup = append(k.Setup, ir.NewOp(ir.Writable, ir.Faults, field).Into(r.declare(name, field.Type())))
		default:
			k.Setup = append(k.Setup, &ir.Assign{Dst: r.declare(name, ir.Int), Src: field})
		}
	}
	if uses["size"] {
		length := ir.NewCall(ir.WindowLen, ir.Int, ir.NewField(k.Receiver, 2))
		k.Setup = append(k.Setup, &ir.Assign{Dst: r.declare("size", ir.Int), Src: length})
	}
	if uses["tile"] {
		tile := r.declare("tile", ir.MemOf(ir.Int))
		tile.Shared = true
		k.Setup = append(k.Setup, &ir.Op{Dsts: []*ir.Var{tile}, Routine: ir.PerThread, TypeArgs: []types.Type{ir.Int}})
	}

	r.forABlock = false
	k.Rank = r.declare("id", ir.Int)
	for d, name := range []string{"tx", "ty", "tz"} {
		k.Thread[d] = r.declare(name, ir.Int)
	}
	if !uses["tx"] && !uses["ty"] && !uses["tz"] {
		k.Dims, k.Thread[0] = 1, k.Rank
	}
	r.k, r.forABlock = k, uses["threadLoop"]
}

// declare returns the variable that has a name, which is new if this is its first assignment.
func (r *reader) declare(name string, t types.Type) *ir.Var {
	if r.vars[name] == nil {
		r.vars[name] = &ir.Var{Name: name, T: t, Uniform: r.forABlock}
	}
	return r.vars[name]
}

func (r *reader) cannotRead(n ast.Node) string {
	return fmt.Sprintf("line %d: cannot read this %T", r.fset.Position(n.Pos()).Line, n)
}

func (r *reader) list(list []ast.Stmt) (out []ir.Stmt) {
	for _, s := range list {
		out = append(out, r.stmt(s, &ir.Label{Name: "loop"}))
	}
	return out
}

func (r *reader) stmt(s ast.Stmt, label *ir.Label) ir.Stmt {
	switch s := s.(type) {
	case *ast.LabeledStmt:
		label.Name = s.Label.Name
		r.labels[label.Name] = label
		return r.stmt(s.Stmt, label)
	case *ast.BlockStmt:
		return &ir.Block{Label: label, Body: r.list(s.List)}
	case *ast.ForStmt:
		return &ir.Loop{Label: label, Cond: r.expr(s.Cond), Body: r.list(s.Body.List)}
	case *ast.RangeStmt:
		return r.threadLoop(s)
	case *ast.IfStmt:
		branch := &ir.If{Cond: r.expr(s.Cond), Then: r.list(s.Body.List)}
		if s.Else != nil {
			branch.Else = r.list(s.Else.(*ast.BlockStmt).List)
		}
		return branch
	case *ast.BranchStmt:
		return &ir.Break{Label: r.labels[s.Label.Name]}
	case *ast.ReturnStmt:
		return &ir.Return{}
	case *ast.ExprStmt:
		if call := r.call(s.X, ""); call != nil {
			return call
		}
	case *ast.AssignStmt:
		return r.assignment(s.Lhs[0], s.Rhs[0])
	}
	panic(r.cannotRead(s))
}

func (r *reader) threadLoop(s *ast.RangeStmt) ir.Stmt {
	call, outside := s.X.(*ast.CallExpr), r.forABlock
	bounds := r.exprs(call.Args)
	r.forABlock = false
	body := r.list(s.Body.List)
	r.forABlock = outside
	if types.ExprString(call.Fun) == "machine" {
		return &ir.Machine{Body: body}
	}
	return &ir.Threads{Lo: [3]ir.Expr{bounds[0]}, Hi: [3]ir.Expr{bounds[1]}, Body: body}
}

func (r *reader) assignment(left, right ast.Expr) ir.Stmt {
	if mem, index := r.element(left); mem != nil {
		return &ir.Store{Mem: mem, Index: index, Value: r.expr(right)}
	}
	name, whole := left.(*ast.Ident)
	if !whole {
		return &ir.Assign{Dst: r.expr(left), Src: r.expr(right)}
	}
	if mem, index := r.element(right); mem != nil {
		return &ir.Load{Dst: r.declare(name.Name, ir.Int), Mem: mem, Index: index}
	}
	if call := r.call(right, name.Name); call != nil {
		return call
	}
	value := r.expr(right)
	return &ir.Assign{Dst: r.declare(name.Name, value.Type()), Src: value}
}

// element returns the parts of e, if it is an element of a Mem.
func (r *reader) element(e ast.Expr) (mem *ir.Var, index ir.Expr) {
	if x, ok := e.(*ast.IndexExpr); ok {
		if v := r.vars[types.ExprString(x.X)]; v != nil && ir.IsMem(v.T) {
			return v, r.expr(x.Index)
		}
	}
	return nil, nil
}

// call returns the statement that e is, with its result going to the named variable, if any. It is nil for a pure call.
func (r *reader) call(e ast.Expr, result string) ir.Stmt {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return nil
	}
	dst := func(t types.Type) *ir.Var {
		if result == "" {
			return nil
		}
		return r.declare(result, t)
	}
	name := types.ExprString(call.Fun)
	switch name {
	case "check":
		fail := &ir.Op{Routine: ir.BadIndex, Effect: ir.Faults, Site: token.Pos(r.fset.Position(e.Pos()).Line)}
		return &ir.Guard{Cond: r.expr(call.Args[0]), Fail: fail}
	case "volatile":
		mem, index := r.element(call.Args[0])
		return &ir.Load{Dst: dst(ir.Int), Mem: mem, Index: index, Volatile: true}
	}
	for id := range op.All() {
		switch {
		case id.String() == name:
			return deviceCall(id, r.exprs(call.Args), dst)
		case id.Info().Class == op.Atomic && "atomic"+id.Name() == name:
			return r.update(id, call.Args, dst)
		}
	}
	return nil
}

func (r *reader) update(id op.ID, args []ast.Expr, dst func(types.Type) *ir.Var) ir.Stmt {
	s := &ir.Update{Op: id, Value: r.expr(args[len(args)-1])}
	s.Mem, s.Index = r.element(args[0])
	if id == op.CAS {
		s.Compare = r.expr(args[1])
	}
	s.Old = dst(s.Value.Type())
	return s
}

func deviceCall(id op.ID, args []ir.Expr, dst func(types.Type) *ir.Var) ir.Stmt {
	if id.Info().Meets == op.Alone {
		call := &ir.Op{Routine: ir.Library, Device: id, Args: args, Effect: ir.EffectOf(id)}
		if v := dst(ir.Int); v != nil {
			call.Into(v)
		}
		return call
	}
	w := &ir.Wait{Device: id}
	operands, result := []*ir.Expr{&w.Mask, &w.Value, &w.Lane, &w.Width}, types.Type(ir.Word)
	switch id.Info().Class {
	case op.CountingBarrier:
		operands, result = operands[1:], ir.Int
	case op.Shuffle, op.Tensor:
		result = args[1].Type()
	}
	for i, arg := range args {
		*operands[i] = arg
	}
	w.Dst = dst(result)
	return w
}
