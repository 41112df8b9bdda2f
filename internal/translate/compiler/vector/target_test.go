package vector_test

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// These targets show that the vectoriser knows no processor. Their instructions are the operations themselves,
// which package machine of testdata/trial interprets. They have few registers, so that some values are spilled.
var (
	// narrow is like NEON: 4 lanes, masks in vectors, and neither gathers nor masked accesses.
	narrow = interpreted("Narrow", regalloc.Machine{{Count: 7, Bytes: 8}, {Count: 12, Bytes: 16}},
		isa.Pick, isa.UpperHalf, isa.OnesCount, isa.Reverse, isa.ReverseBytes)

	// wide is like AVX-512: 16 lanes, mask registers, and nearly every optional operation.
	wide = interpreted("Wide", regalloc.Machine{{Count: 9, Bytes: 8}, {Count: 16, Bytes: 64}, {Count: 4, Bytes: 8}},
		slices.DeleteFunc(isa.All(), func(op *isa.Op) bool { return op == isa.Pack })...)
)

func interpreted(name string, registers regalloc.Machine, optional ...*isa.Op) *vector.Target {
	t := &vector.Target{
		Name:      name,
		Arch:      runtime.GOARCH,
		Usable:    func(ir.GoScope) string { return "use" + name },
		Registers: registers,
		Templates: map[*isa.Op]map[int64]vector.Template{},
		Costs:     vector.Costs{StridedLoad: 3, GatheredLoad: 4, Scatter: 5, Update: 12},
		Printer:   listing{},
	}
	for _, op := range isa.All() {
		if op.Is(isa.Optional) && !slices.Contains(optional, op) {
			continue
		}
		t.Templates[op] = map[int64]vector.Template{}
		for _, size := range op.Sizes {
			t.Templates[op][size] = vector.Template(fmt.Sprint(op, " ", size))
		}
	}
	return t
}

// A listing prints a line for each instruction: its operation, its size, its result or label, and its operands.
type listing struct{}

var ownKinds = map[regalloc.Kind]string{
	regalloc.Move:     "Move 0",
	regalloc.Load:     "Move 0",
	regalloc.Constant: "Move 0",
	regalloc.Store:    "Store 0",
	regalloc.Mark:     "Mark 0",
	regalloc.Jump:     "Jump 0",
}

func (listing) Body(f *vector.Function) string {
	var b strings.Builder
	banks := f.Target.Registers
	fmt.Fprintln(&b, banks[regalloc.Vector].Bytes, banks[regalloc.Mask].Count > 0, f.FrameBytes)
	for _, i := range f.Instrs {
		b.WriteString(ownKinds[i.Kind] + i.Form.Text)
		var first regalloc.Operand = i.Out
		if i.Label != 0 {
			first = i.Label
		}
		for _, o := range append([]regalloc.Operand{first}, i.In...) {
			b.WriteString(" " + spell(f, o))
		}
		b.WriteString("\n")
	}
	return b.String()
}

func spell(f *vector.Function, o regalloc.Operand) string {
	switch o := o.(type) {
	case regalloc.Reg:
		if o <= regalloc.Frame {
			return []string{"-", "frame"}[o]
		}
		class, number := f.Place(o)
		return fmt.Sprint("gvm"[class:class+1], number)
	case regalloc.Mem:
		return fmt.Sprintf("@%s,%s,$%d,$%d", spell(f, o.Base), spell(f, o.Index), o.Scale, o.Disp)
	case int64:
		return fmt.Sprint("$", o)
	case regalloc.Data:
		return fmt.Sprintf("d%x", string(o))
	case regalloc.Label:
		return fmt.Sprint("l", int(o))
	case vector.Argument:
		return fmt.Sprint("a", o.Offset/8)
	case vector.GoFunc:
		return "c" + string(o)
	}
	panic(fmt.Sprintf("an operand of type %T", o))
}

var (
	parameter = regexp.MustCompile(`(\w+) [\w.*]+[,)]`)
	callee    = regexp.MustCompile(` c(simt\w+)`)
)

func (l listing) Files(functions []*vector.Function) (declarations, assembly string) {
	var b strings.Builder
	for _, f := range functions {
		body := l.Body(f)
		var args, callees []string
		for _, match := range parameter.FindAllStringSubmatch(f.Signature, -1) {
			args = append(args, match[1])
		}
		for _, match := range callee.FindAllStringSubmatch(body, -1) {
			callees = append(callees, fmt.Sprintf("%q: %[1]s,", match[1]))
		}
		slices.Sort(callees)
		fmt.Fprintf(&b, "\nvar %sProgram = program(`%s`, map[string]any{%s})\n",
			f.Name, body, strings.Join(slices.Compact(callees), ""))
		fmt.Fprintf(&b, "\nfunc %s%s { return %[1]sProgram.Run(%[3]s) }\n",
			f.Name, f.Signature, strings.Join(args, ", "))
	}
	return b.String(), ""
}

func TestCheckFindsMissingAndNeedlessRows(t *testing.T) {
	assert.NoError(t, narrow.Check())
	assert.NoError(t, wide.Check())

	broken := interpreted("Broken", wide.Registers)
	delete(broken.Templates[isa.Add], 8)
	delete(broken.Templates, isa.MaskAnd)
	broken.Templates[isa.Sub][2] = "Sub 2"
	assert.EqualError(t, broken.Check(), "Broken lacks Add of size 8\n"+
		"Broken has a needless template for Sub of size 2\n"+
		"Broken lacks MaskAnd of size 0\n"+
		"Broken lacks both Pick and Select")
}
