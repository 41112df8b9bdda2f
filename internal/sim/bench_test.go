package sim_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
)

// BenchmarkEngine times the simulator without its checkers, over a few seeds.
func BenchmarkEngine(b *testing.B) {
	for _, variant := range []struct {
		name string
		opts []grid.Option
	}{{"strict", nil}, {"hardware", []grid.Option{hardware}}, {"lockstep", []grid.Option{kepler}}} {
		for _, c := range kernels.Core {
			job := c.New(c.Simulated)
			b.Run(variant.name+"/"+c.Name, func(b *testing.B) {
				for seed := uint64(0); b.Loop(); seed++ {
					d := newDevice(b, seed%8, variant.opts...)
					k, output := job.Upload(d)
					require.NoError(b, d.Launch(job.Config, k))
					require.NoError(b, job.Check(output()))
					require.NoError(b, d.Close())
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*job.Threads()), "ns/thread")
			})
		}
	}
}
