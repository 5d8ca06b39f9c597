#include "textflag.h"

// A stub must not have the name of what it jumps to: the object file would have two such symbols.

TEXT jumpToCsops<>(SB), NOSPLIT, $0-0
	JMP libc_csops(SB)

GLOBL ·csopsStub(SB), RODATA, $8
DATA ·csopsStub(SB)/8, $jumpToCsops<>(SB)

TEXT jumpToInvalidate<>(SB), NOSPLIT, $0-0
	JMP libc_sys_icache_invalidate(SB)

GLOBL ·invalidateStub(SB), RODATA, $8
DATA ·invalidateStub(SB)/8, $jumpToInvalidate<>(SB)
