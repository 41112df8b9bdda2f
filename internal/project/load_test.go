package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/simt/simt/internal/op"
)

const root = "../.."

func load(t *testing.T, mode packages.LoadMode, patterns ...string) []*packages.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Dir: root, Mode: packages.NeedName | mode}, patterns...)
	require.NoError(t, err)
	for _, p := range loaded {
		require.Empty(t, p.Errors)
	}
	return loaded
}

// dirOf returns a package's directory within the module, and false for another module's package.
func dirOf(path string) (string, bool) {
	if path == op.Module {
		return ".", true
	}
	return strings.CutPrefix(path, op.Module+"/")
}

// under reports whether dir is one of trees, or lies below one.
func under(dir string, trees ...string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return dir == tree || strings.HasPrefix(dir, tree+"/") })
}

// library holds the packages that users import.
var library = []string{"atomics", "constmem", "fence", "grid", "hostmap", "sharedmem"}
