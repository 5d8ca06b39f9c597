package vulkan_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/vulkantest"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/vulkan"
)

func TestHostSlices(t *testing.T) {
	onBothMemories(t, func(t *testing.T, gpu *vulkan.Device) {
		k := compile(t, glsl(t, addShader), gpu)
		add := func(a, b []uint32) error {
			return k.Run(t.Context(), groups(1), weft.Set("n", 10), weft.Bind(0, a), weft.Bind(1, b))
		}
		a, b := counting(4), counting(6)
		check(t, add(a, b))
		wantEqual(t, b, []uint32{10, 11, 12, 13, 4, 5})
		check(t, add(a, a))
		wantEqual(t, a, []uint32{10, 11, 12, 13})

		wide := counting(200)
		check(t, add(wide[64:], wide))
		wantEqual(t, wide[:6], []uint32{74, 75, 76, 77, 4, 5})
		check(t, add(wide[5:9], wide[9:13])) // neighbours need no alignment
		wantEqual(t, wide[8:14], []uint32{8, 15, 16, 17, 18, 13})
		if gpu.Raw().Limits.MinStorageBufferOffsetAlignment > 4 {
			wantRefusal(t, add(wide, wide[1:]), `binding 1 ("B") starts 4 bytes into the memory of binding 0 ("A")`)
		}
		if gpu.Raw().Enabled["robustBufferAccess2"] {
			b = counting(4)
			check(t, add(b[1:1], b[:3]))
			wantEqual(t, b, []uint32{10, 10, 10, 3})
		}
		large := counting(1 << 19) // more than a block
		check(t, add(large[len(large)-64:], large))
		wantEqual(t, large[3], uint32(1<<19-64+13))
	})
}

// A slice that a kernel only reads may be shared by runs, and so must not be written.
func TestWhatIsOnlyReadIsNotCopiedBack(t *testing.T) {
	gpu := vulkantest.Open(t)
	k, a, b := compile(t, glsl(t, addShader), gpu), counting(4), counting(4)
	onSubmit(t, func() { a[0] = 77 })
	check(t, k.Run(t.Context(), groups(1), weft.Set("n", 1), weft.Bind(0, a), weft.Bind(1, b)))
	wantEqual(t, [2]uint32{a[0], b[0]}, [2]uint32{77, 1})
}

func TestAliasesSeeEachOther(t *testing.T) {
	m := glsl(t, `layout(binding = 0) coherent buffer A { uint a[]; };
		layout(binding = 1) coherent buffer B { uint b[]; };
		layout(binding = 2) readonly buffer C { uint c[]; };
		layout(binding = 3) readonly buffer D { uint d[]; };
		void main() { atomicAdd(a[64], c[0]); atomicAdd(b[0], d[0] * 100); b[1] = d.length(); }`)
	onBothMemories(t, func(t *testing.T, gpu *vulkan.Device) {
		data, read := make([]uint32, 66), []uint32{1, 2, 3}
		check(t, compile(t, m, gpu).Run(t.Context(), groups(1), weft.Bind(0, data), weft.Bind(1, data[64:]), weft.Bind(2, read), weft.Bind(3, read[1:])))
		wantEqual(t, data[64:], []uint32{201, 2})
	})
}

func TestSetsAndArraysOfDescriptors(t *testing.T) {
	m := glsl(t, `#extension GL_EXT_nonuniform_qualifier : require
		layout(local_size_x_id = 0) in;
		layout(set = 0, binding = 3) buffer Out { uint result[]; };
		layout(set = 2, binding = 1) uniform U { uint gain; } u[2];
		layout(set = 3, binding = 0) buffer In { uint data[]; } many[];
		layout(set = 3, binding = 1) uniform V { uint bias; };
		void main() {
			uint i = gl_GlobalInvocationID.x;
			result[i] = many[nonuniformEXT(i)].data[0] * u[1].gain + u[0].gain + bias + many[1].data.length() * 1000;
		}`)
	gpu := vulkantest.Open(t)
	k := compile(t, m, gpu)
	for _, n := range []int{2, 3, 2} {
		result, want := make([]uint32, n), make([]uint32, n)
		args := []weft.Arg{weft.Bind(3, result), weft.Set("bias", 100),
			weft.Bind(1, []uint32{1}).InSet(2), vulkan.Bind("u", upload(t, gpu, []uint32{10})).Element(1)}
		for i := range n {
			args = append(args, weft.Bind("many", slices.Repeat([]uint32{uint32(i + 1)}, i+1)).Element(i))
			want[i] = uint32(10*(i+1) + 2101)
		}
		check(t, k.Run(t.Context(), groups(n), args...))
		wantEqual(t, result, want)
	}
}

func TestEmptyBufferWithoutNullDescriptors(t *testing.T) {
	gpu := vulkantest.Open(t)
	k := compile(t, glsl(t, `layout(binding = 0) buffer A { uint a[]; }; layout(binding = 1) buffer B { uint b; }; void main() { b = a.length(); }`), gpu)
	gpu.Raw().Enabled["nullDescriptor"] = false
	for _, empty := range []weft.Arg{weft.Bind(0, []uint32{}), vulkan.Bind(0, must(vulkan.NewBuffer[uint32](gpu, 0)))} {
		length := []uint32{9}
		check(t, k.Run(t.Context(), groups(1), empty, weft.Bind(1, length)))
		wantEqual(t, length, []uint32{0})
	}
}

func TestLaunchesBeyondTheLimit(t *testing.T) {
	ids := glsl(t, `layout(local_size_x = 2, local_size_y = 2) in;
		layout(binding = 0) buffer Out { uvec4 result[]; };
		shared uint seen;
		uint row() { return gl_GlobalInvocationID.z * gl_NumWorkGroups.y * 2 + gl_GlobalInvocationID.y; }
		void main() {
			if (gl_LocalInvocationIndex == 3) seen = gl_WorkGroupID.x;
			barrier();
			uint i = row() * gl_NumWorkGroups.x * 2 + gl_GlobalInvocationID.x;
			result[i] += uvec4(seen, gl_WorkGroupID.yz, gl_NumWorkGroups.z);
		}`)
	gpu := vulkantest.Open(t)
	onGPU, onCPU := compile(t, ids, gpu), compile(t, ids, weft.CPU)

	count, flags := compile(t, goKernel("//weft:kernel size=1\nfunc Count(t lane.Thread, flags []uint8) { flags[t.Global.X]++ }"), gpu), make([]uint8, 70001)
	check(t, count.Run(t.Context(), size(len(flags)), weft.Args(flags)))
	wantEqual(t, [2]uint8{slices.Min(flags), slices.Max(flags)}, [2]uint8{1, 1})

	gpu.Raw().Limits.MaxComputeWorkGroupCount = [3]uint32{5, 4, 100}
	for _, grid := range [][]int{{5, 4, 3}, {6, 1, 1}, {23, 3, 2}, {1, 7, 5}, {1, 1, 101}} {
		got := make([][4]uint32, 4*grid[0]*grid[1]*grid[2]+64)
		want := slices.Clone(got)
		check(t, onGPU.Run(t.Context(), groups(grid...), weft.Bind(0, got)))
		check(t, onCPU.Run(t.Context(), groups(grid...), weft.Bind(0, want)))
		wantEqual(t, got, want)
	}
	wantRefusal(t, onGPU.Run(t.Context(), groups(1<<20, 1<<20), weft.Bind(0, []byte{})), "maxComputeWorkGroupCount")
}

func TestFoldGrid(t *testing.T) {
	const most = 65535
	for _, total := range []uint64{1, most, most + 1, 1<<24 + 1, 1<<31 - 1, 1 << 31} {
		grid := vulkan.FoldGrid(total, [3]uint32{most, most, most})
		if product := uint64(grid[0]) * uint64(grid[1]) * uint64(grid[2]); slices.Max(grid[:]) > most || product < total || product > total+total/1000 {
			t.Errorf("%d workgroups become %v", total, grid)
		}
	}
}

const gatherKernel = `
//weft:kernel size=8
func Gather(t lane.Thread, table [40]int32, at []uint8, odd *lane.Append[int32], sum *lane.Sum[float32], least *lane.Min[int32], most *lane.Max[float32]) {
	v := table[at[t.Global.X]]
	if v%2 != 0 { odd.Append(v) }
	sum.Add(float32(v))
	least.Add(v)
	most.Add(float32(v))
}`

func TestGoKernelsAsOnTheCPU(t *testing.T) {
	var table [40]int32
	for i := range table {
		table[i] = int32(i*7 - 50)
	}
	type outcome struct {
		Errors    []string
		Odd       []int32
		Needed    int
		Sum, Most float32
		Least     int32
	}
	run := func(k *weft.Kernel, room int, launches ...[]uint8) (o outcome) {
		odd, sum, least, most := lane.NewAppend(make([]int32, room)), &lane.Sum[float32]{}, &lane.Min[int32]{}, &lane.Max[float32]{}
		for _, at := range launches {
			err := k.Run(t.Context(), size(len(at)), weft.Args(table, at, odd, sum, least, most))
			if fault, found := errors.AsType[*weft.FaultError](err); found {
				return outcome{Errors: []string{fmt.Sprint(fault, fault.Kind, fault.Invocation, fault.Index, fault.Length)}}
			}
			o.Errors = append(o.Errors, fmt.Sprint(err))
		}
		if o.Needed, o.Sum, o.Least, o.Most = odd.Needed(), sum.Value(), least.Value(), most.Value(); o.Needed <= room {
			o.Odd = slices.Sorted(slices.Values(odd.Records()))
		}
		return o
	}
	onCPU, many := compile(t, goKernel(gatherKernel), weft.CPU), []uint8{1, 2, 3, 39, 5, 6, 7, 9, 11, 0, 13}
	onBothMemories(t, func(t *testing.T, gpu *vulkan.Device) {
		k := compile(t, goKernel(gatherKernel), gpu)
		for _, room := range []int{20, 9, 3, 0} {
			wantEqual(t, run(k, room, many, nil, many[:3]), run(onCPU, room, many, nil, many[:3]))
		}
		bad := append(slices.Clone(many), 200, 1, 40, 99, 1, 1, 77)
		got := run(k, 20, bad)
		wantEqual(t, got, run(onCPU, 20, bad))
		wantError(t, errors.New(got.Errors[0]), nil, "kernel.go:5: index 200 is out of range for length 40, in invocation (11, 0, 0)")
	})
}

func TestResidentBuffers(t *testing.T) {
	onBothMemories(t, func(t *testing.T, gpu *vulkan.Device) {
		ctx, b := t.Context(), must(vulkan.NewBuffer[uint8](gpu, 7))
		check(t, b.Upload(ctx, 3, []uint8{1, 2, 3}))
		check(t, b.Upload(ctx, 7, nil))
		k := compile(t, goKernel("//weft:kernel size=4\nfunc Grow(t lane.Thread, data []uint8) { data[t.Global.X] += uint8(len(data)) }"), gpu)
		check(t, k.Run(ctx, size(6), weft.Args(b)))
		wantEqual(t, download(t, b), []uint8{7, 7, 7, 8, 9, 10, 0})
		part := make([]uint8, 2)
		check(t, b.Download(ctx, 4, part))
		wantEqual(t, part, []uint8{9, 10})
		wantError(t, k.Run(ctx, size(8), vulkan.Bind("data", b)), nil, "index 7 is out of range for length 7")
		wantError(t, b.Download(ctx, 6, part), nil, "2 elements from 6 on are not within the buffer's 7")
		wantError(t, b.Upload(ctx, -1, part), nil, "not within")
	})
}

func TestLargeTransfer(t *testing.T) {
	gpu := vulkantest.Open(t)
	data := counting(8<<20 + 5) // a little more than is staged at once
	if !slices.Equal(download(t, upload(t, gpu, data)), data) {
		t.Error("the buffer came back changed")
	}
}

func TestDeviceAddresses(t *testing.T) {
	gpu := vulkantest.Open(t)
	k := compile(t, glsl(t, `#extension GL_EXT_buffer_reference : require
		layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint w[]; };
		layout(push_constant) uniform P { Words from, to; };
		void main() { to.w[gl_GlobalInvocationID.x] = 2 * from.w[gl_GlobalInvocationID.x]; }`), gpu)
	from, to := upload(t, gpu, counting(4)), must(vulkan.NewBuffer[uint32](gpu, 3))
	addresses := weft.Push(&[2]uint64{must(from.Address()) + 4, must(to.Address())})
	check(t, k.Run(t.Context(), groups(3), addresses))
	wantEqual(t, download(t, to), []uint32{2, 4, 6})
	wantRefusal(t, k.Run(t.Context(), groups(3), addresses, weft.BindAt(16, counting(4))), "in place of BindAt")
	gpu.Raw().Enabled["bufferDeviceAddress"] = false
	wantRefusal(t, errorOf(to.Address()), "needs bufferDeviceAddress")
}

func TestSubgroupSize(t *testing.T) {
	m := glsl(t, `#extension GL_KHR_shader_subgroup_arithmetic : require
		layout(local_size_x = 128) in;
		layout(binding = 0) buffer Out { uint result; };
		void main() { uint n = subgroupAdd(1u); if (gl_LocalInvocationIndex == 0) result = n; }`)
	info := vulkantest.Open(t).Info()
	for _, wanted := range slices.Compact([]int{info.MinSubgroupSize, info.MaxSubgroupSize}) {
		gpu, result := vulkantest.OpenWith(t, vulkan.Options{SubgroupSize: wanted}), []uint32{0}
		k := compile(t, m, gpu)
		check(t, k.Run(t.Context(), groups(1), weft.Bind(0, result)))
		wantEqual(t, [2]int{k.SubgroupSize(), int(result[0])}, [2]int{wanted, wanted})
		gpu.Raw().SizeControl.MaxComputeWorkgroupSubgroups = 0
		wantRefusal(t, errorOf(m.Compile(weft.Options{Device: gpu})), "maxComputeWorkgroupSubgroups")
	}
	wantRefusal(t, errorOf(vulkan.Open(vulkan.Options{Select: vulkantest.Selector(), SubgroupSize: 256})), "has no subgroups of 256")
}

func TestConcurrentUse(t *testing.T) {
	gpu := vulkantest.Open(t)
	k, shared := compile(t, glsl(t, addShader), gpu), counting(4)
	var workers sync.WaitGroup
	for worker := range uint32(6) {
		workers.Go(func() {
			for round := range uint32(5) {
				n, got := 10*worker+round, make([]uint32, 4)
				b, err := vulkan.NewBuffer[uint32](gpu, 4)
				err = errors.Join(err, k.Run(t.Context(), groups(1), weft.Set("n", n), weft.Bind(0, shared), vulkan.Bind(1, b)), b.Download(t.Context(), 0, got))
				if b.Close(); err != nil || got[3] != n+3 {
					t.Errorf("adding %d gave %v and %v", n, got, err)
				}
			}
		})
	}
	workers.Wait()
	wantEqual(t, gpu.Owners(), 1)
}
