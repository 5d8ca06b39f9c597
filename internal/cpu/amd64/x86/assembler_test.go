package x86

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

func TestShortestEncodings(t *testing.T) {
	loop := func(body int) func(*Assembler) {
		return func(a *Assembler) {
			top := a.NewLabel()
			a.Bind(top)
			a.Data(make([]byte, body))
			a.Jcc(Equal.Not(), top)
		}
	}
	for _, test := range []struct {
		emit func(*Assembler)
		want string
	}{
		{func(a *Assembler) { a.Vec(Vaddps, S256, Y8, Y9, R(Y1)) }, "c5 34 58 c1"},
		{func(a *Assembler) { a.Vec2(Vmovaps, S256, Y1, R(Y8)) }, "c5 7c 29 c1"},
		{func(a *Assembler) { a.Op(Mov, S32, R(RAX), At(RCX, 0)) }, "8b 01"},
		{func(a *Assembler) { a.Op(Mov, S32, R(RAX), At(RCX, -128)) }, "8b 41 80"},
		{func(a *Assembler) { a.OpImm(Add, S64, R(RCX), 127) }, "48 83 c1 7f"},
		{func(a *Assembler) { a.Set(Equal, R(RBX)) }, "0f 94 c3"},
		{func(a *Assembler) { a.MovImm(RCX, 0xffffffff) }, "b9 ff ff ff ff"},
		{func(a *Assembler) { a.MovImm(RCX, 1<<64-1) }, "48 c7 c1 ff ff ff ff"},
		{loop(126), strings.Repeat("00 ", 126) + "75 80"},
		{loop(127), strings.Repeat("00 ", 127) + "0f 85 7b ff ff ff"},
	} {
		var a Assembler
		test.emit(&a)
		a.Finish() // finishing twice must change nothing
		if got := fmt.Sprintf("% x", a.Finish()); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestAlign(t *testing.T) {
	for start := 1; start <= 32; start++ {
		var a Assembler
		a.Data(make([]byte, start))
		a.Align(32)
		count := 0
		for code := a.Finish()[start:]; len(code) > 0; count++ {
			inst, err := x86asm.Decode(code, 64)
			if err != nil || inst.Op != x86asm.NOP {
				t.Fatalf("% x is %v, %v", code, inst, err)
			}
			code = code[inst.Len:]
		}
		if a.Len() != 32 || count != (32-start+8)/9 {
			t.Errorf("from %d: reached %d with %d no-ops", start, a.Len(), count)
		}
	}
}

func TestInvalidInstructionsPanic(t *testing.T) {
	load := func(m Mem) func(*Assembler) {
		return func(a *Assembler) { a.Op(Mov, S64, R(RAX), M(m)) }
	}
	for _, test := range []struct {
		emit func(*Assembler)
		want string
	}{
		{func(a *Assembler) { a.Vec(Vsqrtps, S256, Y0, Y1, R(Y2)) }, "vsqrtps does not take operands of this form"},
		{func(a *Assembler) { a.Op0(0) }, "Op(0) does not take operands of this form"},
		{func(a *Assembler) { a.Vec(Vpermd, S128, Y0, Y1, R(Y2)) }, "vpermd does not have this size"},
		{func(a *Assembler) { a.OpImm(Mov, S256, R(RAX), 1) }, "mov does not have this size"},
		{func(a *Assembler) { a.Vec(Vaddps, S256, Y0, Y1, R(RAX)) }, "needs a vector register"},
		{func(a *Assembler) { a.Vec2(Vpbroadcastd, S256, Y0, R(RAX)) }, "needs a vector register"},
		{func(a *Assembler) { a.Vec2(Vmovd, S128, Y0, R(Y1)) }, "needs a general register"},
		{func(a *Assembler) { a.Op(Add, S32, R(Reg(3)), R(RAX)) }, "needs a general register"},
		{func(a *Assembler) { a.Op(Add, S32, At(RAX, 0), At(RCX, 0)) }, "needs a general register"},
		{func(a *Assembler) { a.Op(Imul, S32, At(RAX, 0), R(RCX)) }, "cannot write to memory"},
		{func(a *Assembler) { a.Op(Lea, S64, R(RAX), R(RCX)) }, "needs a memory operand"},
		{func(a *Assembler) { a.Vec2Imm(Vpslld, S256, Y0, At(RAX, 0), 1) }, "takes no memory operand"},
		{func(a *Assembler) { a.OpImm(Shl, S32, R(RAX), 32) }, "count out of range"},
		{func(a *Assembler) { a.Locked(Cmp, S32, Mem{Base: RAX}, RCX) }, "cannot be locked"},
		{func(a *Assembler) { a.Gather(Vpgatherdd, S256, Y0, Mem{Base: RAX, Index: Y0}, Y1) }, "three different registers"},
		{func(a *Assembler) { a.Gather(Vpgatherdd, S256, Y0, Mem{Base: RAX, Index: RCX}, Y1) }, "needs a vector register"},
		{load(Mem{}), "lacks an operand"},
		{load(Mem{Base: Y0}), "base that is not a general register"},
		{load(Mem{Base: RAX, Index: RSP}), "as an index"},
		{load(Mem{Base: RAX, Index: Y1}), "as an index"},
		{load(Mem{Base: RAX, Index: RCX, Scale: 3}), "scale other than"},
		{load(Mem{Base: RAX, Label: 1}), "both a label and a register"},
		{func(a *Assembler) { a.Jcc(16, a.NewLabel()) }, "no such condition"},
		{func(a *Assembler) { a.Jmp(a.NewLabel()); a.Finish() }, "label 1 is not bound"},
		{func(a *Assembler) { l := a.NewLabel(); a.Bind(l); a.Bind(l) }, "label 1 is bound twice"},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, test.want) {
					t.Errorf("panic %q, want %q", got, test.want)
				}
			}()
			test.emit(new(Assembler))
		}()
	}
}

// emitLoop emits eight instructions.
func emitLoop(a *Assembler) {
	a.Reset()
	top, constant := a.NewLabel(), a.NewLabel()
	element := M(Mem{Base: RDI, Index: RCX, Scale: 4})
	a.Bind(top)
	a.Vec2(Vmovups, S256, Y9, element)
	a.Vec(Vfmadd213ps, S256, Y9, Y1, AtLabel(constant))
	a.Vec2Imm(Vroundps, S256, Y9, R(Y9), RoundDown)
	a.VecStore(Vmovups, S256, element, Y9)
	a.OpImm(Add, S64, R(RCX), 8)
	a.Op(Cmp, S64, R(RCX), R(RDX))
	a.Jcc(Below, top)
	a.Ret()
	a.Bind(constant)
	a.Finish()
}

func TestEncodingAllocatesNothing(t *testing.T) {
	var a Assembler
	if n := testing.AllocsPerRun(10, func() { emitLoop(&a) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkEightInstructions(b *testing.B) {
	var a Assembler
	for b.Loop() {
		emitLoop(&a)
	}
}
