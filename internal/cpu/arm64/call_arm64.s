#include "textflag.h"

// func call(code uintptr, context *frame.Header) frame.Status
//
// The code uses no stack, and only registers that an assembly function may overwrite.
// Another core may have written it, so this one drops what it has fetched already.
TEXT ·call(SB), NOSPLIT, $16-20
	MOVD code+0(FP), R1
	MOVD context+8(FP), R0
	ISB  $15
	CALL (R1)
	MOVW R0, ret+16(FP)
	RET
