package vulkan_test

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/vulkantest"
	"github.com/weft/weft/vulkan"
	"github.com/weft/weft/vulkan/internal/vk"
)

func TestChoosingADevice(t *testing.T) {
	infos := []vulkan.Info{
		{Index: 0, Name: "llvmpipe", Kind: vulkan.Software, MemoryBytes: 64},
		{Index: 1, Name: "Small 1650", Kind: vulkan.Discrete, MemoryBytes: 4},
		{Index: 2, Name: "Onboard 0", Kind: vulkan.Integrated, MemoryBytes: 32},
		{Index: 3, Name: "Large 4090", Kind: vulkan.Discrete, MemoryBytes: 24},
	}
	for selector, want := range map[string]int{"": 3, "0": 0, "2": 2, "integrated": 2, "Software": 0, "SMALL": 1, "1650": 1, "l": 3} {
		if got := must(vulkan.Candidates(infos, selector))[0].Index; got != want {
			t.Errorf("%q selects %d, not %d", selector, got, want)
		}
	}
	for _, selector := range []string{"4", "-1", "virtual", "absent"} {
		wantError(t, errorOf(vulkan.Candidates(infos, selector)), vulkan.ErrUnavailable, "the machine has 0: llvmpipe (software); 1: Small")
	}
	info := vulkantest.Open(t).Info()
	wantEqual(t, must(vulkan.Devices())[info.Index], info)
}

func TestNoLoader(t *testing.T) {
	defer func(usual []string) { vk.Libraries = usual }(vk.Libraries)
	vk.Libraries = []string{filepath.Join(t.TempDir(), "absent")}
	wantError(t, errorOf(vulkan.Open(vulkan.Options{})), vulkan.ErrUnavailable, "Vulkan loader")
	wantError(t, errorOf(vulkan.Devices()), vulkan.ErrUnavailable, "Vulkan loader")
}

func TestNoDriverOrLayer(t *testing.T) {
	vulkantest.Open(t)
	t.Setenv("VK_LAYER_PATH", t.TempDir())
	wantRefusal(t, errorOf(vulkan.Open(vulkan.Options{Validate: func(string) {}})), "VK_LAYER_KHRONOS_validation is not installed")
	t.Setenv("VK_DRIVER_FILES", filepath.Join(t.TempDir(), "absent.json"))
	wantError(t, errorOf(vulkan.Open(vulkan.Options{})), vulkan.ErrUnavailable, "no driver is installed")
}

// Without this, a layer that says nothing would prove nothing.
func TestTheLayerSeesAMissingBarrier(t *testing.T) {
	var heard atomic.Bool
	raw := vulkantest.OpenWith(t, vulkan.Options{Validate: func(message string) {
		if strings.Contains(message, "WRITE-AFTER-WRITE") {
			heard.Store(true)
		}
	}}).Raw()
	scope := raw.NewScope()
	defer scope.Clear()
	buffer, needs, err := scope.CreateBuffer(16, vk.BufferUsageTransferDst)
	check(t, err)
	check(t, raw.BindBufferMemory(buffer, must(scope.Allocate(needs.Size, uint32(bits.TrailingZeros32(needs.MemoryTypeBits)), 0))))
	r := must(scope.CreateRecorder())
	check(t, r.Begin())
	r.ZeroBuffer(buffer, 0, 16)
	r.ZeroBuffer(buffer, 0, 16)
	wantEqual(t, heard.Load(), true)
}

func TestMissingFeatures(t *testing.T) {
	gpu := vulkantest.Open(t)
	m := glsl(t, `#extension GL_EXT_shader_explicit_arithmetic_types : require
		#extension GL_EXT_shader_atomic_int64 : require
		#extension GL_EXT_shader_atomic_float : require
		#extension GL_EXT_null_initializer : require
		#extension GL_KHR_shader_subgroup_arithmetic : require
		#extension GL_EXT_shader_subgroup_extended_types_int16 : require
		layout(binding = 0) buffer B { double d; uint64_t n; float f; uint16_t h; };
		shared uint64_t count = {};
		void main() { d = 0.5; atomicAdd(count, 3ul); n = count; atomicAdd(f, 2.0); h = subgroupAdd(uint16_t(7)); }`)
	type block struct {
		D    float64
		N    uint64
		F    float32
		H, _ uint16
	}
	got := make([]block, 1)
	check(t, compile(t, m, gpu).Run(t.Context(), groups(1), weft.Bind(0, got)))
	wantEqual(t, fmt.Sprint(got), "[{0.5 3 2 7 0}]")
	for _, feature := range []string{"shaderFloat64", "storageBuffer16BitAccess", "shaderSharedInt64Atomics", "shaderBufferFloat32AtomicAdd",
		"VK_EXT_shader_atomic_float", "shaderZeroInitializeWorkgroupMemory", "shaderSubgroupExtendedTypes", "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"} {
		gpu.Raw().Enabled[feature] = false
		wantRefusal(t, errorOf(m.Compile(weft.Options{Device: gpu})), "needs "+feature+", which")
		gpu.Raw().Enabled[feature] = true
	}
	wantRefusal(t, errorOf(m.Compile(weft.Options{Device: gpu, CheckBounds: true})), "cannot check the bounds")
	vendors := glsl(t, "#extension GL_NV_shader_sm_builtins : require\n"+
		"layout(binding = 0) buffer B { uint n; }; void main() { n = gl_SMCountNV; }")
	wantRefusal(t, errorOf(vendors.Compile(weft.Options{Device: gpu})), `the capability "ShaderSMBuiltinsNV" is not supported`)
	wantEqual(t, gpu.Owners() <= 1, true)
}

func TestNeedsNameWhatExists(t *testing.T) {
	var known []string
	for _, g := range vk.FeatureGroups {
		known = append(append(known, g.Extension), strings.Fields(g.Members)...)
	}
	for _, need := range vulkan.Needs() {
		for name := range strings.FieldsSeq(need[0]) {
			if e := spv.KindCapability.EnumerantNamed(name); !strings.HasPrefix(name, "SPV_") && (e == nil || spv.Capability(e.Value).String() != name) {
				t.Errorf("no capability is printed as %s", name)
			}
		}
		for name := range strings.FieldsSeq(need[1]) {
			if !strings.HasPrefix(name, "VK_SUBGROUP_") && !slices.Contains(known, name) {
				t.Errorf("%s is never enabled", name)
			}
		}
	}
}

func TestExceededLimits(t *testing.T) {
	gpu := vulkantest.Open(t)
	m := glsl(t, `layout(local_size_x = 4, local_size_y = 3) in;
		layout(push_constant) uniform P { layout(offset = 16) mat2x3 n; };
		layout(binding = 0) buffer A { float a[]; };
		layout(set = 1, binding = 0) uniform U { float u[2]; };
		shared float s[10];
		void main() { s[gl_LocalInvocationID.x] = n[1].z; barrier(); a[0] = s[1] + u[1]; }`)
	l := &gpu.Raw().Limits
	for _, c := range []struct {
		limit  *uint32
		enough uint32
		name   string
	}{
		{&l.MaxComputeWorkGroupSize[1], 3, "maxComputeWorkGroupSize"}, {&l.MaxComputeWorkGroupInvocations, 12, "maxComputeWorkGroupInvocations"},
		{&l.MaxComputeSharedMemorySize, 40, "maxComputeSharedMemorySize"}, {&l.MaxPushConstantsSize, 44, "maxPushConstantsSize"},
		{&l.MaxBoundDescriptorSets, 2, "maxBoundDescriptorSets"}, {&l.MaxUniformBufferRange, 20, "maxUniformBufferRange"},
		{&l.MaxPerStageDescriptorStorageBuffers, 1, "maxPerStageDescriptorStorageBuffers"}, {&l.MaxPerStageResources, 2, "maxPerStageResources"},
	} {
		*c.limit = c.enough - 1
		wantRefusal(t, errorOf(m.Compile(weft.Options{Device: gpu})), c.name)
		*c.limit = c.enough
	}
	k, a := compile(t, m, gpu), make([]float32, 3)
	run := func() error {
		return k.Run(t.Context(), groups(1), weft.Bind(0, a), weft.Set("n", [6]float32{5: 2}), weft.Bind(0, []float32{4: 3, 99: 0}).InSet(1))
	}
	check(t, run())
	wantEqual(t, a[0], 5)
	l.MaxStorageBufferRange = 8
	wantRefusal(t, run(), `binding 0 ("A"): 12 bytes in a storage buffer are more than the 8 that`)

	gpu.Raw().Allocations.MaxMemoryAllocationSize = 1 << 30
	wantRefusal(t, errorOf(vulkan.NewBuffer[uint8](gpu, math.MaxInt)), "maxMemoryAllocationSize")
	l.MaxMemoryAllocationCount = 1
	wantError(t, errorOf(vulkan.NewBuffer[uint8](gpu, 1)), nil, "maxMemoryAllocationCount")
}

func TestMisuse(t *testing.T) {
	ctx, m := t.Context(), goKernel(pickKernel)
	for _, none := range []*vulkan.Device{nil, {}} {
		wantError(t, errorOf(m.Compile(weft.Options{Device: none})), nil, "was not opened")
		wantError(t, errorOf(vulkan.NewBuffer[uint32](none, 1)), nil, "was not opened")
		wantEqual(t, none.Info(), vulkan.Info{})
		none.Close()
	}
	for _, none := range []*vulkan.Buffer[uint32]{nil, {}} {
		wantError(t, none.Upload(ctx, 0, nil), nil, "was not made")
		wantError(t, errorOf(none.Address()), nil, "was not made")
		none.Close()
	}
	gpu := vulkantest.Open(t)
	wantError(t, errorOf(vulkan.NewBuffer[struct{ P [1]*int }](gpu, 1)), nil, "cannot hold")
	wantError(t, errorOf(vulkan.NewBuffer[struct{}](gpu, 1)), nil, "cannot hold")
	wantError(t, errorOf(vulkan.NewBuffer[uint8](gpu, -1)), nil, "cannot have -1 elements")

	k, open, closed := compile(t, glsl(t, addShader), gpu), upload(t, gpu, counting(4)), upload(t, gpu, counting(4))
	run := func(b *vulkan.Buffer[uint32]) error {
		return k.Run(ctx, groups(1), weft.Set("n", 1), vulkan.Bind(0, b), vulkan.Bind(1, open))
	}
	closed.Close()
	closed.Close()
	wantError(t, run(closed), nil, `binding 0 ("A"): the buffer or image on the device is closed`)
	wantError(t, run(nil), nil, "args[1] is empty")
	wantError(t, closed.Upload(ctx, 0, nil), nil, "is closed")
	gpu.Close()
	gpu.Close()
	wantEqual(t, gpu.Owners(), -1)
	for _, err := range []error{run(open), open.Upload(ctx, 0, nil), errorOf(m.Compile(weft.Options{Device: gpu})), errorOf(vulkan.NewBuffer[uint32](gpu, 1))} {
		wantError(t, err, nil, "the Vulkan device is closed")
	}
	k.Close()
	open.Close()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never:", what)
		}
	}
}

func TestAForgottenKernelIsFreed(t *testing.T) {
	gpu := vulkantest.Open(t)
	compile(t, glsl(t, addShader), gpu)
	eventually(t, "the kernel is freed", func() bool { runtime.GC(); return gpu.Owners() == 0 })
}

func onSubmit(t *testing.T, do func()) {
	intercept(t, func(command string, call func() vk.Result) vk.Result {
		if command == "vkQueueSubmit" {
			do()
		}
		return call()
	})
}

func TestCancellingEndsOnlyTheWait(t *testing.T) {
	gpu := vulkantest.Open(t)
	k, a, b := compile(t, glsl(t, addShader), gpu), upload(t, gpu, counting(4)), make([]uint32, 4)
	ctx, cancel := context.WithCancel(t.Context())
	var finished atomic.Bool
	intercept(t, func(command string, call func() vk.Result) vk.Result {
		if command == "vkWaitForFences" && !finished.Load() {
			cancel()
			time.Sleep(time.Millisecond)
			return vk.Timeout
		}
		return call()
	})
	wantError(t, k.Run(ctx, groups(1), weft.Set("n", 1), vulkan.Bind(0, a), weft.Bind(1, b)), context.Canceled, "")
	k.Close()
	a.Close()
	gpu.Close()
	wantEqual(t, gpu.Owners(), 2)
	finished.Store(true)
	eventually(t, "the device is destroyed", func() bool { return gpu.Owners() == -1 })
	wantEqual(t, b, make([]uint32, 4))
}

func TestClosingDuringRuns(t *testing.T) {
	gpu := vulkantest.Open(t)
	k, a := compile(t, glsl(t, addShader), gpu), upload(t, gpu, counting(4))
	var workers sync.WaitGroup
	var runs atomic.Int32
	for range 3 {
		workers.Go(func() {
			for {
				b := make([]uint32, 4)
				if err := k.Run(t.Context(), groups(1), weft.Set("n", 1), vulkan.Bind(0, a), weft.Bind(1, b)); err != nil {
					wantError(t, err, nil, "is closed")
					return
				}
				if wantEqual(t, b[3], 4); runs.Add(1) == 10 {
					a.Close()
					gpu.Close()
				}
			}
		})
	}
	workers.Wait()
	wantEqual(t, gpu.Owners(), -1)
}

func TestLostDevice(t *testing.T) {
	for _, failing := range []string{"vkQueueSubmit", "vkWaitForFences"} {
		gpu := vulkantest.Open(t)
		k, b := compile(t, glsl(t, addShader), gpu), counting(4)
		intercept(t, func(command string, call func() vk.Result) vk.Result {
			if command != failing {
				return call()
			}
			for failing == "vkWaitForFences" && call() == vk.Timeout {
				runtime.Gosched() // the real device is not lost, and has to finish
			}
			return vk.ErrorDeviceLost
		})
		run := func() error { return k.Run(t.Context(), groups(1), weft.Set("n", 1), weft.Bind(0, b), weft.Bind(1, b)) }
		wantError(t, run(), vulkan.ErrLost, "has to be opened again")
		vk.Intercept.Store(nil)
		wantError(t, run(), vulkan.ErrLost, "lost")
		wantError(t, errorOf(vulkan.NewBuffer[uint32](gpu, 1)), vulkan.ErrLost, "lost")
		wantEqual(t, b, counting(4))
		gpu.Close()
		wantEqual(t, gpu.Owners(), -1)
	}
}

// Each call that can run out of memory does so in turn. The layer reports what is then left behind.
func TestEveryCallMayFail(t *testing.T) {
	gpu := vulkantest.Open(t)
	gpu.SeparateMemory()
	m := glsl(t, `layout(binding = 0, r32ui) uniform uimage2D to; layout(binding = 1) uniform usampler2D from;
		layout(binding = 2) buffer B { uint n; };
		void main() { imageStore(to, ivec2(0), texelFetch(from, ivec2(0), 0) + n); }`)
	shape := weft.Image{Format: weft.R32UI, Width: 1, Height: 2}
	work := func() error {
		k, err := m.Compile(weft.Options{Device: gpu})
		if err != nil {
			return err
		}
		defer k.Close()
		from, err := vulkan.NewImage(gpu, shape)
		if err != nil {
			return err
		}
		defer from.Close()
		var batch vulkan.Batch
		to := must(weft.NewImage(shape))
		check(t, batch.Add(k, groups(1), weft.BindImage(0, to), vulkan.BindImage(1, from), weft.BindSampler(1, weft.Sampler{}), weft.Bind(2, []uint32{7})))
		if err = batch.Run(t.Context()); err == nil {
			wantEqual(t, to.Data[0], 7)
		}
		return err
	}
	var left atomic.Int32
	intercept(t, func(command string, call func() vk.Result) vk.Result {
		if !strings.HasPrefix(command, "vkReset") && left.Add(-1) == 0 {
			return vk.ErrorOutOfDeviceMemory
		}
		return call()
	})
	for failing := int32(1); ; failing++ {
		left.Store(failing)
		err := work()
		if left.Swap(0) > 0 {
			check(t, err)
			wantEqual(t, failing > 20, true)
			break
		}
		wantError(t, err, nil, "the device is out of memory")
		eventually(t, "all is freed", func() bool { return gpu.Owners() == 0 })
	}
}
