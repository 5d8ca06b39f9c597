// Every op in every form, with the text that a disassembler should give for it.

package x86

import (
	"fmt"
	"math"
	"strings"
)

// sample is one instruction of a listing.
type sample struct {
	op         Op
	start, end int
	want       string
}

// listing is code, and what each of its instructions should be.
type listing struct {
	Assembler
	samples     []sample
	behind, far Label // at 0 and at farOffset
}

const farOffset = 1 << 22

// expect notes the text of the instruction that has just been emitted.
func (l *listing) expect(op Op, mnemonic string, operands ...string) {
	s := sample{op: op, end: l.Len(), want: strings.TrimSpace(mnemonic + " " + strings.Join(operands, ","))}
	if len(l.samples) > 0 {
		s.start = l.samples[len(l.samples)-1].end
	}
	l.samples = append(l.samples, s)
}

func generalName(r Reg, bits int) string {
	name := r.String()
	if r >= R8 {
		return name + map[int]string{8: "b", 16: "w", 32: "d"}[bits]
	}
	return map[int]string{8: strings.TrimSuffix(name[1:], "x") + "l", 16: name[1:], 32: "e" + name[1:], 64: name}[bits]
}

var widthNames = map[int]string{8: "BYTE PTR ", 16: "WORD PTR ", 32: "DWORD PTR ", 64: "QWORD PTR "}

// text formats an operand of the given width, with memory as objdump does,
// except that a RIP-relative address is shown by its target.
func (l *listing) text(o Operand, bits int) string {
	switch {
	case o.Reg.IsGeneral():
		return generalName(o.Reg, bits)
	case o.Reg.IsVector() && bits == 128:
		return "x" + o.Reg.String()[1:]
	case o.Reg.IsVector():
		return o.Reg.String()
	case o.Mem.Label == l.far:
		return fmt.Sprintf("%s[@%#x]", widthNames[bits], farOffset+o.Mem.Disp)
	case o.Mem.Label == l.behind:
		return fmt.Sprintf("%s[@%#x]", widthNames[bits], o.Mem.Disp)
	}
	var base, index string
	if o.Mem.Base != NoReg {
		base = o.Mem.Base.String()
	}
	if o.Mem.Index.IsGeneral() {
		index = o.Mem.Index.String()
	} else if o.Mem.Index.IsVector() {
		index = l.text(R(o.Mem.Index), bits)
	}
	return widthNames[bits] + addressText(base, index, max(o.Mem.Scale, 1), o.Mem.Disp)
}

func addressText(base, index string, scale uint8, disp int32) string {
	text := base
	if index != "" {
		text += fmt.Sprintf("+%s*%d", index, scale)
	}
	if disp != 0 {
		text += fmt.Sprintf("%+#x", disp)
	}
	return "[" + strings.TrimPrefix(text, "+") + "]"
}

func immediateText(imm int64, bits int) string {
	return fmt.Sprintf("%#x", uint64(imm)<<(64-bits)>>(64-bits))
}

var (
	displacements = []int32{0, 1, 127, 128, -128, -129, math.MaxInt32, math.MinInt32}
	immediates    = []int32{0, 1, 31, 127, 128, -1, -128, -129, math.MaxInt32, math.MinInt32}
	scales        = []uint8{0, 1, 2, 4, 8}
)

// addresses has every base with and without an index, and every index with and
// without a base. TestAllAddresses tries the rest of the combinations.
func (l *listing) addresses() []Operand {
	list := []Operand{AtLabel(l.behind), M(Mem{Label: l.far, Disp: -32}), M(Mem{Disp: 0x1234})}
	for i := range Reg(16) {
		base, index, scale := RAX+i, RAX+(i*5+3)%16, scales[i%5]
		list = append(list, At(base, 0), At(base, displacements[1+i%7]))
		if index != RSP {
			list = append(list, M(Mem{Base: base, Index: index, Scale: scale, Disp: displacements[i%8]}), M(Mem{Index: index, Scale: scale}))
		}
	}
	return list
}

// operands is one choice for the fields of an instruction.
type operands struct {
	reg, second, third Reg
	rm                 Operand
	n                  int // counts the choices
}

// choices puts every register in every field. All combinations of low and high
// registers occur, since those decide the prefix.
func (l *listing) choices(op Op) (list []operands) {
	r := rows[op]
	regClass, rmClass := RAX, RAX
	if r.sizes&vectorSizes != 0 && r.flags&generalReg == 0 {
		regClass = Y0
	}
	if r.sizes&vectorSizes != 0 && r.flags&generalRM == 0 {
		rmClass = Y0
	}
	var rms []Operand
	if r.flags&memoryOnly == 0 {
		for i := range Reg(16) {
			rms = append(rms, R(rmClass+i))
		}
	}
	if r.flags&registerOnly == 0 {
		rms = append(rms, l.addresses()...)
	}
	for i, rm := range rms {
		for half := range 2 {
			n := 2*i + half
			reg := regClass + Reg((i*3+1)%8+8*half)
			list = append(list, operands{reg, regClass + Reg((i*7+half)%16), regClass + Reg((i*11+5)%16), rm, n})
		}
	}
	return list
}

// The widths of operands that do not have the size of their op.
var (
	rmBits = map[Op]int{
		Movsxd: 32, Movzx8: 8, Movsx8: 8, Movzx16: 16, Movsx16: 16, Lea: 0, Prefetcht0: 0,
		Vmovd: 32, Vmovq: 64, Vpinsrd: 32, Vpextrd: 32, Vbroadcastss: 128, Vpbroadcastd: 128,
		Vpmovzxbd: 128, Vpmovzxwd: 128, Vcvtph2ps: 128, Vcvtps2ph: 128, Vcvtps2pd: 128, Vcvtdq2pd: 128,
		Vinsertf128: 128, Vextractf128: 128,
	}
	regBits = map[Op]int{Vmovmskps: 32, Vcvtpd2ps: 128, Vcvttpd2dq: 128}
)

func (l *listing) texts(op Op, size Size, o operands) (reg, second, rm string) {
	width := func(exceptions map[Op]int) int {
		if bits, ok := exceptions[op]; ok {
			return bits
		}
		return size.Bits()
	}
	rm = l.text(o.rm, width(rmBits))
	if o.rm.IsMem() && isVector(op) {
		rm = l.text(o.rm, 0) // the opcode implies the width
	}
	return l.text(R(o.reg), width(regBits)), l.text(R(o.second), size.Bits()), rm
}

var conditionNames = strings.Fields("o no b ae e ne be a s ns p np l ge le g")

func (l *listing) scalarForms(op Op, size Size, o operands) {
	r, name := rows[op], op.String()
	reg, second, rm := l.texts(op, size, o)
	imm, cond := immediates[o.n%len(immediates)], Cond(o.n%16)
	if r.forms&formOp1 != 0 {
		l.Op1(op, size, o.rm)
		l.expect(op, name, rm)
	}
	if r.forms&formOp != 0 {
		l.twoOperandForms(op, size, o)
	}
	if r.forms&formOpImm != 0 {
		if r.imm32 == 0 {
			imm = int32(o.n % size.Bits())
		}
		l.OpImm(op, size, o.rm, imm)
		if op == Mov && imm >= 0 && !o.rm.IsMem() {
			rm = l.text(o.rm, 32)
		}
		l.expect(op, name, rm, immediateText(int64(imm), size.Bits()))
	}
	switch op {
	case Andn:
		l.Op3(op, size, o.reg, R(o.second), o.rm)
		l.expect(op, name, reg, second, rm)
	case Shlx, Shrx, Sarx:
		l.Op3(op, size, o.reg, o.rm, R(o.second))
		l.expect(op, name, reg, rm, second)
	case imulImm:
		l.ImulImm(size, o.reg, o.rm, imm)
		l.expect(op, name, reg, rm, immediateText(int64(imm), size.Bits()))
	case cmov:
		l.Cmov(cond, size, o.reg, o.rm)
		l.expect(op, name+conditionNames[cond], reg, rm)
	case store8, store16:
		bits := 8 << (op - store8)
		l.StoreNarrow(o.rm.Mem, o.reg, bits/8)
		l.expect(op, name, l.text(o.rm, bits), l.text(R(o.reg), bits))
	case set:
		l.Set(cond, o.rm)
		l.expect(op, name+conditionNames[cond], l.text(o.rm, 8))
	}
}

func (l *listing) twoOperandForms(op Op, size Size, o operands) {
	r, name := rows[op], op.String()
	reg, _, rm := l.texts(op, size, o)
	if r.opcode != 0 {
		l.Op(op, size, R(o.reg), o.rm)
		l.expect(op, name, reg, rm)
	}
	if r.store != 0 {
		l.Op(op, size, o.rm, R(o.reg))
		l.expect(op, name, rm, reg)
	}
	if r.flags&symmetric != 0 && o.rm.IsMem() {
		l.Op(op, size, R(o.reg), o.rm)
		l.expect(op, name, rm, reg)
	}
	if r.flags&lockable != 0 && o.rm.IsMem() {
		l.Locked(op, size, o.rm.Mem, o.reg)
		l.expect(op, "lock "+name, rm, reg)
	}
}

func (l *listing) vectorForms(op Op, size Size, o operands) {
	forms, name := rows[op].forms, op.String()
	reg, second, rm := l.texts(op, size, o)
	// Disassemblers fold a predicate below 32 into the mnemonic of a comparison.
	imm := uint8(32 + o.n*37%224)
	immText := immediateText(int64(imm), 8)
	if forms&formVec != 0 {
		l.Vec(op, size, o.reg, o.second, o.rm)
		l.expect(op, name, reg, second, rm)
	}
	if forms&formVecImm != 0 {
		l.VecImm(op, size, o.reg, o.second, o.rm, imm)
		l.expect(op, name, reg, second, rm, immText)
	}
	if forms&formVec2 != 0 {
		l.Vec2(op, size, o.reg, o.rm)
		l.expect(op, name, reg, rm)
	}
	if forms&formVec2Imm != 0 {
		l.Vec2Imm(op, size, o.reg, o.rm, imm)
		l.expect(op, name, reg, rm, immText)
	}
	if forms&formVecStore != 0 {
		l.VecStore(op, size, o.rm, o.reg)
		l.expect(op, name, rm, reg)
	}
	if forms&formVecExtract != 0 {
		l.VecExtract(op, size, o.rm, o.reg, imm)
		l.expect(op, name, rm, reg, immText)
	}
	if forms&formMaskStore != 0 {
		l.MaskStore(op, size, o.rm.Mem, o.second, o.reg)
		l.expect(op, name, rm, second, reg)
	}
	if op == vblendvps {
		l.Blendv(size, o.reg, o.second, o.rm, o.third)
		l.expect(op, name, reg, second, rm, l.text(R(o.third), size.Bits()))
	}
}

func (l *listing) gathers(op Op, size Size) {
	for base := RAX - 1; base <= R15; base++ {
		for i := range Reg(16) {
			m := Mem{Index: Y0 + i, Scale: scales[i%5], Disp: displacements[(i+base)%8]}
			if base.IsGeneral() {
				m.Base = base
			}
			dst, mask := Y0+(i+1+base%7)%16, Y0+(i+8+base%8)%16
			l.Gather(op, size, dst, m, mask)
			l.expect(op, op.String(), l.text(R(dst), size.Bits()), l.text(M(m), size.Bits()), l.text(R(mask), size.Bits()))
		}
	}
}

// everyForm emits op in all its forms and sizes.
func (l *listing) everyForm(op Op) {
	if rows[op].forms == formOp0 {
		l.Op0(op)
		l.expect(op, op.String())
	}
	for size := S32; size <= S256; size *= 2 {
		switch {
		case rows[op].sizes&size == 0:
		case rows[op].forms == formGather:
			l.gathers(op, size)
		case size >= S128:
			for _, o := range l.choices(op) {
				l.vectorForms(op, size, o)
			}
		default:
			for _, o := range l.choices(op) {
				l.scalarForms(op, size, o)
			}
		}
	}
}

// registerInOpcode emits the instructions that have no ModRM for their register.
func (l *listing) registerInOpcode() {
	for r := RAX; r <= R15; r++ {
		l.Push(r)
		l.expect(push, "push", r.String())
		l.Pop(r)
		l.expect(pop, "pop", r.String())
		for _, v := range []int64{0, math.MaxUint32, math.MaxUint32 + 1, -1, math.MinInt32, math.MinInt32 - 1, 0x123456789abcdef} {
			l.MovImm(r, uint64(v))
			bits := 64
			if v == int64(uint32(v)) {
				bits = 32
			}
			l.expect(Mov, "mov", generalName(r, bits), immediateText(v, 64))
		}
	}
}
