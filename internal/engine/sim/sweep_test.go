//go:build long

package sim

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/core"
)

func TestAnIdleWorldKeepsNoGoroutines(t *testing.T) {
	defer func(life time.Duration) { idleLife = life }(idleLife)
	idleLife = time.Millisecond
	before := runtime.NumGoroutine()

	d := new(core.Device)
	require.NoError(t, d.Init(core.Options{Arch: core.Arch{SMs: 1, ThreadsPerSM: 64, BlocksPerSM: 1, SharedGranule: 1}}))
	d.Start(New(d, Settings{}))
	kernel := func(t *core.Thread) { t.Woken(t.Exec.Arrive(t)()) }
	c := core.Config{Grid: core.Dim3{X: 1, Y: 1, Z: 1}, Block: core.Dim3{X: 64, Y: 1, Z: 1}}
	for range 2 {
		l := &core.Launch{Config: c, Device: d, Program: core.Program{Kernel: kernel, Thread: kernel}}
		require.NoError(t, d.Engine.Run(context.Background(), l))
		for wait := time.Millisecond; runtime.NumGoroutine() > before; wait *= 2 {
			require.Less(t, wait, 20*time.Second, "goroutines are left")
			time.Sleep(wait)
		}
	}
	require.NoError(t, d.Engine.Close())
}
