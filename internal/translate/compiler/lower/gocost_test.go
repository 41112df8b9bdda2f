package lower

import (
	"go/ast"
	"go/types"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/front"
)

// A release of Go that counts differently fails here, before it can change a kernel's last bits.
func TestCostsHoldThoseOfGosCompiler(t *testing.T) {
	longtest.Only(t)
	prog, _ := kernelsOf(t, "examples")
	l := &lowerer{prog: prog, costs: map[*front.Func]cost{}}
	verdict := regexp.MustCompile(`([\w.]+\.go:\d+):\d+: can(?:not)? inline ([^ ]+?):? ` +
		`(?:with|function too complex:) cost (\d+)`)
	closure := regexp.MustCompile(`\.func\d|-range\d|wrap\d`)
	compared, decided := 0, 0
	for _, pkg := range prog.Roots {
		out, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m=2", pkg.PkgPath).CombinedOutput()
		require.NoError(t, err, "%s", out)
		costs := map[string]int{}
		for _, m := range verdict.FindAllStringSubmatch(string(out), -1) {
			// The instance of a generic function is a wrapper on the same line, and comes after the function.
			if _, seen := costs[m[1]]; !seen && !closure.MatchString(m[2]) {
				costs[m[1]], _ = strconv.Atoi(m[3])
			}
		}
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				fn, ok := decl.(*ast.FuncDecl)
				if !ok {
					continue
				}
				pos := prog.Fset.Position(fn.Pos())
				actual, ok := costs[filepath.Base(pos.Filename)+":"+strconv.Itoa(pos.Line)]
				if !ok {
					continue
				}
				c := l.goCost(prog.Source(pkg.TypesInfo.Defs[fn.Name].(*types.Func)))
				actual = min(actual, tooCostly)
				assert.True(t, c.least <= actual && actual <= c.most,
					"%v: %s costs %d, not %v", pos, fn.Name, actual, c)
				if compared++; c.least == tooCostly || c.most < tooCostly {
					decided++
				}
			}
		}
	}
	assert.Greater(t, decided, 30, "of %d functions", compared)
}
