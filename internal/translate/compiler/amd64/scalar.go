package amd64

import "github.com/simt/simt/internal/translate/compiler/vector/isa"

// R13 is the frame. R14 comes last, since it counts down to a pause if there is one.
// Dynamic linking takes R15, and profilers read BP.
var generalRegisters = []string{"BX", "CX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R14"}

// These leave a quotient in AX and a remainder in DX. They never trap: the divisors 0 and -1 take another way.
const (
	divideUnsigned = "MOVQ {1}, AX; XORL DX, DX; TESTQ {2}, {2}; JEQ 2(PC); DIVQ {2}; "
	divide         = "MOVQ {1}, AX; NEGQ AX; LEAQ 1({2}), DX; SHRQ $1, DX; JEQ 4(PC); NEGQ AX; CQO; IDIVQ {2}; "
)

// The processor takes a shift count modulo 64.
const zeroIfLargeCount = "; CMPQ {2}, $64; SBBQ AX, AX; ANDQ AX, {0}"

// scalarTemplates are the same for every target.
var scalarTemplates = table{
	isa.Constant:          {0: "MOVQ {1}, {0}"},
	isa.Address:           {0: "LEAQ {1}, {0}"},
	isa.Scale:             {0: "IMUL3Q {2}, {m1}, {0}"},
	isa.ScalarMul:         {0: "IMULQ {m2}, {t0}"},
	isa.ScalarAnd:         {0: "ANDQ {m2}, {t0}"},
	isa.ScalarOr:          {0: "ORQ {m2}, {t0}"},
	isa.ScalarXor:         {0: "XORQ {m2}, {t0}"},
	isa.ScalarQuo:         {0: divide + "MOVQ AX, {0}"},
	isa.ScalarRem:         {0: divide + "MOVQ DX, {0}"},
	isa.ScalarQuoUnsigned: {0: divideUnsigned + "MOVQ AX, {0}"},
	isa.ScalarRemUnsigned: {0: divideUnsigned + "MOVQ DX, {0}"},

	isa.ScalarShiftLeft:          {0: "SHLXQ {2}, {1}, {0}" + zeroIfLargeCount},
	isa.ScalarShiftRightUnsigned: {0: "SHRXQ {2}, {1}, {0}" + zeroIfLargeCount},
	isa.ScalarShiftRight:         {0: "MOVL $63, AX; CMPQ {2}, AX; CMOVQCS {2}, AX; SARXQ AX, {1}, {0}"},

	isa.ScalarShiftRightBy:         {0: "SARQ {2}, {t0}"},
	isa.ScalarShiftRightByUnsigned: {0: "SHRQ {2}, {t0}"},

	isa.ScalarMin:         {0: "CMPQ {t0}, {2}; CMOVQGT {2}, {0}"},
	isa.ScalarMinUnsigned: {0: "CMPQ {t0}, {2}; CMOVQHI {2}, {0}"},
	isa.ScalarMax:         {0: "CMPQ {t0}, {2}; CMOVQLT {2}, {0}"},
	isa.ScalarMaxUnsigned: {0: "CMPQ {t0}, {2}; CMOVQCS {2}, {0}"},
	isa.Extend:            {1: "MOVBQSX {1}, {0}", 2: "MOVWQSX {1}, {0}", 4: "MOVLQSX {1}, {0}"},
	isa.ExtendUnsigned:    {1: "MOVBQZX {1}, {0}", 2: "MOVWQZX {1}, {0}", 4: "MOVLQZX {1}, {0}"},
	isa.LowestBit:         {4: "TZCNTL {1}, {0}", 8: "TZCNTQ {1}, {0}"},
	isa.HighestBit:        {4: "LZCNTL {1}, {0}; XORL $31, {0}"},
	isa.ClearLowestBit:    {4: "BLSRL {1}, {0}"},

	isa.IfEqual:                {0: "CMPQ {1}, {m2}; JEQ"},
	isa.IfNotEqual:             {0: "CMPQ {1}, {m2}; JNE"},
	isa.IfLess:                 {0: "CMPQ {1}, {m2}; JLT"},
	isa.IfLessEqual:            {0: "CMPQ {1}, {m2}; JLE"},
	isa.IfGreater:              {0: "CMPQ {1}, {m2}; JGT"},
	isa.IfGreaterEqual:         {0: "CMPQ {1}, {m2}; JGE"},
	isa.IfLessUnsigned:         {0: "CMPQ {1}, {m2}; JCS"},
	isa.IfLessEqualUnsigned:    {0: "CMPQ {1}, {m2}; JLS"},
	isa.IfGreaterUnsigned:      {0: "CMPQ {1}, {m2}; JHI"},
	isa.IfGreaterEqualUnsigned: {0: "CMPQ {1}, {m2}; JCC"},
	isa.IfZero:                 {4: "TESTL {1}, {1}; JEQ", 8: "TESTQ {1}, {1}; JEQ"},
	isa.IfNotZero:              {4: "TESTL {1}, {1}; JNE"},
	isa.IfSeveralBits:          {0: "BLSRQ {1}, AX; JNE"},

	isa.ScalarLoad:         {1: "MOVBQSX {1}, {0}", 2: "MOVWQSX {1}, {0}", 4: "MOVLQSX {1}, {0}"},
	isa.ScalarLoadUnsigned: {1: "MOVBQZX {1}, {0}", 2: "MOVWQZX {1}, {0}", 4: "MOVL {1}, {0}", 8: "MOVQ {1}, {0}"},
	isa.ScalarStore:        {8: "MOVQ {1}, {2}"},
	isa.Prefetch:           {0: "PREFETCHT0 {1}"},
	isa.Copy: {
		1: "MOVL {1}, AX; MOVB AX, {2}",
		2: "MOVL {1}, AX; MOVW AX, {2}",
		4: "MOVL {1}, AX; MOVL AX, {2}",
		8: "MOVQ {1}, AX; MOVQ AX, {2}",
	},

	isa.AtomicAdd: {4: "MOVL {1}, AX; LOCK; ADDL AX, {2}", 8: "MOVQ {1}, AX; LOCK; ADDQ AX, {2}"},
	isa.AtomicAnd: {4: "MOVL {1}, AX; LOCK; ANDL AX, {2}", 8: "MOVQ {1}, AX; LOCK; ANDQ AX, {2}"},
	isa.AtomicOr:  {4: "MOVL {1}, AX; LOCK; ORL AX, {2}", 8: "MOVQ {1}, AX; LOCK; ORQ AX, {2}"},
	isa.AtomicXor: {4: "MOVL {1}, AX; LOCK; XORL AX, {2}", 8: "MOVQ {1}, AX; LOCK; XORQ AX, {2}"},
	isa.AtomicFetchAdd: {
		4: "MOVL {1}, AX; LOCK; XADDL AX, {2}; MOVL AX, {3}",
		8: "MOVQ {1}, AX; LOCK; XADDQ AX, {2}; MOVQ AX, {3}",
	},
	isa.PrivateAdd: {4: "MOVL {1}, AX; ADDL AX, {2}", 8: "MOVQ {1}, AX; ADDQ AX, {2}"},
	isa.PrivateAnd: {4: "MOVL {1}, AX; ANDL AX, {2}", 8: "MOVQ {1}, AX; ANDQ AX, {2}"},
	isa.PrivateOr:  {4: "MOVL {1}, AX; ORL AX, {2}", 8: "MOVQ {1}, AX; ORQ AX, {2}"},
	isa.PrivateXor: {4: "MOVL {1}, AX; XORL AX, {2}", 8: "MOVQ {1}, AX; XORQ AX, {2}"},
	isa.PrivateFetchAdd: {
		4: "MOVL {1}, AX; XADDL AX, {2}; MOVL AX, {3}",
		8: "MOVQ {1}, AX; XADDQ AX, {2}; MOVQ AX, {3}",
	},

	isa.CallGo: {0: "LEAQ {2}, AX; MOVQ {m3}, DX; " + callSaving},
	isa.Pause:  {0: pause},
}

const (
	setCountdown = "MOVL $8192, R14" // iterations of long loops until the next pause

	// callSaving calls Go with AX and DX, by way of the function that writeSaving writes.
	callSaving = "CALL {1}(SB)"

	// The printer puts pauseAside after the end of the function, out of the way of the loop.
	pause      = "DECQ R14; JEQ {3}; {4}:"
	pauseAside = "{3}:; MOVQ {2}, AX; " + callSaving + "; " + setCountdown + "; JMP {4}"
)
