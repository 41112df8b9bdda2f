package machine

import (
	"encoding/binary"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/memo"
	"github.com/simt/simt/internal/ptx/code"
	"github.com/simt/simt/internal/ptx/names"
)

// A resident is what PTX keeps on one device.
type resident struct {
	device   *core.Device
	launches atomic.Uint64
	partial  partialBytes

	mu        sync.Mutex
	variables map[*code.Variable]*variable
	heap      *heap
}

// A variable is a device's copy of one. It has an address before it has memory, since variables may point to each other.
type variable struct {
	region *region
	handle *core.Handle
}

type residentKey struct{}

func residentOn(d *core.Device) *resident {
	return memo.Get(&d.Linked, residentKey{}, func() *resident {
		return &resident{device: d, partial: partialBytes{}, variables: map[*code.Variable]*variable{}}
	})
}

// Variable returns d's copy of a variable in global or constant memory. If it is new, reports will count it in elems.
func (m *Module) Variable(d *core.Device, v *code.Variable, elem reflect.Type) (*core.Handle, error) {
	if gpu, ok := d.Engine.(core.ImageEngine); ok {
		return m.variableOnGPU(gpu, v, elem)
	}
	var r reach
	r.add(v)
	all := slices.DeleteFunc(r.variables, func(v *code.Variable) bool { return v.Space == code.Shared })
	for _, v := range all {
		if problem := v.Problem(); problem != "" {
			return nil, core.Errorf(core.Unsupported, "%s", problem)
		}
	}
	on := residentOn(d)
	on.mu.Lock()
	defer on.mu.Unlock()
	err := on.allocate(all, func(o *code.Variable) reflect.Type {
		if o == v {
			return elem
		}
		return m.elementOf(o)
	})
	if err != nil {
		return nil, err
	}
	return on.variables[v].handle, nil
}

func (m *Module) elementOf(v *code.Variable) reflect.Type {
	return elementOf([]*code.Variable{v}, m.Functions)
}

// load returns the addresses of a module's variables, of which the given ones are on the device from now on.
func (on *resident) load(m *Module, variables []*code.Variable) ([]uint64, error) {
	on.mu.Lock()
	defer on.mu.Unlock()
	if err := on.allocate(variables, m.elementOf); err != nil {
		return nil, err
	}
	addresses := make([]uint64, len(m.Variables))
	for _, v := range variables {
		addresses[v.Index] = on.variables[v].region.address
	}
	return addresses, nil
}

// literal matches the names that compilers give to the text of strings.
var literal = regexp.MustCompile(`^(\$str|_\$_str|__unnamed_\d|__PRETTY_FUNCTION__)`)

// allocate makes those of some variables that are new. They must include all that they point to.
func (on *resident) allocate(variables []*code.Variable, elem func(*code.Variable) reflect.Type) error {
	s := spaceOf(on.device)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range variables {
		if on.variables[v] == nil {
			r, err := s.reserve()
			if err != nil {
				return err
			}
			on.variables[v] = &variable{region: r}
		}
	}
	for _, v := range variables {
		own := on.variables[v]
		if own.handle != nil {
			continue
		}
		t := elem(v)
		h, err := on.device.Alloc(names.Own(v.Name), t, v.Size/int(t.Size()), true, on.contents(v))
		if err != nil {
			return err
		}
		h.Mem.ReadOnly = v.Space == code.Const || literal.MatchString(v.Name)
		own.handle = h
		s.fill(own.region, h)
	}
	return nil
}

// contents returns the start of what v holds at first.
func (on *resident) contents(v *code.Variable) []byte {
	data := slices.Clone(v.Data)
	for i, a := range v.Addresses {
		address := a.Addend
		switch target := v.Targets[i].(type) {
		case *code.Function:
			address += target.Address()
		case *code.Variable:
			address += on.variables[target].region.address
		}
		copy(data[a.Offset:][:a.Size], binary.LittleEndian.AppendUint64(nil, address>>a.Shift))
	}
	return data
}
