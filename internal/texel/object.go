package texel

import (
	"sync"
	"sync/atomic"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// An AddressMode is cudaTextureAddressMode, with its numbers.
type AddressMode uint8

// The address modes.
const (
	Wrap AddressMode = iota
	Clamp
	Mirror
	Border
)

// Sampling is cudaTextureDesc.
type Sampling struct {
	Address          [3]AddressMode
	Filter           bool
	NormalizedCoords bool
	NormalizedRead   bool
	Border           [4]float32
}

// An object is a texture or a surface. It never changes.
type object struct {
	Image
	isSurface bool

	filter, normalizedRead bool
	axes                   [3]axis
	border                 Value
}

// A table numbers the objects of a device and its peers from 1, so that handles are the same in every run.
// No number is used twice, and a handle that dangles is known for one.
type table struct {
	mu      sync.Mutex
	objects atomic.Pointer[[]*atomic.Pointer[object]] // kernels read it while it grows
}

func tableOf(d *core.Device) *table {
	if t, ok := d.Host.Textures.Load().(*table); ok {
		return t
	}
	first := new(table)
	first.objects.Store(new([]*atomic.Pointer[object]))
	d.Host.Textures.CompareAndSwap(nil, first)
	return tableOf(d)
}

func (t *table) add(o *object) uint64 {
	slot := new(atomic.Pointer[object])
	slot.Store(o)
	t.mu.Lock()
	defer t.mu.Unlock()
	objects := append(*t.objects.Load(), slot)
	t.objects.Store(&objects)
	return uint64(len(objects))
}

// find returns the object that a handle stands for, or why there is none of that sort.
func (t *table) find(handle uint64, surface bool) (*object, error) {
	objects := *t.objects.Load()
	if handle-1 >= uint64(len(objects)) {
		f := core.Errorf(core.BadArgument, "%#x is no %s of this device", handle, sortOf(surface))
		f.Fix = "pass a handle that package texture has made on the device that runs the kernel. For simt check, write one as tex,8x4:f32[32]=rand or surf,8x4:f32[32]."
		return nil, f
	}
	o := objects[handle-1].Load()
	switch {
	case o == nil:
		f := core.Errorf(core.UseAfterFree, "the %s has been destroyed", sortOf(surface))
		f.Fix = "destroy it only after the last kernel that uses it."
		return nil, f
	case o.isSurface != surface:
		return nil, o.errorf(core.BadArgument, "the handle is a %s's, and is used as a %s's", sortOf(o.isSurface), sortOf(surface))
	}
	return o, nil
}

func sortOf(surface bool) string {
	if surface {
		return "surface"
	}
	return "texture"
}

func (im *Image) errorf(k core.Kind, format string, args ...any) core.Finding {
	return core.OnBuffer(im.Memory.H.Name(), core.Errorf(k, format, args...))
}

// check says why no object can be made of the image now.
func (im *Image) check() error {
	if err := im.Memory.H.Device.Open(); err != nil {
		return err
	}
	return im.Memory.H.CheckHost()
}

// NewTexture returns the handle of a texture. It refuses what cudaCreateTextureObject does.
func NewTexture(im *Image, s Sampling) (uint64, error) {
	if err := im.check(); err != nil {
		return 0, err
	}
	isFloat := im.Numeric == core.Float
	switch {
	case max(s.Address[0], s.Address[1], s.Address[2]) > Border:
		return 0, im.errorf(core.BadArgument, "the address modes are %v, and the last is Border, which is %d", s.Address, Border)
	case s.NormalizedRead && (isFloat || im.ChannelBytes == 4):
		return 0, im.errorf(core.BadArgument, "NormalizedRead is only for integers of 8 or 16 bits")
	case s.Filter && !isFloat && !s.NormalizedRead:
		return 0, im.errorf(core.BadArgument, "only floats can be filtered; for integers of 8 or 16 bits, set NormalizedRead too")
	}
	d := im.Memory.H.Device
	if hardware, ok := d.Engine.(Hardware); ok {
		return hardware.NewTexture(im, s)
	}
	o := &object{Image: *im, filter: s.Filter, normalizedRead: s.NormalizedRead, axes: axesOf(im, s)}
	o.border = im.border(s.Border, s.NormalizedRead)
	return tableOf(d).add(o), nil
}

// CheckSurface says why an array of this shape can have no surface.
func (im *Image) CheckSurface() error {
	switch {
	case im.Geometry > Volume:
		return im.errorf(core.Unsupported, "layered surfaces are not supported")
	case im.Geometry == Line && im.Size[0] > mostSurfaceWidth:
		return im.errorf(core.BadArgument, "the width is %d, and that of a 1D surface must be at most %d", im.Size[0], mostSurfaceWidth)
	}
	return nil
}

// NewSurface returns the handle of a surface on an array.
func NewSurface(im *Image) (uint64, error) {
	if err := im.check(); err != nil {
		return 0, err
	}
	if err := im.CheckSurface(); err != nil {
		return 0, err
	}
	d := im.Memory.H.Device
	if hardware, ok := d.Engine.(Hardware); ok {
		return hardware.NewSurface(im)
	}
	return tableOf(d).add(&object{Image: *im, isSurface: true}), nil
}

// MemoryOf returns the texels of a surface on a device that has no [Hardware].
func MemoryOf(d *core.Device, surface uint64) (core.View[byte], error) {
	o, err := tableOf(d).find(surface, true)
	if err != nil {
		return core.View[byte]{}, err
	}
	return o.Memory, nil
}

// Destroy ends a texture or a surface at once, as in CUDA. The handle 0 is none, and is left alone.
func Destroy(d *core.Device, handle uint64, surface bool) error {
	if err := d.Open(); err != nil || handle == 0 {
		return err
	}
	if hardware, ok := d.Engine.(Hardware); ok {
		if surface {
			return hardware.DestroySurface(handle)
		}
		return hardware.DestroyTexture(handle)
	}
	t := tableOf(d)
	if _, err := t.find(handle, surface); err != nil {
		return err
	}
	(*t.objects.Load())[handle-1].Store(nil)
	return nil
}

// geometries has a bit for each that an operation works on. On any other a GPU gives zeros, and no error.
var geometries = [op.Count]uint8{
	op.TexFetch: 1 << Linear, op.Tex1D: 1<<Line | 1<<Plane | 1<<Pitched, op.Tex2D: 1<<Line | 1<<Plane | 1<<Pitched, op.Tex3D: 1 << Volume,
	op.Tex1DLayered: 1 << LayeredLine, op.Tex2DLayered: 1 << LayeredPlane,
	op.SurfRead1D: 1 << Line, op.SurfRead2D: 1 << Plane, op.SurfRead3D: 1 << Volume,
	op.SurfWrite1D: 1 << Line, op.SurfWrite2D: 1 << Plane, op.SurfWrite3D: 1 << Volume,
}

// fetchOf is the operation that is meant for each geometry.
var fetchOf = [...]op.ID{
	Linear: op.TexFetch, Pitched: op.Tex2D, Line: op.Tex1D, Plane: op.Tex2D, Volume: op.Tex3D,
	LayeredLine: op.Tex1DLayered, LayeredPlane: op.Tex2DLayered,
}

// open returns the object of a thread's operation, or faults.
func open(t *core.Thread, id op.ID, handle uint64, surface bool) *object {
	o, err := tableOf(t.Launch.Device).find(handle, surface)
	if err != nil {
		fail(t, id, err)
	}
	if geometries[id]&(1<<o.Geometry) == 0 {
		lang := t.Launch.Language
		f := o.errorf(core.BadArgument, "%s is used on %v, where a GPU finds only zeros", lang.Name(id), o.Geometry)
		if f.Fix = "give the array as many dimensions as the call has coordinates."; !surface {
			f.Fix = "use " + lang.Name(fetchOf[o.Geometry]) + ", or make the texture of what the kernel expects."
		}
		fail(t, id, f)
	}
	if o.Memory.H.Key != t.Key {
		core.At(o.Memory, t, t.Launch.Language.Name(id), 0) // which says why
	}
	return o
}

func fail(t *core.Thread, id op.ID, err error) { t.Fail(t.Launch.Language.Name(id), err) }

// read returns some bytes of the image. They last until the thread's next access.
func (o *object) read(t *core.Thread, id op.ID, offset, size int) []byte {
	if h := o.Memory.H; h.DirectKey == t.Key {
		return h.Bytes[o.Memory.Position()+offset:][:size]
	}
	bytes := t.Scratch(size)
	t.Incoherent = id
	t.Exec.Load(t, o.access(offset, size), bytes)
	t.Incoherent = op.None
	return bytes
}

func (o *object) access(offset, size int) core.Access {
	h := o.Memory.H
	return core.Access{Mem: h.Mem, Offset: h.Origin + o.Memory.Position() + offset, Size: size}
}
