package gridtest_test

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/grid/ptx"
)

// searchCUDA launches kernels of testdata/cuda, each in a stream of its own.
func searchCUDA(t *testing.T, threads int, names ...string) gridtest.Report {
	t.Helper()
	m, err := ptx.Load(os.DirFS("testdata/cuda"), "kernels.ptx")
	require.NoError(t, err)
	return gridtest.Explore(func(d *grid.Device) (err error) {
		fresh, out := grid.Alloc[int32](d, "fresh", 64), zeros(d, "out", 64)
		for _, name := range names {
			k, bad := m.Kernel(name, fresh, out)
			err = errors.Join(err, bad, d.NewStream().Launch(shape(1, threads), k))
		}
		err = errors.Join(err, d.Synchronize(t.Context()))
		out.Download()
		return err
	}, gridtest.Runs(16), impatient)
}

func TestCUDAFollowsGarbageThroughRegisters(t *testing.T) {
	for _, name := range []string{"selected", "masked", "overwritten", "wideHead"} {
		assert.Equal(t, gridtest.Report{Runs: 16}, searchCUDA(t, 32, name), name)
	}
	for name, says := range map[string]string{
		"wideTail": `(?s)"fresh"\[2\].*reaches the result in "out".*int4 v =.*v.x \+ v.z.*cudaMemset`,
		"badMask":  `reaches the result in "out"`,
		"summed":   `(?s)on "tile".*reaches the result.*__syncthreads\(\)`,
		"address":  `decides an address`,
		"branch":   `(?s)decides a branch.*if \(edge\(\) > 1\)`,
	} {
		r := searchCUDA(t, 32, name)
		if assert.Equal(t, []string{"error: uninitialised read"}, kinds(r), name) {
			assert.Regexp(t, says, r.Findings[0].Error(), name)
		}
	}
}

func TestCUDAThatEndsAndThatMayNot(t *testing.T) {
	for _, name := range []string{"neighbours", "timeout"} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, gridtest.Report{Runs: 16}, searchCUDA(t, 2, name)) })
	}
	for _, name := range []string{"ownVolatile", "churn", "awaitFlag"} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, []string{"error: no progress"}, kinds(searchCUDA(t, 2, name))) })
	}
	assert.Equal(t, []string{"warning: no progress"}, kinds(searchCUDA(t, 2, "awaitFlag", "signalFlag")))
}
