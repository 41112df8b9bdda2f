package lower

import (
	"errors"
	"flag"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/emit"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/passes"
	"github.com/simt/simt/internal/translate/front"
)

var update = flag.Bool("update", false, "rewrite testdata/examples/examples.ir")

// measured are packages of small functions, whose costs Go's compiler is asked for.
var measured = []string{op.Module + "/grid/devmath", op.Module + "/grid/half", op.Module + "/grid/vec"}

var load = sync.OnceValues(func() (*front.Program, error) {
	patterns := []string{"./testdata/examples", "./testdata/operations", "./testdata/reports"}
	return front.Load(front.Config{}, append(patterns, measured...)...)
})

// kernelsOf returns the kernels of one package of testdata.
func kernelsOf(t *testing.T, name string) (prog *front.Program, kernels []*front.Kernel) {
	prog, err := load()
	require.NoError(t, err)
	all, err := prog.Kernels()
	require.NoError(t, err)
	for _, k := range all {
		if k.Run.Pkg.Name == name {
			kernels = append(kernels, k)
		}
	}
	require.NotEmpty(t, kernels)
	return prog, kernels
}

// ownSource lets a kernel depend on its own package alone, and on package coop, which makes barriers.
type ownSource struct{ *types.Package }

func (s ownSource) Check(obj types.Object) error {
	if obj.Pkg() != s.Package && obj.Pkg().Name() != "coop" {
		return errors.New("its source is not read")
	}
	return nil
}

func lowered(prog *front.Program, k *front.Kernel) (*Result, error) {
	return Kernel(prog, k, nil, ownSource{k.Run.Pkg.Types})
}

func TestExamples(t *testing.T) {
	prog, kernels := kernelsOf(t, "examples")
	var got strings.Builder
	for _, k := range kernels {
		r, err := lowered(prog, k)
		require.NoError(t, err)
		require.NoError(t, ir.Verify(r.Kernel, ir.OneThread), k.Name())
		fmt.Fprintf(&got, "// %s\n%v\n", k.Name(), r.Kernel)
	}
	const golden = "testdata/examples/examples.ir"
	if *update {
		require.NoError(t, os.WriteFile(golden, []byte(got.String()), 0o666))
	}
	want, err := os.ReadFile(golden)
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(string(want), "\r\n", "\n"), got.String())
}

// A new row of the table needs a call in testdata/operations, which then goes through the whole compiler.
func TestEveryOperationIsCompiled(t *testing.T) {
	prog, kernels := kernelsOf(t, "operations")
	pkg := kernels[0].Run.Pkg
	called := map[op.ID]bool{}
	for _, obj := range pkg.TypesInfo.Uses {
		if fn, ok := obj.(*types.Func); ok {
			called[front.OpOf(fn.Origin())] = true
		}
	}
	for id := range op.All() {
		assert.True(t, called[id], "testdata/operations does not call %v", id)
	}

	for _, k := range kernels {
		r, err := lowered(prog, k)
		require.NoError(t, err)
		passes.Run(r.Kernel)
		file := emit.NewFile(pkg.Types, func(string) bool { return false }, nil)
		setup := file.Kernel(r.Kernel, func(token.Pos, *ir.Caller) int { return 0 })
		_, err = file.Bytes("", "func _(b *genv1.Block) func() {\n"+setup.Text+"}\n")
		require.NoError(t, err)
	}
}

func TestReportsGiveTheLineAndTheReason(t *testing.T) {
	prog, kernels := kernelsOf(t, "reports")
	got := map[int]string{}
	for _, k := range kernels {
		r, err := lowered(prog, k)
		if d, ok := errors.AsType[*front.Diagnostic](err); ok {
			got[d.Pos.Line] += "refused: " + d.Message
			continue
		}
		require.NoError(t, err)
		for _, d := range r.Doubts {
			line := prog.Fset.Position(d.Pos).Line
			got[line] += "in doubt: " + d.Why
			if d.Product.IsValid() {
				got[line] += "; its product is " + strconv.Itoa(line-prog.Fset.Position(d.Product).Line) + " lines up"
			}
		}
	}

	src, err := os.ReadFile("testdata/reports/reports.go")
	require.NoError(t, err)
	wanted := regexp.MustCompile(`// (refused: |in doubt: )(.*\S)`)
	for i, line := range strings.Split(string(src), "\n") {
		if m := wanted.FindStringSubmatch(line); m != nil {
			assert.Regexp(t, "^"+m[1]+".*"+regexp.QuoteMeta(m[2]), got[i+1], "line %d", i+1)
		} else {
			assert.Empty(t, got[i+1], "line %d", i+1)
		}
	}
}
