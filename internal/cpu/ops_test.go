package cpu_test

// Every op that computes, with its operands in each form that the vectorizer holds values in.

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir"
)

// opForm is one use of an op. The operands that are no types are its immediates.
type opForm struct {
	op       ir.Op
	result   string
	operands []string
}

const (
	vec2, vec3, vec4 = "vec2<f32>", "vec3<f32>", "vec4<f32>"
	mat2, mat3, mat4 = "mat2<" + vec2 + ">", "mat3<" + vec3 + ">", "mat4<" + vec4 + ">"
)

var structs = map[string][]string{
	"Words": {"u32", "u32"}, "Twin": {"u32", "u32"}, "Floats": {"f32", "f32"}, "Split": {"f32", "i32"},
	"Longs": {"u64", "u64"}, "Bytes": {"u8", "u8"}, "Doubles": {"f64", "f64"}, "Halves": {"f16", "f16"}, "SplitDouble": {"f64", "i32"}, "SplitHalf": {"f16", "u16"},
}

var conversionForms = []string{"u32 u8", "u32 u16", "u16 u8", "u8 u16", "u8 u32", "u16 u32", "u64 u8", "u64 u32", "u32 u64", "u16 u64"}

var pairForms = []string{"Words u32 u32", "Longs u64 u64", "Bytes u8 u8"}

// irregular has the result and the operands of the ops for which the table has no signature.
var irregular = map[ir.Op][]string{
	ir.OpCopy: {"u32 u32"}, ir.OpCopyLogical: {"Twin Words"}, ir.OpConstruct: {vec3 + " f32 " + vec2},
	ir.OpExtract: {"f32 " + mat2 + " 1 0"}, ir.OpInsert: {vec3 + " " + vec3 + " f32 1"}, ir.OpShuffle: {vec2 + " " + vec2 + " " + vec2 + " 3 0"},
	ir.OpExtractDynamic: {"f32 " + vec3 + " u32", "f64 vec2<f64> u64"}, ir.OpInsertDynamic: {vec3 + " " + vec3 + " f32 u32"},
	ir.OpSelect: {"u32 bool u32 u32", "f32 bool f32 f32", "bool bool bool bool", "u64 bool u64 u64", "f64 bool f64 f64", "f16 bool f16 f16"},
	ir.OpBitcast: {"f32 u32", "u32 f32", "i32 u32", "vec4<u8> f32", "u32 vec2<u16>", "u16 vec2<u8>",
		"f64 vec2<u32>", "vec2<f32> f64", "u64 vec4<f16>", "vec4<u16> u64", "vec2<u64> vec4<u32>", "u64 f64", "vec2<f16> u32", "vec2<u8> f16"},
	ir.OpFConvert: {"f16 f32", "f16 f64", "f32 f16", "f32 f64", "f64 f16", "f64 f32"},
	ir.OpUConvert: conversionForms, ir.OpSConvert: conversionForms,
	ir.OpAddCarry: pairForms, ir.OpSubBorrow: pairForms, ir.OpUMulExtended: pairForms, ir.OpSMulExtended: pairForms,
	ir.OpAny: {"bool vec3<bool>"}, ir.OpAll: {"bool vec3<bool>"}, ir.OpModf: {"Floats f32", "Doubles f64", "Halves f16"},
	ir.OpFrexp:        {"Split f32", "SplitDouble f64", "SplitHalf f16"},
	ir.OpPackSnorm4x8: {"u32 " + vec4}, ir.OpPackUnorm4x8: {"u32 " + vec4}, ir.OpUnpackSnorm4x8: {vec4 + " u32"}, ir.OpUnpackUnorm4x8: {vec4 + " u32"},
	ir.OpPackSnorm2x16: {"u32 " + vec2}, ir.OpPackUnorm2x16: {"u32 " + vec2}, ir.OpPackHalf2x16: {"u32 " + vec2},
	ir.OpUnpackSnorm2x16: {vec2 + " u32"}, ir.OpUnpackUnorm2x16: {vec2 + " u32"}, ir.OpUnpackHalf2x16: {vec2 + " u32"},
	ir.OpScale: {vec2 + " " + vec2 + " f32", mat2 + " " + mat2 + " f32"}, ir.OpCross: {vec3 + " " + vec3 + " " + vec3},
	ir.OpVectorTimesMatrix: {vec2 + " " + vec2 + " " + mat2}, ir.OpMatrixTimesVector: {vec3 + " " + mat3 + " " + vec3},
	ir.OpMatrixTimesMatrix: {mat2 + " " + mat2 + " " + mat2}, ir.OpOuterProduct: {mat2 + " " + vec2 + " " + vec2},
	ir.OpTranspose: {mat2 + " " + mat2}, ir.OpDeterminant: {"f32 " + mat4, "f64 mat2<vec2<f64>>", "f16 mat2<vec2<f16>>"}, ir.OpMatrixInverse: {mat3 + " " + mat3},
}

func formsOf(op ir.Op) (forms []opForm) {
	lists, signature := irregular[op], op.Info().Signature
	for _, widths := range [][2]string{
		{"u32", "f32"}, {"u8", "f32"}, {"u16", "f32"}, {"bool", "f32"}, {"u64", "f32"},
		{"u32", "f16"}, {"u8", "f16"}, {"u64", "f16"}, {"u32", "f64"}, {"u16", "f64"}, {"u64", "f64"},
	} {
		bits, float := widths[0], widths[1]
		takes := func(patterns ...ir.Pattern) bool {
			return slices.ContainsFunc(signature, func(p ir.Pattern) bool { return slices.Contains(patterns, p) })
		}
		if irregular[op] != nil || signature == nil || bits == "bool" && !takes(ir.SameBits) ||
			bits != "u32" && (!takes(ir.SameBits, ir.SameInt, ir.AnyInt) || op == ir.OpToHalf || op == ir.OpFromHalf) ||
			float != "f32" && !takes(ir.SameFloat, ir.AnyFloat) || float == "f64" && op >= ir.OpSin && op <= ir.OpPow {
			continue
		}
		types := map[ir.Pattern]string{
			ir.SameInt: bits, ir.SameBits: bits, ir.SameFloat: float, ir.AnyInt: bits, ir.AnyFloat: float,
			ir.Bools: "bool", ir.OneInt: "u32", ir.OneBool: "bool", ir.FloatScalar: float,
		}
		if !op.Is(ir.Lanewise) {
			types[ir.SameFloat] = "vec3<" + float + ">"
		}
		var list string
		for _, pattern := range signature {
			list += types[pattern] + " "
		}
		lists = append(lists, list)
	}
	for _, list := range lists {
		words := strings.Fields(list)
		forms = append(forms, opForm{op, words[0], words[1:]})
	}
	return forms
}

func (f opForm) isNarrow() bool { return f.operands[0] == "u8" || f.operands[0] == "u16" }

// isOther reports whether the form has a float16 or a scalar of 64 bits.
func (f opForm) isOther() bool {
	types := fmt.Sprint(f.result, f.operands)
	return strings.Contains(types, "64") || strings.Contains(types, "f16")
}

// isSelected reports whether each target has instructions of its own for the form.
func (f opForm) isSelected() bool {
	types := fmt.Sprint(f.result, f.operands)
	return f.op.Info().Eval != nil && f.op.Info().Math == nil && !strings.Contains(types, "u8") && !strings.Contains(types, "u16") && !strings.Contains(types, "u64")
}

func partsOf(typ string) []string {
	if strings.HasSuffix(typ, ">") {
		return slices.Repeat([]string{typ[5 : len(typ)-1]}, int(typ[3]-'0'))
	}
	return structs[typ]
}

var awkwardWords = []uint32{
	0, 1, 2, 3, 7, 8, 24, 31, 32, 33, 127, 128, 255, 0x7fff, 0x8000, 0xffff, 1<<24 + 1, 0x55555555, 1<<31 - 65, 1<<31 - 1, 1 << 31, 1<<31 + 1, 1<<32 - 129, 1<<32 - 7, 1<<32 - 2, 1<<32 - 1,
}

var awkwardFloats = func() (all []uint32) {
	for _, f := range []float32{0, 1e-45, 1e-38, 0.5, 1, 1.5, 2.5, 88.8, 4097, 1<<23 + 1, 1 << 31, 1 << 32, math.MaxFloat32, float32(math.Inf(1))} {
		all = append(all, math.Float32bits(f), math.Float32bits(-f))
	}
	return append(all, 0x7fc00000, 0xff800001, math.Float32bits(1<<31-128), math.Float32bits(1<<32-256))
}()

var awkwardLongs = []uint64{
	0, 1, 3, 31, 32, 33, 63, 64, 65519, 65520, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 32, 1<<32 + 1, 10_000_000_019, 1<<53 + 1, 1<<60 + 1<<36 + 1, 1<<60 + 1<<36,
	0x5555555555555555, 1<<63 - 1, 1 << 63, 1<<63 + 1, 1<<64 - 1<<60 - 1<<36 - 1, 1<<64 - 1<<32, 1<<64 - 1<<31, 1<<64 - 1074, 1<<64 - 2, 1<<64 - 1,
}

// bothSigns has the bits of some floats, of their negations, and of two NaNs.
func bothSigns(t ir.Type, floats ...float64) (all []uint64) {
	for _, f := range floats {
		all = append(all, t.FloatBits(f), t.FloatBits(f)|t.SignBit())
	}
	return append(all, t.FloatBits(math.NaN()), t.FloatBits(math.Inf(-1))+1)
}

var (
	awkwardHalves  = bothSigns(ir.F16, 0, 0x1p-24, 0x1p-14, 0.5, 1, 1+0x1p-10, 1.5, 2.5, 128, 255.5, 1023, 2050, 65504, math.Inf(1))
	awkwardDoubles = bothSigns(ir.F64, 0, 5e-324, 3e-310, 0x1p-25+0x1p-70, 0.5, 1, 1+0x1p-11+0x1p-50, 1+0x1p-24, 2.5, 65520-0x1p-30, 1<<31-0.5, 1<<31, 1<<32-0.5, 1<<32,
		1<<52+1, 1<<63-1024, 1<<63, 1<<64-2048, 1<<64, math.MaxFloat64, math.Inf(1))
	floatTypes = map[string]ir.Type{"f16": ir.F16, "f32": ir.F32, "f64": ir.F64}
)

func widened(words []uint32) (all []uint64) {
	for _, w := range words {
		all = append(all, uint64(w))
	}
	return all
}

var awkwardByType = map[string][]uint64{
	"u32": widened(awkwardWords), "f32": widened(awkwardFloats), "u64": awkwardLongs, "f64": awkwardDoubles, "f16": awkwardHalves,
}

func awkward(typ string) []uint64 {
	if all := awkwardByType[typ]; all != nil {
		return all
	}
	return awkwardByType["u32"]
}

// source is where an operand comes from. It is the text that points %p# to a word of a case.
type source string

const (
	byLane   source = "%p# = access @in, 0, %x, WORD"
	byVector source = "%p# = access @in, 0, %vector, WORD"
	byChunk  source = "%p# = access @in, 0, %z, WORD"
	pushed   source = "%p# = access @push, 0, WORD"
	caseSize        = 16
)

// opKernel applies an op one or more times, and stores the scalars of the results.
type opKernel struct {
	opForm
	strings.Builder
	values  int
	inputs  []string // the types of the words of a case
	outputs []string
}

// lines adds instructions, in which # stands for a number that no others have.
func (k *opKernel) lines(text string) {
	k.values++
	k.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(k.values)) + "\n")
}

// value adds instructions, and names the result of the last.
func (k *opKernel) value(typ, text string) string {
	last := strings.LastIndexByte(text, '\n') + 1
	k.lines(text[:last] + "%e#: " + typ + " = " + text[last:])
	return "%e" + fmt.Sprint(k.values)
}

// operand makes a value from the next words of the case, or from a constant if there is no source.
func (k *opKernel) operand(typ string, from source, constant uint64) string {
	if parts := slices.Clone(partsOf(typ)); parts != nil {
		for i, part := range parts {
			parts[i] = k.operand(part, from, constant)
		}
		return k.value(typ, "construct "+strings.Join(parts, ", "))
	}
	bits := fmt.Sprintf("u64(%d)", constant)
	if from != "" {
		bits = k.value("u64", strings.ReplaceAll(string(from), "WORD", fmt.Sprint(len(k.inputs)))+"\nload %p#")
		k.inputs = append(k.inputs, typ)
	}
	if typ == "u64" || typ == "f64" {
		return k.value(typ, "bitcast "+bits)
	}
	switch bits = k.value("u32", "uconvert "+bits); typ {
	case "u32":
		return bits
	case "f16":
		return k.value(typ, "bitcast "+k.value("u16", "uconvert "+bits))
	case "u8", "u16":
		return k.value(typ, "uconvert "+bits)
	case "bool":
		return k.value(typ, "%b# = and "+bits+", 1u\nine %b#, 0u")
	}
	return k.value(typ, "bitcast "+bits)
}

func (k *opKernel) show(typ, value string) {
	for i, part := range partsOf(typ) {
		k.show(part, k.value(part, fmt.Sprintf("extract %s, %d", value, i)))
	}
	switch {
	case partsOf(typ) != nil:
		return
	case typ == "bool":
		value = k.value("u32", "select "+value+", 5u, 9u")
	case floatTypes[typ] != ir.Void:
		value = k.value("u"+typ[1:], "bitcast "+value)
	}
	value = k.value("u64", "uconvert "+value)
	k.lines(fmt.Sprintf("%%p# = access @out, 0, %%linear, %d\nstore %%p#, %s", len(k.outputs), value))
	k.outputs = append(k.outputs, typ)
}

// apply takes the operand at one place from one source, and the others from another.
func (k *opKernel) apply(place int, one, others source, constant uint64) {
	k.inputs = nil
	args := slices.Clone(k.operands)
	for i, typ := range args {
		if typ[0] > '9' && i == place {
			args[i] = k.operand(typ, one, constant)
		} else if typ[0] > '9' {
			args[i] = k.operand(typ, others, constant)
		}
	}
	k.show(k.result, k.value(k.result, k.op.String()+" "+strings.Join(args, ", ")))
}

func (k *opKernel) text(width int) string {
	return fmt.Sprintf(`type Words = struct {u32, u32}
type Twin = struct {u32 [offset 0], u32 [offset 8]}
type Floats = struct {f32, f32}
type Split = struct {f32, i32}
type Longs = struct {u64, u64}
type Bytes = struct {u8, u8}
type Doubles = struct {f64, f64}
type Halves = struct {f16, f16}
type SplitDouble = struct {f64, i32}
type SplitHalf = struct {f16, u16}
type In = struct {array<array<u64, %d, stride 8>, stride %d> [offset 0]} [Block]
type Out = struct {array<array<u64, %d, stride 8>, stride %d> [offset 0]} [Block]
type Push = struct {array<u64, %[1]d, stride 8> [offset 0]} [Block]
global @in: ptr<StorageBuffer, In> [DescriptorSet 0, Binding 0]
global @out: ptr<StorageBuffer, Out> [DescriptorSet 0, Binding 1]
global @push: ptr<PushConstant, Push>
global @id: ptr<Input, vec3<u32>> [BuiltIn GlobalInvocationId]
entry @main [LocalSize 1 1 1]
func @main() {
%%id = load @id
%%x = extract %%id, 0
%%z = extract %%id, 2
%%vector = lshr %%x, 3u
%%before = imul %%z, %[5]du
%%linear = iadd %%before, %%x
%sreturn
}`, caseSize, 8*caseSize, len(k.outputs), 8*len(k.outputs), width, k.String())
}

// cases has each pair of awkward values in its first two words, in random order, and then random ones.
func (k *opKernel) cases(random *rand.Rand) (all [][caseSize]uint64) {
	types := append(slices.Clone(k.inputs), slices.Repeat([]string{"bool"}, caseSize)...)
	fill := func() (c [caseSize]uint64) {
		for i := range c {
			list := awkward(types[i])
			c[i] = [...]uint64{list[random.IntN(len(list))], random.Uint64(), random.Uint64() >> random.IntN(64), uint64(random.IntN(5))}[random.IntN(4)]
			if t := floatTypes[types[i]]; t != ir.Void && random.IntN(2) == 0 {
				c[i] = t.FloatBits(random.NormFloat64() * 3)
			}
		}
		return c
	}
	for _, a := range awkward(types[0]) {
		for i, b := range awkward(types[1]) {
			if c := fill(); i == 0 || len(k.inputs) > 1 && len(k.inputs) < 5 && len(k.outputs) < 5 {
				c[0], c[1] = a, b
				all = append(all, c)
			}
		}
	}
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	// The pairs take long where an op is made of others, or of the same instructions as for words.
	if !thorough() && (k.op.Info().Eval == nil || k.op.Info().Math != nil || k.isNarrow()) {
		all = all[:min(len(all), 64)]
	}
	for range 32 {
		all = append(all, fill())
	}
	return all
}

// check runs the kernel on a grid, in which 0 stands for the number of cases. Each of some rounds pushes another case.
func (k *opKernel) check(t *testing.T, options cpu.Options, width, depth, rounds int) {
	t.Helper()
	cases := k.cases(rand.New(rand.NewPCG(uint64(k.op), uint64(width))))
	if width == 0 {
		width = len(cases)
	} else if depth == 0 {
		depth = len(cases)
	}
	var in []byte
	for _, c := range cases {
		in = append(in, bytesOfLongs(c[:]...)...)
	}
	m := parse(t, k.text(width))
	kernel, err := compile(m, options)
	if err != nil {
		t.Fatalf("%v in\n%s", err, k.text(width))
	}
	defer kernel.Close()
	for round := range rounds {
		d := dispatchOf(uint32(width), in, make([]byte, 8*width*depth*len(k.outputs)))
		d.Groups[2], d.Push = uint32(depth), bytesOfLongs(cases[round][:]...)
		want, err := interpret(m, *d, options)
		if err != nil {
			t.Fatal(err)
		}
		got, err := runGuarded(kernel, *d, true)
		if err != nil {
			t.Fatal(err)
		}
		for i := range len(want[1]) / 8 {
			a, b, at := longAt(got[1], i), longAt(want[1], i), i/len(k.outputs)
			if !sameScalar(k.outputs[i%len(k.outputs)], a, b) {
				n := len(k.inputs)
				t.Fatalf("with %s, output %d is %#x, and the interpreter has %#x\nthe lane has %x, the vector %x, the chunk %x, and %x is pushed\n%s",
					nameOf(options), i%len(k.outputs), a, b, cases[at%width][:n], cases[at%width/8][:n], cases[at/width][:n], cases[round][:n], k.text(width))
			}
		}
	}
}

// sameScalar lets one NaN stand for another.
func sameScalar(typ string, a, b uint64) bool {
	t := floatTypes[typ]
	return a == b || t != ir.Void && a|b <= t.Mask() && math.IsNaN(t.Float(a)) && math.IsNaN(t.Float(b))
}

func longAt(data []byte, i int) uint64 { return binary.LittleEndian.Uint64(data[8*i:]) }

func bytesOfLongs(longs ...uint64) (data []byte) {
	for _, x := range longs {
		data = binary.LittleEndian.AppendUint64(data, x)
	}
	return data
}

// constantsFor has every small divisor, multiplier and shift, and those around each power of two.
func constantsFor(op ir.Op, typ string) []uint64 {
	all := slices.Clone(awkward(typ))
	switch {
	case typ == "bool":
		return all[:2]
	case op.Info().Math != nil || partsOf(typ) != nil:
		return []uint64{all[0], all[8], all[12], all[len(all)-4]}
	case typ == "u32" && (op >= ir.OpIMul && op <= ir.OpSMod || op >= ir.OpShl && op <= ir.OpAShr):
		for n := range uint64(32) {
			all = append(all, n, 1<<32-n, 1<<n, 1<<n-1, 1<<n+1, 1<<32-1<<n, 641*n)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestEveryOp(t *testing.T) {
	needBackEnd(t)
	for op := range ir.NumOps {
		if op.Computes() && len(formsOf(op)) == 0 {
			t.Errorf("%s is left out", op)
		} else if op.Computes() {
			for _, form := range formsOf(op) {
				if testing.Short() && !form.isSelected() {
					continue
				}
				t.Run(op.String()+" "+form.result+" "+form.operands[0], func(t *testing.T) {
					t.Parallel()
					testOp(t, form)
				})
			}
		}
	}
}

func testOp(t *testing.T, form opForm) {
	turn := int(form.op)
	next := func() cpu.Options { turn++; return variants[turn%len(variants)] }
	alone, together := &opKernel{opForm: form}, &opKernel{opForm: form}
	alone.apply(0, byLane, byLane, 0)
	alone.check(t, next(), 0, 1, 1)
	if form.isOther() && !thorough() && (testing.Short() || form.op.Info().Eval == nil || form.op.Info().Math != nil || turn%3 != 0) {
		return // it comes down to ops on words, and to a few that take vectors however their operands vary
	}
	if together.apply(0, byChunk, byChunk, 0); thorough() || !form.isOther() || form.op < ir.OpFAdd { // only integers use scalar registers
		together.check(t, next(), 1, 0, 1)
	}

	mixed := &opKernel{opForm: form}
	for _, pair := range [][2]source{{byVector, byVector}, {byVector, byChunk}, {pushed, pushed}, {byLane, pushed}, {byChunk, byLane}} {
		mixed.apply(0, pair[0], pair[1], 0)
	}
	mixed.check(t, next(), 33, 2, 2)

	for place, typ := range form.operands {
		if len(form.operands) == 1 || !thorough() && (form.isNarrow() && place != 1 || form.isOther() && (form.op < ir.OpShl || form.op > ir.OpAShr)) ||
			!form.op.Is(ir.Lanewise) || place == 0 && form.op.Is(ir.Commutative) {
			continue // the optimizer folds the first kind, and the others come down to ones that are tested
		}
		for _, from := range []source{byLane, byChunk} {
			k := &opKernel{opForm: form}
			for _, constant := range constantsFor(form.op, typ) {
				k.apply(place, "", from, constant)
			}
			if from == byLane {
				k.check(t, next(), 0, 1, 1)
			} else if form.op < ir.OpFAdd { // scalars have instructions of their own
				k.check(t, next(), 1, 0, 1)
			}
		}
	}
}
