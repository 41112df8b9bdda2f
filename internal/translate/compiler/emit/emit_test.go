package emit

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

func newWriter(vars ...*ir.Var) *writer {
	file := NewFile(types.NewPackage("example.com/p", "p"), func(name string) bool { return name == "max" }, nil)
	w := &writer{
		File: file, k: &ir.Kernel{}, site: func(pos token.Pos, _ *ir.Caller) int { return int(pos) }, rank: "id",
		names: map[*ir.Var]string{}, read: map[*ir.Var]bool{}, constants: map[*ir.Var]constness{},
	}
	for _, v := range vars {
		w.declare(v)
		w.read[v] = true
	}
	return w
}

func TestExpressions(t *testing.T) {
	float, small := types.Typ[types.Float32], types.Typ[types.Uint8]
	x, y, known := &ir.Var{Name: "x", T: float}, &ir.Var{Name: "y", T: float}, &ir.Var{Name: "known", T: float}
	i, u := &ir.Var{Name: "i", T: ir.Int}, &ir.Var{Name: "u", T: small}
	w := newWriter(x, y, known, i, u)
	w.constants[known] = mayBeAny
	c := func(v float64) ir.Expr { return ir.NewFloat(v, float) }
	quotient := func(x, y ir.Expr) ir.Expr { return ir.NewBinary(token.QUO, x, y) }

	for want, e := range map[string]ir.Expr{
		// No product is left for Go to fuse, but those that must be.
		"float32(x * y) + x":                             ir.Add(ir.Mul(x, y), x),
		"float32(x * y / 4) - x":                         ir.Sub(quotient(ir.Mul(x, y), c(4)), x),
		"float32(x / float32(y * y))":                    quotient(x, ir.Mul(y, y)),
		"int(x * y)":                                     ir.NewConvert(ir.Mul(x, y), ir.Int),
		"genv1.MulAdd(x, 0.1, y)":                        ir.NewCall(ir.MulAdd, float, x, c(0.1), y),
		"genv1.SubMul(x, genv1.Variable(known), y)":      ir.NewCall(ir.SubMul, float, x, known, y),
		"genv1.MulSub(x, genv1.Variable(float32(2)), y)": ir.NewCall(ir.MulSub, float, x, c(2), y),

		// Go's constants are exact, and have no -0, no infinity and no wrapping.
		"-genv1.Dynamic(float32(0))":             ir.NewUnary(token.SUB, c(0)),
		"float32(genv1.Dynamic(float32(1)) / 0)": quotient(c(1), c(0)),
		"uint8(genv1.Dynamic(float32(1.5)))":     ir.NewConvert(c(1.5), small),
		"uint8(1) << i":                          ir.NewBinary(token.SHL, &ir.Const{Value: constant.MakeInt64(1), T: small}, i),

		"(i + 1) * (i - 2)":  ir.Mul(ir.Add(i, ir.NewInt(1)), ir.Sub(i, ir.NewInt(2))),
		"uint(i) >= 4":       ir.Not(ir.NewWithin(i, ir.NewInt(4))),
		"bits.OnesCount8(u)": ir.NewCall(ir.BitsOnesCount, ir.Int, u),
		"bits.Len(uint(i))":  ir.NewCall(ir.BitsLen, ir.Int, ir.NewConvert(i, types.Typ[types.Uint])),
		"min(i, 3)":          ir.Min(i, ir.NewInt(3)),
		"genv1.Max(i, 3)":    ir.Max(i, ir.NewInt(3)), // the package has its own
	} {
		assert.Equal(t, want, w.Expr(e))
	}
}

// The test of whether a kernel's indices can wrap is such a chain.
func TestALongChainIsSpelledAtOnce(t *testing.T) {
	p := &ir.Var{Name: "p", T: ir.Bool}
	var chain ir.Expr = p
	for range 100 {
		chain = &ir.Binary{Op: token.LOR, X: chain, Y: p}
	}
	assert.Equal(t, strings.Repeat("p || ", 100)+"p", newWriter(p).Expr(chain))
}

func TestStatements(t *testing.T) {
	x, i := &ir.Var{Name: "x", T: types.Typ[types.Float32]}, &ir.Var{Name: "i", T: ir.Int}
	mem, buffer := &ir.Var{Name: "mem", T: ir.MemOf(ir.Int)}, &ir.Var{Name: "buffer", T: ir.Int}
	w := newWriter(x, i, mem, buffer)
	device := func(r ir.Routine, id op.ID, args ...ir.Expr) *ir.Op {
		return &ir.Op{Routine: r, Device: id, Args: args, Effect: ir.Polls, Site: 7}
	}
	for want, s := range map[string]ir.Stmt{
		"i *= i\n":             &ir.Assign{Dst: i, Src: ir.Mul(i, i)},
		"x = float32(x * x)\n": &ir.Assign{Dst: x, Src: ir.Mul(x, x)},

		"fence.Device(b.At(7, id))\n":                  device(ir.Library, op.FenceDevice),
		"b.At(7, id).Sleep(i)\n":                       device(ir.Library, op.Sleep, i),
		"i = buffer.Load(b.At(7, id), i)\n":            device(ir.Library, op.BufferLoad, buffer, i).Into(i),
		"b.At(7, id)\nbuffer.Slice(i, i)\n":            device(ir.Library, op.BufferSlice, buffer, i, i),
		"genv1.AtomicMin(mem.At(i), i)\n":              &ir.Update{Op: op.Min, Mem: mem, Index: i, Value: i},
		"b.At(7, id)\nb.Wait(i, genv1.Ballot, i, i)\n": device(ir.Park, op.WarpBallot, i, i, i),
		"f(i + 1, (-i).m)\n": ir.NewOp(ir.UserCode, ir.Writes).
			WithText("f(", ir.Add(i, ir.NewInt(1)), ", ", ir.NewUnary(token.SUB, i), ".m)"),
	} {
		assert.Equal(t, want, w.Stmt(s))
	}
}

// runtimeNames returns what package genv1 declares.
func runtimeNames(t *testing.T) map[string]bool {
	files, err := filepath.Glob("../../../../grid/genv1/*.go")
	require.NoError(t, err)
	names := map[string]bool{}
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.FuncDecl:
				names[n.Name.Name] = true
			case *ast.ValueSpec:
				names[n.Names[0].Name] = true
			}
		}
	}
	return names
}

func TestTheRuntimeHasAllThatIsSpelled(t *testing.T) {
	declared := runtimeNames(t)
	for r := ir.Library + 1; r < ir.Routines; r++ {
		if r != ir.VolatileElems { // which is no call
			assert.True(t, declared[routines[r].name], "routine %v", r)
		}
	}
	for f := ir.FuncMin; f < ir.FMA32; f++ {
		assert.True(t, f.Package() != ir.Runtime || declared[f.Name()], "function %v", f)
	}
	for id := range op.All() {
		takesThread(id) // panics at a class that it does not know
		switch name := id.Name(); {
		case id.Info().Meets != op.Alone:
			assert.True(t, declared[name], "genv1 has no constant for %v", id)
		case id.Info().Class == op.Atomic && id != op.Sub: // which is an addition
			assert.True(t, declared[name] || declared["Atomic"+name], "genv1 has no function for %v", id)
			assert.True(t, declared["Of"+name], "genv1 has no constant for %v", id)
		}
	}
}
