package conform

import (
	"context"
	"flag"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/ptx"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/observe/record"
)

var (
	roundTrip = flag.String("roundtrip", "../../../examples/lastblock", "the `packages` whose kernels TestExportsRunAsPTX takes")
	nvccFlag  = flag.String("roundtrip.nvcc", "-lineinfo", "how it compiles them: -lineinfo or -G")
)

// The kernels that the packages' tests launch go to CUDA, through nvcc, and back in as PTX, which stands in for the GPU.
// Where the checkers pass the Go original, they must pass its PTX too, and the results must agree.
func TestExportsRunAsPTX(t *testing.T) {
	longtest.Only(t)
	if _, err := exec.LookPath("nvcc"); err != nil {
		t.Skip("it needs nvcc")
	}
	dir := t.TempDir()
	require.NoError(t, Record(dir, strings.Fields(*roundTrip), RecordOptions{Launches: 2, Seeds: enoughRuns, Budget: 2 * time.Second}, io.Discard))
	kernels, err := readManifest(dir)
	require.NoError(t, err)
	compared := 0
	for _, k := range kernels {
		if len(k.Launches) == 0 {
			continue
		}
		t.Run(k.Name, func(t *testing.T) {
			nvcc := exec.Command("nvcc", "-ptx", "-std=c++17", "-arch=sm_90", *nvccFlag, k.File+".cu")
			nvcc.Dir = dir
			output, err := nvcc.CombinedOutput()
			require.NoError(t, err, "%s", output)
			m, err := ptx.Load(os.DirFS(dir), k.File+".ptx")
			require.NoError(t, err)

			var jobs []*job
			for _, file := range k.Launches {
				l, err := readLaunch(dir, file)
				require.NoError(t, err)
				j := &job{Launch: l}
				if jobs = append(jobs, j); l.Problem != "" || len(l.Findings) > 0 {
					continue
				}
				j.outcomes = append(j.outcomes, repeat(t, m, k, l))
				if l.Simulated > 0 { // or else it is too large
					j.outcomes = append(j.outcomes, repeat(t, m, k, l, grid.Simulate(1)))
				}
				compared++
			}
			v, notes := judgeKernel(k, jobs, 1e-4)
			t.Log(v, notes)
			assert.NotEqual(t, failed, v)
		})
	}
	assert.Positive(t, compared)
}

func repeat(t *testing.T, m *ptx.Module, k kernel, l *record.Launch, opts ...grid.Option) record.Outcome {
	d := grid.NewDevice(append(opts, grid.WithOutput(io.Discard))...)
	defer d.Close()
	var memories []grid.Buffer[byte]
	for _, memory := range l.Memories {
		memories = append(memories, grid.Upload(d, memory.Name, memory.Before))
	}
	var args []any
	for _, a := range l.Args {
		if a.Value != nil {
			args = append(args, a.Value)
		} else {
			args = append(args, memories[a.Memory].Offset(a.Offset))
		}
	}
	kernel, err := m.Kernel(k.Entry, args...)
	require.NoError(t, err)
	c := grid.Config{Grid: grid.Dim3(l.Config.Grid), Block: grid.Dim3(l.Config.Block), SharedBytes: l.Config.SharedBytes, Cooperative: l.Config.Cooperative}
	require.NoError(t, d.LaunchContext(context.Background(), c, kernel))
	outcome := record.Outcome{Runs: 1}
	for _, memory := range memories {
		outcome.After = append(outcome.After, memory.Download())
	}
	return outcome
}
