package arm64

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/translate/compiler/amd64"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// That each row does what its operation says is tested by the trial of package vector, on arm64 or with -arm64.
func TestNEONHasEveryOperation(t *testing.T) { assert.NoError(t, NEON.Check()) }

func TestNEONTakesEveryLoopThatAMD64Does(t *testing.T) {
	// Without one of these the vectoriser finds another way, and counts no more work for it.
	dispensable := []*isa.Op{
		isa.LoadMasked, isa.StoreMasked, isa.Gather, isa.Scatter, isa.Prefetch, isa.Pack, isa.InsertBlock,
		isa.Conflicts, isa.TopBit, isa.UpperHalf, isa.Select, isa.PermuteTwo, isa.StoreHalf, isa.Mul64, isa.IfAnyNegative,
		isa.Float32ToInt64Low, isa.Float64ToInt64Low, isa.EstimateInverseRoot,
	}
	has := func(target *vector.Target, op *isa.Op) bool {
		return target.Templates[op] != nil || target.Sequences[op] != nil
	}
	for _, other := range []*vector.Target{amd64.AVX512, amd64.AVX2} {
		for _, op := range isa.All() {
			if has(other, op) && !op.Is(isa.OfMaskRegisters) && !slices.Contains(dispensable, op) {
				assert.True(t, has(NEON, op), "%s has %v", other.Name, op)
			}
		}
		assert.LessOrEqual(t, NEON.Costs.StridedLoad, other.Costs.StridedLoad)
		assert.LessOrEqual(t, NEON.Costs.GatheredLoad, other.Costs.GatheredLoad)
		assert.LessOrEqual(t, NEON.Costs.Scatter, other.Costs.Scatter)
		assert.LessOrEqual(t, NEON.Costs.Update, other.Costs.Update)
	}
}

// An emulator would show neither a missing order nor a missing extension.
func TestAtomicsAcquireAndReleaseAndAskForLSE(t *testing.T) {
	for _, op := range isa.All() {
		isAtomic := strings.HasPrefix(op.Name, "Atomic")
		assert.Equal(t, isAtomic, NEON.Needs[op] == "HasLSE", op)
		for _, template := range NEON.Templates[op] {
			assert.Equal(t, isAtomic, regexp.MustCompile(`; LD\w+AL[WD] R16, \(.*\), R16`).MatchString(string(template)), op)
		}
	}
}

func TestGoAndTheSystemKeepTheirRegisters(t *testing.T) {
	for _, n := range []int{16, 17, 18, 19, 27, 28, 29, 30} {
		assert.NotContains(t, generalRegisters, n)
	}
}

// A sketch is a function that a test writes, with a pointer as its argument.
type sketch struct {
	*regalloc.Func
	p regalloc.Reg
}

func formOf(op *isa.Op, size int64) regalloc.Form {
	return regalloc.Form{Text: string(NEON.Templates[op][size])}
}

func newSketch() sketch {
	f := regalloc.NewFunc(NEON.Registers)
	return sketch{f, f.Read(regalloc.General, formOf(isa.ScalarLoadUnsigned, 8), vector.Argument{Name: "p"})}
}

func (s sketch) at(disp int64) regalloc.Mem { return regalloc.Mem{Base: s.p, Disp: disp} }

func (s sketch) function() *vector.Function {
	return &vector.Function{Code: s.Finish(), Target: NEON, Name: "loop", Signature: "(p *int) int", Arguments: 1}
}

// text returns the instructions between the load of the argument and the return, without encodings or vectors' numbers.
func (s sketch) text() string {
	lines := strings.Split(strings.TrimSpace(NEON.Printer.Body(s.function())), "\n\t")
	return regexp.MustCompile(`WORD \S+ // |\b([vF])\d+`).ReplaceAllString(strings.Join(lines[1:len(lines)-1], "; "), "$1")
}

func TestAddressesTakeAFormThatTheProcessorHas(t *testing.T) {
	for _, c := range []struct {
		scale, disp int64
		want        string
	}{
		{0, -8, "FMOVS F, -8(R0)"},
		{1, 0, "FMOVS F, (R0)(R0)"},
		{4, 0, "FMOVS F, (R0)(R0<<2)"},
		{8, 0, "ADD R0<<3, R0, R17; FMOVS F, (R17)"},
		{4, 12, "ADD R0<<2, R0, R17; FMOVS F, 12(R17)"},
	} {
		s := newSketch()
		at := s.at(c.disp)
		if c.scale != 0 {
			at.Index, at.Scale = s.p, c.scale
		}
		s.Act(formOf(isa.StoreFirst, 4), s.Load(s.at(0)), at)
		assert.Equal(t, "FMOVQ (R0), F; "+c.want, s.text())
	}
}

func TestNeighbouringVectorsMoveInPairsWithinReach(t *testing.T) {
	for disp, isPair := range map[int64]bool{-1040: false, -1024: true, 4: false, 1008: true, 1024: false} {
		s := newSketch()
		x, y := s.Load(s.at(disp)), s.Load(s.at(disp+16))
		s.Store(y, s.at(disp))
		s.Store(x, s.at(disp+16))
		text := s.text()
		assert.Equal(t, isPair, strings.Contains(text, "FLDPQ"), text)
		assert.Equal(t, isPair, strings.Contains(text, "FSTPQ"), text)
	}
}

func TestABroadcastIsLoadedWholeUnlessOnlyProductsReadIt(t *testing.T) {
	text := func(op *isa.Op, size int64, isSquare bool) string {
		s := newSketch()
		one := s.Read(regalloc.Vector, formOf(isa.LoadBroadcast, 4), s.at(8))
		other := one
		if !isSquare {
			other = s.Load(s.at(0))
		}
		s.Store(s.Pure(regalloc.Vector, formOf(op, size), one, other), s.at(0))
		return s.text()
	}
	assert.Equal(t, "FMOVS 8(R0), F; FMOVQ (R0), F; fmul v.4s, v.4s, v.s[0]; FMOVQ F, (R0)", text(isa.FloatMul, 4, false))
	for _, whole := range []string{text(isa.FloatMul, 4, true), text(isa.FloatMul, 8, false), text(isa.FloatAdd, 4, false)} {
		assert.Contains(t, whole, "ADD $8, R0, R17; ld1r {v.4s}, [x17]; ")
		assert.NotContains(t, whole, "[0]")
	}
}

func TestRegistersSurviveACallOfGoBelowTheScratchMemory(t *testing.T) {
	s := newSketch()
	top := s.NewLabel()
	s.Mark(top)
	s.Store(s.Constant(regalloc.Data(strings.Repeat("\x01\x00\x00\x00", 4))), s.Scratch(200))
	s.Act(formOf(isa.Pause, 0), vector.GoFunc("poll"), vector.Argument{Name: "p"}, s.NewLabel(), s.NewLabel())
	s.Jump(top)

	declarations, assembly := NEON.Printer.Files([]*vector.Function{s.function()})
	assert.Equal(t, "\nfunc loop(p *int) int\n", declarations)
	assert.Contains(t, assembly, `
TEXT ·loop(SB), 0, $944-16
	NO_LOCAL_POINTERS
	MOVD $8192, R26
l1:
	VMOVQ $0x100000001, $0x100000001, V0
	FMOVQ F0, 736(RSP)
	SUB $1, R26
	CBZ R26, l2
l3:
	B l1
	RET
l2:
	MOVD p+0(FP), R16
	MOVD R16, 8(RSP)
	CALL saveRegisters<>(SB)
	CALL ·poll(SB)
	CALL restoreRegisters<>(SB)
	MOVD $8192, R26
	B l3
`)
	for _, line := range []string{
		"STP (R0, R1), 32(RSP)", "STP (R26, R19), 208(RSP)", "FSTPQ (F0, F1), 224(RSP)", "FSTPQ (F30, F31), 704(RSP)",
		"LDP 32(RSP), (R0, R1)", "LDP 208(RSP), (R26, R19)", "FLDPQ 224(RSP), (F0, F1)", "FLDPQ 704(RSP), (F30, F31)",
	} {
		assert.Contains(t, assembly, line)
	}
}
