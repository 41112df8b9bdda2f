package tree

import (
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/port/clang/dump"
	"github.com/simt/simt/internal/translate/port/clang/lex"
	"github.com/simt/simt/internal/translate/port/cxx"
)

// A macro is a definition without parameters. Those in branches that the preprocessor skips are here too:
// no token of the dump is spelled in one.
type macro struct {
	*cxx.Macro
	first, last lex.Token
}

type macroTable struct {
	byName  map[string][]*macro
	byFirst map[spot]*macro
	bodies  map[string][][]lex.Token // of every macro, with parameters or not
}

// A spot is a place that can be a map's key.
type spot struct {
	file   *cxx.File
	offset int
}

func (r *reader) spot(t dump.Token) spot {
	if s := r.files[t.File]; s != nil {
		return spot{s.file, int(t.Offset)}
	}
	return spot{}
}

func (r *reader) readMacros(s *source) {
	for _, line := range s.splitLines() {
		if len(line) < 4 || directiveOf(line) != "define" {
			continue
		}
		if !s.file.Library {
			r.macros.bodies[line[2].Text] = append(r.macros.bodies[line[2].Text], line[3:])
		}
		if line[3].Text == "(" && line[3].Offset == line[2].End() {
			continue
		}
		first, last := line[3], line[len(line)-1]
		m := &macro{&cxx.Macro{Span: s.span(line[0].Offset, last.End()), Name: line[2].Text, Body: s.file.Text[first.Offset:last.End()]}, first, last}
		if after, ok := strings.CutPrefix(s.file.Text[last.End():], " // GO "); ok && s.file.Library {
			after, _, _ = strings.Cut(after, "\n")
			m.Go = strings.TrimSpace(after)
		}
		r.macros.byName[m.Name] = append(r.macros.byName[m.Name], m)
		r.macros.byFirst[spot{s.file, first.Offset}] = m
	}
}

// macroOf returns the macro that an expression seems to be the whole of, or nil.
func (r *reader) macroOf(n *dump.Node) *cxx.Macro {
	if n.Begin.Use == n.Begin.Spelling || n.Begin.Use != n.End.Use || isImplicit(n) {
		return nil
	}
	m := r.outermostMacro(n)
	if m == nil {
		m = r.innermostMacro(n)
	}
	if m == nil || m.Begin.File.Library && m.Go == "" {
		return nil
	}
	return m.Macro
}

// outermostMacro tries the macro that the source names.
func (r *reader) outermostMacro(n *dump.Node) *macro {
	around := n.Parent
	for isImplicit(around) {
		around = around.Parent
	}
	if isExpr(around) && around.Begin.Use == n.Begin.Use && around.End.Use == n.End.Use {
		return nil
	}
	for _, m := range r.macros.byName[r.spelled(n.Begin.Use)] {
		begins := r.hasEdge(m, r.spot(n.Begin.Spelling), func(m *macro) lex.Token { return m.first }, 0)
		if begins && r.hasEdge(m, r.spot(n.End.Spelling), func(m *macro) lex.Token { return m.last }, 0) {
			return m
		}
	}
	return nil
}

// hasEdge reports whether a macro's expansion can have the token that is spelled at a place as its first, or its last.
func (r *reader) hasEdge(m *macro, at spot, edge func(*macro) lex.Token, depth int) bool {
	const deepest = 8 // macros may name each other
	t := edge(m)
	return at == spot{m.Begin.File, t.Offset} || depth < deepest &&
		slices.ContainsFunc(r.macros.byName[t.Text], func(inner *macro) bool { return r.hasEdge(inner, at, edge, depth+1) })
}

// innermostMacro tries the macro in which the expression is spelled, for one that is used by another or passed to one.
func (r *reader) innermostMacro(n *dump.Node) *macro {
	m := r.macros.byFirst[r.spot(n.Begin.Spelling)]
	if m == nil || r.spot(n.End.Spelling) != (spot{m.Begin.File, m.last.Offset}) {
		return nil
	}
	// N*N begins and ends as N does.
	uses := 0
	n.Walk(func(c *dump.Node) bool {
		if !isImplicit(c) && c.Begin.Spelling == n.Begin.Spelling && c.End.Spelling == n.End.Spelling {
			uses++
		}
		return true
	})
	if uses > 1 {
		return nil
	}
	return m
}

// isImplicit reports whether a node has no text but its operand's.
func isImplicit(n *dump.Node) bool {
	switch n.Kind {
	case "ImplicitCastExpr", "ConstantExpr", "ExprWithCleanups", "MaterializeTemporaryExpr", "CXXBindTemporaryExpr", "CXXConstructExpr":
		return true
	}
	return false
}
