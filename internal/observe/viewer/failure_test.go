package viewer

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/ptx"
)

func lineOf(text string, line int) string {
	return strings.TrimSpace(strings.Split(text, "\n")[line-1])
}

func (d *document) line(e ref) string {
	s := d.Sites[d.Events[e-1].Site-1]
	return lineOf(d.Files[s.File-1].Text, s.Line)
}

func TestAThreadThatFailsHasTheOnlyMark(t *testing.T) {
	for title, fail := range map[string]func(*grid.Thread, grid.Buffer[int32]){
		"Assertion failed":   func(t *grid.Thread, _ grid.Buffer[int32]) { t.Assert(false, "Assertion failed") },
		"Panic":              func(*grid.Thread, grid.Buffer[int32]) { panic("Panic") },
		"Out of bounds on x": func(t *grid.Thread, x grid.Buffer[int32]) { x.Load(t, 99) },
	} {
		doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
			x := zeros(d, "x", 1)
			return d.LaunchFunc(grid.Config{Grid: grid.Dim(1), Block: grid.Dim(4, 2)}, func(t *grid.Thread) {
				if x.Load(t, 0); t.Rank() == 3 {
					fail(t, x)
				}
			})
		})
		require.Len(t, doc.Moments, 1)
		m := doc.Moments[0]
		assert.Equal(t, []any{title, levelError, "thread (3,0)"}, []any{m.Title, m.Level, doc.who(m.At)})
		assert.Contains(t, doc.line(m.At), title)
		assert.Contains(t, m.Report, " by thread (3,0) at failure_test.go:")
		for i, e := range doc.Events {
			assert.Equal(t, ref(i+1) == m.At, doc.Sites[e.Site-1].Kind == kindFault)
		}
		assert.Equal(t, "interrupted", doc.op(ref(len(doc.Events))))
	}
}

func TestAFailedRunPointsOutAStaleAtomicLoad(t *testing.T) {
	failures := 0
	for seed := range uint64(32) {
		doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
			data, flag := zeros(d, "data", 1), zeros(d, "flag", 1)
			return d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
				if t.BlockIdx.X == 0 {
					atomics.Store(t, data, 0, 7)
					atomics.Store(t, flag, 0, 1)
					return
				}
				awaitFlag(t, flag)
				t.Assert(atomics.Load(t, data, 0) == 7, "the data follows the flag")
			})
		}, grid.Simulate(seed))
		if doc.Moments[0].Level == levelError {
			failures++
			require.Len(t, doc.Moments, 2)
			assert.Equal(t, "Block 0 stores 7 in data[0], but afterwards block 1 loads 0 from data[0].", doc.Moments[1].Sentence)
		}
	}
	assert.NotZero(t, failures)
}

func quietRun(d *grid.Device) error {
	x := zeros(d, "x", 2)
	return d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) { x.Store(t, t.BlockIdx.X, 1) })
}

func TestAFailureWithNoFindingIsAnError(t *testing.T) {
	failure := errors.New("a_test.go:9: \n\tError Trace:\t/home/a_test.go:9\n\tError:      \tNot equal: \n\texpected: 3\n\tactual  : 2\n\tTest:       \tTestA")
	m := traceWith(t, Page{Failure: failure}, MaxEvents, quietRun).Moments[0]
	assert.Equal(t, levelError, m.Level)
	assert.Equal(t, "The run failed: a_test.go:9: Not equal: expected: 3 actual : 2", m.Sentence)
	assert.Equal(t, failure.Error(), m.Report)

	refused := grid.Finding{Kind: grid.BadLaunch, Message: "too large"}
	moments := traceWith(t, Page{Failure: refused}, MaxEvents, quietRun).Moments
	require.Len(t, moments, 1)
	assert.Equal(t, "Bad launch: too large.", moments[0].Sentence)
}

func TestAFaultOfAnotherRunBlamesNoEventOfThisOne(t *testing.T) {
	var other grid.Finding
	run := func(index int) func(d *grid.Device) error {
		return func(d *grid.Device) error {
			x := zeros(d, "x", 1)
			err := d.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) { x.Load(t, index) })
			errors.As(err, &other)
			return err
		}
	}
	traceOf(t, MaxEvents, run(1))
	other.Index = 0
	m := traceWith(t, Page{Findings: []grid.Finding{other}}, MaxEvents, run(0)).Moments[0]
	assert.Empty(t, m.Events)
	assert.Contains(t, m.Sentence, "The events of this page do not show it.")
}

func TestANamedBarrierIsOneWait(t *testing.T) {
	module, err := ptx.Load(os.DirFS("../check/testdata"), "mistakes.ptx")
	require.NoError(t, err)
	doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
		x := zeros(d, "x", 256)
		k, err := module.Kernel("namedCountTooHigh", x, x, x)
		require.NoError(t, err)
		return d.Launch(grid.Cover(64, 64), k)
	})
	assert.Equal(t, "thread 0 ×64: waiting at named barrier 1 →", doc.waits()[0])
}

func TestAPageOfPTXShowsCUDA(t *testing.T) {
	module, err := ptx.Load(os.DirFS("../check/testdata/cuda"), "races.ptx")
	require.NoError(t, err)
	pageOf := func(kernel string) *document {
		return traceOf(t, MaxEvents, func(d *grid.Device) error {
			k, err := module.Kernel(kernel, zeros(d, "x", 32), zeros(d, "y", 32))
			require.NoError(t, err)
			return d.Launch(grid.Cover(16, 8), k)
		})
	}
	doc := pageOf("fail_increment")
	var lines []string
	for _, s := range doc.Sites {
		if s.Kind == kindLoad && s.Caller != 0 {
			caller := doc.Sites[s.Caller-1]
			assert.Equal(t, "races.cu", doc.Files[s.File-1].Name)
			lines = append(lines, lineOf(doc.Files[s.File-1].Text, s.Line), lineOf(doc.Files[caller.File-1].Text, caller.Line))
		}
	}
	assert.Equal(t, []string{"__device__ int peek(const int* p) { return *p; }", "int n = peek(&x[blockIdx.x]);"}, lines)
	assert.NotEmpty(t, doc.Moments[0].Missing)

	var ops []string
	for _, s := range append(pageOf("warn_guarded_max").Sites, pageOf("fail_rounds").Sites...) {
		ops = append(ops, s.Op)
	}
	assert.Subset(t, ops, []string{"atomicMax", "__syncthreads"})
}
