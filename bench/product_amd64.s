#include "textflag.h"

// A row of a tile is two vectors. DX is the bytes of a matrix's row, and BX three times that.

#define START \
	MOVQ c+0(FP), DI; \
	MOVQ a+8(FP), SI; \
	MOVQ panel+16(FP), AX; \
	MOVQ n+24(FP), CX; \
	LEAQ (CX*4), DX; \
	LEAQ (DX)(DX*2), BX

#define CLEAR(left, right) \
	VXORPS left, left, left; \
	VXORPS right, right, right

#define ADD512(a, left, right) \
	VBROADCASTSS a, Z18; \
	VFMADD231PS  Z16, Z18, left; \
	VFMADD231PS  Z17, Z18, right

#define ADD256(a, left, right) \
	VBROADCASTSS a, Y10; \
	VFMADD231PS  Y8, Y10, left; \
	VFMADD231PS  Y9, Y10, right

#define STORE(left, right, bytes) \
	VMOVUPS left, (DI); \
	VMOVUPS right, bytes(DI); \
	ADDQ    DX, DI

TEXT ·tileAVX512(SB), NOSPLIT, $0-32
	START
	LEAQ (SI)(DX*4), R8
	CLEAR(Z0, Z1); CLEAR(Z2, Z3); CLEAR(Z4, Z5); CLEAR(Z6, Z7)
	CLEAR(Z8, Z9); CLEAR(Z10, Z11); CLEAR(Z12, Z13); CLEAR(Z14, Z15)

step:
	VMOVUPS (AX), Z16
	VMOVUPS 64(AX), Z17
	ADD512((SI), Z0, Z1)
	ADD512((SI)(DX*1), Z2, Z3)
	ADD512((SI)(DX*2), Z4, Z5)
	ADD512((SI)(BX*1), Z6, Z7)
	ADD512((R8), Z8, Z9)
	ADD512((R8)(DX*1), Z10, Z11)
	ADD512((R8)(DX*2), Z12, Z13)
	ADD512((R8)(BX*1), Z14, Z15)
	ADDQ $128, AX
	ADDQ $4, SI
	ADDQ $4, R8
	DECQ CX
	JNE  step

	STORE(Z0, Z1, 64); STORE(Z2, Z3, 64); STORE(Z4, Z5, 64); STORE(Z6, Z7, 64)
	STORE(Z8, Z9, 64); STORE(Z10, Z11, 64); STORE(Z12, Z13, 64); STORE(Z14, Z15, 64)
	VZEROUPPER
	RET

TEXT ·tileAVX2(SB), NOSPLIT, $0-32
	START
	CLEAR(Y0, Y1); CLEAR(Y2, Y3); CLEAR(Y4, Y5); CLEAR(Y6, Y7)

step:
	VMOVUPS (AX), Y8
	VMOVUPS 32(AX), Y9
	ADD256((SI), Y0, Y1)
	ADD256((SI)(DX*1), Y2, Y3)
	ADD256((SI)(DX*2), Y4, Y5)
	ADD256((SI)(BX*1), Y6, Y7)
	ADDQ $64, AX
	ADDQ $4, SI
	DECQ CX
	JNE  step

	STORE(Y0, Y1, 32); STORE(Y2, Y3, 32); STORE(Y4, Y5, 32); STORE(Y6, Y7, 32)
	VZEROUPPER
	RET
