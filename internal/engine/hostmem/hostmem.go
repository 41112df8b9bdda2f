// Package hostmem allocates the host's memory for devices, and refuses what the process could not survive.
// When Go's own allocation fails the process ends, and past the machine's or a container's memory the system kills it.
//
// It keeps no account. It asks Go's runtime what the process holds, which takes in every device, the
// simulator's own state and the rest of the program, and leaves out what has become garbage.
package hostmem

import (
	"math"
	"math/bits"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"go.uber.org/atomic"

	"github.com/simt/simt/internal/core"
)

const (
	unlimited = math.MaxUint64

	// checkEvery is how many bytes small allocations may add up to between two checks.
	checkEvery = 8 << 20
	// spareAddresses is kept for the growth of Go's heap, which takes 64 MiB at a time.
	spareAddresses = 256 << 20
)

// limits are the bytes that Go's runtime may have.
type limits struct {
	memory    uint64 // resident: the machine's, or its container's
	addresses uint64 // mapped, whether in use or not
}

var memoryLimit = sync.OnceValue(systemMemory)

func currentLimits() limits {
	l := limits{memory: memoryLimit(), addresses: addressLimit()}
	if bits.UintSize == 32 {
		l.addresses = min(l.addresses, 2<<30)
	}
	l.addresses -= min(l.addresses, spareAddresses)
	return l
}

// Room returns the most that a device should hold by default.
func Room() int { return currentLimits().room() }

func (l limits) room() int {
	if l.memory == unlimited {
		l.memory = 8 << 30 // a guess, where the system does not say
	}
	// Go gives no addresses back, and a freed range may be too short for the next buffer. With half to spare, it fits elsewhere.
	return int(min(l.memory/4*3, l.addresses/2, math.MaxInt))
}

// usage is what Go's runtime has.
type usage struct{ mapped, resident uint64 }

func currentUsage() usage {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	mapped := samples[0].Value.Uint64()
	return usage{mapped: mapped, resident: mapped - samples[1].Value.Uint64()}
}

// refusal says why the process cannot take n more bytes.
func (l limits) refusal(u usage, n uint64) error {
	switch {
	case u.resident+n > l.memory/8*7: // the rest is for the system, and for what Go does not count
		return exhausted(n, u, l.memory, "the memory of the machine or its container")
	case u.mapped+n > l.addresses && u.resident+n > l.addresses/2+spareAddresses/4:
		return exhausted(n, u, l.addresses, "its limit of address space")
	}
	return nil
}

func exhausted(n uint64, u usage, limit uint64, what string) error {
	const mib = 1 << 20
	f := core.Errorf(core.OutOfMemory, "the process holds %d MiB, and %d MiB more would bring it too near %s (%d MiB)",
		u.resident/mib, (n+mib-1)/mib, what, limit/mib)
	f.Fix = "Free buffers and drop every view of them, or work in smaller pieces."
	return f
}

// Check says why the process cannot take n more bytes.
func Check(n uint64) error {
	l := currentLimits()
	if l.refusal(currentUsage(), n) == nil {
		return nil
	}
	debug.FreeOSMemory() // much of it may be garbage
	return l.refusal(currentUsage(), n)
}

var (
	unchecked atomic.Uint64 // bytes allocated since the last check that passed
	checking  sync.Mutex    // so that two allocations do not both take the last room
)

// Allocate returns the result of a function that takes about n bytes, unless the process has no room for them.
func Allocate[T any](n uint64, allocate func() T) (result T, err error) {
	if n < checkEvery && unchecked.Add(n) < checkEvery {
		return allocate(), nil
	}
	checking.Lock()
	defer checking.Unlock()
	if err := Check(n); err != nil {
		return result, err
	}
	unchecked.Store(0)
	return allocate(), nil
}

// Bytes is [core.NewBytes] by way of Allocate.
func Bytes(n, align int) ([]byte, error) {
	b, err := Allocate(uint64(n), func() []byte { return core.NewBytes(n, align) })
	preferHugePages(b)
	return b, err
}
