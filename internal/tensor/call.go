package tensor

import (
	"reflect"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/memo"
	"github.com/simt/simt/internal/op"
)

// A Call is a function of package mma or wmma, for some type arguments.
//
// Its operands come as a record: a struct that has an empty array of each type argument, and then the arguments after the thread.
// The function makes that struct, and so does generated code, which hands over those of a whole warp at once.
type Call struct {
	// Result is how many bytes each lane gets.
	Result int

	id  op.ID
	err error // why the type arguments are no form of it

	form              *Form // if it touches no memory, or else
	byRows, byColumns *Tile
	elem              reflect.Type // of the pointer
	elemBytes         int

	// Where the arguments lie in a record. Those that it lacks are at 0, as are the values of a call with no pointer.
	pointer, value, stride, layout int
}

var calls [op.Count]memo.Table

// CallOf returns the call that takes a type of record.
func CallOf(id op.ID, record reflect.Type) *Call {
	return memo.Get(&calls[id], record, func() *Call {
		c := &Call{id: id}
		if err := c.plan(record); err != nil {
			c.err = core.Errorf(core.BadArgument, "%v", err)
		}
		return c
	})
}

// Factors is the record of a product.
type Factors[A, B, C any] struct {
	_ [0]A
	_ [0]B
	_ [0]C
	A A
	B B
	C C
}

// Do makes a lane's call.
func Do[Result, Record any](t *core.Thread, id op.ID, record Record) Result {
	records := [1]Record{record}
	return *core.As[Result](CallOf(id, reflect.TypeFor[Record]()).lane(t, core.BytesOf(records[:])))
}

func (c *Call) plan(record reflect.Type) error {
	var typeArgs []reflect.Type
	var args []reflect.StructField
	for f := range record.Fields() {
		if f.Type.Kind() == reflect.Array && f.Type.Len() == 0 && len(args) == 0 {
			typeArgs = append(typeArgs, f.Type.Elem())
		} else {
			args = append(args, f)
		}
	}
	offset := func(i int) int { return int(args[i].Offset) }
	switch c.id {
	case op.MMA, op.MMASaturating, op.WMMA:
		p, err := GoProduct(c.id, describe(typeArgs[0]), describe(typeArgs[1]), describe(typeArgs[2]))
		if err != nil {
			return err
		}
		c.form = p.Form()
		c.Result = c.form.Out
		return nil
	case op.MoveMatrix:
		c.form, c.Result = Transposition(), 4
		return c.checkSquares(typeArgs[0])
	case op.LoadMatrix:
		c.pointer, c.layout, c.Result = offset(0), offset(1), int(typeArgs[0].Size())
	case op.StoreMatrix:
		c.pointer, c.value, c.layout = offset(0), offset(1), offset(2)
	case op.WMMALoad:
		c.pointer, c.stride, c.layout, c.Result = offset(0), offset(1), offset(2), int(typeArgs[0].Size())
	case op.WMMAStore:
		c.pointer, c.value, c.stride, c.layout = offset(0), offset(1), offset(2), offset(3)
	default:
		panic(op.Unhandled(c.id))
	}
	return c.planTiles(typeArgs[0], typeArgs[1])
}

func (c *Call) planTiles(fragment, elem reflect.Type) error {
	c.elem, c.elemBytes = elem, int(elem.Size())
	if c.id == op.LoadMatrix || c.id == op.StoreMatrix {
		if err := c.checkSquares(fragment); err != nil {
			return err
		}
		count := int(fragment.Size() / 4)
		c.byRows, c.byColumns = Squares(c.id, count, false), Squares(c.id, count, true)
		return nil
	}
	f, err := describe(fragment).Fragment()
	if err != nil {
		return err
	}
	c.byRows, c.byColumns = f.Tile(c.id, false), f.Tile(c.id, true)
	return nil
}

func (c *Call) checkSquares(t reflect.Type) error {
	return CheckSquares(c.id, t.String(), int(t.Size()), core.CheckBitCast(t, t) == nil)
}

// describe takes an array, or one of package wmma's structs around one.
func describe(t reflect.Type) GoType {
	g := GoType{Text: t.String()}
	if t.Kind() == reflect.Struct {
		g.Name, t = t.Name(), t.Field(0).Type
	}
	g.Len, g.Elem = t.Len(), t.Elem().Name()
	return g
}

// A pointer is the arguments of a load or a store, but for a store's value.
type pointer struct {
	view      core.View[byte] // but it counts the call's elements
	stride    int
	byColumns bool
}

func (c *Call) pointerIn(record []byte) pointer {
	p := pointer{view: *core.As[core.View[byte]](record[c.pointer:]), byColumns: record[c.layout] != 0}
	if c.stride != 0 {
		p.stride = *core.As[int](record[c.stride:])
	}
	return p
}

func (c *Call) tile(p *pointer) *Tile {
	if p.byColumns {
		return c.byColumns
	}
	return c.byRows
}

func (c *Call) position(p *pointer) int { return p.view.Start + p.view.Pos*c.elemBytes }

func (c *Call) arguments(p *pointer) Arguments {
	a := Arguments{Address: uint64(c.position(p)), Stride: int64(p.stride), ByColumns: p.byColumns}
	if p.view.H != nil {
		a.Address += uint64(core.Address(p.view.H.Bytes))
	}
	return a
}

// check faults unless the tile lies where p may reach, and returns the byte of p's allocation at which it starts.
func (c *Call) check(t *core.Thread, tl *Tile, p *pointer) int {
	if v := p.view; !v.Has(0) || v.H.Key != t.Key {
		tl.fail(t, core.Untyped{H: v.H, Start: v.Start, N: v.N, Pos: v.Pos, Elem: c.elem}.Refusal(t.Launch.Device, 0))
	}
	at := c.position(p)
	tl.Check(t, p.view.H, at, p.view.Len()*c.elemBytes, int64(p.stride))
	return at
}

// move loads or stores a piece, at a byte of h.
func (c *Call) move(t *core.Thread, h *core.Handle, at int, piece []byte) {
	stores := c.Result == 0
	switch {
	case h.DirectKey == t.Key && stores:
		copy(h.Bytes[at:], piece)
	case h.DirectKey == t.Key:
		copy(piece, h.Bytes[at:])
	default:
		for i := 0; i < len(piece); i += MaxAccess {
			part := piece[i:min(i+MaxAccess, len(piece))]
			a := core.Access{Mem: h.Mem, Offset: h.Origin + at + i, Size: len(part)}
			if stores {
				t.Exec.Store(t, a, part)
			} else {
				t.Exec.Load(t, a, part)
			}
		}
	}
}

// lane makes one lane's call. The result lasts until the thread's next.
func (c *Call) lane(t *core.Thread, record []byte) []byte {
	if c.err != nil {
		t.Fail(c.id.String(), c.err)
	}
	if c.form != nil {
		in, out := scratchFor(t, c.form)
		copy(in, record[c.value:])
		c.form.Meet(t, c.id, in, out, nil)
		return out
	}

	p, lane, at := c.pointerIn(record), t.Rank()%warpSize, 0
	tl := c.tile(&p)
	tl.Gather(t, c.arguments(&p))
	if lane < tl.Lanes {
		at = c.check(t, tl, &p) + tl.Offset(lane, p.stride)
	}
	in, out := scratchFor(t, tl.Form)
	if c.Result > 0 {
		if lane < tl.Lanes {
			c.move(t, p.view.H, at, in)
		}
		tl.Form.Meet(t, c.id, in, out, nil)
		return out
	}
	copy(in, record[c.value:])
	tl.Form.Meet(t, c.id, in, out, nil)
	if lane < tl.Lanes {
		c.move(t, p.view.H, at, out)
	}
	Gathering.Meet(t, c.id, nil, nil, nil)
	return out
}

// scratchFor puts the result first, where it is aligned for any type.
func scratchFor(t *core.Thread, f *Form) (in, out []byte) {
	b := t.Scratch(f.Out + f.In)
	return b[f.Out:], b[:f.Out]
}
