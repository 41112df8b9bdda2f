package amd64

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
)

// A frame this large makes the assembler check the stack, and so gives the
// scheduler a place to stop the goroutine.
const leastFrame = 128

// moveOf returns the instruction that copies a whole register of a class.
func moveOf(t *vector.Target, class regalloc.Class) vector.Template {
	if class == regalloc.Vector && t.Lanes() == 16 {
		return "VMOVDQU32"
	}
	return [...]vector.Template{regalloc.General: "MOVQ", regalloc.Vector: "VMOVDQU", regalloc.Mask: "KMOVW"}[class]
}

// registerName spells a register, or a view of a vector.
func registerName(t *vector.Target, class regalloc.Class, number int, view string) string {
	switch class {
	case regalloc.General:
		return generalRegisters[number]
	case regalloc.Mask:
		return fmt.Sprint("K", number+1) // K0 stands for no mask
	}
	const scratch = 15
	if number >= scratch {
		number++
	}
	whole := t.Registers[regalloc.Vector].Bytes
	bytes := map[string]int64{"": whole, "h": whole / 2, "x": 16}[view]
	return fmt.Sprint(map[int64]string{16: "X", 32: "Y", 64: "Z"}[bytes], number)
}

// A printer writes Go assembly.
type printer struct{}

func (printer) Body(f *vector.Function) string {
	var body strings.Builder
	var asides strings.Builder
	for _, i := range f.Instrs {
		writeLines(&body, spell(f, templateOf(f, i), i))
		if i.Form.Text == pause {
			writeLines(&asides, spell(f, pauseAside, i))
		}
	}
	writeLines(&body, "VZEROUPPER; RET")

	var start strings.Builder
	if callsGo(f) {
		writeLines(&start, "NO_LOCAL_POINTERS")
	}
	if asides.Len() > 0 {
		writeLines(&start, setCountdown)
	}
	if f.FrameBytes > 0 {
		vectorBytes := f.Target.Registers[regalloc.Vector].Bytes
		writeLines(&start, fmt.Sprintf("LEAQ %d(SP), R13; ANDQ $%d, R13", savedBytes(f)+vectorBytes-1, -vectorBytes))
	}
	return start.String() + body.String() + asides.String()
}

func templateOf(f *vector.Function, i regalloc.Instr) vector.Template {
	move := func(r regalloc.Reg) vector.Template {
		class, _ := f.Place(r)
		return moveOf(f.Target, class)
	}
	label := vector.Template(spellOperand(f, i.Label, ""))
	switch i.Kind {
	case regalloc.Compute, regalloc.Act:
		if i.Spreads() {
			return vector.Template(strings.Replace(i.Form.Text, " ", ".BCST ", 1))
		}
		return vector.Template(i.Form.Text)
	case regalloc.Move, regalloc.Load, regalloc.Constant:
		return move(i.Out) + " {1}, {0}"
	case regalloc.Store:
		return move(i.In[0].(regalloc.Reg)) + " {1}, {2}"
	case regalloc.Mark:
		return label + ":"
	case regalloc.Branch:
		return vector.Template(i.Form.Text) + " " + label
	case regalloc.Jump:
		return "JMP " + label
	}
	panic(fmt.Sprintf("an instruction of the unknown kind %d", i.Kind))
}

func spell(f *vector.Function, t vector.Template, i regalloc.Instr) string {
	return t.Expand(i, func(o regalloc.Operand, view string) string { return spellOperand(f, o, view) })
}

func spellOperand(f *vector.Function, o regalloc.Operand, view string) string {
	switch o := o.(type) {
	case regalloc.Reg:
		if o == regalloc.Frame {
			return "R13"
		}
		class, number := f.Place(o)
		return registerName(f.Target, class, number, view)
	case regalloc.Mem:
		text := "(" + spellOperand(f, o.Base, "") + ")"
		if o.Disp != 0 {
			text = fmt.Sprint(o.Disp) + text
		}
		if o.Index != 0 {
			text += fmt.Sprintf("(%s*%d)", spellOperand(f, o.Index, view), o.Scale)
		}
		return text
	case int64:
		return fmt.Sprintf("$%d", o)
	case regalloc.Data:
		return dataName(o) + "(SB)"
	case regalloc.Label:
		return fmt.Sprint("l", int(o))
	case vector.Argument:
		return fmt.Sprintf("%s+%d(FP)", o.Name, o.Offset)
	case vector.GoFunc:
		return savingName(o, f.Target)
	}
	panic(fmt.Sprintf("an operand of the unknown type %T", o))
}

func writeLines(b *strings.Builder, text string) {
	for line := range strings.SplitSeq(text, "; ") {
		if !strings.HasSuffix(line, ":") {
			b.WriteString("\t")
		}
		b.WriteString(line + "\n")
	}
}

// operandsOf returns the operands of one type that the functions have, each once.
func operandsOf[T ~string](functions ...*vector.Function) []T {
	found := map[T]bool{}
	for _, f := range functions {
		for _, i := range f.Instrs {
			for _, o := range i.In {
				if o, ok := o.(T); ok {
					found[o] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func dataName(data regalloc.Data) string {
	if data[:len(data)-4] == data[4:] {
		return fmt.Sprintf("all%08x<>", binary.LittleEndian.Uint32([]byte(data)))
	}
	sum := sha256.Sum256([]byte(data))
	return fmt.Sprintf("lanes%x<>", sum[:6])
}

func (p printer) Files(functions []*vector.Function) (declarations, assembly string) {
	var decls, b strings.Builder
	b.WriteString("#include \"funcdata.h\"\n#include \"textflag.h\"\n")
	for _, f := range functions {
		fmt.Fprintf(&decls, "\nfunc %s%s\n", f.Name, f.Signature)
		// The stack is aligned to 8 bytes, so aligning the frame for vectors takes room.
		frame := savedBytes(f) + (f.FrameBytes+7)&^7 + f.Target.Registers[regalloc.Vector].Bytes
		fmt.Fprintf(&b, "\nTEXT ·%s(SB), 0, $%d-%d\n", f.Name, max(leastFrame, frame), 8*(f.Arguments+1))
		b.WriteString(p.Body(f))
	}
	writeSavings(&b, functions)
	writeConstants(&b, operandsOf[regalloc.Data](functions...))
	return decls.String(), b.String()
}

func writeConstants(b *strings.Builder, constants []regalloc.Data) {
	// Vectors of one repeated word have one name, whatever their width. The constants are sorted, so the widest wins.
	byName := map[string]regalloc.Data{}
	for _, data := range constants {
		byName[dataName(data)] = data
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		data := byName[name]
		b.WriteString("\n")
		for at := 0; at < len(data); at += 8 {
			if word := binary.LittleEndian.Uint64([]byte(data[at:])); word != 0 {
				fmt.Fprintf(b, "DATA %s+%d(SB)/8, $%#x\n", name, at, word)
			}
		}
		fmt.Fprintf(b, "GLOBL %s(SB), RODATA|NOPTR, $%d\n", name, len(data))
	}
}
