package arm64

import (
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// generalRegisters has the numbers of those that are allocated. R26 comes last, since it counts down to a pause if
// there is one. R18 is the operating system's, R27 the assembler's, R28 the goroutine, and R29 the frame pointer.
var generalRegisters = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 20, 21, 22, 23, 24, 25, 26}

// The printer selects the instructions of these, by their constants.
const (
	address = "address {0}, {1}"
	scale   = "scale {0}, {1}, {2}"
)

// The processor takes a shift count modulo 64.
const zeroIfLargeCount = " {2}, {1}, R16; CMP $64, {2}; CSEL LO, R16, ZR, {0}"

// extending takes a register, or an address.
var extending = map[int64]vector.Template{1: "MOVB {b1}, {0}", 2: "MOVH {h1}, {0}", 4: "MOVW {s1}, {0}"}

var scalarTemplates = table{
	isa.Constant:          {0: "MOVD {1}, {0}"},
	isa.Address:           {0: address},
	isa.Scale:             {0: scale},
	isa.ScalarMul:         {0: "MUL {2}, {1}, {0}"},
	isa.ScalarAnd:         {0: "AND {2}, {1}, {0}"},
	isa.ScalarOr:          {0: "ORR {2}, {1}, {0}"},
	isa.ScalarXor:         {0: "EOR {2}, {1}, {0}"},
	isa.ScalarQuo:         {0: "SDIV {2}, {1}, {0}"},
	isa.ScalarQuoUnsigned: {0: "UDIV {2}, {1}, {0}"},
	isa.ScalarRem:         {0: "REM {2}, {1}, {0}"},
	isa.ScalarRemUnsigned: {0: "UREM {2}, {1}, {0}"},

	isa.ScalarShiftLeft:          {0: "LSL" + zeroIfLargeCount},
	isa.ScalarShiftRightUnsigned: {0: "LSR" + zeroIfLargeCount},
	isa.ScalarShiftRight:         {0: "MOVD $63, R16; CMP R16, {2}; CSEL LO, {2}, R16, R16; ASR R16, {1}, {0}"},

	isa.ScalarShiftRightBy:         {0: "ASR {2}, {1}, {0}"},
	isa.ScalarShiftRightByUnsigned: {0: "LSR {2}, {1}, {0}"},

	isa.ScalarMin:         {0: "CMP {2}, {1}; CSEL LT, {1}, {2}, {0}"},
	isa.ScalarMinUnsigned: {0: "CMP {2}, {1}; CSEL LO, {1}, {2}, {0}"},
	isa.ScalarMax:         {0: "CMP {2}, {1}; CSEL GT, {1}, {2}, {0}"},
	isa.ScalarMaxUnsigned: {0: "CMP {2}, {1}; CSEL HI, {1}, {2}, {0}"},
	isa.Extend:            extending,
	isa.ExtendUnsigned:    {1: "MOVBU {1}, {0}", 2: "MOVHU {1}, {0}", 4: "MOVWU {1}, {0}"},
	isa.LowestBit:         {4: "RBITW {1}, {0}; CLZW {0}, {0}", 8: "RBIT {1}, {0}; CLZ {0}, {0}"},
	isa.HighestBit:        {4: "CLZW {1}, {0}; EOR $31, {0}"},
	isa.ClearLowestBit:    {4: "SUB $1, {t0}, R16; AND R16, {0}"},

	isa.IfEqual:                {0: "CMP {2}, {1}; BEQ"},
	isa.IfNotEqual:             {0: "CMP {2}, {1}; BNE"},
	isa.IfLess:                 {0: "CMP {2}, {1}; BLT"},
	isa.IfLessEqual:            {0: "CMP {2}, {1}; BLE"},
	isa.IfGreater:              {0: "CMP {2}, {1}; BGT"},
	isa.IfGreaterEqual:         {0: "CMP {2}, {1}; BGE"},
	isa.IfLessUnsigned:         {0: "CMP {2}, {1}; BLO"},
	isa.IfLessEqualUnsigned:    {0: "CMP {2}, {1}; BLS"},
	isa.IfGreaterUnsigned:      {0: "CMP {2}, {1}; BHI"},
	isa.IfGreaterEqualUnsigned: {0: "CMP {2}, {1}; BHS"},
	isa.IfZero:                 {4: "CBZW {1},", 8: "CBZ {1},"},
	isa.IfNotZero:              {4: "CBNZW {1},"},
	isa.IfSeveralBits:          {0: "SUB $1, {1}, R16; TST R16, {1}; BNE"},

	isa.ScalarLoad: extending,
	isa.ScalarLoadUnsigned: {
		1: "MOVBU {b1}, {0}", 2: "MOVHU {h1}, {0}", 4: "MOVWU {s1}, {0}", 8: "MOVD {d1}, {0}",
	},
	isa.ScalarStore: {8: "MOVD {1}, {d2}"},
	isa.Copy: {
		1: "MOVBU {b1}, R16; MOVB R16, {b2}",
		2: "MOVHU {h1}, R16; MOVH R16, {h2}",
		4: "MOVWU {s1}, R16; MOVW R16, {s2}",
		8: "MOVD {d1}, R16; MOVD R16, {d2}",
	},

	// These acquire and release, as those of package sync/atomic do in the scalar loops.
	// One whose result goes to ZR would not acquire.
	isa.AtomicAdd: {4: "MOVWU {s1}, R16; LDADDALW R16, ({p2}), R16", 8: "MOVD {d1}, R16; LDADDALD R16, ({p2}), R16"},
	isa.AtomicOr:  {4: "MOVWU {s1}, R16; LDORALW R16, ({p2}), R16", 8: "MOVD {d1}, R16; LDORALD R16, ({p2}), R16"},
	isa.AtomicXor: {4: "MOVWU {s1}, R16; LDEORALW R16, ({p2}), R16", 8: "MOVD {d1}, R16; LDEORALD R16, ({p2}), R16"},
	isa.AtomicAnd: {
		4: "MOVWU {s1}, R16; MVN R16, R16; LDCLRALW R16, ({p2}), R16",
		8: "MOVD {d1}, R16; MVN R16, R16; LDCLRALD R16, ({p2}), R16",
	},
	isa.AtomicFetchAdd: {
		4: "MOVWU {s1}, R16; LDADDALW R16, ({p2}), R16; MOVW R16, {s3}",
		8: "MOVD {d1}, R16; LDADDALD R16, ({p2}), R16; MOVD R16, {d3}",
	},

	isa.PrivateAdd: {4: bothWords + "ADD" + intoWord, 8: bothDoubles + "ADD" + intoDouble},
	isa.PrivateAnd: {4: bothWords + "AND" + intoWord, 8: bothDoubles + "AND" + intoDouble},
	isa.PrivateOr:  {4: bothWords + "ORR" + intoWord, 8: bothDoubles + "ORR" + intoDouble},
	isa.PrivateXor: {4: bothWords + "EOR" + intoWord, 8: bothDoubles + "EOR" + intoDouble},
	isa.PrivateFetchAdd: {
		4: bothWords + "ADD" + intoWord + "; MOVW R19, {s3}",
		8: bothDoubles + "ADD" + intoDouble + "; MOVD R19, {d3}",
	},

	isa.CallGo: {0: "MOVD {p2}, R16; MOVD R16, 8(RSP); MOVD {3}, 16(RSP); " + callSaving},
	isa.Pause:  {0: pause},
}

// An update of private memory loads the value and the element, and then stores what it makes of them.
const (
	bothWords   = "MOVWU {s1}, R16; MOVWU {s2}, R19; "
	intoWord    = " R19, R16; MOVW R16, {s2}"
	bothDoubles = "MOVD {d1}, R16; MOVD {d2}, R19; "
	intoDouble  = " R19, R16; MOVD R16, {d2}"
)

var needLSE = map[*isa.Op]string{
	isa.AtomicAdd:      "HasLSE",
	isa.AtomicAnd:      "HasLSE",
	isa.AtomicOr:       "HasLSE",
	isa.AtomicXor:      "HasLSE",
	isa.AtomicFetchAdd: "HasLSE",
}

const (
	setCountdown = "MOVD $8192, R26" // iterations of long loops until the next pause
	callSaving   = "CALL saveRegisters<>(SB); CALL ·{1}(SB); CALL restoreRegisters<>(SB)"

	// The printer puts pauseAside after the end of the function, out of the way of the loop.
	pause      = "SUB $1, R26; CBZ R26, {3}; {4}:"
	pauseAside = "{3}:; MOVD {2}, R16; MOVD R16, 8(RSP); " + callSaving + "; " + setCountdown + "; B {4}"
)
