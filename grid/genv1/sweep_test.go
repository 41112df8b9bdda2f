package genv1

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func quotient(a, b int) int { return a / b }

func TestGoInlinesSweepAndItsOperator(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("the counters pass Go's budget for inlining")
	}
	defer func() {
		assert.NotNil(t, recover())
		pcs := make([]uintptr, 32)
		frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)])
		for frame, more := frames.Next(); more; frame, more = frames.Next() {
			if strings.HasSuffix(frame.Function, ".quotient") {
				assert.Contains(t, runtime.FuncForPC(frame.Entry).Name(), t.Name())
				return
			}
		}
		t.Error("the operator is not on the stack")
	}()
	Sweep(&Tile[int]{Job: ScanInclusive, In: []int{0}, Out: []int{0}}, quotient)
}
