package cuda_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/constmem"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/grid/ptx"
	"github.com/simt/simt/internal/translate/cuda"
	"github.com/simt/simt/internal/translate/cuda/testdata/library"
)

func TestOnlyWhatNeverChangesIsPromised(t *testing.T) {
	params := export(t, "library.Writes", cuda.Options{Tuned: true}).Params
	require.Len(t, params, 22)
	for _, p := range params {
		assert.Equal(t, strings.HasPrefix(p.Path, ".read"), p.ReadOnly, p.Path)
		assert.Equal(t, p.Path == ".small", p.Small, p.Path)
	}
	for _, p := range export(t, "library.Consumer", cuda.Options{Tuned: true}).Params {
		assert.False(t, p.ReadOnly, p.Path)
	}
}

func TestAFieldMayChangeUnderAnotherTypesName(t *testing.T) {
	file := export(t, "library.Renamed", cuda.Options{Tuned: true})
	assert.False(t, file.Params[1].Small)
	assert.NotContains(t, file.Source, "__grid_constant__")
}

func TestNoWriteToTheHostsMemoryIsLost(t *testing.T) {
	all, err := kernels()
	require.NoError(t, err)
	for _, name := range []string{"library.ThroughReceiver", "library.ThroughField"} {
		i := slices.IndexFunc(all, func(k *cuda.Kernel) bool { return k.Name == name })
		_, err := all[i].Export(cuda.Options{Engine: true})
		assert.ErrorContains(t, err, "would not see this write to k.out[t.Rank()]")
	}
	assert.False(t, export(t, "library.ToCopies", cuda.Options{Engine: true}).Params[0].ReadOnly, "it must be copied back")
	assert.Contains(t, export(t, "library.ThroughHelper", cuda.Options{Engine: true}).Source, `if (!(unchanged(k.sum, sum))) trap("a write to the kernel's field sum `)
}

func TestSomeKernelsHaveNoTunedEntry(t *testing.T) {
	assert.Empty(t, export(t, "library.Filter", cuda.Options{Tuned: true, Check: true}).Tuned)
	assert.Empty(t, export(t, "library.GridSync", cuda.Options{Tuned: true}).Tuned)
}

func TestTuningReachesThePTXAndKeepsTheResults(t *testing.T) {
	dir := t.TempDir()
	compileWith(t, cuda.Options{Tuned: true}, []string{"library.Filter", "library.Brains"}, "-ptx", "-o", filepath.Join(dir, "all.ptx"))
	text, err := os.ReadFile(filepath.Join(dir, "all.ptx"))
	require.NoError(t, err)
	entry := func(name string) string {
		_, rest, found := strings.Cut(string(text), ".entry "+name+"(")
		require.True(t, found, name)
		body, _, _ := strings.Cut(rest, "\n}\n")
		return body
	}
	for _, want := range []string{".maxntid 64", ".minnctapersm 2", "fma.rn.f32", `.pragma "nounroll"`} {
		assert.Contains(t, entry("Filter"), want)
		assert.Contains(t, entry("Filter_tuned"), want)
	}
	for _, want := range []string{"ld.const.f32", "ld.global.nc.f32", "ld.global.nc.u8"} {
		assert.NotContains(t, entry("Filter"), want)
		assert.Contains(t, entry("Filter_tuned"), want)
	}
	assert.Regexp(t, `(div|rem)\.[su]64`, entry("Filter"))
	assert.NotRegexp(t, `(div|rem)\.[su]64|\.local|setp\.\w+\.[su]64`, entry("Filter_tuned"))
	assert.Regexp(t, `shared_tile\w*\[256\]`, string(text))
	assert.Contains(t, entry("Brains"), "fma.rn.bf16x2")
	assert.NotContains(t, entry("Brains"), "f64")

	m, err := ptx.Load(os.DirFS(dir), "all.ptx")
	require.NoError(t, err)
	d := grid.NewDevice()
	defer d.Close()
	const n, width = 3 * library.FilterThreads, 33
	config, r := grid.Cover(n, library.FilterThreads), rand.New(rand.NewPCG(1, 2))
	launch := func(name string, args ...any) {
		k, err := m.Kernel(name, args...)
		require.NoError(t, err)
		require.NoError(t, d.Launch(config, k))
	}

	// Small whole numbers give the same sums, fused or not.
	taps, in, codes := []float32{3, -1, 2}, make([]float32, n), make([]library.Codes, n/width+1)
	for i := range in {
		in[i], codes[i/width].Of[i%width] = float32(r.IntN(100)), int8(r.IntN(100))
	}
	k := &library.Filter{
		Taps: constmem.Upload(d, "taps", taps), In: grid.Upload(d, "in", in), Out: grid.Alloc[float32](d, "out", n),
		Codes: grid.Upload(d, "codes", codes), Width: width,
	}
	require.NoError(t, d.Launch(config, k))
	bank, err := ptx.Global[float32](m, d, "simt_constants")
	require.NoError(t, err)
	require.NoError(t, bank.Slice(4, 7).CopyFrom(taps))
	for name, first := range map[string]any{"Filter": grid.Upload(d, "taps", taps), "Filter_tuned": int64(16)} {
		out := grid.Alloc[float32](d, "out", n)
		launch(name, first, int64(len(taps)), k.In, int64(n), out, int64(n), k.Codes, int64(len(codes)), int64(width))
		assert.Equal(t, k.Out.Download(), out.Download(), name)
	}

	pairs := make([]half.BFloat16x2, 3*n)
	special := []half.BFloat16{0, 0x8000, 1, 0x7f80, 0xff80, 0x7fc0, 0x3f80, 0x3f81}
	for i := range pairs {
		pairs[i] = half.BFloat16x2{X: half.BFloat16(0x3c00 + r.IntN(0x600)), Y: half.BFloat16(r.Uint32())}
		if i < len(pairs)/2 {
			pairs[i] = half.BFloat16x2{X: special[r.IntN(len(special))], Y: special[r.IntN(len(special))]}
		}
	}
	brains := &library.Brains{In: grid.Upload(d, "pairs", pairs), Out: grid.Alloc[half.BFloat16x2](d, "out", 8*n)}
	require.NoError(t, d.Launch(config, brains))
	out := grid.Alloc[half.BFloat16x2](d, "out", 8*n)
	launch("Brains_tuned", brains.In, int64(3*n), out, int64(8*n))
	assert.Equal(t, brains.Out.Download(), out.Download())
}
