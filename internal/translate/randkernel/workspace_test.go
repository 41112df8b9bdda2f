package randkernel

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/randkernel/trial"
)

// asProgram, in the environment, makes the test binary a program that tries the fakes.
const asProgram = "RANDKERNEL_TRY_FAKES"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		trial.Main(fakes())
		return
	}
	m.Run()
}

type fakeKernel func(*grid.Thread)

func (f fakeKernel) Run(t *grid.Thread) { f(t) }

// fakes stand for miscompiled kernels: each goes wrong in its fourth launch, which is the first scalar one.
func fakes() []trial.Kernel {
	fake := func(name string, wrong func(a trial.Args, t *grid.Thread)) trial.Kernel {
		launches := 0
		c := trial.Case{Name: name, Configs: []grid.Config{grid.Cover(1, 1)}, Uses: []string{"Sum"}}
		return trial.Kernel{Case: c, New: func(a trial.Args) grid.Kernel {
			launches++
			return fakeKernel(func(t *grid.Thread) {
				if a.Sum.Store(t, 0, 1); launches == 4 {
					wrong(a, t)
				}
			})
		}}
	}
	return []trial.Kernel{
		fake("result", func(a trial.Args, t *grid.Thread) { a.Sum.Store(t, 0, 2) }),
		fake("crash", func(trial.Args, *grid.Thread) { os.Exit(3) }),
		fake("fault", func(a trial.Args, t *grid.Thread) { a.Sum.Store(t, 1, 1) }),
		fake("right", func(trial.Args, *grid.Thread) {}),
	}
}

func TestEachKernelGetsItsVerdictThoughOneCrashes(t *testing.T) {
	longtest.Only(t)
	w := workspaceFor(t, "")
	t.Setenv(asProgram, "1")
	program, err := os.Executable()
	require.NoError(t, err)
	verdicts, err := w.verdicts(t.Context(), program, len(fakes()), time.Minute)
	require.NoError(t, err)

	var got [][3]string
	for _, v := range verdicts {
		got = append(got, [3]string{v.Name, string(v.Way), string(v.Problem)})
	}
	require.Equal(t, [][3]string{
		{"result", "scalar", string(trial.OtherResult)},
		{"crash", "scalar", string(trial.Crashes)},
		{"fault", "scalar", string(trial.OtherFault)},
		{"right", "", ""},
	}, got)
	require.Equal(t, "input 0: Sum[0] is 2, and uncompiled 1", verdicts[0].Detail)
}
