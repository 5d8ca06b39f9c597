//go:build unix && !darwin

#include "textflag.h"

// func cacheType() uint64
TEXT ·cacheType(SB), NOSPLIT, $0-8
	MRS  CTR_EL0, R0
	MOVD R0, ret+0(FP)
	RET

// func maintainCaches(start, end, dataLine, instructionLine uintptr)
//
// A DSB waits only for what its own core began. The system sees to that when it moves a
// thread, but Go does not when it moves a goroutine, which it never does within assembly.
TEXT ·maintainCaches(SB), NOSPLIT, $0-32
	MOVD end+8(FP), R1
	MOVD start+0(FP), R0
	MOVD dataLine+16(FP), R2
	CBZ  R2, cleaned

clean:
	DC  CVAU, R0
	ADD R2, R0
	CMP R1, R0
	BLO clean

cleaned:
	DSB  $11 // ISH
	MOVD start+0(FP), R0
	MOVD instructionLine+24(FP), R2
	CBZ  R2, invalidated

invalidate:
	WORD $0xd50b7520 // IC IVAU, R0, which Go's assembler lacks
	ADD  R2, R0
	CMP  R1, R0
	BLO  invalidate

invalidated:
	DSB $11
	ISB $15
	RET
