package examples_test

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The guide must name every function of the first packages, and may name those of the others.
var (
	devicePackages = []string{"../atomics", "../fence", "../sharedmem", "../constmem", "../grid/warp", "../grid/async", "../grid/coop", "../grid/algo", "../grid/devmath", "../grid/half", "../grid/fp8", "../grid/mma", "../grid/wmma", "../grid/tgmath", "../grid/vec"}
	otherPackages  = []string{"../grid", "../grid/texture", "../hostmap", "math"}
)

// variables are the guide's short names for values of these types.
var variables = map[string]string{
	"t": "grid.Thread", "d": "grid.Device", "s": "grid.Stream", "e": "grid.Event", "b": "grid.Buffer",
	"m": "grid.Member", "tile": "coop.Tile", "h": "half.Float16", "h2": "half.Float16x2", "v": "vec.Vec3",
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// declared returns the packages' names, such as grid.Dim and grid.Thread.Lane, and whether each is a function.
func declared(t *testing.T, paths ...string) map[string]bool {
	names := map[string]bool{}
	for _, p := range paths {
		pkg, err := build.Import(p, ".", 0)
		require.NoError(t, err)
		for _, name := range pkg.GoFiles {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			ast.FileExports(file)
			declare(names, path.Base(p)+".", file)
		}
	}
	return names
}

func declare(names map[string]bool, prefix string, in ast.Node) {
	ast.Inspect(in, func(n ast.Node) bool {
		var plain []*ast.Ident
		switch n := n.(type) {
		case *ast.FuncDecl:
			names[prefix+receiver(n)+n.Name.Name] = n.Recv == nil
		case *ast.TypeSpec:
			plain = append(plain, n.Name)
			declare(names, prefix+n.Name.Name+".", n.Type)
		case *ast.ValueSpec:
			plain = n.Names
		case *ast.Field:
			plain = n.Names
		default:
			return true
		}
		for _, id := range plain {
			names[prefix+id.Name] = false
		}
		return false
	})
}

// receiver returns the name of a method's type, and a dot.
func receiver(f *ast.FuncDecl) string {
	if f.Recv != nil {
		for n := range ast.Preorder(f.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name + "."
			}
		}
	}
	return ""
}

func TestTheGuideAndTheLibraryHaveTheSameNames(t *testing.T) {
	names, mentioned := declared(t, append(otherPackages, devicePackages...)...), map[string]bool{}
	prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(read(t, "../docs/porting.md"), "")
	for _, m := range regexp.MustCompile(`\b([a-z]\w*)((?:\.[A-Z]\w*)+)`).FindAllStringSubmatch(prose, -1) {
		name := strings.Replace(m[0], "devmath.Up.", "devmath.Rounding.", 1)
		if typ, ok := variables[m[1]]; ok {
			name = typ + m[2]
		}
		_, exists := names[name]
		assert.True(t, exists || name == "unsafe.Sizeof", "the guide names %s, which does not exist", m[0])
		mentioned[name] = true
	}
	for name, isFunction := range declared(t, devicePackages...) {
		assert.True(t, mentioned[name] || !isFunction, "the guide does not name %s", name)
	}
}

func TestTheGuideAndTheREADMEShowCodeThatRuns(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, "../docs/porting.md")+read(t, "../README.md"), -1)
	require.NotEmpty(t, blocks)
	examples := read(t, "dot_test.go") + read(t, "pointers_test.go") + read(t, "templates_unsafe_test.go") +
		read(t, "ported/blur.go") + read(t, "reverse_test.go")
	for _, block := range blocks {
		assert.Contains(t, examples, block[1])
	}
}
