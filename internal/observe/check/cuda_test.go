package check_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/grid/ptx"
	"github.com/simt/simt/grid/texture"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

//go:generate go run ../../../cmd/simt ptx testdata/mistakes.cu

// A cudaMistake is a launch of a kernel of mistakes.cu, and what some finding must say.
type cudaMistake struct {
	kernel          string
	blocks, threads int
	says            string
	// twist, if set, changes the launch or the host's part.
	twist func(d *grid.Device, c *grid.Config, x grid.Buffer[int32], k grid.Kernel) error
	arch  grid.Arch
}

var cudaMistakes = []cudaMistake{
	{kernel: "reverse", blocks: 1, threads: 64, says: `"tile"\[\d+\] in kernel demo::reverse<64>.*called from +mistakes.cu:12.*call __syncthreads\(\) between mistakes.cu:12 and mistakes.cu:13`},
	{kernel: "noBarrierInLoop", blocks: 1, threads: 128, says: `call __syncthreads\(\) at the end of the loop's body \(before mistakes.cu:26\), where`},
	{kernel: "noWarpBarrier", blocks: 1, threads: 32, says: `call __syncwarp\(\) between`},
	{kernel: "lostUpdate", blocks: 2, threads: 2, says: `such as atomicAdd`},
	{kernel: "narrowScope", blocks: 2, threads: 1, says: `use atomicAdd \(or cuda::thread_scope_device\)`},
	{kernel: "storeAmongAtomics", blocks: 2, threads: 1, says: `first value before the launch`},
	{kernel: "sameValue", blocks: 2, threads: 1, says: `cuda::atomic_ref`},
	{kernel: "volatileFlag", blocks: 2, threads: 1, says: `cuda::atomic_ref`},
	{kernel: "plainFlag", blocks: 2, threads: 1, says: `cuda::atomic_ref`},
	{kernel: "noGridBarrier", blocks: 2, threads: 1, says: `this_grid\(\).sync\(\)`},
	{kernel: "flagBesideData", blocks: 2, threads: 1, says: `call __threadfence\(\) before mistakes.cu:65, and after the loop at mistakes.cu:68`},
	{kernel: "stepOfOne", blocks: 1, threads: 64, says: `step by blockDim.x,`},
	{kernel: "shortPitch", blocks: 4, threads: 64, says: `grow by at least 64 with blockIdx.x, in place of 32, at mistakes.cu:79`},
	{kernel: "overlap", blocks: 1, threads: 64, says: `move values .* by 64 bytes`},
	{kernel: "claimWithoutCAS", blocks: 2, threads: 32, says: `use atomicCAS`},
	{kernel: "oneSideLocks", blocks: 2, threads: 1, says: `take the same lock`},
	{kernel: "keptLock", blocks: 2, threads: 1, says: `never released`},
	{kernel: "countTooLow", blocks: 3, threads: 1, says: `count is too low.*all 3 arrivals`},
	{kernel: "countTooHigh", blocks: 3, threads: 1, says: `expect 3 arrivals`},
	{kernel: "namedCountTooHigh", blocks: 1, threads: 64, says: `expect 64 arrivals`},
	{kernel: "pastPhase", blocks: 3, threads: 1, says: `phase that is already past`},
	{kernel: "overwrittenFlag", blocks: 1, threads: 1, says: `overwritten`},
	{kernel: "searchWithNoExit", blocks: 1, threads: 1, says: `search has no exit`},
	{kernel: "tooManyBlocks", blocks: 5, threads: 1, says: `cudaOccupancyMaxActiveBlocks`, arch: oneSmallSM()},
	{kernel: "wrappedIndex", blocks: 1, threads: 1, says: `wrapped around.*size_t`},
	{kernel: "fetchOfOwnStore", blocks: 1, threads: 1, says: `tex1Dfetch reads what the same launch has written`,
		twist: func(_ *grid.Device, _ *grid.Config, x grid.Buffer[int32], _ grid.Kernel) error {
			_, err := texture.Linear(x, texture.Options{})
			return err
		}},
	{kernel: "spareThreads", blocks: 3, threads: 96, says: `index is below the length`},
	{kernel: "pastDynamicShared", blocks: 1, threads: 1, says: `size of dynamic shared memory`},
	{kernel: "pastDynamicShared", blocks: 1, threads: 1, says: `Fix: set the launch's size`, twist: func(_ *grid.Device, c *grid.Config, _ grid.Buffer[int32], _ grid.Kernel) error {
		c.SharedBytes = 0
		return nil
	}},
	{kernel: "misaligned", blocks: 1, threads: 1, says: `multiple of 16`},
	{kernel: "barrierInBranch", blocks: 1, threads: 64, says: `__syncthreads.*move the one at mistakes.cu:183 out`},
	{kernel: "maskLeavesOutCaller", blocks: 1, threads: 2, says: `__shfl_sync`},
	{kernel: "maskNamesAbsentLane", blocks: 1, threads: 32, says: `from a __ballot_sync`},
	{kernel: "activeMask", blocks: 1, threads: 32, says: `__activemask.*0xffffffff`},
	{kernel: "absentLane", blocks: 1, threads: 16, says: `__shfl_down_sync`},
	{kernel: "unwritten", blocks: 1, threads: 1, says: `cudaMemset`},
	{kernel: "unwrittenShared", blocks: 1, threads: 1, says: `"s"\[1\].*__syncthreads`},
	{kernel: "lastWins", blocks: 4, threads: 1, says: `schedule-dependent`},
	{kernel: "failedAssertion", blocks: 1, threads: 1, says: `x\[0\] == 1`},
	{kernel: "needsVolta", blocks: 1, threads: 32, says: `needs compute capability`, arch: grid.Pascal},
	{kernel: "lostUpdate", blocks: 1, threads: 2048, says: `blockDim.x is 2048`},
	{kernel: "lostUpdate", blocks: 1, threads: 0, says: `at least 1`},
	{kernel: "lostUpdate", blocks: 1, threads: 1, says: `dynamic shared memory`, twist: func(_ *grid.Device, c *grid.Config, _ grid.Buffer[int32], _ grid.Kernel) error {
		c.SharedBytes = 1 << 20
		return nil
	}},
	{kernel: "lostUpdate", blocks: 1 << 20, threads: 1, says: `cooperative launch`, twist: func(_ *grid.Device, c *grid.Config, _ grid.Buffer[int32], _ grid.Kernel) error {
		c.Cooperative = true
		return nil
	}},
	{kernel: "lostUpdate", blocks: 1, threads: 1, says: `cudaFree`, twist: func(d *grid.Device, c *grid.Config, x grid.Buffer[int32], k grid.Kernel) error {
		defer x.Free()
		return d.NewNonBlockingStream().Launch(*c, k)
	}},
	{kernel: "lostUpdate", blocks: 1, threads: 1, says: `cudaStreamWaitEvent`, twist: func(d *grid.Device, c *grid.Config, _ grid.Buffer[int32], k grid.Kernel) error {
		return errors.Join(d.NewStream().Launch(*c, k), d.NewStream().Launch(*c, k))
	}},
	{kernel: "lostUpdate", blocks: 1, threads: 1, says: `cudaStreamSynchronize`, twist: func(d *grid.Device, c *grid.Config, x grid.Buffer[int32], k grid.Kernel) error {
		defer x.Download()
		return d.NewNonBlockingStream().Launch(*c, k)
	}},
}

func oneSmallSM() grid.Arch {
	arch := grid.Hopper
	arch.SMs, arch.BlocksPerSM = 1, 2
	return arch
}

// goNames matches the names of the Go API.
func goNames() *regexp.Regexp {
	names := []string{`\b(t|grid|gridtest|Device|Config|Arch|Thread|Buffer|atomics|fence|warp|coop|sharedmem|hostmap|constmem)\.[A-Z]`,
		`\b(Synchronize|Free|Upload|Download|Fill|CopyFrom|Record|Query|SharedBytes|Len|Slice|View|(Thread|Block)Idx|(Block|Grid)Dim)\b`}
	for id := range op.All() {
		if row := id.Info(); row.CUDA != "" && row.Class != op.Atomic && row.Class != op.Fence && row.Class != op.Vote {
			names = append(names, `\b`+id.Name()+`\b`)
		}
	}
	return regexp.MustCompile(strings.Join(names, "|"))
}

// speech returns a finding without the text of the host's lines, which are Go, and without the command that reruns it.
func speech(f grid.Finding) string {
	f.Rerun, f.Sites = "", slices.Clone(f.Sites)
	for i, s := range f.Sites {
		if strings.HasSuffix(s.File, ".go") {
			f.Sites[i].Source = ""
		}
	}
	return f.Error()
}

func (m cudaMistake) explore(module *ptx.Module) (found []grid.Finding, story string) {
	options := []grid.Option{impatient}
	if m.arch.Name != "" {
		options = append(options, grid.WithArch(m.arch))
	}
	r := gridtest.Explore(func(d *grid.Device) error {
		x, y, config := zeros(d, "x", 256), zeros(d, "y", 256), grid.Config{Grid: grid.Dim(m.blocks), Block: grid.Dim3{X: m.threads, Y: 1, Z: 1}, SharedBytes: 512}
		k, err := module.Kernel(m.kernel, x, y, grid.Alloc[int32](d, "garbage", 1))
		if err == nil && m.twist != nil {
			err = m.twist(d, &config, x, k)
		}
		if err == nil {
			err = d.Launch(config, k)
		}
		if f, ok := errors.AsType[grid.Finding](err); ok {
			found = append(found, f)
		} else {
			x.Download()
		}
		return err
	}, gridtest.Runs(12), gridtest.On(options...))
	if r.Failure != nil {
		story = regexp.MustCompile(`(?s)The interleaving.*Found on`).FindString(r.Failure.Error())
	}
	return append(found, r.Findings...), story
}

func TestCUDAFindingsSpeakCUDA(t *testing.T) {
	module, err := ptx.Load(os.DirFS("testdata"), "mistakes.ptx")
	require.NoError(t, err)
	goName := goNames()
	// No PTX kernel gets these: they are about the host's calls, or about Go.
	kinds := []grid.Kind{grid.BadArgument, grid.OutOfMemory, grid.WrongDevice, grid.BadShared, grid.Panic, grid.Canceled, grid.Nondeterministic, grid.UnusedAllowance}
	for _, m := range cudaMistakes {
		found, story := m.explore(module)
		var texts []string
		for _, f := range found {
			texts, kinds = append(texts, speech(f)), append(kinds, f.Kind)
		}
		texts = slices.Compact(texts)
		what := fmt.Sprintf("%s:\n%s", m.kernel, strings.Join(texts, "\n"))
		assert.True(t, slices.ContainsFunc(texts, regexp.MustCompile("(?s)"+m.says).MatchString), what)
		assert.Empty(t, goName.FindString(what+story), what+story)
	}
	for kind := range core.KindNames[1:] {
		assert.Contains(t, kinds, grid.Kind(kind+1), "mistakes.cu needs a kernel for %v", grid.Kind(kind+1))
	}
}
