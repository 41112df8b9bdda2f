package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
)

//go:generate go run . ptx -k reverse<int,64> testdata/check/kernels.cu

const checkedPTX = "testdata/check/kernels.ptx"

// check runs "simt check" with the words of a line.
func check(line string, more ...string) (code int, stdout, stderr string) {
	return simt(append(strings.Fields("check "+strings.ReplaceAll(line, "PTX", checkedPTX)), more...)...)
}

const reverse = "-k reverse -grid 1 -block 64 PTX i32[64]=iota i32[64] "

func TestCheckPassesARightKernelAndPrintsItsResult(t *testing.T) {
	code, stdout, stderr := check(reverse + "true -runs 3 -print out")
	assert.Zero(t, code, stderr)
	assert.Regexp(t, `^out: 63 62 61 .* 1 0\nreverse<int, 64u?> passed: no error in 3 schedules\n$`, stdout)
}

func TestCheckReportsARaceWithACommandThatRepeatsIt(t *testing.T) {
	page := filepath.Join(t.TempDir(), "new", "race.html")
	code, stdout, stderr := check(reverse+"false -seed 5 -trace", page)
	assert.Equal(t, 1, code)
	assert.Empty(t, stderr)
	for _, want := range []string{`data race on "tile"`, "kernels.cu:6", "kernels.cu:9", "__syncthreads()", "Trace: " + page, "failed: 1 error in 1 schedule"} {
		assert.Contains(t, stdout, want)
	}
	assert.NotContains(t, stdout, "gridtest")
	assert.Equal(t, 1, strings.Count(stdout, "data race on"))
	html, err := os.ReadFile(page)
	require.NoError(t, err)
	assert.Contains(t, string(html), "the store")
	assert.NotContains(t, string(html), "checkCommand")

	const rerun = "-k reverse -grid 1 -block 64 -seed 5 -runs 1 " + checkedPTX + " 'i32[64]=iota' 'i32[64]' false"
	assert.Contains(t, stdout, "\nRerun: simt check "+rerun+"\n")
	_, again, _ := check(strings.ReplaceAll(rerun, "'", ""))
	assert.Equal(t, strings.Replace(stdout, "Trace: "+page+"\n", "", 1), again)
}

func TestCheckPrintsJSON(t *testing.T) {
	type output struct {
		Version         int
		Verdict, Error  string
		Runs            int
		Findings        []grid.Finding
		Rerun, Output   string
		Buffers         []map[string]any
		exitCode, lines int
	}
	run := func(line string, more ...string) (o output) {
		code, stdout, _ := check("-json "+line, more...)
		require.NoError(t, json.Unmarshal([]byte(stdout), &o), stdout)
		o.exitCode, o.lines = code, strings.Count(stdout, "\n")
		return o
	}
	racy := run(reverse + "false")
	require.Len(t, racy.Findings, 1)
	assert.Equal(t, []any{1, 1, 1, failed}, []any{racy.exitCode, racy.lines, racy.Version, racy.Verdict})
	assert.Equal(t, grid.DataRace, racy.Findings[0].Kind)
	assert.Equal(t, "testdata/check/kernels.cu", racy.Findings[0].Sites[0].File)
	assert.Equal(t, racy.Rerun, racy.Findings[0].Rerun)

	scaled := run("-k scale -grid 1 -block 4 -runs 2 -set weights=f32[2]=1,10 -print span.2 PTX", "{i16=3 f32[4]=1,2,inf,4}", "0.5", "-1")
	assert.Equal(t, []any{0, passed, 2, "scaled 3\n"}, []any{scaled.exitCode, scaled.Verdict, scaled.Runs, scaled.Output})
	assert.Equal(t, []map[string]any{{"name": "span.2", "values": []any{-0.5, 9.0, "+Inf", 4.0}}}, scaled.Buffers)

	refused := run("-k unknown -grid 1 -block 1 PTX")
	assert.Equal(t, []any{2, notChecked}, []any{refused.exitCode, refused.Verdict})
	assert.Contains(t, refused.Error, "vmad.u32.u32.u32.sat")
}

func TestCheckExitsByWhatItFinds(t *testing.T) {
	const elect = "-k elect -grid 1 -block 64 -runs 8 PTX i32[1]=0 "
	for _, c := range []struct {
		line string
		more []string
		code int
		want string
	}{
		{elect, nil, 0, "passed: no error and 1 warning"},
		{elect + "-fail-on-warnings", nil, 1, "Rerun: simt check -k elect -grid 1 -block 64 -fail-on-warnings -runs 8 "},
		{elect, nil, 0, "give -allow ScheduleDependent:winner."},
		{elect + "-fail-on-warnings -allow ScheduleDependent:*", nil, 0, "passed: no error in"},
		{elect + "-fail-on-warnings -allow ScheduleDependent:winner", nil, 0, "passed: no error in"},
		{reverse + "false -runs 1 -allow", []string{"kernels.cu:6=any value will do", "-allow", "UninitialisedRead:tile"}, 0, "passed"},
		{"-k reverse -grid 1 -block 64 PTX i32[63]=0 i32[64] true", nil, 1, `out of bounds on "in"[63]`},
		{"-k reverse -grid 1 -block 64 PTX i32[64] i32[64] true", nil, 1, `on "in"`},
		{"-k pastDynamicShared -grid 1 -block 1 ../../internal/observe/check/testdata/mistakes.ptx null null null", nil, 1, "Fix: set -shared, which counts bytes"},
	} {
		code, stdout, stderr := check(c.line, c.more...)
		assert.Equal(t, c.code, code, "%s: %s", c.line, stderr)
		assert.Contains(t, stdout, c.want, c.line)
		assert.NotRegexp(t, `grid\.Allow|\.go:`, stdout, c.line)
	}
}

func TestCheckSaysWhyItCannotCheck(t *testing.T) {
	for line, want := range map[string]string{
		"":                                     "needs a .cu or .ptx file",
		"absent.ptx":                           "absent.ptx",
		"absent.cu":                            "absent.cu",
		"PTX":                                  "choose one with -k:\n  ",
		"-k revers PTX":                        "reverse<int, 64",
		"-k reverse PTX":                       "(const T *in, T *out, bool careful)",
		reverse:                                "takes 3 arguments, not 2",
		reverse + "0.5":                        "argument 3, 0.5, for bool careful",
		reverse + "f64=1":                      "argument 3",
		reverse + "true -block 2048":           "1024",
		reverse + "true -block 1,2,3,4":        "three sizes",
		reverse + "true -DBUG":                 "compiled already",
		reverse + "true -print tile":           `["in" "out"]`,
		reverse + "true -set weight=f32=1":     "weights",
		reverse + "true -set weights=f32[3]=1": "has 8 bytes, and the value 12",
		reverse + "true -allow kernels.cu:6=":  "reason",
		reverse + "true -runs -1":              "at least 1",
		reverse + "true -k":                    "needs an argument",
	} {
		code, stdout, stderr := check(line)
		assert.Equal(t, 2, code, line)
		assert.Empty(t, stdout, line)
		assert.Contains(t, stderr, want, line)
	}
}
