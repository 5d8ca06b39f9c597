package cpu_test

// Numbers that are no 32-bit words: in memory, in control flow, in dot products and
// in atomics. TestEveryOp has their arithmetic.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// typedKernel is kernelText for another type than u32, which the body calls T. SIZE is its bytes.
func typedKernel(t ir.Type, declarations, body string) string {
	text := strings.NewReplacer(": u32\n", ": T\n", "array<u32, 64>", "array<T, 64>", "entry @main", declarations+"\nentry @main").Replace(kernelText(64, "BODY"))
	text = strings.ReplaceAll(strings.Replace(text, "BODY", body, 1), "SIZE", fmt.Sprint(t.Bits()/8))
	return regexp.MustCompile(`\bT\b`).ReplaceAllString(text, new(ir.Module).TypeName(t))
}

// numbersOf returns 120 awkward values, so that some of 128 invocations are out of bounds. Floats are finite.
func numbersOf(random *rand.Rand, t ir.Type) (data []byte) {
	for range 120 {
		bits := awkwardLongs[random.IntN(len(awkwardLongs))]
		if t.IsFloat() {
			bits = t.FloatBits(math.Round(random.NormFloat64()*300) / 70)
		}
		data = append(data, bytesOfLongs(bits)[:t.Bits()/8]...)
	}
	return data
}

// compareTyped runs a kernel on whole buffers, and on ones that end inside a scalar.
func compareTyped(t *testing.T, typ ir.Type, text string, turn int, ragged bool) {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(turn), 3))
	d := *dispatchOf(2, numbersOf(random, typ), numbersOf(random, typ), numbersOf(random, typ))
	d.Push = numbersOf(random, typ)[:32]
	runs := []launch.Dispatch{d}
	if short := 119*typ.Bits()/8 + typ.Bits()/16; ragged {
		runs = append(runs, *dispatchOf(2, d.Buffers[0].Data[:short], d.Buffers[1].Data[:short], d.Buffers[2].Data))
		runs[1].Push = d.Push
	}
	if err := compareAll(text, trial{variants[turn%len(variants)], runs}); err != nil {
		t.Errorf("%v in\n%s", err, text)
	}
}

func TestNumbersInMemory(t *testing.T) {
	needBackEnd(t)
	const declarations = `type Push = struct {array<T, 4, stride SIZE> [offset 0]} [Block]
type Mixed = struct {u32, array<T, 3>, bool, vec2<T>}
global @push: ptr<PushConstant, Push>
global @table: ptr<Private, array<T, 3>> = array<T, 3>(7, 1000, 12)`
	const scattered = "%v = load %b\n%w = load %c\n%m = imul %x, 37u\n%i = and %m, 127u\n%j = and %m, 3u\n"
	turn := 0
	for _, typ := range []ir.Type{ir.F16, ir.U64, ir.F64} {
		for _, body := range []string{
			"store %a, %v",
			"%p = access @b, 0, %i\n%r = load %p\n%q = access @a, 0, %i\nstore %q, %r",
			"%k = imul %x, 3u\n%p = access @b, 0, %k\n%r = load %p\n%q = access @a, 0, %k\nstore %q, %r",
			"%p = access @b, 0, 119\n%r = load %p\n%q = access @a, 0, 119\nstore %q, %r\nstore %c, %r",
			"%p = access @push, 0, %j\n%r = load %p\nstore %a, %r\n%q = access @push, 0, 3\n%s = load %q\nstore %c, %s",
			"%p = access @table, %j\n%r = load %p\nstore %a, %r",
			"%k = and %x, 63u\n%p = access @shared, %k\nstore %p, %v\nbarrier 2u, 2u, 0x108u\n%q = access @shared, %i\n%r = load %q\nstore %a, %r",
			"%l: ptr<Function, array<Mixed, 4>> = local\n%k = and %x, 3u\n%p = access %l, %j, 1, %k\nstore %p, %v\n%q = access %l, %k, 3, 0\nstore %q, %w\n" +
				"%e = access %l, %k\n%all = load %e\n%r = extract %all, 1, 2\n%s = extract %all, 3, 0\nstore %a, %r\nstore %c, %s",
			"jump head\nhead: loop merge done continue head\n%n = phi start: 0u, head: %next\n%y = phi start: %v, head: %z\n%z = phi start: %w, head: %y\n" +
				"%next = iadd %n, 1u\n%more = ult %n, %j\nbranch %more, head, done\ndone:\nstore %a, %y",
		} {
			turn++
			compareTyped(t, typ, typedKernel(typ, declarations, scattered+body+"\nreturn"), turn, true)
		}
	}
}

// TestGatheredFields loads random sets of the fields of a struct, at a scattered index.
func TestGatheredFields(t *testing.T) {
	needBackEnd(t)
	random := rand.New(rand.NewPCG(5, 6))
	for turn := range 16 {
		members, body, size := "", "%m = imul %x, 37u\n%i = urem %m, 19u\n%h0 = copy u64(0)\n", uint(0)
		count := 2 + random.IntN(8)
		for range count {
			typ := []ir.Type{ir.U8, ir.U16, ir.U32, ir.U64}[random.IntN(1+turn%4)]
			bytes := typ.Bits() / 8
			size = (size+bytes-1)/bytes*bytes + bytes*uint(random.IntN(4)/3)
			members += fmt.Sprintf(", u%d [offset %d]", typ.Bits(), size)
			size += bytes
		}
		for n, i := range random.Perm(count)[random.IntN(2):] {
			body += fmt.Sprintf("%%p%[1]d = access @rows, 0, %%i, %[2]d\n%%v%[1]d = load %%p%[1]d\n%%w%[1]d: u64 = uconvert %%v%[1]d\n"+
				"%%s%[1]d = imul %%h%[1]d, u64(257)\n%%h%[3]d = iadd %%s%[1]d, %%w%[1]d\n", n, i, n+1)
		}
		align := uint(1) << (turn % 4)
		stride := (size + align - 1) / align * align
		text := typedKernel(ir.U64, fmt.Sprintf("type Row = struct {%s}\ntype Rows = struct {array<Row, stride %d> [offset 0]} [Block]\n"+
			"global @rows: ptr<StorageBuffer, Rows> [DescriptorSet 0, Binding 3]", members[2:], stride),
			body+fmt.Sprintf("store %%a, %%h%d\nreturn", strings.Count(body, "load")))
		rows := make([]byte, 19*stride)
		for i := range rows {
			rows[i] = byte(random.Uint32())
		}
		runs := []launch.Dispatch{*dispatchOf(2, make([]byte, 1024), nil, nil, rows), *dispatchOf(2, make([]byte, 1024), nil, nil, rows[:18*stride])}
		if err := compareAll(text, trial{variants[turn/2%len(variants)], runs}); err != nil {
			t.Errorf("%v in\n%s", err, text)
		}
	}
}

func TestWideIndicesAndSwitches(t *testing.T) {
	needBackEnd(t)
	for turn, body := range []string{
		"%p = access @c, 0, %v\n%r = load %p\nstore %a, %r",
		"%s: i64 = bitcast %v\n%p = access @c, 0, %s\n%r = load %p\nstore %a, %r",
		"%n: i32 = sconvert %v\n%s: i64 = sconvert %n\n%p = access @c, 0, %s\n%r = load %p\nstore %a, %r",
		"%n: u8 = uconvert %v\n%s: i8 = bitcast %n\n%big: ptr<Function, array<u64, 300>> = local\n%p = access %big, %s\nstore %p, %v\n%r = load %p\nstore %a, %r",
		"%p = access @shared, %v\n%r = load %p\nstore %a, %r",
		"%n: u64 = arraylength @b, 0\nstore %a, %n",
		"jump head\nhead: selection merge done\nswitch %v, done, 1: one, 0x100000001: two, 0xffffffffffffffff: one\none:\nstore %a, u64(11)\njump done\ntwo:\nstore %a, u64(22)\njump done\ndone:",
	} {
		compareTyped(t, ir.U64, typedKernel(ir.U64, "", "%v = load %b\n"+body+"\nreturn"), turn, false)
	}
	// An index of 2^32 is not 0.
	for _, index := range []string{"%v", "%s"} {
		m := parse(t, typedKernel(ir.U64, "", "%v = load %b\n%s: i64 = bitcast %v\n%p = access @shared, "+index+"\nstore %p, %v\nreturn"))
		d, options := dispatchOf(1, nil, append(bytesOfLongs(1<<32), make([]byte, 8*63)...), nil), cpu.Options{CheckBounds: true, Check: true}
		kernel, err := compile(m, options)
		if err != nil {
			t.Fatal(err)
		}
		_, want := interpret(m, *d, options)
		if _, got := runGuarded(kernel, *d, true); want == nil || fmt.Sprint(got) != want.Error() {
			t.Errorf("the fault is %v, and the interpreter's %v", got, want)
		}
		kernel.Close()
	}
}

// TestWideDivision has dividends at and just below multiples of the divisor, where an estimate goes wrong first.
func TestWideDivision(t *testing.T) {
	const n = 64 * 2000
	kernel := mustCompile(t, typedKernel(ir.U64, "", "%v = load %b\n%w = load %c\n%q = udiv %v, %w\n%r = urem %v, %w\nstore %a, %q\nstore %b, %r\nreturn"), cpu.Options{})
	random, dividends, divisors := rand.New(rand.NewPCG(7, 8)), make([]uint64, n), make([]uint64, n)
	for i := range n {
		divisors[i] = max(random.Uint64()>>random.IntN(64), 1)
		dividends[i] = (random.Uint64()>>(random.IntN(2)*random.IntN(64)))/divisors[i]*divisors[i] - uint64(i%2)
	}
	got, err := runGuarded(kernel, *dispatchOf(n/64, make([]byte, 8*n), bytesOfLongs(dividends...), bytesOfLongs(divisors...)), true)
	if err != nil {
		t.Fatal(err)
	}
	for i, x := range dividends {
		if q, r := longAt(got[0], i), longAt(got[1], i); q != x/divisors[i] || r != x%divisors[i] {
			t.Fatalf("%d / %d gave %d and the remainder %d", x, divisors[i], q, r)
		}
	}
}

// TestNumbersInShaders carries each width through a loop that lanes leave in different rounds.
func TestNumbersInShaders(t *testing.T) {
	m := readShader(t, spirvtest.GLSL(t, `#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer O { uvec4 o[]; };
void main() {
	uint i = gl_GlobalInvocationID.x;
	dvec2 c = dvec2(double(i) / 50 - 2, 0.3lf), z = c;
	uint64_t state = i;
	f16vec2 sum = f16vec2(0);
	for (int n = 0; n < 40 && dot(z, z) < 4; n++) {
		z = dvec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
		state = state * 6364136223846793005ul + 1442695040888963407ul;
		if (state % 3 == 0) sum = fma(f16vec2(z), f16vec2(0.3hf), sum) * 0.9hf;
	}
	o[i] = uvec4(unpackDouble2x32(z.x), uint(state >> 29), packFloat2x16(sum));
}`))
	d := *dispatchOf(2, make([]byte, 128*16))
	want, err := interpret(m, d, cpu.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, options := range slices.Concat(variants, []cpu.Options{{FastMath: true, Check: true}}) {
		kernel, err := compile(m, options)
		if err != nil {
			t.Fatal(err)
		}
		got, err := runGuarded(kernel, d, true)
		if kernel.Close(); err != nil {
			t.Fatal(err)
		}
		for at := 12; options.FastMath && at < len(got[0]); at += 16 { // the halves may differ a little
			for _, shift := range []int{0, 16} {
				half := func(data []byte) float64 { return ir.F16.Float(uint64(wordAt(data, at/4) >> shift)) }
				if !(math.Abs(half(got[0])-half(want[0])) < 0.01) {
					t.Errorf("fast math gave %g for %g", half(got[0]), half(want[0]))
				}
			}
		}
		if err := firstDifference(got, want); err != nil && !options.FastMath {
			t.Errorf("with %s, %v", nameOf(options), err)
		}
	}
}

func TestIntegerDots(t *testing.T) {
	needBackEnd(t)
	turn := 0
	for _, name := range []string{"OpSDot", "OpUDot", "OpSUDot", "OpSDotAccSat", "OpUDotAccSat", "OpSUDotAccSat"} {
		for _, form := range [][3]string{
			{"u32", "u32", "u32"}, {"u64", "u32", "u32"}, {"u16", "u32", "u32"}, {"u32", "vec4<u8>", "u32"}, {"u64", "vec2<u32>", "u64"}, {"u16", "vec4<u16>", "u64"},
		} {
			operands, args := "_ _", "%f, %g"
			if strings.HasSuffix(name, "Sat") {
				operands, args = "_ _ _", "%f, %g, %sum"
			}
			if form[1] == "u32" {
				operands += " 0"
			}
			body := fmt.Sprintf("%%u = load %%a\n%%v = load %%b\n%%w = load %%c\n%%sum: %[1]s = uconvert %%u\n%%d: %[3]s = uconvert %%v\n%%e: %[3]s = uconvert %%w\n"+
				"%%f: %[2]s = bitcast %%d\n%%g: %[2]s = bitcast %%e\n%%r: %[1]s = foreign %[4]s(%[5]s) %[6]s\n%%s: u64 = uconvert %%r\nstore %%a, %%s\nreturn",
				form[0], form[1], form[2], name, operands, args)
			turn++
			compareTyped(t, ir.U64, typedKernel(ir.U64, "", body), turn, false)
		}
	}
}

func TestFormulas(t *testing.T) {
	needBackEnd(t)
	const halves = "%f: vec2<f16> = bitcast %v\n%g: vec2<f16> = bitcast %w\n"
	const ofThree = `%%r: u32 = foreign OpExtInst "SPV_AMD_shader_trinary_minmax" %d(_ _ _) %%v, %%w, 7u`
	// As halves, the words are (1.5, -2) and (4, 3).
	const v, w = 0xc0003e00, 0x42004400
	for body, want := range map[string]uint32{
		halves + "%s: f32 = foreign OpFDot2MixAcc32VALVE(_ _ _) %f, %g, 0.25\n%r: u32 = bitcast %s":   math.Float32bits(0.25),
		halves + "%s: f16 = foreign OpFDot2MixAcc16VALVE(_ _ _) %f, %f, f16(0.75)\n%r: u32 = ftou %s": 7,
		"%t = ine %v, %w\nforeign OpAssumeTrueKHR(_) %t\n%r: u32 = foreign OpExpectKHR(_ _) %v, 1u":   v,
		halves + "%s: vec2<f16> = foreign OpFmaKHR(_ _ _) %f, %g, %f\n%r: u32 = bitcast %s":           0xc8004780,
		fmt.Sprintf(ofThree, 2): 7, fmt.Sprintf(ofThree, 3): v, fmt.Sprintf(ofThree, 5): v,
		fmt.Sprintf(ofThree, 6): w, fmt.Sprintf(ofThree, 8): w, fmt.Sprintf(ofThree, 9): 7,
	} {
		text := kernelText(1, "%v = load %b\n%w = load %c\n"+body+"\nstore %a, %r\nreturn")
		d := dispatchOf(1, bytesOf(0), bytesOf(v), bytesOf(w))
		compiled, err := runGuarded(mustCompile(t, text, cpu.Options{Check: true}), *d, true)
		interpreted, other := interpret(parse(t, text), *d, cpu.Options{})
		if err != nil || other != nil || wordAt(compiled[0], 0) != want || wordAt(interpreted[0], 0) != want {
			t.Errorf("%s\ngave %x (%v) and on the interpreter %x (%v), not %#x", body, compiled, err, interpreted, other, want)
		}
	}
}

// atomicsOn lists the atomics that a type has, through %p.
func atomicsOn(t ir.Type) []string {
	all := []string{"atomicload %p, 1u, 0u", "atomicstore %p, 1u, 0u, %v", "atomicexchange %p, 1u, 0u, %v"}
	if t.IsFloat() {
		for _, name := range []string{"Add", "Min", "Max"} {
			all = append(all, "foreign OpAtomicF"+name+"EXT(_ _ _ _) %p, 1u, 0u, %v")
		}
		return all
	}
	for op := ir.OpAtomicAdd; op <= ir.OpAtomicXor; op++ {
		all = append(all, op.String()+" %p, 1u, 0u, %v")
	}
	return append(all, "atomiccompareexchange %p, 1u, 0u, 0u, %v, %w")
}

func TestAtomicsOfEachType(t *testing.T) {
	needBackEnd(t)
	turn := 0
	for _, typ := range []ir.Type{ir.U64, ir.F16, ir.F32, ir.F64} {
		for _, atomic := range atomicsOn(typ) {
			unused, used := "%r: T = "+atomic, "%r: T = "+atomic+"\nstore %c, %r"
			if strings.HasPrefix(atomic, "atomicstore") {
				unused, used = atomic, atomic
			}
			contended := used
			if typ.IsFloat() && (typ == ir.F16 || !strings.Contains(atomic, "Add")) { // lanes that retry see other values on the way
				contended = unused
			}
			for _, body := range []string{
				"%p = copy %a\n" + used,
				"%p = copy %a\n" + unused,
				"%p = access @a, 0, 3\n%bit = and %x, 2u\n%some = ine %bit, 0u\njump if\nif: selection merge done\nbranch %some, then, done\nthen:\n" + contended + "\njump done\ndone:",
				"%i = and %x, 63u\n%p = access @shared, %i\n%old = load %a\nstore %p, %old\n" + used + "\n%new = load %p\nstore %a, %new",
				"%l: ptr<Function, array<T, 3>> = local\n%i = and %x, 3u\n%p = access %l, %i\nstore %p, %w\n" + used + "\n%new = load %p\nstore %a, %new",
			} {
				turn++
				compareTyped(t, typ, typedKernel(typ, "", "%v = load %b\n%w = load %c\n"+body+"\nreturn"), turn, false)
			}
		}
	}
}

// TestContendedAtomicsOfEachType counts on four threads, in sums that are exact.
func TestContendedAtomicsOfEachType(t *testing.T) {
	const groups, places = 1000, 32
	const each, add = 64 * groups / places, "foreign OpAtomicFAddEXT(_ _ _ _) %p, 1u, 0u, T(1.0)"
	for _, c := range []struct {
		typ    ir.Type
		atomic string
		want   uint64
	}{
		{ir.U64, "atomicadd %p, 1u, 0u, u64(0xffffffff)", each * 0xffffffff},
		{ir.F16, add, ir.F16.FloatBits(each)}, {ir.F32, add, ir.F32.FloatBits(each)}, {ir.F64, add, ir.F64.FloatBits(each)},
	} {
		kernel := mustCompile(t, typedKernel(c.typ, "", "%i = and %x, 31u\n%p = access @a, 0, %i\n%r: T = "+c.atomic+"\nreturn"), cpu.Options{Check: true})
		size := int(c.typ.Bits() / 8)
		d := dispatchOf(groups, make([]byte, places*size))
		d.Threads = 4
		got, err := runGuarded(kernel, *d, true)
		if want := strings.Repeat(string(bytesOfLongs(c.want)[:size]), places); err != nil || string(got[0]) != want {
			t.Errorf("%s gave %x and the error %v, not %x each", c.atomic, got, err, c.want)
		}
	}
}

func TestWideAtomicsNeedAlignment(t *testing.T) {
	kernel := mustCompile(t, typedKernel(ir.U64, "", "%r = atomicadd %a, 1u, 0u, u64(1)\nreturn"), cpu.Options{})
	aligned := unsafe.Slice((*byte)(unsafe.Pointer(new([65]uint64))), 8*65)
	if err := kernel.Run(t.Context(), dispatchOf(1, aligned[4:][:8*64])); !strings.Contains(fmt.Sprint(err), "multiple of 8 bytes") {
		t.Errorf("the error is %v", err)
	}
}

// TestHalvesRoundOnce has sums that a float32 or a float64 on the way would turn into ties.
func TestHalvesRoundOnce(t *testing.T) {
	for _, c := range []struct {
		body string
		b, c float64
		want uint64
	}{
		{"%f: f16 = fconvert %v\n%g: f16 = fconvert %w\n%h = fma %f, f16(3.0), %g", 683, 0x1p-24, 0x6801},
		{"%f: f16 = fconvert %v\n%g: f16 = fconvert %w\n%h = fma %f, f16(7.0), %g", 293, -0x1p-24, 0x6801},
		{"%h: f16 = fconvert %v", 2049 + 0x1p-40, 0, 0x6801},
	} {
		body := "%v = load %b\n%w = load %c\n" + c.body + "\n%r: f64 = fconvert %h\nstore %a, %r\nreturn"
		d := dispatchOf(1, make([]byte, 8), bytesOfLongs(math.Float64bits(c.b)), bytesOfLongs(math.Float64bits(c.c)))
		got, err := runGuarded(mustCompile(t, typedKernel(ir.F64, "", body), cpu.Options{Check: true}), *d, true)
		if want := ir.F16.Float(c.want); err != nil || ir.F64.Float(longAt(got[0], 0)) != want {
			t.Errorf("%s\ngave %x and the error %v, not %g", c.body, got[0], err, want)
		}
	}
}

func TestFloatControls(t *testing.T) {
	needBackEnd(t)
	const convert = "%f: f32 = bitcast %x\n%h: f16 = fconvert %f NOTE\n%r: u32 = ftou %h"
	for _, c := range []struct{ modes, note, refused string }{
		{", DenormPreserve 16, RoundingModeRTE 64, SignedZeroInfNanPreserve 32", "[FPRoundingMode 0]", ""},
		{", DenormFlushToZero 16", "", "DenormFlushToZero"}, {", RoundingModeRTZ 64", "", "RoundingModeRTZ"},
		{", RoundingModeRTZ 32", "", "RoundingModeRTZ"}, {"", "[FPRoundingMode 1]", "FPRoundingMode"},
	} {
		m := parse(t, moduleText("", alone+c.modes, strings.Replace(convert, "NOTE", c.note, 1)))
		_, interpreted := interp.New(m, m.EntryPoints[0])
		kernel, compiled := compile(m, cpu.Options{Check: true})
		if compiled == nil {
			kernel.Close()
		}
		for _, err := range []error{interpreted, compiled} {
			if (err == nil) != (c.refused == "") || !strings.Contains(fmt.Sprint(err), c.refused) {
				t.Errorf("%s%s: the error is %v", c.modes, c.note, err)
			}
		}
	}
}
