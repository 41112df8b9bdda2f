#include "go_asm.h"
#include "textflag.h"

// func record() uintptr
TEXT ·record(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

// func captured(s Swap) (first, second uintptr)
TEXT ·captured(SB), NOSPLIT, $0-24
	MOVQ s+0(FP), AX
	MOVQ 8(AX), BX
	MOVQ 16(AX), CX
	MOVQ BX, first+8(FP)
	MOVQ CX, second+16(FP)
	RET

// A prefetch cannot fault, so an address that is wrong only wastes it.

// func warm(c, soon, later *Coroutine)
TEXT ·warm(SB), NOSPLIT, $0-24
	MOVQ c+0(FP), AX
	MOVQ SP, Coroutine_stack(AX)
	MOVQ soon+8(FP), AX

	MOVQ       Coroutine_wake(AX), BX
	MOVQ       Coroutine_seat(AX), CX
	MOVQ       Coroutine_seat+8(AX), DX
	PREFETCHT0 (BX)
	PREFETCHT0 (CX)
	PREFETCHT0 (DX)

	// The parts of the record that a switch uses.
	MOVQ       Coroutine_record(AX), BX
	PREFETCHT0 16(BX)
	PREFETCHT0 80(BX)
	PREFETCHT0 144(BX)
	PREFETCHT0 208(BX)
	PREFETCHT0 384(BX)

	MOVQ       Coroutine_stack(AX), BX
	PREFETCHT0 0(BX)
	PREFETCHT0 64(BX)
	PREFETCHT0 128(BX)
	PREFETCHT0 192(BX)
	PREFETCHT0 256(BX)

	MOVQ       later+16(FP), BX
	TESTQ      BX, BX
	JZ         done
	PREFETCHT0 (BX)

done:
	RET
