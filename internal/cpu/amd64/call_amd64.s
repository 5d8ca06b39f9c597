#include "textflag.h"

// func call(code uintptr, context *frame.Header) frame.Status
//
// The code pushes only BP. It overwrites R14 and X15, which the wrapper of an
// assembly function restores. Go's convention holds on every system, so no other
// register is kept, not even those that Windows keeps across its own calls.
TEXT ·call(SB), NOSPLIT, $16-20
	MOVQ code+0(FP), AX
	MOVQ context+8(FP), DI
	CALL AX
	MOVL AX, ret+16(FP)
	RET
