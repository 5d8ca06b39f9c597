package x86

import "strconv"

// Op is an operation, named after its mnemonic. 0 is no operation.
type Op uint8

// The operations, grouped by the methods that emit them. Unless it says
// otherwise, a scalar one has the sizes S32 and S64, and a vector one S128 and S256.
const (
	_ Op = iota

	// For [Assembler.Op] and [Assembler.OpImm].

	Mov
	Add
	Or
	Adc
	Sbb
	And
	Sub
	Xor
	Cmp
	Test
	Bt

	// For [Assembler.Op].

	Lea
	Movsxd // S64 only
	Movzx8
	Movzx16
	Movsx8
	Movsx16
	Imul
	Tzcnt
	Lzcnt
	Popcnt
	Blsr
	Xchg
	Xadd
	Cmpxchg // compares with RAX, and leaves the old value there

	// For [Assembler.OpImm].

	Rol
	Ror
	Shl
	Shr
	Sar

	// For [Assembler.Op1]. Multiplication and division work on RDX:RAX.

	Not
	Neg
	Mul
	ImulWide
	Div
	Idiv
	Prefetcht0 // memory only; either size

	// For [Assembler.Op3].

	Andn // ^src1 & src2
	Shlx
	Shrx
	Sarx

	// For [Assembler.Op0].

	Cdq
	Cqo
	Mfence
	Ud2
	Vzeroupper

	// For [Assembler.Vec2] and [Assembler.VecStore].

	Vmovups
	Vmovaps
	Vmovss // S128 and memory only
	Vmovd  // S128 only; with memory or a general register
	Vmovq  // S128 only; with memory or a general register

	// For [Assembler.Vec2].

	Vbroadcastss
	Vpbroadcastd
	Vbroadcastf128 // S256 and memory only
	Vmovmskps      // from a vector register to a general one
	Vtestps
	Vptest
	Vpabsd
	Vpmovzxbd
	Vpmovzxwd
	Vcvtph2ps
	Vsqrtps
	Vsqrtpd
	Vrsqrtps
	Vrcpps
	Vcvtdq2ps
	Vcvtps2pd
	Vcvtps2dq
	Vcvtpd2ps
	Vcvttpd2dq
	Vcvttps2dq
	Vcvtdq2pd

	// For [Assembler.Vec2Imm].

	Vroundps
	Vroundpd
	Vpermilps
	Vpshufd
	Vpermq // S256 only
	Vpslld
	Vpsrld
	Vpsrad
	Vpsllw
	Vpsrlw
	Vpsraw
	Vpsllq
	Vpsrlq

	// For [Assembler.Vec]: floating point.

	Vaddps
	Vsubps
	Vmulps
	Vdivps
	Vminps
	Vmaxps
	Vandps
	Vandnps
	Vorps
	Vxorps
	Vaddpd
	Vsubpd
	Vmulpd
	Vdivpd
	Vaddss // S128 only
	Vaddsd // S128 only

	// For [Assembler.Vec]: fused multiply-add. The digits number the operands,
	// dst being 1, in the order factor, factor, addend.

	Vfmadd132ps
	Vfmadd213ps
	Vfmadd231ps
	Vfmsub132ps
	Vfmsub213ps
	Vfmsub231ps
	Vfnmadd132ps
	Vfnmadd213ps
	Vfnmadd231ps
	Vfnmsub132ps
	Vfnmsub213ps
	Vfnmsub231ps
	Vfmadd132pd
	Vfmadd213pd
	Vfmadd231pd

	// For [Assembler.Vec]: integers.

	Vpaddd
	Vpsubd
	Vpaddq
	Vpmuludq
	Vpmaddwd
	Vpand
	Vpandn
	Vpor
	Vpxor
	Vpcmpeqd
	Vpcmpgtd
	Vpmulld
	Vpmuldq
	Vpminsd
	Vpminud
	Vpmaxsd
	Vpmaxud
	Vpsignd
	Vpsllvd
	Vpsrlvd
	Vpsravd

	// For [Assembler.Vec]: shuffles.

	Vunpcklps
	Vunpckhps
	Vunpcklpd
	Vunpckhpd
	Vpshufb
	Vpermd // S256 only; src1 holds the indices

	// For [Assembler.Vec], which loads, and [Assembler.MaskStore].

	Vmaskmovps
	Vpmaskmovd

	// For [Assembler.VecImm].

	Vcmpps
	Vcmppd
	Vshufps
	Vblendps
	Vpblendd
	Vinsertps   // S128 only
	Vpinsrb     // S128 and memory only
	Vpinsrw     // S128 and memory only
	Vpinsrd     // S128 only; from memory or a general register
	Vinsertf128 // S256 only
	Vperm2f128  // S256 only

	// For [Assembler.VecExtract].

	Vextractf128 // S256 only
	Vpextrd      // S128 only; to memory or a general register
	Vcvtps2ph

	// For [Assembler.Gather].

	Vpgatherdd
	Vgatherdps

	// These have methods of their own.

	imulImm
	cmov
	set
	store8
	store16
	push
	pop
	jmp
	vblendvps

	numOps
)

// String returns the mnemonic.
func (op Op) String() string {
	if op == 0 || op >= numOps {
		return "Op(" + strconv.Itoa(int(op)) + ")"
	}
	return rows[op].name
}
