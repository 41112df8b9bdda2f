#include "textflag.h"

// func Here() *Frame
TEXT ·Here(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ BP, ret+0(FP)
	RET
