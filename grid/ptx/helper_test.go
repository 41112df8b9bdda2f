package ptx_test

import (
	"embed"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/ptx"
)

// Each PTX file in testdata begins with the command that makes it again.
//
//go:embed testdata
var files embed.FS

func load(t testing.TB, name string) *ptx.Module {
	t.Helper()
	m, err := ptx.Load(files, "testdata/"+name)
	require.NoError(t, err)
	return m
}

// eachBuild runs a test on a source's PTX, as compiled for debugging and as optimised.
func eachBuild(t *testing.T, source string, test func(t *testing.T, m *ptx.Module)) {
	for _, name := range []string{source + ".ptx", source + ".O.ptx"} {
		t.Run(name, func(t *testing.T) { test(t, load(t, name)) })
	}
}

// eachEngine runs a test natively and simulated.
func eachEngine(t *testing.T, test func(t *testing.T, d *grid.Device), opts ...grid.Option) {
	t.Run("native", func(t *testing.T) { test(t, device(t, opts...)) })
	t.Run("simulated", func(t *testing.T) { test(t, device(t, append(opts, grid.Simulate(1))...)) })
}

func everywhere(t *testing.T, source string, test func(t *testing.T, m *ptx.Module, d *grid.Device)) {
	eachBuild(t, source, func(t *testing.T, m *ptx.Module) {
		eachEngine(t, func(t *testing.T, d *grid.Device) { test(t, m, d) })
	})
}

func device(t testing.TB, opts ...grid.Option) *grid.Device {
	d := grid.NewDevice(opts...)
	t.Cleanup(func() { _ = d.Close() })
	return d
}

func block(threads int) grid.Config { return grid.Cover(threads, threads) }

func zeros[T any](d *grid.Device, name string, n int) grid.Buffer[T] {
	return grid.Upload(d, name, make([]T, n))
}

func launch(m *ptx.Module, d *grid.Device, c grid.Config, name string, args ...any) error {
	k, err := m.Kernel(name, args...)
	if err != nil {
		return err
	}
	return d.Launch(c, k)
}

// finding returns the first in err, which must be of a kind.
func finding(t testing.TB, err error, kind grid.Kind) (f grid.Finding) {
	t.Helper()
	require.ErrorAs(t, err, &f)
	require.Equal(t, kind, f.Kind, "%v", err)
	return f
}

// comments returns those on the lines of a finding's sites.
func comments(f grid.Finding) (all []string) {
	for _, s := range f.Sites {
		_, comment, _ := strings.Cut(s.Source, "// ")
		all = append(all, comment)
	}
	return all
}

const header = ".version 8.5\n.target sm_90\n.address_size 64\n"

func loadText(text string) (*ptx.Module, error) {
	return ptx.Load(fstest.MapFS{"k.ptx": {Data: []byte(text)}}, "k.ptx")
}

// kernelText returns a kernel k(out) whose body starts on the line after its declarations, with out in %rd0.
func kernelText(declarations, body string) string {
	return header + declarations + `.entry k(.param .u64 out) { .reg .pred %p<4>; .reg .b16 %rs<4>; .reg .b32 %r<8>; .reg .b64 %rd<8>; ld.param.u64 %rd0, [out];
` + body + "\n}\n"
}
