package cpu_test

// Buffer device addresses, with each region between guard pages.

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/testenv"
)

const addressHead = `layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Words { uint x[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Word { uint x; };
layout(push_constant) uniform Push { Words a; uint64_t b; };
`

// The first two regions touch, the second crosses 2^32, and the last ends at 2^64.
var regionAddresses = []uint64{1<<32 - 48, 1<<32 - 16, 7 << 40, 1<<64 - 32}

// withRegions has region r hold 100r+100, 100r+101 and so on, and pushes two addresses.
func withRegions(groups uint32, a, b uint64) *launch.Dispatch {
	d := dispatchOf(groups, make([]byte, 32*groups), counting(100, 8), counting(200, 6), counting(300, 512), counting(400, 8))
	d.Push = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, a), b)
	return d
}

func TestDeviceAddresses(t *testing.T) {
	const nowhere = "is misaligned, or outside"
	for name, c := range map[string]wordsCase{
		"words":    {"void main() { o[I] = a.x[I] + Words(b).x[I]; }", []uint32{400, 402, 404}, ""},
		"onwards":  {"void main() { o[I] = a.x[2 * I + 4]; }", []uint32{104, 106, 200, 202, 204, 0}, "address 0x100000008 " + nowhere},
		"backward": {"void main() { o[I] = Words(b + 8).x[-int(I)]; }", []uint32{302, 301, 300, 0}, "address 0x6fffffffffc " + nowhere},
		"each its own": {"void main() { uint64_t p = I % 2 == 0 ? b : uint64_t(a); o[I] = Word(p + 2 * I).x; }",
			[]uint32{300, 0, 301, 0, 302}, "address 0xffffffd2 " + nowhere},
		"halves":    {"void main() { uvec2 v = uvec2(a); v.x += 4 * I; o[I] = Word(v).x + uvec2(Words(b)).y; }", []uint32{1892, 1893}, ""},
		"stepping":  {"void main() { Word p = Word(b) + 9; for (uint k = 0; k < I % 4; k++) p -= 2; o[I] = p.x; }", []uint32{309, 307, 305, 303}, ""},
		"straddles": {"layout(buffer_reference, scalar) buffer V { uvec3 v[]; }; void main() { uvec3 v = V(a).v[I]; o[I] = v.x + v.z; }", []uint32{202, 208, 306, 404, 204, 0}, nowhere},
		"stores":    {"layout(buffer_reference, scalar) buffer V { uvec3 v[]; }; void main() { V(a).v[I] = uvec3(1, 2, 3) + I; o[I] = a.x[3 * I + 2]; }", []uint32{3, 4, 5, 6, 0}, nowhere},
		"mixed": {"struct S { uint8_t c; uint16_t h; uint w; uint64_t d; }; layout(buffer_reference, scalar) buffer V { S s[]; };" +
			"void main() { S s = V(b).s[I]; s.c++; V(b).s[I] = s; o[I] = s.c + s.h + s.w + uint(s.d >> 32); }", []uint32{649, 661}, ""},
		"two indices": {"layout(buffer_reference, scalar) buffer V { uint g[][4]; }; void main() { o[I] = V(b).g[I << 30 | I][I / 2]; }", []uint32{300, 0, 0, 0}, nowhere},
		"matrix": {"layout(buffer_reference, scalar, row_major) buffer V { mat2 m[]; }; void main() { mat2 m = V(b).m[I]; o[I] = floatBitsToUint(m[0][1]) + floatBitsToUint(V(b).m[I][1][I & 1]); }",
			[]uint32{603, 613}, ""},
		"atomics": {"layout(buffer_reference, scalar) buffer D { uint64_t d[]; }; layout(buffer_reference, scalar) buffer F { float f[]; };" +
			"void main() { if (I < 8) o[I] = atomicAdd(a.x[2 * I], 1) + uint(atomicExchange(D(b).d[I], 5) >> 32); atomicMax(F(b).f[100], float(I)); }", []uint32{401, 405, 409, 413, 509, 513, 517, 315}, nowhere},
		"list": {"layout(buffer_reference) buffer Node; layout(buffer_reference, scalar, buffer_reference_align = 16) buffer Node { Node next; uint value; }; shared Node heads[8];" +
			"void main() { uint n = gl_LocalInvocationIndex; Node me = Node(b) + n; if (I < 8) me.next = n == 0 ? Node(0ul) : me - 1; heads[n] = me; barrier();" +
			"if (I < 8) for (Node p = heads[7 - n]; uint64_t(p) != 0 && o[I] < 5000; p = p.next) o[I] += p.value; }", []uint32{2528, 2198, 1872}, ""},
		"aliases": {"void main() { if (I > 0) return; Words(b).x[1] = 1; Word(b + 4 + o[1]).x = 2; o[0] = Words(b).x[1]; }", []uint32{2}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			first, large, top := regionAddresses[0], regionAddresses[2], regionAddresses[3]
			dispatches := []*launch.Dispatch{withRegions(1, first, large), withRegions(9, top+16, large+1024), withRegions(1, 0, top), withRegions(1, large+2, first-16)}
			results, fault := agree(t, pointerShader(t, addressHead+c.source), regionAddresses, dispatches...)
			expectWords(t, results[0], c.want...)
			expectFault(t, fault, c.fault)
		})
	}
}

// TestRandomAddresses reads around the edges of any number of regions, and compares with a map of their words.
func TestRandomAddresses(t *testing.T) {
	m := pointerShader(t, "layout(buffer_reference, scalar) buffer V { uvec2 v[]; }; layout(binding = 1) buffer P { V p[]; };"+
		"void main() { uvec2 v = p[I].v[int(I % 5) - 2]; o[I] = v.x + 1000 * v.y; }")
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{0, 1, 2, 3, 40} {
		var addresses []uint64
		d, words, next := dispatchOf(16, make([]byte, 512), nil), map[uint64]uint32{}, uint64(1<<32-256)
		for range count {
			n := random.IntN(9)
			for i := range n {
				words[next+4*uint64(i)] = uint32(len(words) + 1)
			}
			d.Buffers, addresses = append(d.Buffers, launch.Buffer{Data: counting(words[next], n)}), append(addresses, next)
			next += 16 * uint64(n/4+1+random.IntN(2)-random.IntN(2)*min(n/4, 1-min(n%4, 1)))
		}
		var want []uint32
		for i := range uint64(128) {
			p := 1<<32 - 272 + 2*random.Uint64N((next-1<<32+288)/2)
			d.Buffers[1].Data = binary.LittleEndian.AppendUint64(d.Buffers[1].Data, p)
			want = append(want, words[p+8*(i%5)-16]+1000*words[p+8*(i%5)-12])
		}
		results, _ := agree(t, m, addresses, d)
		expectWords(t, results[0], want...)
	}
}

func TestDirectoryAllocatesNothing(t *testing.T) {
	testenv.NeedSteadyPools(t)
	m := pointerShader(t, addressHead+"layout(set = 2, binding = 1) buffer B { uint x[]; } e[]; void main() { o[I] = a.x[I] + e[nonuniformEXT(I)].x[0]; }")
	kernel, err := compile(m, cpu.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer kernel.Close()
	d := withElements(1, slices.Repeat([]int{4}, 300)...)
	d.Regions, d.Push = []launch.Region{{Address: 16, Data: counting(1, 8)}}, bytesOf(16, 0)
	allocations := testing.AllocsPerRun(100, func() { err = kernel.Run(t.Context(), d) })
	if expectWords(t, d.Buffers[0].Data, 101, 202, 303); err != nil || allocations > 0 {
		t.Errorf("a run makes %v allocations, and its error is %v", allocations, err)
	}
}

func TestPointerRefusals(t *testing.T) {
	needBackEnd(t)
	const address = "%w: u64 = uconvert %x\n%a: ptr<PhysicalStorageBuffer, T> = foreign OpConvertUToPtr %w\n"
	for want, text := range map[string]string{
		"apart from the struct": moduleText("", alone, strings.Replace(address, "T>", "mat2<vec2<f32>>>", 1)+"%e = access %a, 1, 1\n%f = load %e\n%r: u32 = bitcast %f"),
		"length of an array":    moduleText("type T = struct {array<u32, stride 4> [offset 0]} [Block]", alone, address+"%r: u32 = arraylength %a, 0"),
	} {
		m := parse(t, text)
		_, interpreted := interp.New(m, m.EntryPoints[0])
		_, compiled := compile(m, cpu.Options{Check: true})
		for _, err := range []error{interpreted, compiled} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("the error is %v, want %q", err, want)
			}
		}
	}
}
