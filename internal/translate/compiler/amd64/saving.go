package amd64

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
)

// Vector code calls Go by way of a function that saves all registers. That one must not grow the stack before it has,
// and so may not have a frame that would hold them: they go at the bottom of its caller's.

func callsGo(f *vector.Function) bool { return len(operandsOf[vector.GoFunc](f)) > 0 }

// savedBytes returns how much of a function's frame is kept for that.
func savedBytes(f *vector.Function) (n int64) {
	if !callsGo(f) {
		return 0
	}
	for _, bank := range f.Target.Registers {
		n += int64(bank.Count) * bank.Bytes
	}
	return (n + 7) &^ 7
}

func savingName(callee vector.GoFunc, t *vector.Target) string {
	return fmt.Sprintf("%sSaving%d<>", callee, t.Lanes())
}

// writeSavings writes one such function for each target and callee.
func writeSavings(b *strings.Builder, functions []*vector.Function) {
	var written []string
	for _, f := range functions {
		for _, callee := range operandsOf[vector.GoFunc](f) {
			if name := savingName(callee, f.Target); !slices.Contains(written, name) {
				written = append(written, name)
				writeSaving(b, callee, f)
			}
		}
	}
}

func writeSaving(b *strings.Builder, callee vector.GoFunc, caller *vector.Function) {
	const callersFrame = 32 // past two arguments, the frame pointer and the return address
	var save, restore []string
	t, at := caller.Target, int64(callersFrame)
	for class, bank := range t.Registers {
		move := moveOf(t, regalloc.Class(class))
		for number := range bank.Count {
			name := registerName(t, regalloc.Class(class), number, "")
			save = append(save, fmt.Sprintf("%s %s, %d(R13)", move, name, at))
			restore = append(restore, fmt.Sprintf("%s %d(R13), %s", move, at, name))
			at += bank.Bytes
		}
	}
	fmt.Fprintf(b, "\nTEXT %s(SB), NOSPLIT, $16-0\n", savingName(callee, t))
	writeLines(b, "NO_LOCAL_POINTERS; MOVQ SP, R13; "+strings.Join(save, "; "))
	writeLines(b, fmt.Sprintf("VZEROUPPER; MOVQ AX, (SP); MOVQ DX, 8(SP); CALL ·%s(SB)", callee))
	writeLines(b, "MOVQ SP, R13; "+strings.Join(restore, "; "))

	// A stack that has moved keeps its alignment, so the caller's scratch memory keeps its place in it.
	vectorBytes := t.Registers[regalloc.Vector].Bytes
	writeLines(b, fmt.Sprintf("ADDQ $%d, R13; ANDQ $%d, R13; RET", callersFrame+savedBytes(caller)+vectorBytes-1, -vectorBytes))
}
