package grid_test

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
)

// An opener makes a device that is closed when the test ends.
type opener func(opts ...grid.Option) *grid.Device

func openerFor(t *testing.T, base ...grid.Option) opener {
	t.Helper()
	return func(opts ...grid.Option) *grid.Device {
		d := grid.NewDevice(append(base[:len(base):len(base)], opts...)...)
		t.Cleanup(func() { _ = d.Close() })
		return d
	}
}

// onBothEngines runs a test natively and simulated.
func onBothEngines(t *testing.T, test func(t *testing.T, open opener)) {
	t.Helper()
	t.Run("native", func(t *testing.T) { test(t, openerFor(t)) })
	t.Run("simulated", func(t *testing.T) { test(t, openerFor(t, grid.Simulate(1))) })
}

func shape(blocks, threads int) grid.Config {
	return grid.Config{Grid: grid.Dim(blocks), Block: grid.Dim(threads)}
}

// bounded returns a context that turns a hang into a failure.
func bounded(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	return ctx
}

type kernelFunc func(*grid.Thread)

func (f kernelFunc) Run(t *grid.Thread) { f(t) }

func mustLaunch(t *testing.T, d *grid.Device, c grid.Config, f kernelFunc) {
	t.Helper()
	require.NoError(t, d.LaunchContext(bounded(t), c, f))
}

func requireKind(t *testing.T, kind grid.Kind, err error) {
	t.Helper()
	_ = requireFinding(t, kind, err)
}

func requireFinding(t *testing.T, kind grid.Kind, err error) grid.Finding {
	t.Helper()
	var f grid.Finding
	require.ErrorAs(t, err, &f)
	require.Equal(t, kind.String(), f.Kind.String(), "%v", err)
	require.ErrorIs(t, err, kind)
	return f
}

// panicOf returns the error that f panics with.
func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

// nextLine returns "file:line" for the line after its call.
func nextLine() string {
	_, _, line, _ := runtime.Caller(1)
	return fmt.Sprint("_test.go:", line+1)
}

func sequence(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

func declaredAt(f any) (file string, line int) {
	pc := reflect.ValueOf(f).Pointer()
	return runtime.FuncForPC(pc).FileLine(pc)
}
