package a64

// Every form of every op, with the text that a disassembler must give for it. In the
// texts, D, N and M stand for the numbers of the registers, and E, F and G for those after D.

import (
	"fmt"
	"strings"
)

type registers struct{ d, n, m uint8 }

type form struct {
	text string
	emit func(a *Assembler, r registers)
}

// shaped spells out a name that is followed by one arrangement for all operands, or one for each.
func shaped(text string, operands ...string) string {
	words := strings.Fields(text)
	for i := range operands {
		operands[i] = "v" + operands[i] + "." + words[min(1+i, len(words)-1)]
	}
	return words[0] + " " + strings.Join(operands, ", ")
}

func vectorForms() (forms []form) {
	binary := func(op Binary, text string) {
		forms = append(forms, form{text, func(a *Assembler, r registers) { a.Binary(op, VReg(r.d), VReg(r.n), VReg(r.m)) }})
	}
	unary := func(op Unary, text string) {
		forms = append(forms, form{text, func(a *Assembler, r registers) { a.Unary(op, VReg(r.d), VReg(r.n)) }})
	}
	for op, text := range map[Binary]string{
		VAdd: "add 4s", VSub: "sub 4s", VMul: "mul 4s", Umin: "umin 4s", Umax: "umax 4s", Smin: "smin 4s", Smax: "smax 4s",
		Cmeq: "cmeq 4s", Cmgt: "cmgt 4s", Cmge: "cmge 4s", Cmhi: "cmhi 4s", Cmhs: "cmhs 4s", Ushl: "ushl 4s", Sshl: "sshl 4s",
		VAnd: "and 16b", VBic: "bic 16b", VOrr: "orr 16b", VEor: "eor 16b", Bsl: "bsl 16b", Bit: "bit 16b", Bif: "bif 16b",
		Mla: "mla 4s", Mls: "mls 4s", MulH: "mul 8h", Addp: "addp 4s", AddhnH: "addhn 4h 4s", Uzp1H: "uzp1 8h",
		UmullD: "umull 2d 2s", SmullD: "smull 2d 2s", UmullD.Upper(): "umull2 2d 4s", SmullD.Upper(): "smull2 2d 4s",
		UmullH: "umull 8h 8b", SmullH: "smull 8h 8b", UmullH.Upper(): "umull2 8h 16b", SmullH.Upper(): "smull2 8h 16b",
		Sdot: "sdot 4s 16b", Udot: "udot 4s 16b",
	} {
		binary(op, shaped(text, "D", "N", "M"))
	}
	for op, name := range map[Binary]string{
		Fadd: "fadd", Fsub: "fsub", Fmul: "fmul", Fdiv: "fdiv", Fmin: "fmin", Fmax: "fmax", Fminnm: "fminnm", Fmaxnm: "fmaxnm",
		Fcmeq: "fcmeq", Fcmge: "fcmge", Fcmgt: "fcmgt", Fabd: "fabd", Faddp: "faddp", Frsqrts: "frsqrts", Fmla: "fmla", Fmls: "fmls",
		Uzp1: "uzp1", Uzp2: "uzp2", Zip1: "zip1", Zip2: "zip2",
	} {
		binary(op, shaped(name+" 4s", "D", "N", "M"))
		binary(op.Double(), shaped(name+" 2d", "D", "N", "M"))
	}
	binary(TblB, "tbl vD.16b, {vN.16b}, vM.16b")
	for op, text := range map[Unary]string{
		Neg: "neg 4s", Abs: "abs 4s", Not: "mvn 16b", Rev32H: "rev32 8h", CntB: "cnt 8b", Saddlp: "saddlp 4s 8h", Uaddlp: "uaddlp 4s 8h",
		XtnB: "xtn 8b 8h", XtnH: "xtn 4h 4s", FcvtnH: "fcvtn 4h 4s", FcvtnH.Double(): "fcvtn 2s 2d",
		UxtlH: "uxtl 8h 8b", UxtlH.Upper(): "uxtl2 8h 16b", SxtlH: "sxtl 8h 8b", SxtlH.Upper(): "sxtl2 8h 16b",
		Uxtl: "uxtl 4s 4h", Uxtl.Upper(): "uxtl2 4s 8h", UxtlD: "uxtl 2d 2s", UxtlD.Upper(): "uxtl2 2d 4s",
		SxtlD: "sxtl 2d 2s", SxtlD.Upper(): "sxtl2 2d 4s", Fcvtl: "fcvtl 4s 4h", FcvtlD: "fcvtl 2d 2s", FcvtlD.Upper(): "fcvtl2 2d 4s",
	} {
		unary(op, shaped(text, "D", "N"))
	}
	for op, name := range map[Unary]string{
		Fneg: "fneg", Fabs: "fabs", Fsqrt: "fsqrt", Frintn: "frintn", Frintm: "frintm", Frintp: "frintp", Frintz: "frintz",
		Scvtf: "scvtf", Ucvtf: "ucvtf", Fcvtzs: "fcvtzs", Fcvtzu: "fcvtzu", Frsqrte: "frsqrte",
	} {
		unary(op, shaped(name+" 4s", "D", "N"))
		unary(op.Double(), shaped(name+" 2d", "D", "N"))
	}
	for name, ops := range map[string][2]Unary{
		"cmeq": {CmeqZero, FcmeqZero}, "cmgt": {CmgtZero, FcmgtZero}, "cmge": {CmgeZero, FcmgeZero},
		"cmle": {CmleZero, FcmleZero}, "cmlt": {CmltZero, FcmltZero},
	} {
		unary(ops[0], name+" vD.4s, vN.4s, #0")
		unary(ops[1], "f"+name+" vD.4s, vN.4s, #0")
	}
	unary(AddvH, "addv hD, vN.8h")
	unary(AddvB, "addv bD, vN.8b")
	unary(Uminv, "uminv sD, vN.4s")
	for count := int32(1); count < 32; count++ {
		for name, op := range map[string]Unary{"shl": Shl(count), "ushr": Ushr(count), "sshr": Sshr(count), "sri": Sri(count)} {
			unary(op, fmt.Sprintf("%s vD.4s, vN.4s, #%d", name, count))
		}
	}
	for lane := range 4 {
		for op, name := range map[Binary]string{Fmul: "fmul", Fmla: "fmla", Fmls: "fmls", VMul: "mul", Mla: "mla", Mls: "mls"} {
			binary(op.ByLane(lane), fmt.Sprintf("%s vD.4s, vN.4s, vM.s[%d]", name, lane))
		}
		binary(Ext(lane), fmt.Sprintf("ext vD.16b, vN.16b, vM.16b, #%d", 4*lane))
		unary(Dup(lane), fmt.Sprintf("dup vD.4s, vN.s[%d]", lane))
	}
	return forms
}

func laneForms() []form {
	forms := []form{
		{"dup vD.4s, wN", func(a *Assembler, r registers) { a.Broadcast(VReg(r.d), Reg(r.n)) }},
		{"mov vD.16b, vN.16b", func(a *Assembler, r registers) { a.MoveVector(VReg(r.d), VReg(r.n)) }},
	}
	for size, kinds := range map[Size]string{W: "ws", X: "xd"} {
		for lane := range 128 / size.Bits() {
			out := fmt.Sprintf("mov %cD, vN.%c[%d]", kinds[0], kinds[1], lane)
			if lane == 0 {
				out = fmt.Sprintf("fmov %cD, %cN", kinds[0], kinds[1])
			}
			forms = append(forms,
				form{out, func(a *Assembler, r registers) { a.Extract(size, Reg(r.d), VReg(r.n), lane) }},
				form{fmt.Sprintf("mov vD.%c[%d], %cN", kinds[1], lane, kinds[0]), func(a *Assembler, r registers) { a.Insert(size, VReg(r.d), lane, Reg(r.n)) }})
		}
	}
	return forms
}

var condNames = map[Cond]string{
	Equal: "eq", NotEqual: "ne", HigherSame: "cs", Lower: "cc", Minus: "mi", Plus: "pl",
	Higher: "hi", LowerSame: "ls", GreaterEqual: "ge", Less: "lt", Greater: "gt", LessEqual: "le",
}

func scalarForms() []form {
	forms := []form{
		{"mov xD, xN", func(a *Assembler, r registers) { a.Move(Reg(r.d), Reg(r.n)) }},
		{"clz wD, wN", func(a *Assembler, r registers) { a.LeadingZeros(Reg(r.d), Reg(r.n)) }},
		{"br xN", func(a *Assembler, r registers) { a.BranchTo(Reg(r.n)) }},
		{"ret", func(a *Assembler, _ registers) { a.Return() }},
		{"dmb ish", func(a *Assembler, _ registers) { a.Fence() }},
		{"dmb ishld", func(a *Assembler, _ registers) { a.LoadFence() }},
	}
	three := func(op Op, size Size, text string) {
		forms = append(forms, form{text, func(a *Assembler, r registers) { a.Op(op, size, Reg(r.d), Reg(r.n), Reg(r.m)) }})
	}
	immediate := func(op Op, size Size, imm int32, text string, shown ...any) {
		forms = append(forms, form{fmt.Sprintf(text, shown...), func(a *Assembler, r registers) { a.OpImm(op, size, Reg(r.d), Reg(r.n), imm) }})
	}
	for size, k := range map[Size]string{W: "w", X: "x"} {
		two, all := " "+k+"D, "+k+"N", " "+k+"D, "+k+"N, "+k+"M"
		for op, name := range map[Op]string{
			Add: "add", Sub: "sub", Subs: "subs", And: "and", Ands: "ands", Orr: "orr", Orn: "orn", Eor: "eor",
			Mul: "mul", Udiv: "udiv", Sdiv: "sdiv", Lsl: "lsl", Lsr: "lsr", Asr: "asr",
		} {
			three(op, size, name+all)
		}
		for cond, name := range condNames {
			three(Select(cond), size, "csel"+all+", "+name)
			three(SelectInverted(cond), size, "csinv"+all+", "+name)
		}
		for op, names := range map[Op][2]string{Add: {"add", "sub"}, Sub: {"sub", "add"}, Subs: {"subs", "adds"}} {
			for i, sign := range []int32{1, -1} {
				immediate(op, size, sign*4095, "%s%s, #4095", names[i], two)
				immediate(op, size, sign*4095<<12, "%s%s, #4095, lsl #12", names[i], two)
			}
		}
		for op, name := range map[Op]string{Lsl: "lsl", Lsr: "lsr", Asr: "asr"} {
			for count := int32(1); count < int32(size.Bits()); count++ {
				immediate(op, size, count+int32(size.Bits()), "%s%s, #%d", name, two, count)
			}
		}
	}
	for op, name := range map[Op]string{And: "and", Ands: "ands", Orr: "orr", Eor: "eor"} {
		immediate(op, W, 0xf0, "%s wD, wN, #0xf0", name)
	}
	three(Umull, X, "umull xD, wN, wM")
	three(Smull, X, "smull xD, wN, wM")
	three(AddProduct(27), X, "smaddl xD, wN, wM, x27")
	three(AddIndex(Signed, 0), X, "add xD, xN, wM, sxtw")
	three(AddIndex(Signed, 4), X, "add xD, xN, wM, sxtw #4")
	three(AddIndex(Unsigned, 2), X, "add xD, xN, wM, uxtw #2")
	return forms
}

func memoryForms() (forms []form) {
	for op, text := range map[Access]string{
		LoadByte: "ldrb w", LoadHalf: "ldrh w", LoadW: "ldr w", LoadX: "ldr x", LoadS: "ldr s", LoadD: "ldr d", LoadQ: "ldr q",
		StoreByte: "strb w", StoreHalf: "strh w", StoreW: "str w", StoreX: "str x", StoreS: "str s", StoreD: "str d", StoreQ: "str q",
	} {
		unscaled := text[:2] + "u" + text[2:]
		for offset, text := range map[int32]string{op.Bytes(): text, 4095 * op.Bytes(): text, -1: unscaled, -256: unscaled} {
			forms = append(forms, form{fmt.Sprintf("%sD, [xN, #%d]", text, offset), func(a *Assembler, r registers) { a.Access(op, r.d, Reg(r.n), offset) }})
		}
	}
	forms = append(forms,
		form{"ldur qD, [xN, #255]", func(a *Assembler, r registers) { a.Access(LoadQ, r.d, Reg(r.n), 255) }},
		form{"ldr dD, [xN, wM, uxtw #3]", func(a *Assembler, r registers) { a.AccessElement(LoadD, r.d, Reg(r.n), Reg(r.m)) }},
		form{"prfm pldl1keep, [xN, #4096]", func(a *Assembler, r registers) { a.Access(Prefetch, 0, Reg(r.n), 4096) }},
		form{"prfum pldl1keep, [xN, #-4]", func(a *Assembler, r registers) { a.Access(Prefetch, 0, Reg(r.n), -4) }},
		form{"ldp qD, qM, [xN, #1008]", func(a *Assembler, r registers) {
			a.Access(LoadQ, r.d, Reg(r.n), 1008)
			a.Access(LoadQ, r.m, Reg(r.n), 1024)
		}},
		form{"stp qM, qD, [xN, #-256]", func(a *Assembler, r registers) {
			a.Access(StoreQ, r.d, Reg(r.n), -240)
			a.Access(StoreQ, r.m, Reg(r.n), -256)
		}})
	structures := func(op Structures, text string) {
		for op, text := range map[Structures]string{op: "st" + text, op.Load(): "ld" + text, op.Advancing(17): "st" + text + ", x17"} {
			forms = append(forms, form{text, func(a *Assembler, r registers) { a.Structures(op, VReg(r.d), Reg(r.n)) }})
		}
	}
	for i, list := range []string{"{vD.@}", "{vD.@, vE.@}", "{vD.@-vF.@}", "{vD.@-vG.@}"} {
		if i > 0 {
			structures(StoreStructures(i+1), fmt.Sprintf("%d %s, [xN]", i+1, strings.ReplaceAll(list, "@", "4s")))
		}
		for lane := range 4 {
			structures(StoreLane(i+1, lane), fmt.Sprintf("%d %s[%d], [xN]", i+1, strings.ReplaceAll(list, "@", "s"), lane))
		}
	}
	for op, text := range map[Atomic]string{
		LoadAcquire: "ldar", StoreRelease: "stlr", LoadExclusive: "ldaxr", StoreExclusive: "stlxr", CompareAndSwap: "casal",
		AtomicAdd: "ldaddal", AtomicClear: "ldclral", AtomicXor: "ldeoral", AtomicOr: "ldsetal", AtomicSwap: "swpal",
		AtomicSMax: "ldsmaxal", AtomicSMin: "ldsminal", AtomicUMax: "ldumaxal", AtomicUMin: "lduminal",
	} {
		for bytes, kind := range map[int32]string{1: "b w", 2: "h w", 4: " w", 8: " x"} {
			operands := kind + "D"
			if op == StoreExclusive {
				operands = kind[:len(kind)-1] + "wM, " + kind[len(kind)-1:] + "D"
			} else if strings.HasSuffix(text, "al") {
				operands = kind + "M, " + kind[len(kind)-1:] + "D"
			}
			forms = append(forms, form{text + operands + ", [xN]", func(a *Assembler, r registers) { a.Atomic(op, bytes, Reg(r.m), Reg(r.d), Reg(r.n)) }})
		}
	}
	return forms
}
