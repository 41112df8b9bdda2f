package kernels_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
)

func run(t *testing.T, job *kernels.Job, opts ...grid.Option) []byte {
	t.Helper()
	d := grid.NewDevice(opts...)
	defer d.Close()
	k, output := job.Upload(d)
	require.NoError(t, d.Launch(job.Config, k))
	return output()
}

func TestEveryWayAgrees(t *testing.T) {
	for _, c := range slices.Concat(kernels.Core, kernels.More, []kernels.Case{kernels.Launch}) {
		t.Run(c.Name, func(t *testing.T) {
			job := c.New(c.Tiny)
			want := run(t, job, grid.WithoutCompiled())
			require.NoError(t, job.Check(want))
			for _, v := range []grid.Vectors{grid.AVX512, grid.AVX2, grid.NEON} {
				if v.Available() {
					assert.Equal(t, want, run(t, job, grid.RequireCompiled(), grid.WithVectors(v)), v)
				}
			}
			assert.Equal(t, want, run(t, job, grid.RequireCompiled(), grid.WithoutVectors()), "compiled, without vector code")
		})
	}
}

func TestCheckSeesWrongOutput(t *testing.T) {
	for _, c := range slices.Concat(kernels.Core, kernels.More) {
		job := c.New(c.Tiny)
		assert.Error(t, job.Check(make([]byte, job.OutBytes)), c.Name)
		assert.Error(t, job.Check(nil), c.Name)
	}
}
