package tensor

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"sync"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/memo"
	"github.com/simt/simt/internal/op"
)

// A Tile is how a warp loads or stores a matrix. Each of its first Lanes takes one piece of one line, which is a row or a column.
type Tile struct {
	Lanes, Piece int // how many lanes, and how many bytes each
	// Form turns the pieces into fragments, or for a store the fragments into pieces.
	Form *Form

	id        op.ID
	byColumns bool
	lines     int // that one pointer leads to
	lineBytes int
	bits      int // of what a stride counts
	align     int
}

// MaxAccess is the most bytes of a piece that move in one access.
const MaxAccess = 16

type tileKey struct {
	id        op.ID
	fragment  Fragment
	count     int
	byColumns bool
}

var tiles memo.Table

// withForm completes a tile, given where among the pieces each of the fragments' elements lies.
func (tl Tile) withForm(width int, from []int) *Tile {
	each := len(from) * width / 8 / warpSize
	if !tl.id.Info().Effect.Has(op.Writes) {
		tl.Form = rearrangement(tl.Piece, width, from)
		return &tl
	}
	// The lanes that store nothing get any piece.
	to := append(inverse(width, from), make([]int, (warpSize-tl.Lanes)*tl.Piece*8/width)...)
	tl.Form = rearrangement(each, width, to)
	return &tl
}

// Squares returns the tile of ldmatrix or stmatrix: 1, 2 or 4 matrices of 8 by 8 halves, of which each lane points to one row.
func Squares(id op.ID, count int, byColumns bool) *Tile {
	return memo.Get(&tiles, tileKey{id: id, count: count, byColumns: byColumns}, func() *Tile {
		tl := Tile{Lanes: 8 * count, Piece: 16, id: id, byColumns: byColumns, lines: 1, lineBytes: 16, bits: 16, align: 16}
		return tl.withForm(16, squares(count, byColumns))
	})
}

// Tile returns that of wmma's load or store, for which all the lanes point to the matrix's first element.
func (f Fragment) Tile(id op.ID, byColumns bool) *Tile {
	return memo.Get(&tiles, tileKey{id: id, fragment: f, byColumns: byColumns}, func() *Tile {
		lines, length := f.Size()
		if byColumns {
			lines, length = length, lines
		}
		width := f.Type.Bits()
		tl := Tile{Lanes: warpSize, Piece: f.Bytes(), id: id, byColumns: byColumns, lines: lines, lineBytes: length * width / 8, bits: width}
		// The programming guide asks for 32 bytes, which NVIDIA's own samples of int8 do not keep, and PTX for the size of the
		// registers. Neither can mean more than a line, or tiles could not lie side by side. The card moves up to 16 at once.
		tl.align = min(max(f.WMMARegisters()*f.Type.RegisterBytes(), MaxAccess), 32, tl.lineBytes)
		var from []int
		for lane := range warpSize {
			for i := range f.Len() {
				line, along := f.at(lane, i)
				if byColumns {
					line, along = along, line
				}
				piece, within := along*width/(8*tl.Piece), along*width%(8*tl.Piece)
				from = append(from, 8*tl.Piece*(piece*lines+line)+within)
			}
		}
		tile := tl.withForm(width, from)
		tile.Form.Capability = f.WMMACapability()
		return tile
	})
}

// IsWhole reports whether all the lanes give one pointer.
func (tl *Tile) IsWhole() bool { return tl.lines > 1 }

// Length returns the elements in a line, which is the least stride.
func (tl *Tile) Length() int { return 8 * tl.lineBytes / tl.bits }

// Offset returns the bytes from a lane's pointer to its piece. Neighbouring lanes take neighbouring lines, as in
// the ldmatrix that a card would use, so that the profiler finds the same conflicts of banks.
func (tl *Tile) Offset(lane, stride int) int {
	if !tl.IsWhole() {
		return 0
	}
	// The lines are a power of two, and a division would be most of a load's work.
	line, piece := lane&(tl.lines-1), lane>>bits.TrailingZeros(uint(tl.lines))
	return line*(stride*tl.bits>>3) + piece*tl.Piece
}

// Arguments are those of a lane's load or store.
type Arguments struct {
	Address   uint64 // any number that tells places apart
	Stride    int64
	ByColumns bool
}

const argumentBytes = 24

// broadcast gives every lane the arguments of the first.
var broadcast = sync.OnceValue(func() *Form {
	var from []int
	for range warpSize {
		from = append(from, 0, 64, 128)
	}
	return rearrangement(argumentBytes, 64, from)
})

// Gather begins a load or a store. It waits for the warp, and faults unless the lane's arguments fit those of the first.
func (tl *Tile) Gather(t *core.Thread, own Arguments) {
	tl.Form.require(t, tl.id)
	b := t.Scratch(2 * argumentBytes)
	in, out := b[:argumentBytes], b[argumentBytes:]
	binary.LittleEndian.PutUint64(in, own.Address)
	binary.LittleEndian.PutUint64(in[8:], uint64(own.Stride))
	binary.LittleEndian.PutUint64(in[16:], uint64(core.Truth(own.ByColumns)))
	broadcast().Meet(t, tl.id, in, out, nil)
	tl.agree(t, own, Arguments{binary.LittleEndian.Uint64(out), int64(binary.LittleEndian.Uint64(out[8:])), out[16] != 0})
}

func (tl *Tile) agree(t *core.Thread, own, first Arguments) {
	var what string
	switch {
	case own.ByColumns != first.ByColumns:
		what = "layout"
	case !tl.IsWhole() || own == first:
		return
	case own.Address != first.Address:
		what = "pointer"
	default:
		what = "stride"
	}
	f := core.Errorf(core.BadArgument, "lane %d gives another %s than lane 0", t.Rank()%warpSize, what)
	f.Detail = "The warp moves one matrix together, and the card works out each lane's share of it."
	f.Fix = fmt.Sprintf("compute the %s from the warp's number, which is the thread's divided by 32, and not from the thread's.", what)
	tl.fail(t, f)
}

func (tl *Tile) fail(t *core.Thread, f core.Finding) { t.Fail(t.Launch.Language.Name(tl.id), f) }

// maxStride keeps a tile's extent within an int. CUDA's stride has 32 bits.
const maxStride = min(math.MaxInt32, math.MaxInt>>12)

// Check faults unless the warp can reach the tile that a lane points to: at a byte of h, which has room for so many more.
func (tl *Tile) Check(t *core.Thread, h *core.Handle, at, room int, stride int64) {
	strideBits, strideAlign := stride*int64(tl.bits), min(tl.lineBytes, MaxAccess)
	stores := tl.id.Info().Effect.Has(op.Writes)
	var f core.Finding
	switch line := tl.lineName(); {
	case !tl.IsWhole() && h.Mem.Space != core.Shared:
		f = core.Errorf(core.BadArgument, "the row is in %v memory, and this instruction reaches only shared memory", h.Mem.Space)
		f.Fix = "move the matrix through shared memory, or let each lane load or store its own elements."
	case h.Mem.ReadOnly:
		f = core.Errorf(core.BadArgument, "the tile is in constant memory, which a tensor core cannot reach")
		f.Fix = "keep the matrix in global or shared memory."
	case at&(tl.align-1) != 0 && !tl.IsWhole():
		f = core.Errorf(core.Misaligned, "a row starts at byte offset %d, which is not a multiple of %d", at, tl.align)
		f.Fix = "start each row at a multiple of 16 bytes: pad the array's rows by 16 bytes and not by one element, and step along them by 16."
	case at&(tl.align-1) != 0:
		f = core.Errorf(core.Misaligned, "a tile starts at byte offset %d, which is not a multiple of %d", at, tl.align)
		f.Fix = fmt.Sprintf("start each tile at a multiple of %d elements: pad what comes before it, or copy it to an aligned place in shared memory first.", 8*tl.align/tl.bits)
	// A stride of 0 is undefined too, but every card repeats the line, and kernels load a bias so.
	case tl.IsWhole() && (stride < int64(tl.Length()) && (stride != 0 || stores) || stride > maxStride):
		f = core.Errorf(core.BadArgument, "the stride is %d, and a %s of the tile has %d elements", stride, line, tl.Length())
		f.Fix = fmt.Sprintf("pass the number of elements from the start of one %s of the whole matrix to the next.", line)
	case strideBits&int64(8*strideAlign-1) != 0:
		f = core.Errorf(core.Misaligned, "the stride of %d elements is not a multiple of %d bytes", stride, strideAlign)
		f.Detail = fmt.Sprintf("So the tile's second %s is not aligned.", line)
		f.Fix = fmt.Sprintf("pad each %s of the matrix to a multiple of %d elements, such as %d.", line, 8*strideAlign/tl.bits, core.RoundUp(int(stride), 8*strideAlign/tl.bits))
	case int64(tl.lines-1)*strideBits/8+int64(tl.lineBytes) > int64(room):
		f, at = tl.overrun(at, room, int(strideBits/8))
	default:
		return
	}
	f = f.At(h.Mem, h.Origin+at, 1)
	f.Buffer = h.Name()
	tl.fail(t, f)
}

func (tl *Tile) lineName() string {
	if tl.byColumns {
		return "column"
	}
	return "row"
}

// overrun returns the fault of a tile that has too little room, and the first of its bytes that is outside.
func (tl *Tile) overrun(at, room, strideBytes int) (core.Finding, int) {
	if !tl.IsWhole() {
		f := core.Errorf(core.OutOfBounds, "a row has 16 bytes, and only %d are left", room)
		f.Fix = "mend the row's index, or pad the array to whole rows of 16 bytes."
		return f, at + room
	}
	line := 0
	for line*strideBytes+tl.lineBytes <= room {
		line++
	}
	f := core.Errorf(core.OutOfBounds, "%s %d of a tile of %d runs past the end of the buffer", tl.lineName(), line, tl.lines)
	f.Detail = "A warp moves the whole of a tile, even at the edge of a matrix."
	f.Fix = "mend the tile's start or its stride. If the matrix ends within the tile, pad it to whole tiles, or move its edges through shared memory."
	return f, at + max(line*strideBytes, room)
}
