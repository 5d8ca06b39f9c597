// The encoding of every operation.

package x86

// row is the encoding of one operation. An op with a vector size has a VEX
// prefix, and its registers are vector registers unless a flag says otherwise.
type row struct {
	name   string
	bytes  string // all of an instruction that has no operands
	forms  form
	flags  flag
	sizes  Size // a set of them
	space  space
	opcode byte
	store  byte // the opcode for the direction in which ModRM.rm is the destination
	imm32  byte // the opcode with a four-byte immediate
	imm8   byte // the opcode with a one-byte immediate
	digit  byte // what ModRM.reg holds in a form that puts no register there
}

const (
	scalarSizes = S32 | S64
	vectorSizes = S128 | S256
)

// form is a set of the methods of [Assembler] that accept an op.
type form uint16

const (
	formOp0 form = 1 << iota
	formOp1
	formOp
	formOpImm
	formOp3
	formVec
	formVecImm
	formVec2
	formVec2Imm
	formVecStore
	formVecExtract
	formMaskStore
	formGather
)

// flag is a set of the ways in which an op departs from the usual.
type flag uint16

const (
	vex          flag = 1 << iota // a scalar op with a VEX prefix
	alwaysW                       // the W bit is part of the opcode
	neverW                        // S64 does not set the W bit
	memoryOnly                    // ModRM.rm cannot be a register
	registerOnly                  // ModRM.rm cannot be memory
	generalRM                     // a register in ModRM.rm is a general one
	generalReg                    // the register in ModRM.reg is a general one
	byteRM                        // ModRM.rm is one byte wide
	byteReg                       // ModRM.reg is
	rmFirst                       // ModRM.rm is the first source, not the second
	symmetric                     // the order of the operands does not matter
	lockable
)

// space is a mandatory prefix and an opcode map, each numbered as in VEX. The
// zero value is the one-byte map with no prefix.
type space uint8

const p66 space = 1

const (
	np0F space = 1<<2 + iota
	p660F
	pF30F
	pF20F
	np0F38
	p660F38
	pF30F38
	pF20F38
	_
	p660F3A
)

func (s space) prefix() byte { return byte(s) & 3 }
func (s space) escape() byte { return byte(s) >> 2 }

var rows = [numOps]row{
	Mov:  {name: "mov", forms: formOp | formOpImm, sizes: scalarSizes, opcode: 0x8b, store: 0x89, imm32: 0xc7},
	Add:  {name: "add", forms: formOp | formOpImm, sizes: scalarSizes, opcode: 0x03, store: 0x01, imm32: 0x81, imm8: 0x83, digit: 0, flags: lockable},
	Or:   {name: "or", forms: formOp | formOpImm, sizes: scalarSizes, opcode: 0x0b, store: 0x09, imm32: 0x81, imm8: 0x83, digit: 1, flags: lockable},
	Adc:  {name: "adc", forms: formOp | formOpImm, sizes: scalarSizes, opcode: 0x13, store: 0x11, imm32: 0x81, imm8: 0x83, digit: 2, flags: lockable},
	Sbb:  {name: "sbb", forms: formOp | formOpImm, sizes: scalarSizes, opcode: 0x1b, store: 0x19, imm32: 0x81, imm8: 0x83, digit: 3, flags: lockable},
	And:  {name: "and", forms: formOp | formOpImm, sizes: scalarSizes, opcode: 0x23, store: 0x21, imm32: 0x81, imm8: 0x83, digit: 4, flags: lockable},
	Sub:  {name: "sub", forms: formOp | formOpImm, sizes: scalarSizes, opcode: 0x2b, store: 0x29, imm32: 0x81, imm8: 0x83, digit: 5, flags: lockable},
	Xor:  {name: "xor", forms: formOp | formOpImm, sizes: scalarSizes, opcode: 0x33, store: 0x31, imm32: 0x81, imm8: 0x83, digit: 6, flags: lockable},
	Cmp:  {name: "cmp", forms: formOp | formOpImm, sizes: scalarSizes, opcode: 0x3b, store: 0x39, imm32: 0x81, imm8: 0x83, digit: 7},
	Test: {name: "test", forms: formOp | formOpImm, sizes: scalarSizes, store: 0x85, imm32: 0xf7, flags: symmetric},
	Bt:   {name: "bt", forms: formOp | formOpImm, sizes: scalarSizes, space: np0F, store: 0xa3, imm8: 0xba, digit: 4},

	Lea:     {name: "lea", forms: formOp, sizes: scalarSizes, opcode: 0x8d, flags: memoryOnly},
	Movsxd:  {name: "movsxd", forms: formOp, sizes: S64, opcode: 0x63},
	Movzx8:  {name: "movzx", forms: formOp, sizes: scalarSizes, space: np0F, opcode: 0xb6, flags: byteRM},
	Movzx16: {name: "movzx", forms: formOp, sizes: scalarSizes, space: np0F, opcode: 0xb7},
	Movsx8:  {name: "movsx", forms: formOp, sizes: scalarSizes, space: np0F, opcode: 0xbe, flags: byteRM},
	Movsx16: {name: "movsx", forms: formOp, sizes: scalarSizes, space: np0F, opcode: 0xbf},
	Imul:    {name: "imul", forms: formOp, sizes: scalarSizes, space: np0F, opcode: 0xaf},
	Tzcnt:   {name: "tzcnt", forms: formOp, sizes: scalarSizes, space: pF30F, opcode: 0xbc},
	Lzcnt:   {name: "lzcnt", forms: formOp, sizes: scalarSizes, space: pF30F, opcode: 0xbd},
	Popcnt:  {name: "popcnt", forms: formOp, sizes: scalarSizes, space: pF30F, opcode: 0xb8},
	Blsr:    {name: "blsr", forms: formOp, sizes: scalarSizes, space: np0F38, opcode: 0xf3, digit: 1, flags: vex},
	Xchg:    {name: "xchg", forms: formOp, sizes: scalarSizes, store: 0x87, flags: symmetric | lockable},
	Xadd:    {name: "xadd", forms: formOp, sizes: scalarSizes, space: np0F, store: 0xc1, flags: lockable},
	Cmpxchg: {name: "cmpxchg", forms: formOp, sizes: scalarSizes, space: np0F, store: 0xb1, flags: lockable},

	Rol: {name: "rol", forms: formOpImm, sizes: scalarSizes, imm8: 0xc1, digit: 0},
	Ror: {name: "ror", forms: formOpImm, sizes: scalarSizes, imm8: 0xc1, digit: 1},
	Shl: {name: "shl", forms: formOpImm, sizes: scalarSizes, imm8: 0xc1, digit: 4},
	Shr: {name: "shr", forms: formOpImm, sizes: scalarSizes, imm8: 0xc1, digit: 5},
	Sar: {name: "sar", forms: formOpImm, sizes: scalarSizes, imm8: 0xc1, digit: 7},

	Not:        {name: "not", forms: formOp1, sizes: scalarSizes, opcode: 0xf7, digit: 2},
	Neg:        {name: "neg", forms: formOp1, sizes: scalarSizes, opcode: 0xf7, digit: 3},
	Mul:        {name: "mul", forms: formOp1, sizes: scalarSizes, opcode: 0xf7, digit: 4},
	ImulWide:   {name: "imul", forms: formOp1, sizes: scalarSizes, opcode: 0xf7, digit: 5},
	Div:        {name: "div", forms: formOp1, sizes: scalarSizes, opcode: 0xf7, digit: 6},
	Idiv:       {name: "idiv", forms: formOp1, sizes: scalarSizes, opcode: 0xf7, digit: 7},
	Prefetcht0: {name: "prefetcht0", forms: formOp1, sizes: scalarSizes, space: np0F, opcode: 0x18, digit: 1, flags: memoryOnly | neverW},

	Andn: {name: "andn", forms: formOp3, sizes: scalarSizes, space: np0F38, opcode: 0xf2, flags: vex},
	Shlx: {name: "shlx", forms: formOp3, sizes: scalarSizes, space: p660F38, opcode: 0xf7, flags: vex | rmFirst},
	Shrx: {name: "shrx", forms: formOp3, sizes: scalarSizes, space: pF20F38, opcode: 0xf7, flags: vex | rmFirst},
	Sarx: {name: "sarx", forms: formOp3, sizes: scalarSizes, space: pF30F38, opcode: 0xf7, flags: vex | rmFirst},

	Cdq:        {name: "cdq", forms: formOp0, bytes: "\x99"},
	Cqo:        {name: "cqo", forms: formOp0, bytes: "\x48\x99"},
	Mfence:     {name: "mfence", forms: formOp0, bytes: "\x0f\xae\xf0"},
	Ud2:        {name: "ud2", forms: formOp0, bytes: "\x0f\x0b"},
	Vzeroupper: {name: "vzeroupper", forms: formOp0, bytes: "\xc5\xf8\x77"},

	Vmovups: {name: "vmovups", forms: formVec2 | formVecStore, sizes: vectorSizes, space: np0F, opcode: 0x10, store: 0x11},
	Vmovaps: {name: "vmovaps", forms: formVec2 | formVecStore, sizes: vectorSizes, space: np0F, opcode: 0x28, store: 0x29},
	Vmovss:  {name: "vmovss", forms: formVec2 | formVecStore, sizes: S128, space: pF30F, opcode: 0x10, store: 0x11, flags: memoryOnly},
	Vmovd:   {name: "vmovd", forms: formVec2 | formVecStore, sizes: S128, space: p660F, opcode: 0x6e, store: 0x7e, flags: generalRM},
	Vmovq:   {name: "vmovq", forms: formVec2 | formVecStore, sizes: S128, space: p660F, opcode: 0x6e, store: 0x7e, flags: generalRM | alwaysW},

	Vbroadcastss:   {name: "vbroadcastss", forms: formVec2, sizes: vectorSizes, space: p660F38, opcode: 0x18},
	Vpbroadcastd:   {name: "vpbroadcastd", forms: formVec2, sizes: vectorSizes, space: p660F38, opcode: 0x58},
	Vbroadcastf128: {name: "vbroadcastf128", forms: formVec2, sizes: S256, space: p660F38, opcode: 0x1a, flags: memoryOnly},
	Vmovmskps:      {name: "vmovmskps", forms: formVec2, sizes: vectorSizes, space: np0F, opcode: 0x50, flags: generalReg | registerOnly},
	Vtestps:        {name: "vtestps", forms: formVec2, sizes: vectorSizes, space: p660F38, opcode: 0x0e},
	Vptest:         {name: "vptest", forms: formVec2, sizes: vectorSizes, space: p660F38, opcode: 0x17},
	Vpabsd:         {name: "vpabsd", forms: formVec2, sizes: vectorSizes, space: p660F38, opcode: 0x1e},
	Vpmovzxbd:      {name: "vpmovzxbd", forms: formVec2, sizes: vectorSizes, space: p660F38, opcode: 0x31},
	Vpmovzxwd:      {name: "vpmovzxwd", forms: formVec2, sizes: vectorSizes, space: p660F38, opcode: 0x33},
	Vcvtph2ps:      {name: "vcvtph2ps", forms: formVec2, sizes: vectorSizes, space: p660F38, opcode: 0x13},
	Vsqrtps:        {name: "vsqrtps", forms: formVec2, sizes: vectorSizes, space: np0F, opcode: 0x51},
	Vsqrtpd:        {name: "vsqrtpd", forms: formVec2, sizes: vectorSizes, space: p660F, opcode: 0x51},
	Vrsqrtps:       {name: "vrsqrtps", forms: formVec2, sizes: vectorSizes, space: np0F, opcode: 0x52},
	Vrcpps:         {name: "vrcpps", forms: formVec2, sizes: vectorSizes, space: np0F, opcode: 0x53},
	Vcvtdq2ps:      {name: "vcvtdq2ps", forms: formVec2, sizes: vectorSizes, space: np0F, opcode: 0x5b},
	Vcvtps2pd:      {name: "vcvtps2pd", forms: formVec2, sizes: vectorSizes, space: np0F, opcode: 0x5a},
	Vcvtps2dq:      {name: "vcvtps2dq", forms: formVec2, sizes: vectorSizes, space: p660F, opcode: 0x5b},
	Vcvtpd2ps:      {name: "vcvtpd2ps", forms: formVec2, sizes: vectorSizes, space: p660F, opcode: 0x5a},
	Vcvttpd2dq:     {name: "vcvttpd2dq", forms: formVec2, sizes: vectorSizes, space: p660F, opcode: 0xe6},
	Vcvttps2dq:     {name: "vcvttps2dq", forms: formVec2, sizes: vectorSizes, space: pF30F, opcode: 0x5b},
	Vcvtdq2pd:      {name: "vcvtdq2pd", forms: formVec2, sizes: vectorSizes, space: pF30F, opcode: 0xe6},

	Vroundps:  {name: "vroundps", forms: formVec2Imm, sizes: vectorSizes, space: p660F3A, opcode: 0x08},
	Vroundpd:  {name: "vroundpd", forms: formVec2Imm, sizes: vectorSizes, space: p660F3A, opcode: 0x09},
	Vpermilps: {name: "vpermilps", forms: formVec2Imm, sizes: vectorSizes, space: p660F3A, opcode: 0x04},
	Vpshufd:   {name: "vpshufd", forms: formVec2Imm, sizes: vectorSizes, space: p660F, opcode: 0x70},
	Vpermq:    {name: "vpermq", forms: formVec2Imm, sizes: S256, space: p660F3A, opcode: 0x00, flags: alwaysW},
	Vpslld:    {name: "vpslld", forms: formVec2Imm, sizes: vectorSizes, space: p660F, opcode: 0x72, digit: 6, flags: registerOnly},
	Vpsrld:    {name: "vpsrld", forms: formVec2Imm, sizes: vectorSizes, space: p660F, opcode: 0x72, digit: 2, flags: registerOnly},
	Vpsrad:    {name: "vpsrad", forms: formVec2Imm, sizes: vectorSizes, space: p660F, opcode: 0x72, digit: 4, flags: registerOnly},
	Vpsllw:    {name: "vpsllw", forms: formVec2Imm, sizes: vectorSizes, space: p660F, opcode: 0x71, digit: 6, flags: registerOnly},
	Vpsrlw:    {name: "vpsrlw", forms: formVec2Imm, sizes: vectorSizes, space: p660F, opcode: 0x71, digit: 2, flags: registerOnly},
	Vpsraw:    {name: "vpsraw", forms: formVec2Imm, sizes: vectorSizes, space: p660F, opcode: 0x71, digit: 4, flags: registerOnly},
	Vpsllq:    {name: "vpsllq", forms: formVec2Imm, sizes: vectorSizes, space: p660F, opcode: 0x73, digit: 6, flags: registerOnly},
	Vpsrlq:    {name: "vpsrlq", forms: formVec2Imm, sizes: vectorSizes, space: p660F, opcode: 0x73, digit: 2, flags: registerOnly},

	Vaddps:  {name: "vaddps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x58},
	Vsubps:  {name: "vsubps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x5c},
	Vmulps:  {name: "vmulps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x59},
	Vdivps:  {name: "vdivps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x5e},
	Vminps:  {name: "vminps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x5d},
	Vmaxps:  {name: "vmaxps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x5f},
	Vandps:  {name: "vandps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x54},
	Vandnps: {name: "vandnps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x55},
	Vorps:   {name: "vorps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x56},
	Vxorps:  {name: "vxorps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x57},
	Vaddpd:  {name: "vaddpd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0x58},
	Vsubpd:  {name: "vsubpd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0x5c},
	Vmulpd:  {name: "vmulpd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0x59},
	Vdivpd:  {name: "vdivpd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0x5e},
	Vaddss:  {name: "vaddss", forms: formVec, sizes: S128, space: pF30F, opcode: 0x58},
	Vaddsd:  {name: "vaddsd", forms: formVec, sizes: S128, space: pF20F, opcode: 0x58},

	Vfmadd132ps:  {name: "vfmadd132ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x98},
	Vfmadd213ps:  {name: "vfmadd213ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xa8},
	Vfmadd231ps:  {name: "vfmadd231ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xb8},
	Vfmsub132ps:  {name: "vfmsub132ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x9a},
	Vfmsub213ps:  {name: "vfmsub213ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xaa},
	Vfmsub231ps:  {name: "vfmsub231ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xba},
	Vfnmadd132ps: {name: "vfnmadd132ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x9c},
	Vfnmadd213ps: {name: "vfnmadd213ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xac},
	Vfnmadd231ps: {name: "vfnmadd231ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xbc},
	Vfnmsub132ps: {name: "vfnmsub132ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x9e},
	Vfnmsub213ps: {name: "vfnmsub213ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xae},
	Vfnmsub231ps: {name: "vfnmsub231ps", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xbe},
	Vfmadd132pd:  {name: "vfmadd132pd", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x98, flags: alwaysW},
	Vfmadd213pd:  {name: "vfmadd213pd", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xa8, flags: alwaysW},
	Vfmadd231pd:  {name: "vfmadd231pd", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0xb8, flags: alwaysW},

	Vpaddd:   {name: "vpaddd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0xfe},
	Vpsubd:   {name: "vpsubd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0xfa},
	Vpaddq:   {name: "vpaddq", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0xd4},
	Vpmuludq: {name: "vpmuludq", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0xf4},
	Vpmaddwd: {name: "vpmaddwd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0xf5},
	Vpand:    {name: "vpand", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0xdb},
	Vpandn:   {name: "vpandn", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0xdf},
	Vpor:     {name: "vpor", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0xeb},
	Vpxor:    {name: "vpxor", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0xef},
	Vpcmpeqd: {name: "vpcmpeqd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0x76},
	Vpcmpgtd: {name: "vpcmpgtd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0x66},
	Vpmulld:  {name: "vpmulld", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x40},
	Vpmuldq:  {name: "vpmuldq", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x28},
	Vpminsd:  {name: "vpminsd", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x39},
	Vpminud:  {name: "vpminud", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x3b},
	Vpmaxsd:  {name: "vpmaxsd", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x3d},
	Vpmaxud:  {name: "vpmaxud", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x3f},
	Vpsignd:  {name: "vpsignd", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x0a},
	Vpsllvd:  {name: "vpsllvd", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x47},
	Vpsrlvd:  {name: "vpsrlvd", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x45},
	Vpsravd:  {name: "vpsravd", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x46},

	Vunpcklps: {name: "vunpcklps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x14},
	Vunpckhps: {name: "vunpckhps", forms: formVec, sizes: vectorSizes, space: np0F, opcode: 0x15},
	Vunpcklpd: {name: "vunpcklpd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0x14},
	Vunpckhpd: {name: "vunpckhpd", forms: formVec, sizes: vectorSizes, space: p660F, opcode: 0x15},
	Vpshufb:   {name: "vpshufb", forms: formVec, sizes: vectorSizes, space: p660F38, opcode: 0x00},
	Vpermd:    {name: "vpermd", forms: formVec, sizes: S256, space: p660F38, opcode: 0x36},

	Vmaskmovps: {name: "vmaskmovps", forms: formVec | formMaskStore, sizes: vectorSizes, space: p660F38, opcode: 0x2c, store: 0x2e, flags: memoryOnly},
	Vpmaskmovd: {name: "vpmaskmovd", forms: formVec | formMaskStore, sizes: vectorSizes, space: p660F38, opcode: 0x8c, store: 0x8e, flags: memoryOnly},

	Vcmpps:      {name: "vcmpps", forms: formVecImm, sizes: vectorSizes, space: np0F, opcode: 0xc2},
	Vcmppd:      {name: "vcmppd", forms: formVecImm, sizes: vectorSizes, space: p660F, opcode: 0xc2},
	Vshufps:     {name: "vshufps", forms: formVecImm, sizes: vectorSizes, space: np0F, opcode: 0xc6},
	Vblendps:    {name: "vblendps", forms: formVecImm, sizes: vectorSizes, space: p660F3A, opcode: 0x0c},
	Vpblendd:    {name: "vpblendd", forms: formVecImm, sizes: vectorSizes, space: p660F3A, opcode: 0x02},
	Vinsertps:   {name: "vinsertps", forms: formVecImm, sizes: S128, space: p660F3A, opcode: 0x21},
	Vpinsrb:     {name: "vpinsrb", forms: formVecImm, sizes: S128, space: p660F3A, opcode: 0x20, flags: memoryOnly},
	Vpinsrw:     {name: "vpinsrw", forms: formVecImm, sizes: S128, space: p660F, opcode: 0xc4, flags: memoryOnly},
	Vpinsrd:     {name: "vpinsrd", forms: formVecImm, sizes: S128, space: p660F3A, opcode: 0x22, flags: generalRM},
	Vinsertf128: {name: "vinsertf128", forms: formVecImm, sizes: S256, space: p660F3A, opcode: 0x18},
	Vperm2f128:  {name: "vperm2f128", forms: formVecImm, sizes: S256, space: p660F3A, opcode: 0x06},

	Vextractf128: {name: "vextractf128", forms: formVecExtract, sizes: S256, space: p660F3A, opcode: 0x19},
	Vpextrd:      {name: "vpextrd", forms: formVecExtract, sizes: S128, space: p660F3A, opcode: 0x16, flags: generalRM},
	Vcvtps2ph:    {name: "vcvtps2ph", forms: formVecExtract, sizes: vectorSizes, space: p660F3A, opcode: 0x1d},

	Vpgatherdd: {name: "vpgatherdd", forms: formGather, sizes: vectorSizes, space: p660F38, opcode: 0x90},
	Vgatherdps: {name: "vgatherdps", forms: formGather, sizes: vectorSizes, space: p660F38, opcode: 0x92},

	imulImm:   {name: "imul", sizes: scalarSizes, imm32: 0x69, imm8: 0x6b},
	cmov:      {name: "cmov", sizes: scalarSizes, space: np0F, opcode: 0x40},
	store8:    {name: "mov", sizes: S32, opcode: 0x88, flags: memoryOnly | byteReg},
	store16:   {name: "mov", sizes: S32, space: p66, opcode: 0x89, flags: memoryOnly},
	set:       {name: "set", sizes: S32, space: np0F, opcode: 0x90, flags: byteRM},
	push:      {name: "push", opcode: 0x50},
	pop:       {name: "pop", opcode: 0x58},
	jmp:       {name: "jmp", forms: formOp1, sizes: S64, opcode: 0xff, digit: 4, flags: neverW},
	vblendvps: {name: "vblendvps", sizes: vectorSizes, space: p660F3A, opcode: 0x4a},
}
