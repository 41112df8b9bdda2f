//go:build unix

package grid_test

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/simt/simt/constmem"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/setup"
)

// A remote engine is shaped like a GPU's. It runs no Go, and to touch its addresses kills the process.
type remote struct {
	core.Engine // nil: the test makes no other call
	free        int
}

func (*remote) Traits() core.Traits { return core.Traits{Room: 1 << 20} }

func (r *remote) Alloc(m *core.Mem, size int, contents []byte) (err error) {
	if size > r.free {
		return core.Errorf(core.OutOfMemory, "the card is full")
	}
	r.free -= size
	m.Remote, m.Engine = true, append(slices.Clone(contents), make([]byte, size-len(contents))...)
	m.Data, err = unix.Mmap(-1, 0, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return err
}

func (r *remote) Free(m *core.Mem) error {
	r.free += len(m.Data)
	return unix.Munmap(m.Data)
}

func stored(a core.Access) []byte { return a.Mem.Engine.([]byte)[a.Offset:][:a.Size] }

func (*remote) Read(a core.Access, dst []byte) error       { copy(dst, stored(a)); return nil }
func (*remote) Write(a core.Access, src []byte) error      { copy(stored(a), src); return nil }
func (*remote) Fill(a core.Access, pattern []byte) error   { core.Repeat(stored(a), pattern); return nil }
func (r *remote) Download(a core.Access, dst []byte) error { return r.Read(a, dst) }
func (*remote) Close() error                               { return nil }

// Run takes an image for the bytes to fill the kernel's one argument with.
func (r *remote) Run(_ context.Context, l *core.Launch) error {
	image, err := l.Image.Get()
	if err != nil {
		return core.Errorf(core.Unsupported, "%s cannot run here: %v", l.Name(), err)
	}
	a, err := core.Untype(bridge.View(l.Kernel.(stamp).out)).Whole()
	if err != nil {
		return err
	}
	code, err := image.Code.For(0)
	if err != nil {
		return err
	}
	return r.Fill(a, code)
}

type stamp struct{ out ints }

func (stamp) Run(*grid.Thread) { panic("the form in Go has run") }

func TestAnEngineOwnsItsMemoryAndPicksItsForm(t *testing.T) {
	core.Register(reflect.TypeFor[stamp]().PkgPath(), "stamp", func(reflect.Type) core.Forms {
		code := &core.Code{For: func(int) ([]byte, error) { return []byte{9, 0, 0, 0}, nil }}
		return core.Forms{Image: func() (*core.Image, error) { return &core.Image{Code: code}, nil }}
	})
	d := openerFor(t)(bridge.Option(func(s *setup.Settings) {
		s.Engine = func(*core.Device, *setup.Settings) core.Engine { return &remote{free: 100} }
	}))
	assert.False(t, d.Simulated())
	assert.Equal(t, 1<<20, d.MemoryLimit())

	type pair struct{ Key, Count int32 }
	b := grid.Upload(d, "b", sequence(8))
	require.NoError(t, b.Slice(0, 1).Fill(7))
	require.NoError(t, grid.Field(grid.View[pair](b), 1, func(p *pair) *int32 { return &p.Count }).CopyFrom([]int32{30}))
	require.NoError(t, d.Launch(one, stamp{b.Slice(5, 7)}))
	assert.Equal(t, []int32{7, 1, 2, 30, 4, 9, 9, 7}, b.Volatile().Download())
	assert.True(t, grid.Overlap(b.Slice(0, 5), b.Slice(4, 8)))
	assert.Equal(t, []int32{1}, constmem.Upload(d, "c", sequence(2)).Slice(1, 2).Download())
	requireKind(t, grid.Unsupported, d.Launch(one, &fill{b, 1}))

	assert.Equal(t, "big", requireFinding(t, grid.OutOfMemory, panicOf(func() { grid.Alloc[byte](d, "big", 90) })).Buffer)
	b.Free()
	requireKind(t, grid.UseAfterFree, b.Fill(0))
	grid.Alloc[byte](d, "big", 90).Free()
}
