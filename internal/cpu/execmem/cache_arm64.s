//go:build unix && !darwin

#include "textflag.h"

// func cacheType() uint64
TEXT ·cacheType(SB), NOSPLIT, $0-8
	MRS  CTR_EL0, R0
	MOVD R0, ret+0(FP)
	RET

// func cleanDataLine(at uintptr)
TEXT ·cleanDataLine(SB), NOSPLIT, $0-8
	MOVD at+0(FP), R0
	DC   CVAU, R0
	RET

// func invalidateInstructionLine(at uintptr)
TEXT ·invalidateInstructionLine(SB), NOSPLIT, $0-8
	MOVD at+0(FP), R0
	WORD $0xd50b7520 // IC IVAU, R0, which Go's assembler lacks
	RET

// func finishMaintenance()
TEXT ·finishMaintenance(SB), NOSPLIT, $0-0
	DSB $11 // ISH
	ISB $15
	RET
