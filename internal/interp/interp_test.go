package interp_test

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

const head = `#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_null_initializer : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_EXT_integer_dot_product : require
layout(binding = 0) buffer Out { uint o[]; };
#define i gl_LocalInvocationIndex
`

func prepare(t testing.TB, module []byte) (*interp.Program, error) {
	t.Helper()
	m, err := spirv.Read(module)
	if err != nil {
		t.Fatal(err)
	}
	return interp.New(m, m.EntryPoints[0])
}

func program(t testing.TB, module []byte) *interp.Program {
	t.Helper()
	p, err := prepare(t, module)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func glsl(t testing.TB, source string) *interp.Program {
	t.Helper()
	return program(t, spirvtest.GLSL(t, head+source))
}

// dispatch binds buffers from 0 on, and gives the last as push constants too.
func dispatch(groups [3]uint32, buffers ...[]byte) *launch.Dispatch {
	d := &launch.Dispatch{Groups: groups, Threads: 4}
	for i, data := range buffers {
		d.Buffers, d.Push = append(d.Buffers, launch.Buffer{Slot: launch.Slot{Binding: uint32(i)}, Data: data}), data
	}
	return d
}

var oneGroup = [3]uint32{1, 1, 1}

// check runs a program on a zeroed output and the given inputs.
func check(t *testing.T, p *interp.Program, groups [3]uint32, want []uint32, inputs ...[]byte) {
	t.Helper()
	out := make([]byte, 4*len(want))
	if err := p.Run(t.Context(), dispatch(groups, append([][]byte{out}, inputs...)...)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, words(out)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func words(data []byte) []uint32 {
	return table(len(data)/4, func(i uint32) uint32 { return binary.LittleEndian.Uint32(data[4*i:]) })
}

func bytesOf(words ...uint32) (data []byte) {
	for _, w := range words {
		data = binary.LittleEndian.AppendUint32(data, w)
	}
	return data
}

func table(n int, f func(i uint32) uint32) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = f(uint32(i))
	}
	return values
}

// counting returns floats that each equal their index.
func counting(n int) []byte {
	return bytesOf(table(n, func(i uint32) uint32 { return math.Float32bits(float32(i)) })...)
}

func collatz(n uint32) (steps uint32) {
	for ; n > 1; steps++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	return steps
}

func TestKernels(t *testing.T) {
	for _, c := range []struct {
		name, source string
		groups       uint32
		input        []byte
		want         []uint32
	}{
		{"loops and calls", `layout(local_size_x = 10) in;
			uint steps(uint n) { for (uint s = 0; ; s++) { if (n <= 1) return s; n = n % 2 == 0 ? n / 2 : 3 * n + 1; } }
			void main() { o[gl_GlobalInvocationID.x] = steps(gl_GlobalInvocationID.x); }`, 5, nil, table(50, collatz)},
		{"switch", `layout(local_size_x = 5) in; void main() {
			switch (int(i) - 1) { case -1: o[i] += 1; case 0: o[i] += 2; break; case 1: case 2: o[i] = 7; break; default: o[i] = 9; } }`,
			1, nil, []uint32{3, 2, 7, 7, 9}},
		{"variables start afresh", `layout(local_size_x = 9) in; uint zero; uint five = 5; shared uint s; shared uint cleared[2] = {};
			uint bump(inout uint n) { uint l; l++; n++; return l; }
			void main() { zero++; five++; uint n = 0; uint l = bump(n) + bump(n); s++; cleared[1]++;
				o[gl_GlobalInvocationID.x] = zero + 10 * five + 100 * l + 1000 * n + 10000 * (s + cleared[1]); }`,
			12, nil, table(108, func(i uint32) uint32 { return 2261 + 20000*(i%9+1) })},
		{"reduction over barriers", `layout(local_size_x = 32) in; shared uint s[32];
			void main() { s[i] = gl_GlobalInvocationID.x; barrier();
				for (uint n = 16; n > 0; n /= 2) { if (i >= n) return; s[i] += s[i + n]; barrier(); }
				o[gl_WorkGroupID.x] = s[0]; }`, 3, nil, table(3, func(g uint32) uint32 { return 32*32*g + 31*16 })},
		{"order of invocations", `layout(local_size_x = 20) in; shared uint n;
			void main() { o[i] = n++; barrier(); o[20 + i] = n++; }`, 1, nil, table(40, func(i uint32) uint32 { return i })},
		{"std140 and row-major", `layout(binding = 1, std140) uniform U { float a[2]; layout(row_major) mat2x3 r[2]; mat2 c; };
			void main() { uint one = o.length() / 6; mat2x3 whole = r[one]; vec3 column = r[0][one];
				o[0] = uint(a[one]); o[1] = uint(r[1][0][2]); o[2] = uint(whole[1][one]); o[3] = uint(column.z); o[4] = uint(c[1][one]);
				o[5] = uint((c * vec2(1, 2)).x); }`, 1, counting(40), []uint32{4, 28, 25, 17, 37, 32 + 2*36}},
		{"row-major store", `layout(binding = 0) buffer M { layout(row_major) mat2 m; };
			void main() { m = mat2(1, 2, 3, 4); m[1] = m[1] + 4; for (int k = 0; k < 4; k++) o[k] = uint(uintBitsToFloat(o[k])); }`,
			1, nil, []uint32{1, 7, 2, 8}},
		{"every width", `layout(binding = 1) buffer W { int8_t a; uint8_t b; float16_t h; int16_t c; uint64_t d; double e; };
			layout(binding = 0) buffer N { uint first[5]; u8vec2 narrow; uint16_t wide; };
			void main() { o[0] = a; o[1] = b + c; o[2] = uint(h); o[3] = uint(d >> 28); o[4] = uint(e); narrow.y = b; wide = uint16_t(c); }`,
			1, bytesOf(0x4500_80fe, 0x1234, 0x7000_0000, 3, 0, 0x4024_0000), []uint32{1<<32 - 2, 0x12b4, 5, 0x37, 10, 0x1234_8000}},
		{"push constants end", `layout(push_constant) uniform P { uvec2 p; uint q; };
			void main() { uvec2 v = p; o[0] = v.x; o[1] = v.y + 1; o[2] = q + 1; }`, 1, bytesOf(7, 8)[:7], []uint32{7, 1, 1}},
		{"bounds", `layout(binding = 1) buffer I { uint fixed_[2]; uint after; uint rest[]; }; layout(binding = 9) buffer Missing { uint none[]; };
			shared uint s[2];
			void main() { uint two = rest.length(); uint l[2] = {5, 6}, next[2] = {7, 8}; uvec2 v = uvec2(3);
				l[two] = 9; s[two] = 9; v[two] = 9; none[0] = 9; o[1000] = 9; o[two << 29] = 9;
				o[1] = l[two] + s[two] + v[two] + fixed_[two] + rest[two] + rest[int(two) - 3] + none[0] + none.length();
				o[2] = atomicAdd(rest[two], 1) + atomicAdd(rest[two], 1) + atomicAdd(s[two], 1); o[3] = next[0] + rest[1]; }`,
			1, append(bytesOf(1, 2, 3, 4, 5), 6, 6), []uint32{0, 0, 0, 12}},
		{"atomics across threads", `layout(local_size_x = 16) in;
			layout(binding = 0) buffer Wide { uint64_t wide; float real; };
			void main() { uint n = gl_GlobalInvocationID.x; atomicAdd(wide, 1ul << 31); atomicAdd(real, 1.0); atomicAdd(o[3], 1); atomicMax(o[4], n);
				atomicXor(o[5], n + 1); uint old; do { old = atomicOr(o[6], 0); } while (atomicCompSwap(o[6], old, old + 2) != old); }`,
			256, nil, []uint32{0, 2048, math.Float32bits(4096), 4096, 4095, 4096, 8192}},
		{"integer dot products", `void main() { i8vec4 a = i8vec4(-1, 2, -3, 4); u8vec4 b = u8vec4(255, 1, 2, 3);
			o[0] = dotEXT(a, a); o[1] = dotEXT(a, b); o[2] = dotEXT(b, b); o[3] = dotPacked4x8EXT(pack32(a), pack32(a));
			o[4] = dotAccSatEXT(a, a, 0x7ffffff0); o[5] = dotAccSatEXT(a, b, -0x7ffffff0); o[6] = dotAccSatEXT(b, b, 0xfffffff0u); o[7] = dotAccSatEXT(a, b, 7); }`,
			1, nil, []uint32{30, 1<<32 - 247, 65039, 30, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1<<32 - 240}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			check(t, glsl(t, c.source), [3]uint32{c.groups, 1, 1}, c.want, c.input)
		})
	}
}

func TestBuiltIns(t *testing.T) {
	p := glsl(t, `layout(local_size_x = 3, local_size_y = 2, local_size_z = 2) in;
		uint digits(uvec3 v) { return v.x + 10 * v.y + 100 * v.z; }
		void main() { uvec3 g = gl_GlobalInvocationID; uint at = 4 * (g.x + 6 * (g.y + 6 * g.z));
			o[at] = digits(gl_LocalInvocationID) + 1000 * digits(gl_WorkGroupID); o[at + 1] = digits(gl_NumWorkGroups) + 1000 * i;
			o[at + 2] = digits(uvec3(gl_SubgroupInvocationID, gl_SubgroupID, gl_NumSubgroups)) + 1000 * gl_SubgroupSize;
			o[at + 3] = pack32(u8vec4(gl_SubgroupEqMask.x, gl_SubgroupLtMask.x, gl_SubgroupGeMask.x, gl_SubgroupLeMask.x)) + gl_SubgroupGtMask.x; }`)
	var want []uint32
	for n := range uint32(6 * 6 * 4) {
		x, y, z := n%6, n/6%6, n/36
		index := x%3 + 3*(y%2) + 6*(z%2)
		own := uint32(1) << (index % 8)
		want = append(want, x%3+10*(y%2)+100*(z%2)+1000*(x/3+10*(y/2)+100*(z/2)), 232+1000*index,
			index%8+10*(index/8)+8200, own+(own-1)<<8+(256-own)<<16+(2*own-1)<<24+256-2*own)
	}
	check(t, p, [3]uint32{2, 3, 2}, want)
}

func TestPointersAndPhis(t *testing.T) {
	// Two pointers to locals swap three times; then a pointer steps through the buffer.
	p := program(t, spirvtest.AssembleFor(t, "vulkan1.2", `
		OpCapability Shader
		OpCapability VariablePointers
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %main "main" %out
		OpExecutionMode %main LocalSize 1 1 1
		OpDecorate %words ArrayStride 4
		OpDecorate %inBuffer ArrayStride 4
		OpDecorate %block Block
		OpMemberDecorate %block 0 Offset 0
		OpDecorate %out DescriptorSet 0
		OpDecorate %out Binding 0
		%void = OpTypeVoid
		%bool = OpTypeBool
		%int = OpTypeInt 32 1
		%words = OpTypeRuntimeArray %int
		%block = OpTypeStruct %words
		%toBlock = OpTypePointer StorageBuffer %block
		%inBuffer = OpTypePointer StorageBuffer %int
		%local = OpTypePointer Function %int
		%holder = OpTypePointer Function %inBuffer
		%action = OpTypeFunction %void
		%stepper = OpTypeFunction %inBuffer %inBuffer %int
		%out = OpVariable %toBlock StorageBuffer
		%zero = OpConstant %int 0
		%one = OpConstant %int 1
		%three = OpConstant %int 3
		%back = OpConstant %int -1
		%step = OpFunction %inBuffer None %stepper
		%from = OpFunctionParameter %inBuffer
		%by = OpFunctionParameter %int
		%body = OpLabel
		%to = OpPtrAccessChain %inBuffer %from %by
		OpReturnValue %to
		OpFunctionEnd
		%main = OpFunction %void None %action
		%entry = OpLabel
		%a = OpVariable %local Function %one
		%b = OpVariable %local Function %three
		%held = OpVariable %holder Function
		OpBranch %loop
		%loop = OpLabel
		%p = OpPhi %local %a %entry %q %loop
		%q = OpPhi %local %b %entry %p %loop
		%k = OpPhi %int %zero %entry %next %loop
		%next = OpIAdd %int %k %one
		%more = OpSLessThan %bool %k %three
		OpLoopMerge %done %loop None
		OpBranchConditional %more %loop %done
		%done = OpLabel
		%at0 = OpAccessChain %inBuffer %out %zero %zero
		%at1 = OpAccessChain %inBuffer %out %zero %one
		OpCopyMemory %at0 %p
		OpCopyMemory %at1 %q
		%at3 = OpFunctionCall %inBuffer %step %at0 %three
		OpStore %held %at3
		%again = OpLoad %inBuffer %held
		%at2 = OpFunctionCall %inBuffer %step %again %back
		%outside = OpFunctionCall %inBuffer %step %at0 %back
		OpStore %outside %back
		%distance = OpPtrDiff %int %at0 %at2
		OpStore %at2 %distance
		%same = OpPtrEqual %bool %at3 %again
		%chosen = OpSelect %inBuffer %same %at3 %at0
		OpStore %chosen %next
		OpReturn
		OpFunctionEnd`))
	check(t, p, oneGroup, []uint32{3, 1, 1<<32 - 2, 4})
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{"layout(binding = 1, r32ui) uniform uimage2DRect p; void main() { o[0] = imageLoad(p, ivec2(0)).x; }", "Dim is Rect"},
		{"shared uint s[1 << 22 | 1]; void main() { s[1] = 1; }", "shared variables take more"},
		{"void main() { uint l[1 << 18 | 1]; l[1] = 1; }", "private variables take more"},
		{"uint l[1 << 30][1 << 30][1 << 30]; void main() { l[1][1][1] = 1; }", "private variables take more"},
		{"layout(local_size_x = 1024, local_size_y = 17) in; void main() {}", "1024 by 17 by 1"},
		{"layout(constant_id = 0) const uint n = 1; void main() { o[0] = n; }", "specialization constant"},
		{"#extension GL_EXT_shader_realtime_clock : require\nvoid main() { o[0] = clockRealtime2x32EXT().x; }", "OpReadClockKHR is not supported"},
	} {
		_, err := prepare(t, spirvtest.GLSL(t, head+c.source))
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "function main") {
			t.Errorf("%s: got %v, want an error in main about %q", c.source, err, c.want)
		}
	}
}

// uniformKernel stores through a parameter to a block of the Uniform class. No call reaches its read of the clock.
const uniformKernel = `
	OpCapability Shader
	OpCapability ShaderClockKHR
	OpExtension "SPV_KHR_shader_clock"
	OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %main "main"
	OpExecutionMode %main LocalSize 1 1 1
	OpDecorate %block KIND
	OpMemberDecorate %block 0 Offset 0
	OpDecorate %out DescriptorSet 0
	OpDecorate %out Binding 0
	%void = OpTypeVoid
	%int = OpTypeInt 32 0
	%pair = OpTypeVector %int 2
	%block = OpTypeStruct %int
	%toBlock = OpTypePointer Uniform %block
	%toInt = OpTypePointer Uniform %int
	%action = OpTypeFunction %void
	%setter = OpTypeFunction %void %toInt
	%out = OpVariable %toBlock Uniform
	%zero = OpConstant %int 0
	%one = OpConstant %int 1
	%unused = OpFunction %void None %action
	%never = OpLabel
	%time = OpReadClockKHR %pair %one
	OpReturn
	OpFunctionEnd
	%set = OpFunction %void None %setter
	%target = OpFunctionParameter %toInt
	%body = OpLabel
	OpStore %target %one
	OpReturn
	OpFunctionEnd
	%main = OpFunction %void None %action
	%entry = OpLabel
	%member = OpAccessChain %toInt %out %zero
	%call = OpFunctionCall %void %set %member
	OpReturn
	OpFunctionEnd`

func TestUniformClass(t *testing.T) {
	check(t, program(t, spirvtest.Assemble(t, strings.Replace(uniformKernel, "KIND", "BufferBlock", 1))), oneGroup, []uint32{1})
	_, err := prepare(t, spirvtest.Assemble(t, strings.Replace(uniformKernel, "KIND", "Block", 1)))
	if err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("a store to a uniform buffer: got %v", err)
	}
}

func TestCancel(t *testing.T) {
	for _, c := range []struct {
		source string
		groups [3]uint32
	}{
		{"void main() { while (o[0] == 0) o[1]++; }", oneGroup},
		{"layout(local_size_x = 9) in; void main() { for (;;) { subgroupBarrier(); barrier(); } }", oneGroup},
		{"void main() {}", [3]uint32{1 << 31, 1 << 31, 4}},
	} {
		p := glsl(t, c.source)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		if err := p.Run(ctx, dispatch(c.groups, make([]byte, 8))); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", c.source, err)
		}
		cancel()
	}
}

func TestConcurrentRuns(t *testing.T) {
	p := glsl(t, `layout(local_size_x = 4) in; layout(push_constant) uniform P { uint n; }; shared uint s[4];
		void main() { s[i] = n; barrier(); o[gl_GlobalInvocationID.x] = s[3 - i]; }`)
	var runs sync.WaitGroup
	for n := range uint32(8) {
		runs.Go(func() {
			out := make([]byte, 4*400)
			err := p.Run(t.Context(), dispatch([3]uint32{100, 1, 1}, out, bytesOf(n)))
			if err != nil || !slices.Equal(words(out), slices.Repeat([]uint32{n}, 400)) {
				t.Errorf("run %d: error %v, output %v", n, err, words(out))
			}
		})
	}
	runs.Wait()
}

func TestPanicBecomesError(t *testing.T) {
	m, err := spirv.Read(spirvtest.GLSL(t, head+"void main() { o[0] = 1; }"))
	if err != nil {
		t.Fatal(err)
	}
	p, err := interp.New(m, m.EntryPoints[0])
	if err != nil {
		t.Fatal(err)
	}
	for g := range m.Globals() {
		m.RemoveGlobal(g)
	}
	if err := p.Run(t.Context(), dispatch(oneGroup)); err == nil || !strings.Contains(err.Error(), "a bug in weft") {
		t.Errorf("a module changed under the program: got %v", err)
	}
}

// BenchmarkLoop reports the time for each instruction of a loop that has 16.
func BenchmarkLoop(b *testing.B) {
	const rounds, instructions = 10000, 16
	p := glsl(b, "void main() { for (uint k = 0; k < 10000; k++) o[0] = o[0] * 3 + k; }")
	d := dispatch(oneGroup, make([]byte, 4))
	b.ReportAllocs()
	for b.Loop() {
		if err := p.Run(b.Context(), d); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rounds*instructions), "ns/instruction")
}
