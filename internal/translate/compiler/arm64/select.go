package arm64

import (
	endian "encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
)

// The best instruction often depends on the registers and the constants that an operation has got, or on the others
// near it. So the last choices are made here, on allocated code.

const (
	loadVector    = "FMOVQ {q1}, {0}"
	storeVector   = "FMOVQ {1}, {q2}"
	loadBroadcast = "ld1r {{0}.T}, [{p1}]"
)

// selected returns the function's instructions, each with its whole template as its text.
func (w *writer) selected() []regalloc.Instr {
	all, single := slices.Clone(w.Instrs), singleLanes(w.Instrs)
	for n, i := range all {
		if withLanes, ok := bySingleLane(i, single); ok {
			all[n] = withLanes
		} else {
			all[n].Form.Text = string(w.templateOf(i))
		}
	}
	return all
}

func (w *writer) templateOf(i regalloc.Instr) vector.Template {
	byClass := func(r regalloc.Reg, ofGeneral, ofVector vector.Template) vector.Template {
		if class, _ := w.Place(r); class == regalloc.General {
			return ofGeneral
		}
		return ofVector
	}
	label := vector.Template(labelName(i.Label))
	switch i.Kind {
	case regalloc.Compute:
		return w.computation(i)
	case regalloc.Act:
		return vector.Template(i.Form.Text)
	case regalloc.Move:
		return byClass(i.Out, "MOVD {1}, {0}", "VMOV {v1}.B16, {v0}.B16")
	case regalloc.Load, regalloc.Constant:
		if data, ok := i.In[0].(regalloc.Data); ok {
			return constant(data)
		}
		return byClass(i.Out, "MOVD {d1}, {0}", loadVector)
	case regalloc.Store:
		return byClass(i.In[0].(regalloc.Reg), "MOVD {1}, {d2}", storeVector)
	case regalloc.Mark:
		return label + ":"
	case regalloc.Branch:
		return vector.Template(i.Form.Text) + " " + label
	case regalloc.Jump:
		return "B " + label
	}
	panic(fmt.Sprintf("an instruction of the unknown kind %d", i.Kind))
}

func templatef(format string, args ...any) vector.Template {
	return vector.Template(fmt.Sprintf(format, args...))
}

func constant(data regalloc.Data) vector.Template {
	if strings.Count(string(data), string(data[:1])) == len(data) {
		return templatef("VMOVI $%d, {v0}.B16", data[0])
	}
	low, high := endian.LittleEndian.Uint64([]byte(data)), endian.LittleEndian.Uint64([]byte(data[8:]))
	return templatef("VMOVQ $%#x, $%#x, {v0}", low, high)
}

func (w *writer) computation(i regalloc.Instr) vector.Template {
	switch i.Form.Text {
	case scale:
		return scaling(i.In[1].(int64))
	case blend:
		return w.blending(i)
	case pick:
		size, lane := pickedLane(i)
		return arranged(templatef("mov {0}.E[%d], {2}.E[%[1]d]", lane), size)
	}
	return vector.Template(i.Form.Text)
}

func scaling(by int64) vector.Template {
	switch {
	case by == -1:
		return "NEG {1}, {0}"
	case by > 0 && by&(by-1) == 0:
		return templatef("LSL $%d, {1}, {0}", bits.TrailingZeros64(uint64(by)))
	}
	return "MOVD {2}, R16; MUL R16, {1}, {0}"
}

// blending chooses among three instructions, each of which overwrites one operand.
func (w *writer) blending(i regalloc.Instr) vector.Template {
	const intoNo = "bit {0}.16b, {2}.16b, {1}.16b"
	_, out := w.Place(i.Out)
	for n, t := range []vector.Template{"bsl {0}.16b, {2}.16b, {3}.16b", "bif {0}.16b, {3}.16b, {1}.16b", intoNo} {
		if _, in := w.Place(i.In[n].(regalloc.Reg)); in == out {
			return t
		}
	}
	return "VMOV {v3}.B16, {v0}.B16; " + intoNo
}

// pickedLane returns the size and the number of the lane that a pick takes.
func pickedLane(i regalloc.Instr) (size int64, lane int) {
	words := uint64(i.In[2].(int64))
	n := bits.OnesCount64(words)
	return int64(4 * n), bits.TrailingZeros64(words) / n
}

// A broadcast from memory takes no displacement, and so mostly needs an addition first. But a product can take a
// factor from one lane, and so can a pick. If nothing else reads a broadcast, a plain load of that lane will do.

var (
	broadcastSizes = sizesOf(loadBroadcast)
	productSizes   = sizesOf(multiply, multiplyAdd, multiplySubtract)
)

// sizesOf maps the templates' texts for each size of lane to that size.
func sizesOf(templates ...vector.Template) map[string]int64 {
	sizes := map[string]int64{}
	for _, t := range templates {
		for size, text := range bySize(t) {
			sizes[string(text)] = size
		}
	}
	return sizes
}

// singleLanes returns the broadcasts that need only their first lane, with its size.
func singleLanes(all []regalloc.Instr) map[regalloc.Reg]int64 {
	single, assignments := map[regalloc.Reg]int64{}, map[regalloc.Reg]int{}
	for _, i := range all {
		assignments[i.Out]++
		if size, ok := broadcastSizes[i.Form.Text]; ok {
			single[i.Out] = size
		}
	}
	for _, i := range all {
		if assignments[i.Out] > 1 {
			delete(single, i.Out)
		}
		taken := laneOperand(i, single)
		for n, o := range i.In {
			if r, ok := o.(regalloc.Reg); ok && n != taken {
				delete(single, r)
			}
		}
	}
	return single
}

// laneOperand returns the place among i's operands of the one that it takes from a single lane, or -1.
func laneOperand(i regalloc.Instr, single map[regalloc.Reg]int64) int {
	var places []int
	size, isProduct := productSizes[i.Form.Text]
	switch {
	case isProduct:
		places = []int{len(i.In) - 1, len(i.In) - 2}
	case i.Form.Text == pick:
		size, _ = pickedLane(i)
		places = []int{1}
	}
	for _, n := range places {
		if single[i.In[n].(regalloc.Reg)] == size {
			return n
		}
	}
	return -1
}

// bySingleLane returns the instruction that takes i's place, if i loads a single lane or reads one.
func bySingleLane(i regalloc.Instr, single map[regalloc.Reg]int64) (_ regalloc.Instr, ok bool) {
	var t vector.Template
	switch n, last := laneOperand(i, single), len(i.In)-1; {
	case single[i.Out] == 4:
		t = "FMOVS {s1}, {0}"
	case single[i.Out] == 8:
		t = "FMOVD {d1}, {0}"
	case n < 0:
		return i, false
	case i.Form.Text == pick:
		size, lane := pickedLane(i)
		t = arranged(templatef("mov {0}.E[%d], {2}.E[0]", lane), size)
	default:
		i.In = slices.Clone(i.In)
		i.In[n], i.In[last] = i.In[last], i.In[n]
		upToLastArrangement := i.Form.Text[:strings.LastIndex(i.Form.Text, ".")]
		t = arranged(vector.Template(upToLastArrangement)+".E[0]", productSizes[i.Form.Text])
	}
	i.Form.Text = string(t)
	return i, true
}

// paired joins each two loads of neighbouring vectors, and each two such stores.
func (w *writer) paired(all []regalloc.Instr) (out []regalloc.Instr) {
	for _, i := range all {
		if last := len(out) - 1; last >= 0 {
			if pair, ok := w.pair(out[last], i); ok {
				out[last] = pair
				continue
			}
		}
		out = append(out, i)
	}
	return out
}

func (w *writer) pair(first, second regalloc.Instr) (pair regalloc.Instr, ok bool) {
	areNeighbours := func(operand int) bool {
		const reach = 64 * vectorBytes
		at := first.In[operand].(regalloc.Mem)
		disp := w.displacement(at)
		return second.In[operand] == at.Plus(vectorBytes) && disp%vectorBytes == 0 && -reach <= disp && disp < reach
	}
	switch text := first.Form.Text; {
	case text != second.Form.Text:
	case text == loadVector && areNeighbours(0) && w.spellRegister(first.Out, "") != w.spellRegister(second.Out, ""):
		pair.Form.Text = "FLDPQ {q1}, ({2}, {3})"
		pair.In = []regalloc.Operand{first.In[0], first.Out, second.Out}
	case text == storeVector && areNeighbours(1):
		pair.Form.Text = "FSTPQ ({2}, {3}), {q1}"
		pair.In = []regalloc.Operand{first.In[1], first.In[0], second.In[0]}
	}
	return pair, pair.In != nil
}
