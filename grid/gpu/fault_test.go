package gpu_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gpu"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/engine/gpu/standin"
)

func TestAFaultIsSticky(t *testing.T) {
	onBoth(t, func(t *testing.T, d *grid.Device) {
		other, s, b := gpu.MustOpen(), d.NewStream(), grid.Upload(d, "b", sequence(1))
		require.NoError(t, errors.Join(d.Launch(one, empty{}), s.Launch(add(t, b, ints{}, 0))))
		f := finding(t, grid.OutOfBounds, s.Synchronize(background))
		assert.Equal(t, "add", f.Kernel)
		assert.Contains(t, f.Fix, "simt gen -gpu -bounds")
		for _, err := range []error{
			d.Err(), d.Launch(one, empty{}), s.Launch(one, empty{}), b.Fill(0), d.Synchronize(background),
			panicOf(func() { b.Download() }), panicOf(func() { grid.Alloc[int32](d, "more", 1) }),
		} {
			assert.EqualError(t, err, f.Error())
		}
		assert.True(t, s.Query())
		assert.Len(t, d.Findings(), 1)
		b.Free()

		assert.Contains(t, finding(t, grid.Canceled, other.Launch(one, empty{})).Message, "another device has faulted")
		require.NoError(t, other.Close())
		assertUnavailable(t, "until the process ends")
	})
}

func TestAFaultThatOnlyAQueryHasMetIsNotLost(t *testing.T) {
	for name, next := range map[string]func(*grid.Device, *hostmap.Region[int32]) error{
		"Close": func(d *grid.Device, _ *hostmap.Region[int32]) error { return d.Close() },
		"Load":  func(_ *grid.Device, r *hostmap.Region[int32]) error { return panicOf(func() { r.Load(0) }) },
	} {
		t.Run(name, func(t *testing.T) {
			onStandIn(t, func(t *testing.T, d *grid.Device) {
				r, err := hostmap.Alloc[int32](d, "r", 1)
				require.NoError(t, err)
				s, b := d.NewStream(), grid.Alloc[int32](d, "b", 1)
				require.NoError(t, s.Launch(add(t, r.Device(), ints{}, 0)))
				for !s.Query() {
					continue
				}
				b.Free()
				require.ErrorIs(t, next(d, r), grid.OutOfBounds)
			})
		})
	}
}

func TestAnAssertionNamesItsThreadAndLine(t *testing.T) {
	onBoth(t, func(t *testing.T, d *grid.Device) {
		require.NoError(t, d.Launch(grid.Cover(1, 64), kernel(t, "insist", int32(64))))
		f := finding(t, grid.Assertion, d.Launch(grid.Cover(1, 64), kernel(t, "insist", int32(37))))
		assert.Contains(t, f.Error(), "assertion failed in kernel insist: threadIdx.x != who\n  assert  block 0, thread 37  kernels.cu:23")
	})
}

func TestPrintfGoesToTheOutputAndLosesNothing(t *testing.T) {
	var out strings.Builder
	onBoth(t, func(t *testing.T, d *grid.Device) {
		const n = 30_000 // which is more than the ring holds
		require.NoError(t, d.Launch(one, kernel(t, "say", int32(n))))
		var want strings.Builder
		for i := range n {
			fmt.Fprintf(&want, "%d of %d.0\n", i, n)
		}
		require.True(t, want.String() == out.String(), "%.200s", out.String())
	}, grid.WithOutput(&out))
}

type unexported struct{}

func (unexported) Run(*grid.Thread) { panic("the form in Go has run") }

func TestNothingFallsBackToTheCPU(t *testing.T) {
	onStandIn(t, func(t *testing.T, d *grid.Device) {
		f := finding(t, grid.Unsupported, d.Launch(one, unexported{}))
		assert.Equal(t, "gpu_test.unexported", f.Kernel)
		assert.Contains(t, f.Fix, "simt gen -gpu")
		assert.Contains(t, finding(t, grid.Unsupported, d.LaunchFunc(one, unexported{}.Run)).Message, "it is a function")

		cpu := grid.NewDevice()
		defer cpu.Close()
		b := grid.Alloc[int32](cpu, "b", 2)
		require.ErrorIs(t, d.Launch(one, &lookUp{out: b}), grid.WrongDevice)
		require.ErrorContains(t, d.Launch(one, &lookUp{out: grid.Alloc[int32](d, "b", 2).Volatile()}), "the host made out volatile")
		require.NoError(t, d.Launch(one, empty{}))
		assert.Len(t, d.Findings(), 2, "for whoever ignores a launch's error")
	})
}

func TestTheDriversErrorsBecomeKinds(t *testing.T) {
	onStandIn(t, func(t *testing.T, d *grid.Device) {
		for _, c := range []struct {
			call   string
			result int32
			kind   grid.Kind
			text   string
		}{
			{"cuModuleLoadDataEx", 222, grid.Unsupported, "update the NVIDIA driver"},
			{"cuModuleLoadDataEx", 2, grid.OutOfMemory, "nvidia-smi"},
			{"cuModuleGetFunction", 500, grid.Unsupported, "cuModuleGetFunction"},
			{"cuLaunchKernelEx", 701, grid.BadLaunch, "smaller blocks"},
			{"cuLaunchKernelEx", 1234, grid.Unsupported, "CUDA error 1234"},
		} {
			standin.Inject(c.call, c.result, 0)
			assert.ErrorContains(t, finding(t, c.kind, d.Launch(one, empty{})), c.text)
		}
		require.NoError(t, d.Launch(one, empty{}), "none of them is sticky")
	})
}

func TestFaultsOfTheCardBecomeKinds(t *testing.T) {
	for result, kind := range map[int32]grid.Kind{716: grid.Misaligned, 702: grid.NoProgress, 714: grid.Panic, 999: grid.Unsupported} {
		t.Run(fmt.Sprint(result), func(t *testing.T) {
			onStandIn(t, func(t *testing.T, d *grid.Device) {
				require.NoError(t, d.Launch(one, empty{}))
				standin.Inject("cuStreamQuery", result, 0)
				require.ErrorIs(t, d.Launch(one, empty{}), kind)
				require.ErrorIs(t, d.Launch(one, empty{}), kind)
			})
		})
	}
}

func TestAnErrorOfAnyCallIsReturnedAndLeaksNothing(t *testing.T) {
	work := func(d *grid.Device) (err error) {
		panicked := panicOf(func() {
			s, e, b := d.NewStream(), d.NewEvent(), grid.Upload(d, "b", sequence(4))
			err = errors.Join(
				s.Launch(add(t, b, grid.Wrap(d, "w", sequence(4)), 1)), grid.CopyAsync(s, b.Slice(0, 3), b.Slice(1, 4)),
				grid.FillAsync(s, grid.View[int64](b), 1), b.Fill(2), s.Record(e), s.Wait(e), b.CopyTo(make([]int32, 4)), grid.FreeAsync(s, b))
		})
		return errors.Join(err, panicked)
	}
	standin.Run(t, func(t *testing.T) {
		for call, times := range map[string]int32{
			"cuMemAllocFromPoolAsync": 3, "cuMemcpyAsync": 6, "cuMemsetD32Async": 1, "cuMemHostRegister_v2": 3, "cuMemHostGetDevicePointer_v2": 3,
			"cuStreamCreate": 2, "cuEventCreate": 1, "cuEventRecord": 1, "cuStreamWaitEvent": 1, "cuModuleGetGlobal_v2": 1, "cuFuncGetAttribute": 2,
		} {
			for after := range times {
				d := gpu.MustOpen()
				standin.Inject(call, 2, after)
				assert.ErrorIs(t, work(d), grid.OutOfMemory, "%s after %d", call, after)
				require.NoError(t, errors.Join(work(d), d.Close()))
				assertNothingLives(t)
			}
		}
	})
}
