package arm64

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
)

// A function's frame starts at RSP, which is aligned for vectors. It holds these in turn:
//
//	the return address
//	two arguments for a call of Go, and a gap
//	the registers during that call, if it makes any
//	its scratch memory
const (
	savedAt    = 32
	savedBytes = 24*8 + 32*vectorBytes

	// A frame this large makes the assembler check the stack, and so gives the
	// scheduler a place to stop the goroutine.
	leastFrame = 128
)

// callsGo reports whether a function does.
func callsGo(f *vector.Function) bool {
	return slices.ContainsFunc(f.Instrs, func(i regalloc.Instr) bool {
		return i.Form.Text == pause || strings.HasSuffix(i.Form.Text, callSaving)
	})
}

// scratchAt returns where a function's scratch memory starts.
func scratchAt(f *vector.Function) int64 {
	if callsGo(f) {
		return savedAt + savedBytes
	}
	return savedAt
}

// A printer writes Go assembly.
type printer struct{}

func (p printer) Files(functions []*vector.Function) (declarations, assembly string) {
	var decls, b strings.Builder
	b.WriteString("#include \"funcdata.h\"\n#include \"textflag.h\"\n")
	for _, f := range functions {
		fmt.Fprintf(&decls, "\nfunc %s%s\n", f.Name, f.Signature)
		frame := (scratchAt(f) + f.FrameBytes + 15) &^ 15
		fmt.Fprintf(&b, "\nTEXT ·%s(SB), 0, $%d-%d\n", f.Name, max(leastFrame, frame), 8*(f.Arguments+1))
		b.WriteString(p.Body(f))
	}
	if slices.ContainsFunc(functions, callsGo) {
		writeSaving(&b, "saveRegisters", "STP (R%d, R%d), %d(RSP)", "FSTPQ (F%d, F%d), %d(RSP)")
		writeSaving(&b, "restoreRegisters", "LDP %[3]d(RSP), (R%[1]d, R%[2]d)", "FLDPQ %[3]d(RSP), (F%[1]d, F%[2]d)")
	}
	return decls.String(), b.String()
}

// writeSaving writes a function that moves all registers, in pairs, to its caller's frame or back.
func writeSaving(b *strings.Builder, name, moveGeneral, moveVectors string) {
	fmt.Fprintf(b, "\nTEXT %s<>(SB), NOSPLIT|NOFRAME, $0-0\n", name)
	const filler = 19
	at := savedAt
	for pair := range slices.Chunk(append(slices.Clone(generalRegisters), filler), 2) {
		fmt.Fprintf(b, "\t"+moveGeneral+"\n", pair[0], pair[1], at)
		at += 2 * 8
	}
	for n := 0; n < 32; n += 2 {
		fmt.Fprintf(b, "\t"+moveVectors+"\n", n, n+1, at)
		at += 2 * vectorBytes
	}
	b.WriteString("\tRET\n")
}

// A writer spells one function.
type writer struct {
	*vector.Function
	text      strings.Builder
	scratchAt int64
}

func (printer) Body(f *vector.Function) string {
	w := &writer{Function: f, scratchAt: scratchAt(f)}
	pauses := slices.DeleteFunc(slices.Clone(f.Instrs), func(i regalloc.Instr) bool { return i.Form.Text != pause })
	if callsGo(f) {
		w.line("NO_LOCAL_POINTERS")
	}
	if len(pauses) > 0 {
		w.line(setCountdown)
	}
	for _, i := range w.paired(w.selected()) {
		if i.Form.Text == address {
			w.sum(i.In[0].(regalloc.Mem), w.spellRegister(i.Out, ""))
		} else {
			w.expand(vector.Template(i.Form.Text), i)
		}
	}
	w.line("RET")
	for _, i := range pauses {
		w.expand(pauseAside, i)
	}
	return w.text.String()
}

func (w *writer) line(text string) {
	if !strings.HasSuffix(text, ":") {
		w.text.WriteString("\t")
	}
	w.text.WriteString(text + "\n")
}

// expand writes the instructions of a template. Each comes just after those that work out its address.
func (w *writer) expand(t vector.Template, i regalloc.Instr) {
	for part := range strings.SplitSeq(string(t), "; ") {
		if isArms := unicode.IsLower(rune(part[0])) && !strings.HasSuffix(part, ":"); isArms {
			text := vector.Template(part).Expand(i, w.spellForArm)
			w.line(fmt.Sprintf("WORD $0x%08x // %s", encode(text), text))
		} else {
			w.line(vector.Template(part).Expand(i, w.spellForGo))
		}
	}
}

func (w *writer) spellForArm(o regalloc.Operand, view string) string {
	switch o := o.(type) {
	case regalloc.Reg:
		class, number := w.place(o)
		if view == "" {
			view = map[regalloc.Class]string{regalloc.General: "x", regalloc.Vector: "v"}[class]
		}
		return fmt.Sprint(view, number)
	case regalloc.Mem:
		return "x" + strings.TrimPrefix(w.pointer(o), "R")
	case int64:
		return fmt.Sprint("#", o)
	}
	panic(fmt.Sprintf("an operand of the type %T, in Arm's spelling", o))
}

func (w *writer) spellForGo(o regalloc.Operand, view string) string {
	switch o := o.(type) {
	case regalloc.Reg:
		return w.spellRegister(o, view)
	case regalloc.Mem:
		if view == "p" {
			return w.pointer(o)
		}
		return w.access(o, 1<<strings.Index("bhsdq", view))
	case int64:
		return fmt.Sprintf("$%d", o)
	case regalloc.Label:
		return labelName(o)
	case vector.Argument:
		return fmt.Sprintf("%s+%d(FP)", o.Name, o.Offset)
	case vector.GoFunc:
		return string(o)
	}
	panic(fmt.Sprintf("an operand of the unknown type %T", o))
}

func labelName(l regalloc.Label) string { return fmt.Sprint("l", int(l)) }

// place returns a register's class, and the processor's number for it.
func (w *writer) place(r regalloc.Reg) (regalloc.Class, int) {
	class, number := w.Place(r)
	if class == regalloc.General {
		return class, generalRegisters[number]
	}
	return class, number
}

// spellRegister gives Go's name of a register. That of a vector is a float's, unless the view is v.
func (w *writer) spellRegister(r regalloc.Reg, view string) string {
	if r == regalloc.Frame {
		return "RSP"
	}
	switch class, number := w.place(r); {
	case class == regalloc.General:
		return fmt.Sprint("R", number)
	case view == "v":
		return fmt.Sprint("V", number)
	default:
		return fmt.Sprint("F", number)
	}
}

// displacement returns that of an address from the register that stands for its base.
func (w *writer) displacement(m regalloc.Mem) int64 {
	if m.Base == regalloc.Frame {
		return w.scratchAt + m.Disp
	}
	return m.Disp
}

func (w *writer) scaledIndex(m regalloc.Mem) string {
	index := w.spellRegister(m.Index, "")
	if m.Scale > 1 {
		return fmt.Sprint(index, "<<", bits.TrailingZeros64(uint64(m.Scale)))
	}
	return index
}

// access spells the address of a load or a store of size bytes. That may have a displacement, for which the
// assembler takes R27 if it is large; or else an index, which can be scaled only by the size.
func (w *writer) access(m regalloc.Mem, size int64) string {
	base, disp := w.spellRegister(m.Base, ""), w.displacement(m)
	if m.Index != 0 {
		if disp == 0 && size < vectorBytes && (m.Scale == 1 || m.Scale == size) {
			return fmt.Sprintf("(%s)(%s)", base, w.scaledIndex(m))
		}
		w.line(fmt.Sprintf("ADD %s, %s, R17", w.scaledIndex(m), base))
		base = "R17"
	}
	if disp == 0 {
		return "(" + base + ")"
	}
	return fmt.Sprintf("%d(%s)", disp, base)
}

// pointer returns a register that holds an address.
func (w *writer) pointer(m regalloc.Mem) string {
	if m.Index == 0 && w.displacement(m) == 0 {
		return w.spellRegister(m.Base, "")
	}
	w.sum(m, "R17")
	return "R17"
}

// sum works out an address in a register.
func (w *writer) sum(m regalloc.Mem, to string) {
	from, disp := w.spellRegister(m.Base, ""), w.displacement(m)
	if m.Index != 0 {
		w.line(fmt.Sprintf("ADD %s, %s, %s", w.scaledIndex(m), from, to))
		from = to
	}
	switch {
	case disp < 0:
		w.line(fmt.Sprintf("SUB $%d, %s, %s", -disp, from, to))
	case disp > 0 || from != to:
		w.line(fmt.Sprintf("ADD $%d, %s, %s", disp, from, to))
	}
}
