package amd64

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// That each row does what its operation says is tested by the trial of package vector.
func TestTargetsHaveEveryOperation(t *testing.T) {
	assert.NoError(t, AVX2.Check())
	assert.NoError(t, AVX512.Check())
}

// A run would show a missing lock only by chance.
func TestAtomicsLockTheBus(t *testing.T) {
	for _, op := range []*isa.Op{isa.AtomicAdd, isa.AtomicAnd, isa.AtomicOr, isa.AtomicXor, isa.AtomicFetchAdd} {
		for _, template := range AVX2.Templates[op] {
			assert.Contains(t, template, "; LOCK; ", op)
		}
	}
}

func TestPrintsAFunctionWithAllThatItNeeds(t *testing.T) {
	form := func(op *isa.Op, size int64) regalloc.Form {
		return regalloc.Form{Text: string(AVX2.Templates[op][size])}
	}
	f := regalloc.NewFunc(AVX2.Registers)
	base := f.Read(regalloc.General, form(isa.ScalarLoadUnsigned, 8), vector.Argument{Name: "p", Offset: 8})
	top := f.NewLabel()
	f.Mark(top)
	ones := f.Constant(regalloc.Data(strings.Repeat("\x01\x00\x00\x00", 8)))
	at := regalloc.Mem{Base: base, Index: base, Scale: 8, Disp: -16}
	f.Store(f.Read(regalloc.Vector, form(isa.InsertBlock, 0), ones, at, int64(1)), f.Scratch(200))
	f.Act(form(isa.Pause, 0), vector.GoFunc("poll"), vector.Argument{Name: "b"}, f.NewLabel(), f.NewLabel())
	f.Jump(top)
	function := &vector.Function{Code: f.Finish(), Target: AVX2, Name: "loop", Arguments: 2}
	function.Signature = "(b, p *int) int"

	declarations, assembly := AVX2.Printer.Files([]*vector.Function{function})
	assert.Equal(t, "\nfunc loop(b, p *int) int\n", declarations)
	assert.Contains(t, assembly, `
TEXT ·loop(SB), 0, $792-24
	NO_LOCAL_POINTERS
	MOVL $8192, R14
	LEAQ 591(SP), R13
	ANDQ $-32, R13
	MOVQ p+8(FP), BX
l1:
	VMOVDQU all00000001<>(SB), Y0
	VINSERTI128 $1, -16(BX)(BX*8), Y0, Y0
	VMOVDQU Y0, (R13)
	DECQ R14
	JEQ l2
l3:
	JMP l1
	VZEROUPPER
	RET
l2:
	MOVQ b+0(FP), AX
	CALL pollSaving8<>(SB)
	MOVL $8192, R14
	JMP l3
`)
	assert.Contains(t, assembly, "DATA all00000001<>+24(SB)/8, $0x100000001\n")
	assert.Contains(t, assembly, "GLOBL all00000001<>(SB), RODATA|NOPTR, $32\n")
	saved := []string{"MOVQ R14, 104(R13)", "VMOVDQU Y14, 560(R13)", "MOVQ 104(R13), R14", "VMOVDQU 560(R13), Y14"}
	for _, line := range saved {
		assert.Contains(t, assembly, line, "the last register of each class survives the call")
	}
	assert.Contains(t, assembly, "TEXT pollSaving8<>(SB), NOSPLIT, $16-0\n")
}

func TestAVX512SavesItsMasksAndLeavesItsScratchRegistersAlone(t *testing.T) {
	f := regalloc.NewFunc(AVX512.Registers)
	f.Act(regalloc.Form{Text: pause}, vector.GoFunc("poll"), vector.Argument{Name: "b"}, f.NewLabel(), f.NewLabel())
	_, assembly := AVX512.Printer.Files([]*vector.Function{{Code: f.Finish(), Target: AVX512}})
	for _, line := range []string{"VMOVDQU32 Z31, 2032(R13)", "KMOVW K1, 2096(R13)", "KMOVW 2106(R13), K6"} {
		assert.Contains(t, assembly, line)
	}
	assert.NotRegexp(t, `Z15|K0|K7`, assembly)
}
