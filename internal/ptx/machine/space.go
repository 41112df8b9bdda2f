package machine

import (
	"sync"
	"sync/atomic"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/memo"
	"github.com/simt/simt/internal/ptx/code"
)

// A space gives addresses to the allocations of a device and its peers, in the order in which they are asked for.
// So they are the same in every run. None is used twice, and a pointer that dangles is known for one.
type space struct {
	mu       sync.Mutex
	byHandle map[*core.Handle]*region
	regions  atomic.Pointer[[]*region] // by window, from code.FirstAllocation; kernels read it while it grows
}

// A region is what lies in one window.
type region struct {
	address uint64
	handle  atomic.Pointer[core.Handle] // nil once the memory is freed, so that it can be collected
	gone    atomic.Pointer[core.Finding]
	// Only memory from a kernel's malloc is less than all of the handle's.
	start, size int
}

const maxRegions = 1<<(64-code.WindowBits) - code.FirstAllocation - 1

type spaceKey struct{}

func spaceOf(d *core.Device) *space {
	return memo.Get(&d.Host.Linked, spaceKey{}, func() *space {
		s := &space{byHandle: map[*core.Handle]*region{}}
		s.regions.Store(new([]*region))
		return s
	})
}

// AddressOf returns the address of a position in an allocation that d reaches.
func AddressOf(d *core.Device, h *core.Handle, position int) (uint64, error) {
	if gpu, ok := d.Engine.(core.ImageEngine); ok {
		return gpu.Address(h, position)
	}
	if !d.Reaches(h) {
		return 0, d.Foreign(h)
	}
	if err := h.CheckHost(); err != nil {
		return 0, err
	}
	s := spaceOf(d)
	s.mu.Lock()
	defer s.mu.Unlock()
	// Whether an access is volatile is for the kernel to say, so the twin that both handles know stands for them.
	r := s.byHandle[h.Volatile]
	if r == nil {
		var err error
		if r, err = s.reserve(); err != nil {
			return 0, err
		}
		s.fill(r, h)
	}
	return r.address + uint64(position), nil
}

// reserve returns an empty region. The caller holds mu.
func (s *space) reserve() (*region, error) {
	regions := *s.regions.Load()
	if len(regions) == maxRegions {
		return nil, core.Errorf(core.OutOfMemory, "PTX kernels have been given %d allocations on this device, which is the limit", maxRegions)
	}
	r := &region{address: code.Start(code.FirstAllocation + len(regions))}
	s.regions.Store(new(append(regions, r)))
	return r, nil
}

// fill makes a region all of an allocation. The caller holds mu.
func (s *space) fill(r *region, h *core.Handle) {
	r.size, s.byHandle[h.Volatile] = len(h.Bytes), r
	r.handle.Store(h)
	onFree := h.Mem.OnFree
	h.Mem.OnFree = func() {
		if onFree != nil {
			onFree()
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.byHandle, h.Volatile)
		r.gone.Store(new(core.AsFinding(h.Mem.CheckLive())))
		r.handle.Store(nil)
	}
}

// region returns nil if an address is in no allocation's window.
func (s *space) region(address uint64) *region {
	regions := *s.regions.Load()
	if i := address>>code.WindowBits - code.FirstAllocation; i < uint64(len(regions)) {
		return regions[i]
	}
	return nil
}
