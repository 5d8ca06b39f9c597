package cpu_test

// Arrays of descriptors, variable pointers, shared blocks and open last members.
// Each kernel must give the listed words on the interpreter, and the same as machine code.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

func pointerShader(t *testing.T, rest string) *ir.Module {
	t.Helper()
	head := "#version 460\n"
	for _, name := range strings.Fields("nonuniform_qualifier buffer_reference2 buffer_reference_uvec2 scalar_block_layout shared_memory_block " +
		"null_initializer shader_explicit_arithmetic_types shader_atomic_int64 shader_atomic_float shader_atomic_float2") {
		head += "#extension GL_EXT_" + name + " : require\n"
	}
	head += "layout(local_size_x = 8) in;\nlayout(binding = 0) buffer O { uint o[]; };\n#define I gl_GlobalInvocationID.x\n"
	return readShader(t, spirvtest.Stage(t, "comp", head+rest, "--target-env", "vulkan1.2"))
}

// placed gives a runner the last buffers of a dispatch as regions, so that guard pages surround those too.
type placed struct {
	runner
	addresses []uint64
}

func (p placed) Run(ctx context.Context, d *launch.Dispatch) error {
	moved := *d
	moved.Buffers = d.Buffers[:len(d.Buffers)-len(p.addresses)]
	for i, address := range p.addresses {
		moved.Regions = append(moved.Regions, launch.Region{Address: address, Data: d.Buffers[len(moved.Buffers)+i].Data})
	}
	return p.runner.Run(ctx, &moved)
}

// agree runs dispatches on both devices. It returns what the first leaves, and its fault when bounds are checked.
func agree(t *testing.T, m *ir.Module, addresses []uint64, dispatches ...*launch.Dispatch) (results [][]byte, fault string) {
	t.Helper()
	program, err := interp.New(m, m.EntryPoints[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, options := range []cpu.Options{variants[0], variants[3], {Check: true, CheckBounds: true}} {
		kernel, err := compile(m, options)
		if err != nil {
			t.Fatal(err)
		}
		defer kernel.Close()
		program.CheckBounds = options.CheckBounds
		for i, d := range dispatches {
			want, wantErr := runGuarded(placed{program, addresses}, *d, true)
			if i == 0 && wantErr != nil {
				fault = wantErr.Error()
			} else if i == 0 {
				results = want
			}
			for _, atEnd := range []bool{true, false} {
				got, err := runGuarded(placed{kernel, addresses}, *d, atEnd)
				if fmt.Sprint(err) != fmt.Sprint(wantErr) {
					t.Fatalf("dispatch %d with %s: the error is %v, and the interpreter has %v", i, nameOf(options), err, wantErr)
				}
				if err := firstDifference(got, want); err != nil && wantErr == nil {
					t.Fatalf("dispatch %d with %s: %v", i, nameOf(options), err)
				}
			}
		}
	}
	return results, fault
}

func expectWords(t *testing.T, data []byte, want ...uint32) {
	t.Helper()
	got := make([]uint32, len(want))
	for i := range got {
		got[i] = wordAt(data, i)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the words are %d, want %d", got, want)
	}
}

func expectFault(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("the fault is %q, want %q", got, want)
	}
}

// counting returns n words that count up from first.
func counting(first uint32, n int) []byte {
	words := make([]uint32, n)
	for i := range words {
		words[i] = first + uint32(i)
	}
	return bytesOf(words...)
}

// withElements has an array at binding 1 of set 2, whose element e holds 100e+100, 100e+101 and so on.
func withElements(groups uint32, bytes ...int) *launch.Dispatch {
	d := dispatchOf(groups, make([]byte, 32*groups))
	for e, n := range bytes {
		slot := launch.Slot{Set: 2, Binding: 1, Element: uint32(e)}
		d.Buffers = append(d.Buffers, launch.Buffer{Slot: slot, Data: counting(100*uint32(e+1), n/4+1)[:n]})
	}
	return d
}

type wordsCase struct {
	source string
	want   []uint32
	fault  string
}

func TestDescriptorArrays(t *testing.T) {
	const words = "buffer B { uint x[]; } "
	for name, c := range map[string]wordsCase{
		"constant": {words + "b[4]; void main() { o[I] = b[2].x[I] + b[0].x.length(); }", []uint32{308, 309, 310, 311, 8, 8}, "index 4 is out of range for length 4"},
		"uniform":  {words + "b[]; void main() { o[I] = b[gl_WorkGroupID.x + gl_NumWorkGroups.x].x[I]; }", []uint32{200, 201, 202, 203}, ""},
		"varying":  {words + "b[]; void main() { o[I] = b[nonuniformEXT(int(I) - 1)].x[1]; }", []uint32{0, 101, 201, 301, 401, 0, 0, 0}, "index -1 is out of range for length 4"},
		"sized":    {words + "b[3]; void main() { o[I] = b[nonuniformEXT(I)].x[0] + b[nonuniformEXT(I)].x.length(); }", []uint32{108, 208, 304, 0}, "index 3 is out of range for length 3"},
		"nested":   {words + "b[2][2]; void main() { o[I] = b[nonuniformEXT(I / 3)][nonuniformEXT(I % 3)].x[0]; }", []uint32{100, 200, 0, 300, 400, 0, 0}, "index 2 is out of range for length 2"},
		"wrapping": {words + "b[][2]; void main() { o[I] = b[nonuniformEXT(I << 31)][1].x[0]; }", []uint32{200, 0, 200, 0}, "index 2147483648 is out of range for length 2"},
		"blocks":   {"uniform B { uvec4 v; uint last; } b[4]; void main() { o[I] = b[nonuniformEXT(I & 3)].v.y + b[nonuniformEXT(I & 3)].last; }", []uint32{205, 405, 301, 805}, "index 4 is out of range for length 4"},
		"structs":  {"buffer B { uvec2 x[]; } b[]; void main() { uvec2 v = b[gl_NumWorkGroups.x & 1].x[I]; b[gl_NumWorkGroups.y].x[I] = v.yx; o[I] = v.y; }", []uint32{201, 203, 205, 207, 0}, "index 4 is out of range for length 4"},
		"bytes":    {"buffer B { uint8_t x[]; } b[]; void main() { b[nonuniformEXT(I & 1)].x[I] += uint8_t(1); o[I] = b[nonuniformEXT(I & 1)].x[I]; }", []uint32{101, 1, 1, 1, 102}, ""},
		"aliases": {words + "b[]; void main() { if (I > 0) return; b[1].x[0] = 1; b[o[1] + 1].x[0] = 2; b[o[1] + 2].x[0] = 3; o[0] = b[1].x[0] * 10 + b[o[1] + 1].x[0]; }",
			[]uint32{22}, ""},
		"atomics": {words + "b[]; void main() { if (I < 4) o[I] = atomicAdd(b[nonuniformEXT(I)].x[0], 5); atomicMax(b[gl_NumWorkGroups.y].x[1], 200 + I); }", []uint32{100, 200, 300, 400}, ""},
		"wide":    {"buffer B { uint64_t x[]; } b[]; void main() { if (I < 4) o[I] = uint(atomicAdd(b[nonuniformEXT(I)].x[1], 5ul << 31) >> 32); }", []uint32{103, 203, 303, 403}, ""},
		"loop":    {words + "b[]; void main() { uint e = 0; for (; e < I % 4; e++) o[I] += b[nonuniformEXT(e)].x[0]; o[I] += b[nonuniformEXT(e)].x[1]; }", []uint32{101, 301, 601, 1001}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			m := pointerShader(t, "layout(set = 2, binding = 1) "+c.source)
			results, fault := agree(t, m, nil, withElements(1, 32, 32, 16, 24), withElements(9, 288, 288, 288, 288), withElements(9, 296, 8, 0, 104))
			expectWords(t, results[0], c.want...)
			expectFault(t, fault, c.fault)
		})
	}
}

func TestSharedBlocks(t *testing.T) {
	for name, c := range map[string]wordsCase{
		"aliased": {"shared A { uint w[8]; }; shared B { uint8_t b[32]; }; void main() { uint n = gl_LocalInvocationIndex; w[n] = 0x01010101u * n; b[4 * n + 1] = uint8_t(9); barrier(); o[I] = w[7 - n] >> 8; }",
			[]uint32{0x070709, 0x060609}, ""},
		"offsets": {"shared A { layout(offset = 16) uint n; }; shared B { uvec2 v[3]; }; shared C { uint64_t wide[3]; }; void main() { atomicAdd(n, 2); barrier(); o[I] = v[gl_LocalInvocationIndex].x + uint(wide[2]); }",
			[]uint32{16, 16, 32, 16}, "index 3 is out of range for length 3"},
		"rows": {"shared A { layout(row_major) mat2 m; }; shared B { float f[4]; }; void main() { if (gl_LocalInvocationIndex == 0) m = mat2(1, 2, 3, 4); barrier(); o[I] = uint(f[I & 3]); }",
			[]uint32{1, 3, 2, 4}, ""},
		"zeroed": {"shared uint z[8] = {}; void main() { o[I] = z[I & 7] + 1; barrier(); z[I & 7] = 5; }", slices.Repeat([]uint32{1}, 24), ""},
	} {
		t.Run(name, func(t *testing.T) {
			results, fault := agree(t, pointerShader(t, c.source), nil, dispatchOf(3, make([]byte, 96)))
			expectWords(t, results[0], c.want...)
			expectFault(t, fault, c.fault)
		})
	}
}

func TestLastMemberReachesTheEnd(t *testing.T) {
	for name, c := range map[string]wordsCase{
		"array":    {"buffer B { uint head; uint x[1]; }; void main() { o[I] = x[I]; }", []uint32{11, 12, 13, 14, 15, 0}, "index 5 is out of range for length 5"},
		"vector":   {"buffer B { uvec2 v; }; void main() { v[I] += 1; o[I] = v[I]; }", []uint32{11, 12, 13, 14, 15, 16, 0}, "index 6 is out of range for length 6"},
		"not last": {"buffer B { uint x[2]; uint tail; }; void main() { o[I] = x[I]; }", []uint32{10, 11, 0}, "index 2 is out of range for length 2"},
		"inner":    {"buffer B { uint x[2][2]; }; void main() { o[I] = x[I][I / 2 * 2]; }", []uint32{10, 12, 0, 0}, "index 2 is out of range for length 2"},
		"short":    {"buffer B { uint x[8]; }; void main() { o[I] = x[I & 7]; }", []uint32{10, 11, 12, 13, 14, 15, 0, 0}, "index 6 is out of range for length 6"},
	} {
		t.Run(name, func(t *testing.T) {
			m := pointerShader(t, "layout(binding = 1) "+c.source)
			results, fault := agree(t, m, nil, dispatchOf(1, make([]byte, 32), counting(10, 6)), dispatchOf(9, make([]byte, 288), counting(0, 64)))
			expectWords(t, results[0], c.want...)
			expectFault(t, fault, c.fault)
		})
	}
}

// steppingKernel stores %r at its id %i. %a and %b point to element 0 of two buffers, and %s to that of a shared array of 4.
func steppingKernel(body string) string {
	return `buffer @o: u32
buffer @a: u32
buffer @b: u32
global @s: ptr<Workgroup, array<u32, 4>>
global @v: ptr<Workgroup, vec2<u32>>
global @id: ptr<Input, u32> [BuiltIn LocalInvocationIndex]
entry @main [LocalSize 8 1 1]
func @main() {
start:
%v: ptr<Function, array<ptr<StorageBuffer, u32, stride 4>, 2>> = local
%i = load @id
%a: P = access @a, 0, 0
%b: P = access @b, 0, 0
%s = access @s, 0
` + body + `
%out = access @o, 0, %i
store %out, %r
return
}`
}

func TestVariablePointers(t *testing.T) {
	expand := strings.NewReplacer(": P", ": ptr<StorageBuffer, u32, stride 4>", "NULL", "ptr<StorageBuffer, u32, stride 4>(zero)",
		": W", ": ptr<Workgroup, u32>", "step", "foreign OpPtrAccessChain")
	pure := regexp.MustCompile(`foreign .*`)
	const minusOne = 1<<32 - 1
	for name, c := range map[string]wordsCase{
		"select":       {"%c = ult %i, 2u\n%p = select %c, %a, %b\n%q: P = step %p, %i\n%r = load %q", []uint32{10, 11, 22, 23, 0}, "index 4 is out of range for length 4"},
		"null":         {"%c = ult %i, 2u\n%p = select %c, %a, NULL\n%x = load %p\n%e: bool = foreign OpPtrEqual %p, NULL\n%r = select %e, 7u, %x", []uint32{10, 10, 7}, ""},
		"out and back": {"%p: P = step %a, -3\n%q: P = step %p, %i\n%r = load %q", []uint32{0, 0, 0, 10, 11}, "index -3 is out of range for length 6"},
		"difference":   {"%p: P = step %a, %i\n%q: P = access @a, 0, 2\n%r: u32 = foreign OpPtrDiff %p, %q", []uint32{minusOne - 1, minusOne, 0, 1, 2, 3, 4, 5}, ""},
		"no stride":    {"%p = access @a, 0, %i\n%q = access @a, 0, 1\n%r: u32 = foreign OpPtrDiff %p, %q", []uint32{minusOne, 0, 1}, ""},
		"vector":       {"%p = access @v, 1\nstore %p, 5u\n%q: W = step %p, %i\n%r = load %q", []uint32{5, 0, 0}, "index 2 is out of range for length 2"},
		"two buffers":  {"%c = ult %i, 2u\n%p = select %c, %a, %b\n%e: bool = foreign OpPtrNotEqual %p, %b\n%r = select %e, 1u, 2u", []uint32{1, 1, 2}, ""},
		"shared":       {"%p: W = step %s, %i\nstore %p, %i\nbarrier 2u, 2u, 0x108u\n%q: W = step %p, 1\n%r = load %q", []uint32{1, 2, 3, 0, 0}, "index 4 is out of range for length 4"},
		"to the end": {"%end = access @s, 4\njump head\nhead: loop merge done continue head\n%p: W = phi start: %s, head: %q\n%n = phi start: 0u, head: %r\n%r = iadd %n, 1u\n" +
			"%q: W = step %p, 1\n%more: bool = foreign OpPtrNotEqual %q, %end\nbranch %more, head, done\ndone:", []uint32{4, 4}, ""},
		"length":   {"%c = ult %i, 1u\n%p = select %c, @a, @a\n%q: ptr<StorageBuffer, u32> = access %p, 0, 1\n%n: u32 = arraylength %p, 0\n%x = load %q\n%r = iadd %n, %x", []uint32{17, 17}, ""},
		"variable": {"%x = access %v, 0\nstore %x, %a\n%y = access %v, 1\nstore %y, %b\n%k = and %i, 1u\n%z = access %v, %k\n%p = load %z\n%r = load %p", []uint32{10, 20, 10}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			needBackEnd(t)
			results, fault := agree(t, parse(t, pure.ReplaceAllString(expand.Replace(steppingKernel(c.source)), "$0 [effects none]")), nil, dispatchOf(1, make([]byte, 32), counting(10, 6), counting(20, 4)))
			expectWords(t, results[0], c.want...)
			expectFault(t, fault, c.fault)
		})
	}
}

func TestPointersThatOnlyTheInterpreterRuns(t *testing.T) {
	needBackEnd(t)
	const pointer = "ptr<StorageBuffer, u32, stride 8>"
	for want, body := range map[string]string{
		"no element of an array": "%p: " + pointer + " = access @a, 0, 0\n%q: " + pointer + " = foreign OpPtrAccessChain %p, %i [effects none]\n%r = load %q",
		"pointers as values":     "%k = imul %i, 2u\n%p = access @a, 0, %k\nstore @kept, %p\n%q = load @kept\n%r = load %q",
	} {
		m := parse(t, "global @kept: ptr<Workgroup, ptr<StorageBuffer, u32>>\n"+strings.ReplaceAll(steppingKernel(body), ": P", ""))
		if _, err := compile(m, cpu.Options{Check: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
		results, err := interpret(m, *dispatchOf(1, make([]byte, 32), counting(10, 6)), cpu.Options{})
		if err != nil {
			t.Fatal(err)
		}
		expectWords(t, results[0], 10, 12, 14, 0)
	}
}
