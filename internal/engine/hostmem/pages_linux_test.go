package hostmem

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/simt/simt/internal/core"
)

// flagsAt returns the system's flags for the mapping that holds the middle of b.
func flagsAt(t *testing.T, b []byte) []string {
	maps, err := os.ReadFile("/proc/self/smaps")
	require.NoError(t, err)
	at, inside := core.Address(b[len(b)/2:]), false
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		if n, _ := fmt.Sscanf(line, "%x-%x", &from, &to); n == 2 {
			inside = from <= at && at < to
		} else if inside && strings.HasPrefix(line, "VmFlags:") {
			return strings.Fields(line)
		}
	}
	return nil
}

// The system takes advice only for memory that starts a page, and nothing else would tell if Go's no longer did.
func TestALargeBufferAsksForHugePages(t *testing.T) {
	const advised = "hg"
	own, err := unix.Mmap(-1, 0, leastHuge, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, unix.Munmap(own)) })
	preferHugePages(own)
	if !strings.Contains(fmt.Sprint(flagsAt(t, own)), advised) || os.Getpagesize() > 8192 {
		t.Skip("this system takes no such advice, or has larger pages than Go's")
	}

	b, err := Bytes(leastHuge+100, core.CacheLine)
	require.NoError(t, err)
	assert.Contains(t, flagsAt(t, b), advised)
}
