package srcmap

import (
	"go/ast"
	"go/token"
	"iter"
	"slices"

	"github.com/simt/simt/internal/memo"
)

// A Loop is a for statement.
type Loop struct {
	file     *file
	fileName string // as stacks have it
	stmt     ast.Stmt
}

func callsIn(root ast.Node) iter.Seq[*ast.CallExpr] {
	return func(yield func(*ast.CallExpr) bool) {
		for n := range ast.Preorder(root) {
			if call, ok := n.(*ast.CallExpr); ok && !yield(call) {
				return
			}
		}
	}
}

// namesIn returns the identifiers of an expression, which may be nil.
func namesIn(x ast.Node) (names []string) {
	if x == nil {
		return nil
	}
	for n := range ast.Preorder(x) {
		if id, ok := n.(*ast.Ident); ok {
			names = append(names, id.Name)
		}
	}
	return names
}

// variable returns the name of a variable or of a field of one, and otherwise "".
func variable(x ast.Expr) string {
	switch x := x.(type) {
	case *ast.Ident:
		return x.Name
	case *ast.SelectorExpr:
		return variable(x.X) + "." + x.Sel.Name
	}
	return ""
}

// ownNodes yields the nodes of a loop, but for those of its inner loops and function literals.
func ownNodes(s *ast.ForStmt) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		more := true
		ast.Inspect(s, func(n ast.Node) bool {
			switch n.(type) {
			case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
				return n == s
			}
			more = more && (n == nil || yield(n))
			return more
		})
	}
}

// exits returns the conditions of a loop's if statements that leave it, or that set a variable of its own condition.
func exits(s *ast.ForStmt) (conditions []ast.Expr) {
	ends := func(stmt ast.Stmt) bool {
		switch stmt := stmt.(type) {
		case *ast.ReturnStmt:
			return true
		case *ast.BranchStmt:
			return stmt.Tok == token.BREAK || stmt.Tok == token.GOTO
		case *ast.AssignStmt:
			flag, ok := stmt.Lhs[0].(*ast.Ident)
			return ok && slices.Contains(namesIn(s.Cond), flag.Name)
		}
		return false
	}
	for n := range ownNodes(s) {
		if branch, ok := n.(*ast.IfStmt); ok && slices.ContainsFunc(branch.Body.List, ends) {
			conditions = append(conditions, branch.Cond)
		}
	}
	return conditions
}

// takesThread reports whether a call passes on the kernel's thread.
func (f *file) takesThread(call *ast.CallExpr) bool {
	return slices.ContainsFunc(call.Args, func(x ast.Expr) bool { return f.typeOf(x, 0) == threadType })
}

// loop returns the one *Loop of a statement, so that callers can compare loops cheaply.
func (f *file) loop(fileName string, stmt ast.Stmt) *Loop {
	l := Loop{f, fileName, stmt}
	return memo.Get(&f.loops, l, func() *Loop { return &l })
}
