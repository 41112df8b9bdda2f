package production_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/bench/production"
	"github.com/simt/simt/grid"
)

// Without generated code, all the ways are one.
func TestEveryWayAgrees(t *testing.T) {
	for _, c := range production.Cases {
		t.Run(c.Name, func(t *testing.T) {
			job := c.New(c.Tiny)
			run := func(options ...grid.Option) []byte {
				d := grid.NewDevice(options...)
				defer d.Close()
				k, output := job.Upload(d)
				require.NoError(t, d.Launch(job.Config, k))
				return output()
			}
			want := run(grid.WithoutCompiled())
			require.NoError(t, job.Check(want))
			assert.Error(t, job.Check(make([]byte, len(want))))
			for _, v := range []grid.Vectors{grid.AVX512, grid.AVX2, grid.NEON} {
				if v.Available() {
					assert.Equal(t, want, run(grid.WithVectors(v)), v)
				}
			}
			assert.Equal(t, want, run(grid.WithoutVectors()), "compiled, without vector code")
		})
	}
}
