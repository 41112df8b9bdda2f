package main

import (
	"bytes"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestKernelIsRaceFree(t *testing.T) {
	data := randomBytes(bins*perThread + 77)
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		r, err := count(d, bytes.NewReader(data), len(data)+1)
		require.NoError(t, err)
		assert.EqualValues(t, bytes.Count(data, []byte{7}), r.counts[7])
	}, gridtest.Archs(), gridtest.Runs(1))
}

func TestCompiledCodeAgrees(t *testing.T) {
	data := randomBytes(3*bins*perThread + 77)
	agree.Results(t, func(d *grid.Device) ([bins]uint64, error) {
		r, err := count(d, bytes.NewReader(data), len(data))
		return r.counts, err
	})
	agree.Faults(t, grid.Cover(bins, bins), func(d *grid.Device) grid.Kernel {
		return &histogram{grid.Upload(d, "data", data), agree.Zeros[uint64](d, 100)}
	})
}

func TestCountsAcrossChunks(t *testing.T) {
	const chunk = 3 * bins * perThread
	d := grid.NewDevice()
	defer d.Close()
	for _, n := range []int{0, 1, 255, bins*perThread + 1, chunk - 1, chunk, 2*chunk + 1} {
		data := randomBytes(n)
		r, err := count(d, iotest.HalfReader(bytes.NewReader(data)), chunk)
		require.NoError(t, err)
		assert.EqualValues(t, n, r.bytes)
		assert.EqualValues(t, bytes.Count(data, []byte{200}), r.counts[200])
	}
	_, err := count(d, iotest.ErrReader(io.ErrClosedPipe), chunk)
	require.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	report := func(content string) string {
		path := filepath.Join(dir, "input")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		var out strings.Builder
		require.NoError(t, run(&out, path))
		return out.String()
	}
	assert.Regexp(t, `8 bytes, 4 different values\s+.*\n0x61 'a' +4 +50.0% +#{20}\n0x0a '\\n' +2 .*\n0x62 'b' +1 .*\n0xff +1 `, report("a\naba\xffa\n"))
	assert.Contains(t, report("a"), "so few bytes")
	assert.Contains(t, report(""), "empty")
	require.ErrorIs(t, run(io.Discard, filepath.Join(dir, "missing")), fs.ErrNotExist)
	require.ErrorContains(t, run(io.Discard, dir), dir)
}
