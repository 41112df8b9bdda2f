package hostmap_test

import (
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/hostmap"
)

func TestARegionWorksWhereLockingIsRefused(t *testing.T) {
	var limit unix.Rlimit
	require.NoError(t, unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit))
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_MEMLOCK, &unix.Rlimit{Max: limit.Max}))
	defer func() { require.NoError(t, unix.Setrlimit(unix.RLIMIT_MEMLOCK, &limit)) }()
	if os.Geteuid() == 0 { // root ignores the limit, so drop that right on this thread, which ends with the test
		runtime.LockOSThread()
		header, caps := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
		require.NoError(t, unix.Capget(&header, &caps[0]))
		caps[0].Effective &^= 1 << unix.CAP_IPC_LOCK
		require.NoError(t, unix.Capset(&header, &caps[0]))
	}

	d := grid.NewDevice()
	defer d.Close()
	r, err := hostmap.Alloc[int32](d, "unlocked", 1000)
	require.NoError(t, err)
	defer r.Free()
	locked, why := r.Locked()
	if locked {
		t.Skip("this system locks pages whatever the limit") // as under the race detector
	}
	require.ErrorContains(t, why, `"unlocked" are not locked`)

	require.NoError(t, d.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) { r.Device().Store(t, 999, 7) }))
	require.EqualValues(t, 7, r.Load(999))
}
