#include "textflag.h"

TEXT csops<>(SB), NOSPLIT, $0-0
	JMP libc_csops(SB)

GLOBL ·csopsStub(SB), RODATA, $8
DATA ·csopsStub(SB)/8, $csops<>(SB)

TEXT invalidate<>(SB), NOSPLIT, $0-0
	JMP libc_sys_icache_invalidate(SB)

GLOBL ·invalidateStub(SB), RODATA, $8
DATA ·invalidateStub(SB)/8, $invalidate<>(SB)
