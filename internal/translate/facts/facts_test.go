package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/translate/front"
)

var load = sync.OnceValues(func() (*front.Program, error) { return front.Load(front.Config{}, "./testdata/uses") })

// sample returns the one file of testdata/uses, and what each of its lines wants, by line.
func sample(t *testing.T) (*front.Program, Code, *ast.File, map[int]string) {
	t.Helper()
	prog, err := load()
	require.NoError(t, err)
	file, want := prog.Roots[0].Syntax[0], map[int]string{}
	for _, g := range file.Comments {
		if text, ok := strings.CutPrefix(g.Text(), "want "); ok {
			want[prog.Fset.Position(g.Pos()).Line] = strings.TrimSpace(text)
		}
	}
	return prog, Code{Info: prog.Roots[0].TypesInfo}, file, want
}

func words(names string, flags ...bool) string {
	var set []string
	for i, name := range strings.Fields(names) {
		if flags[i] {
			set = append(set, name)
		}
	}
	if len(set) == 0 {
		return "nothing"
	}
	return strings.Join(set, " ")
}

func TestUsesAndEffects(t *testing.T) {
	prog, code, file, want := sample(t)
	vars := Scan(code.Info, file)
	effects := &Effects{Program: prog, Variables: vars}
	got := map[int]string{}
	note := func(pos token.Pos, text string) {
		if line := prog.Fset.Position(pos).Line; want[line] != "" && got[line] == "" {
			got[line] = text
		}
	}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.Ident:
			if v, ok := code.Info.Defs[n].(*types.Var); ok {
				u := vars.Of(v)
				assert.Equal(t, u.Assigned || u.Addressed, u.Changed, n.Name)
				note(n.Pos(), words("assigned addressed replaced aliased captured lent",
					u.Assigned, u.Addressed, u.Replaced, u.Aliased, u.Captured, len(u.Lent) > 0))
			}
		case *ast.AssignStmt:
			if id, ok := n.Lhs[0].(*ast.Ident); ok && id.Name == "_" {
				e := effects.Of(code, n.Rhs[0])
				note(n.Pos(), words("loads stores reads writes",
					e&ReadsMemory != 0, e&WritesMemory != 0, e&ReadsVariables != 0, e&WritesVariables != 0))
			}
		}
	}
	assert.Equal(t, want, got)
}

func TestConflicts(t *testing.T) {
	assert.True(t, ReadsVariables.Conflicts(WritesVariables))
	assert.True(t, WritesMemory.Conflicts(WritesMemory))
	assert.False(t, ReadsMemory.Conflicts(ReadsMemory))
	assert.False(t, WritesMemory.Conflicts(ReadsVariables|WritesVariables))
}
