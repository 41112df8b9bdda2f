package conform

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/engine/gpu/standin"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/observe/record"
)

// The test's own program is the worker too.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "worker" {
		standin.Main(m)
	}
	if os.Getenv("WORKER_DIES") != "" {
		os.Exit(3)
	}
	flags := flag.NewFlagSet("worker", flag.ExitOnError)
	repeats, timeout := flags.Int("repeat", 0, ""), flags.Duration("timeout", 0, "")
	_ = flags.Parse(os.Args[2:]) // it exits
	if err := Work(flags.Args(), *repeats, *timeout); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

var once = RunOptions{Repeats: 1, Timeout: time.Minute, Worker: []string{os.Args[0], "worker"}}

// buildForStandIn gives each of testdata/tiny's kernels the code of its add, but for crash, which gets that of a twin.
func buildForStandIn(t *testing.T, dir, crashTwin string) {
	t.Helper()
	kernels, err := readManifest(dir)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Join(dir, buildDir), 0o755))
	for _, k := range kernels {
		code := "// twin increment\n.version 7.0\n"
		if k.Entry == "crash" {
			code = strings.Replace(code, "increment", crashTwin, 1)
		}
		for _, entry := range []string{k.Entry, k.Tuned} {
			code += ".entry " + entry + "(.param .u64 data, .param .u64 length, .param .align 4 .b8 step[4]) {}\n"
		}
		require.NoError(t, os.WriteFile(k.module(dir), []byte(code), 0o644))
	}
}

func TestRecordAndRun(t *testing.T) {
	longtest.Only(t)
	standin.Run(t, recordAndRun)
}

func recordAndRun(t *testing.T) {
	dir, out, run := t.TempDir(), new(strings.Builder), once
	require.ErrorContains(t, Run(dir, run, out), "the record step comes first")
	require.NoError(t, Record(dir, []string{"./testdata/tiny"}, RecordOptions{Main: true, Launches: 4, Seeds: 3, Budget: time.Minute}, out))
	assert.FileExists(t, filepath.Join(dir, "tiny_add_count.cu"))
	require.ErrorContains(t, Run(dir, run, out), "the build step comes first")

	buildForStandIn(t, dir, "crash")
	require.EqualError(t, Run(dir, run, out), "2 kernels failed")
	assert.Equal(t, `recorded 6 launches of 5 kernels
ran 4 launches, 1 time each, on Stand-in 0
exact    tiny.add[tiny.count]  2 launches
skipped  tiny.add[int32]       never launched
FAIL     tiny.crash            1 launch; grid (1,1,1), block (2,1,1): the kernel faults: an error of the stand-in (CUDA_ERROR_700)
FAIL     tiny.subtract         1 launch; grid (1,1,1), block (2,1,1): "data"[0] is 2 on the GPU, and 0 on the CPU, natively and in 3 simulated runs
skipped  tiny.overrun          0 launches; a launch is left out: on the CPU it ends with: out of bounds
skipped  tiny.idle             never launched
skipped  tiny.timed            0 launches; a launch is left out: it reads the clock, which no GPU would repeat
7 kernels: 4 skipped, 1 exact, 2 FAIL
`, out.String())
}

// testdata/version1 is a recording of testdata/tiny by the first release. Never record it again.
func version1(t *testing.T, crashTwin string) (dir string) {
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/version1")))
	buildForStandIn(t, dir, crashTwin)
	return dir
}

func TestRecordingsOfVersion1StillRun(t *testing.T) {
	standin.Run(t, func(t *testing.T) {
		out := new(strings.Builder)
		require.EqualError(t, Run(version1(t, "crash"), once, out), "2 kernels failed")
		assert.Contains(t, out.String(), `"data"[0] is 2 on the GPU, and 0 on the CPU, natively and in 3 simulated runs`)
		assert.Contains(t, out.String(), "6 kernels: 3 skipped, 1 exact, 2 FAIL")
	})
}

func TestAKernelThatDoesNotEndFailsAlone(t *testing.T) {
	standin.Run(t, func(t *testing.T) {
		out, impatient := new(strings.Builder), once
		impatient.Timeout = 500 * time.Millisecond
		require.Error(t, Run(version1(t, "forever"), impatient, out))
		assert.Regexp(t, `FAIL +tiny.crash .* the kernel does not end`, out.String())
		assert.Contains(t, out.String(), "6 kernels: ")
	})
}

func TestAWorkerThatDiesSilentlyFailsItsKernel(t *testing.T) {
	standin.Run(t, func(t *testing.T) {
		out := new(strings.Builder)
		require.EqualError(t, Run(version1(t, "crash"), once, out), "3 kernels failed")
		assert.Contains(t, out.String(), "the worker ends with exit status 3")
	}, "WORKER_DIES=1")
}

func TestDamagedFilesAreRefused(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, launchDir), 0o755))
	for name, l := range map[string]record.Launch{
		"no outcome":  {},
		"no memory":   {Args: []record.Arg{{Memory: 1}}, Outcomes: []record.Outcome{{}}},
		"wrong sizes": {Memories: []record.Memory{{Size: 1, Before: []byte{1}}}, Outcomes: []record.Outcome{{After: [][]byte{{1, 2}}}}},
	} {
		require.NoError(t, record.Save(filepath.Join(dir, launchDir, name), l))
		_, err := readLaunch(dir, name)
		assert.ErrorContains(t, err, "is damaged", name)
	}
	require.NoError(t, record.Save(filepath.Join(dir, manifestFile), []kernel{{File: "../elsewhere"}}))
	_, err := readManifest(dir)
	assert.ErrorContains(t, err, "cannot be one of its own")
}
