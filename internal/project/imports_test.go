package project

import (
	"go/ast"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/go/packages"
)

// layers lists the module from the bottom up. A package belongs to the longest entry that it lies under, and may
// import its own layer and those below. docs/architecture.md draws this.
var layers = [][]string{
	{"internal/op", "internal/longtest", "internal/memo", "internal/cformat"},
	{"internal/core"},
	{"internal/source", "internal/tensor", "internal/texel"},
	{"internal/engine"},
	{"internal/observe"},
	{"internal/setup"},
	{"grid"},
	{"internal/bridge"},
	{"internal/observe/viewer"}, // it draws grid's findings, which users may have stored and read back
	{"grid/", "atomics", "constmem", "fence", "hostmap", "sharedmem", "internal/gpualgo", "internal/ptx"},
	{"internal/translate", "examples", "bench", "."},
	{"internal/teach"},
	{"cmd", "internal/project"},
}

// layerOf returns -1 for a package that has none.
func layerOf(dir string) int {
	layer, longest := -1, 0
	for i, entries := range layers {
		for _, e := range entries {
			if (under(dir, e) || strings.HasSuffix(e, "/") && strings.HasPrefix(dir, e)) && len(e) > longest {
				layer, longest = i, len(e)
			}
		}
	}
	return layer
}

// reach returns the import paths of all that p depends on.
func reach(p *packages.Package) (paths []string) {
	for dep := range packages.Postorder([]*packages.Package{p}) {
		if dep != p {
			paths = append(paths, dep.PkgPath)
		}
	}
	return paths
}

// runtimeModules are the only others that a user's program comes to depend on.
var runtimeModules = []string{"github.com/klauspost/cpuid/v2", "golang.org/x/sys", "go.uber.org/atomic"}

// demangler is one more, for a program that loads PTX.
const demangler = "github.com/ianlancetaylor/demangle"

// purego is one more, for a program that opens a GPU.
const purego = "github.com/ebitengine/purego"

func TestImports(t *testing.T) {
	for _, p := range load(t, packages.NeedImports|packages.NeedDeps, "./...") {
		dir, _ := dirOf(p.PkgPath)
		assert.NotEqual(t, -1, layerOf(dir), "%s is in no layer", dir)
		for path := range p.Imports {
			if imported, ok := dirOf(path); ok {
				assert.LessOrEqual(t, layerOf(imported), layerOf(dir), "%s imports %s, which lies above it", dir, imported)
				// PTX reaches an engine only through core, as Go kernels do.
				assert.False(t, under(dir, "internal/ptx") && under(imported, "internal/engine", "internal/observe"), "%s imports %s", dir, imported)
			}
		}
		for _, path := range reach(p) {
			dep, ours := dirOf(path)
			host, _, _ := strings.Cut(path, "/")
			forbidden := false
			switch {
			case under(dir, "internal/op", "internal/core"):
				forbidden = path == "go/parser"
			case dir == "internal/engine/native":
				forbidden = dep == "internal/engine/sim"
			case dir == "internal/engine/sim":
				forbidden = dep == "internal/engine/native"
			case under(dir, "grid/ptx", "grid/porttest") && path == demangler:
			case dir == "grid/gpu" && under(path, purego):
			case under(dir, library...):
				forbidden = !ours && strings.Contains(host, ".") && !under(path, runtimeModules...)
			}
			assert.False(t, forbidden, "%s depends on %s", dir, path)
		}
	}
}

func TestUnsafeStaysInFilesNamedForIt(t *testing.T) {
	for _, p := range load(t, packages.NeedImports|packages.NeedFiles|packages.NeedSyntax, "./...") {
		for _, file := range p.Syntax {
			name := p.Fset.File(file.Pos()).Name()
			usesUnsafe := slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return i.Path.Value == strconv.Quote("unsafe") })
			if usesUnsafe && !ast.IsGenerated(file) {
				assert.Contains(t, filepath.Base(name), "unsafe", name)
			}
		}
	}
}
