package srcmap

import (
	"go/ast"
	"go/token"
	"runtime"
	"slices"

	"github.com/simt/simt/internal/memo"
	"github.com/simt/simt/internal/op"
)

// TakesTurns returns the line of a condition that lets different threads make a frame's call in different rounds of a loop, or 0.
// A round that is skipped calls nothing, so no run can show it:
//
//	for round := range 4 {
//		if (t.Rank()+round)%2 == 0 {
//			continue
//		}
//		t.SyncThreads()
//	}
//
// A plain bound, such as base+t.Rank() < n, does not count. It parts the threads at most once, and some then never come.
func (r *Reader) TakesTurns(frame runtime.Frame) (line int) {
	known := r.first(frame.File)
	if known == nil {
		return 0
	}
	// Every barrier of every run asks.
	return memo.Get(&known.turns, fileLine{frame.Function, frame.Line}, func() int {
		if f, body := r.function(frame); body != nil {
			return f.takesTurns(body, frame.Line)
		}
		return 0
	})
}

func (f *file) takesTurns(body *ast.BlockStmt, line int) int {
	for n := range ast.Preorder(body) {
		round := roundOf(n)
		if round == nil || !f.spans(round, line) {
			continue
		}
		tests := turnTests{file: f, loop: n, round: round, known: map[*binding]dependence{}}
		for _, condition := range f.conditionsOf(round, line) {
			if tests.alternates(condition, 0) {
				return f.line(condition.Pos())
			}
		}
	}
	return 0
}

// conditionsOf returns the conditions in a loop's body that decide whether a round comes to a line.
func (f *file) conditionsOf(round *ast.BlockStmt, line int) (conditions []ast.Expr) {
	ast.Inspect(round, func(n ast.Node) bool {
		if n == nil || f.line(n.Pos()) > line {
			return false
		}
		switch s := n.(type) {
		case *ast.IfStmt:
			if (f.spans(s, line) && line > f.line(s.Body.Lbrace)) || (f.line(s.End()) < line && continues(s)) {
				conditions = append(conditions, s.Cond)
			}
		case *ast.SwitchStmt:
			if (f.spans(s, line) && line > f.line(s.Body.Lbrace)) || (f.line(s.End()) < line && continues(s)) {
				conditions = append(conditions, testsOf(s)...)
			}
		case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
			return f.spans(n, line)
		}
		return true
	})
	return conditions
}

// continues reports whether a statement may go on to the next round of the loop around it.
func continues(s ast.Stmt) (found bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BranchStmt:
			found = found || n.Tok == token.CONTINUE
		case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
			return false
		}
		return true
	})
	return found
}

// testsOf returns the cases of a switch as conditions.
func testsOf(s *ast.SwitchStmt) (tests []ast.Expr) {
	for _, clause := range s.Body.List {
		clause, _ := clause.(*ast.CaseClause)
		for _, x := range clause.List {
			if s.Tag != nil {
				x = &ast.BinaryExpr{X: s.Tag, Op: token.EQL, Y: x}
			}
			tests = append(tests, x)
		}
	}
	return tests
}

// turnTests judges the conditions in one loop.
type turnTests struct {
	file  *file
	loop  ast.Node
	round *ast.BlockStmt
	known map[*binding]dependence
}

// A dependence is what a value varies with.
type dependence struct {
	thread, round bool
	cyclic        bool // the round goes into it through a remainder, a mask, a toggle or a test for equality
}

func (d *dependence) add(o dependence) {
	d.thread, d.round, d.cyclic = d.thread || o.thread, d.round || o.round, d.cyclic || o.cyclic
}

var cyclicOperators = []token.Token{token.EQL, token.NEQ, token.REM, token.AND, token.XOR}

// alternates reports whether some part of a condition picks other threads in each round.
func (ts turnTests) alternates(x ast.Expr, steps int) bool {
	switch x := ast.Unparen(x).(type) {
	case *ast.UnaryExpr:
		return ts.alternates(x.X, steps)
	case *ast.BinaryExpr:
		if x.Op == token.LAND || x.Op == token.LOR {
			return ts.alternates(x.X, steps) || ts.alternates(x.Y, steps)
		}
	case *ast.Ident:
		if b := ts.file.resolve(x); b != nil && b.value != nil && !ts.changes(b) {
			return steps < maxSteps && ts.alternates(b.value, steps+1)
		}
	}
	d := ts.dependenceOf(x)
	return d.thread && d.round && d.cyclic
}

func (ts turnTests) dependenceOf(x ast.Expr) (d dependence) {
	f := ts.file
	ast.Inspect(x, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			both := ts.dependenceOf(n.X)
			both.add(ts.dependenceOf(n.Y))
			both.cyclic = both.cyclic || (both.round && slices.Contains(cyclicOperators, n.Op))
			d.add(both)
			return false
		case *ast.SelectorExpr:
			d.thread = d.thread || (n.Sel.Name == "ThreadIdx" && f.typeOf(n.X, 0) == threadType)
			d.add(ts.dependenceOf(n.X))
			return false
		case *ast.CallExpr:
			d.thread = d.thread || f.declaredCallee(n, 0).operation().Info().Class == op.Position
			// A vote, a shuffle or a helper may give all threads one answer, whatever they bring.
			method, _ := n.Fun.(*ast.SelectorExpr)
			ofThread := method != nil && f.typeOf(method.X, 0) == threadType
			return lastName(n) == op.BufferLoad.Name() || !ofThread && !f.takesThread(n)
		case *ast.FuncLit:
			return false
		case *ast.Ident:
			if b := f.resolve(n); b != nil {
				d.add(ts.dependenceOfVariable(b))
			}
		}
		return true
	})
	return d
}

func (ts turnTests) dependenceOfVariable(b *binding) dependence {
	d, ok := ts.known[b]
	if ok {
		return d
	}
	ts.known[b] = d // for a circle, in a file that never compiled
	// A variable that is set afresh says nothing by how it began.
	afresh := false
	for _, s := range ts.changesOf(b) {
		d.round = d.round || b.from <= ts.round.Pos()
		if s, ok := s.(*ast.AssignStmt); ok && s.Tok == token.ASSIGN {
			renews := !slices.ContainsFunc(s.Rhs, func(x ast.Expr) bool { return ts.mentions(x, b) })
			not, _ := s.Rhs[0].(*ast.UnaryExpr)
			afresh, d.cyclic = afresh || renews, d.cyclic || (not != nil && not.Op == token.NOT)
		}
	}
	if _, ranges := ts.loop.(*ast.RangeStmt); ranges && b.from == ts.round.Pos() {
		d.round = true
	}
	if b.value != nil && !afresh {
		d.add(ts.dependenceOf(b.value))
	}
	ts.known[b] = d
	return d
}

func (ts turnTests) changes(b *binding) bool { return len(ts.changesOf(b)) > 0 }

// changesOf returns the statements of the loop that give a variable a new value.
func (ts turnTests) changesOf(b *binding) (statements []ast.Stmt) {
	is := func(x ast.Expr) bool {
		id := rootOf(x)
		return id != nil && ts.file.resolve(id) == b
	}
	for n := range ast.Preorder(ts.loop) {
		switch s := n.(type) {
		case *ast.AssignStmt:
			if s.Tok != token.DEFINE && slices.ContainsFunc(s.Lhs, is) {
				statements = append(statements, s)
			}
		case *ast.IncDecStmt:
			if is(s.X) {
				statements = append(statements, s)
			}
		}
	}
	return statements
}

func (ts turnTests) mentions(x ast.Expr, b *binding) bool {
	for n := range ast.Preorder(x) {
		if id, ok := n.(*ast.Ident); ok && ts.file.resolve(id) == b {
			return true
		}
	}
	return false
}
