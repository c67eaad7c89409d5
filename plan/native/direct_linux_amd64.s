#include "textflag.h"

// func callOn(top, address uintptr, words *[5]uintptr)
TEXT ·callOn(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ top+0(FP), R10
	MOVQ address+8(FP), R11
	MOVQ words+16(FP), AX
	MOVQ 0(AX), DI
	MOVQ 8(AX), SI
	MOVQ 16(AX), DX
	MOVQ 24(AX), CX
	MOVQ 32(AX), R8
	MOVQ SP, BX // which the callee keeps
	MOVQ R10, SP
	CALL R11
	MOVQ BX, SP
	RET
