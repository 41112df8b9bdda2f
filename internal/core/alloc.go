package core

import (
	"context"
	"reflect"
)

// CheckAlloc checks a request for n elements, and returns their size.
func (d *Device) CheckAlloc(name string, elem reflect.Type, n int) (bytes int, err error) {
	if err := d.Open(); err != nil {
		return 0, err
	}
	if err := CheckElem(elem); err != nil {
		return 0, OnBuffer(name, err)
	}
	switch size := int(elem.Size()); {
	case n < 0:
		return 0, OnBuffer(name, Errorf(BadArgument, "the length is negative (%d)", n))
	case n > maxBytes/size:
		return 0, OnBuffer(name, Errorf(OutOfMemory, "%d elements of %d bytes pass every memory limit", n, size))
	default:
		return n * size, nil
	}
}

// maxBytes leaves an int room to round a size up.
const maxBytes = int(^uint(0)>>1) - 1<<20

// Alloc returns n elements of global memory. They are a copy of contents if defined is set.
func (d *Device) Alloc(name string, elem reflect.Type, n int, defined bool, contents []byte) (*Handle, error) {
	bytes, err := d.CheckAlloc(name, elem, n)
	if err != nil {
		return nil, err
	}
	if used, ok := d.reserve(bytes); !ok {
		return nil, OnBuffer(name, Errorf(OutOfMemory, "%d elements of %d bytes pass the device's memory limit of %d bytes, "+
			"of which %d are in use; Free a buffer, or raise it with grid.WithMemoryLimit", n, elem.Size(), d.MemoryLimit, used))
	}
	m := &Mem{Name: name, Elem: elem, Defined: defined, OnFree: func() { d.reserve(-bytes) }}
	if err := d.Engine.Alloc(m, bytes, contents); err != nil {
		m.OnFree()
		if AsFinding(err).Kernel != "" {
			return nil, err // an earlier fault, which is not about this buffer
		}
		return nil, OnBuffer(name, err)
	}
	return m.addHandle(d), nil
}

// reserve counts bytes against the memory limit, if they fit. It returns how many were in use.
func (d *Device) reserve(bytes int) (used int, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	used = d.used
	if ok = bytes <= d.MemoryLimit-used; ok {
		d.used += bytes
	}
	return used, ok
}

// Attach returns d's handle on memory of the host's, and has d's engine adopt that if it is new.
func (m *Mem) Attach(d *Device) (*Handle, error) {
	m.attaching.Lock()
	defer m.attaching.Unlock()
	if err := m.CheckLive(); err != nil {
		return nil, err
	}
	for _, h := range m.liveHandles() {
		if h.Device == d {
			return h, nil
		}
	}
	if err := d.Engine.Adopt(m); err != nil {
		return nil, OnBuffer(m.Name, err)
	}
	return m.addHandle(d), nil
}

// Free waits in the default stream of each device that sees h's memory, and then shuts every handle
// on it. Freeing it again does nothing. A fault is no error here: it is left for another call to return.
func (h *Handle) Free() error {
	m := h.Mem
	handles := m.liveHandles()
	if len(handles) == 0 {
		return nil
	}
	if m.Wrapped && len(handles) > 1 {
		return h.unwrap()
	}
	if m.freeing.Swap(true) {
		return nil
	}
	for i := len(handles) - 1; i >= 0; i-- {
		if err := m.release(handles[i].Device, i == 0); err != nil {
			m.freeing.Store(false)
			return err
		}
	}
	m.shut(Callers())
	if m.Wrapped {
		h.Device.forgetWrapped(m)
	}
	if m.OnFree != nil {
		m.OnFree()
	}
	return nil
}

// FreeIn is Free as a task of a stream, for the memory of [Device.Alloc].
func (h *Handle) FreeIn(s Stream) error {
	m := h.Mem
	if m.Space != Global || m.Wrapped {
		return OnBuffer(h.Name(), Errorf(BadArgument, "a stream frees only the memory of Alloc and Upload"))
	}
	if m.freeing.Swap(true) {
		return nil
	}
	stack := Callers()
	err := s.Free(m, func() {
		m.shut(stack)
		m.OnFree()
	})
	if err != nil {
		m.freeing.Store(false)
	}
	return err
}

func (m *Mem) release(d *Device, owner bool) error {
	switch {
	case d.Closed.Load():
		return nil
	case owner:
		return d.Engine.Free(m)
	}
	return d.Engine.Await(context.Background())
}
