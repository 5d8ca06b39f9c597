package vulkan_test

import (
	"errors"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/vulkantest"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/vulkan"
)

func TestBatchRunsInOrder(t *testing.T) {
	onBothMemories(t, func(t *testing.T, gpu *vulkan.Device) {
		k, host, resident := compile(t, glsl(t, addShader), gpu), counting(4), must(vulkan.NewBuffer[uint32](gpu, 4))
		var batch vulkan.Batch
		check(t, batch.Run(t.Context()))
		for _, rounds := range []int{1, 80} { // the second outgrows the pools
			for range rounds {
				check(t, batch.Add(k, groups(1), weft.Set("n", 1), weft.Bind(0, host), vulkan.Bind(1, resident)))
				check(t, batch.Add(k, groups(0), weft.Set("n", 5), weft.Bind(0, host), weft.Bind(1, host)))
				check(t, batch.Add(k, groups(1), weft.Set("n", 9), vulkan.Bind(0, resident), weft.Bind(1, host)))
			}
			start := time.Now()
			check(t, batch.Run(t.Context()))
			elapsed, total := time.Since(start), time.Duration(0)
			for _, took := range batch.Times() {
				total += took
			}
			if len(batch.Times()) != 3*rounds || total <= 0 || total > elapsed {
				t.Errorf("%d times add up to %v, of %v", len(batch.Times()), total, elapsed)
			}
		}
		wantEqual(t, host, []uint32{810, 811, 812, 813})
	})
}

const pickKernel = `
//weft:kernel size=4
func Pick(t lane.Thread, data []uint32, picked *lane.Append[uint32], total *lane.Sum[uint32]) {
	picked.Append(data[t.Global.X])
	total.Add(data[t.Global.X])
}`

func TestIndirectDispatch(t *testing.T) {
	gpu := vulkantest.Open(t)
	add, pick := compile(t, glsl(t, addShader), gpu), compile(t, goKernel(pickKernel), gpu)
	counts, picked, total := must(vulkan.NewBuffer[uint32](gpu, 4)), lane.NewAppend(make([]uint32, 20)), &lane.Sum[uint32]{}
	var batch vulkan.Batch
	check(t, batch.Add(add, groups(1), weft.Set("n", 1), weft.Bind(0, []uint32{7, 2, 0, 0}), vulkan.Bind(1, counts)))
	check(t, batch.AddIndirect(pick, counts, 1, weft.Args(counting(20), picked, total)))
	check(t, batch.Run(t.Context()))
	wantEqual(t, [2]int{picked.Needed(), int(total.Value())}, [2]int{12, 66})
	wantError(t, batch.AddIndirect(pick, counts, 2), nil, "not within the buffer's 4")
	wantError(t, batch.AddIndirect(pick, nil, 0), nil, "not within the buffer's 0")
}

func TestBatchErrors(t *testing.T) {
	gpu, other := vulkantest.Open(t), vulkantest.Open(t)
	m, data, total := goKernel(pickKernel), counting(4), &lane.Sum[uint32]{}
	k, fresh := compile(t, m, gpu), func() weft.Arg { return weft.Args(data, lane.NewAppend(make([]uint32, 9)), total) }
	var batch vulkan.Batch
	check(t, batch.Add(k, size(4), fresh()))
	wantError(t, batch.Add(compile(t, m, weft.CPU), size(4), fresh()), nil, "a batch is for a Vulkan device")
	wantError(t, batch.Add(compile(t, m, other), size(4), fresh()), nil, "another device")
	wantError(t, batch.AddIndirect(k, upload(t, other, data), 0, fresh()), nil, "another device")
	wantError(t, batch.Add(k, size(4), weft.Args(upload(t, other, data), lane.NewAppend(data), total)), nil, "another device")
	wantError(t, batch.Add(k, size(4)), nil, "is not given")
	check(t, batch.Add(k, size(5), fresh()))
	check(t, batch.Add(k, size(4), fresh()))
	err := batch.Run(t.Context())
	if _, isFault := errors.AsType[*weft.FaultError](err); !isFault || total.Value() != 18 {
		t.Errorf("the error is %v, and the total %d", err, total.Value())
	}
	wantError(t, err, nil, "dispatch 1 of the batch: kernel.go:5: index 4 is out of range")

	twice := fresh()
	check(t, errors.Join(batch.Add(k, size(4), twice), batch.Add(k, size(4), twice)))
	wantRefusal(t, batch.Run(t.Context()), "only one dispatch of a batch may append")

	check(t, batch.Add(k, size(4), fresh()))
	batch.Reset()
	check(t, batch.Run(t.Context()))
	wantEqual(t, total.Value(), 18)

	check(t, batch.Add(k, size(4), fresh()))
	k.Close()
	wantError(t, batch.Run(t.Context()), nil, "the kernel is closed")
}

// frame returns a function that runs a batch of three dispatches.
func frame(t testing.TB, gpu *vulkan.Device) func() {
	add, pick := compile(t, glsl(t, addShader), gpu), compile(t, goKernel(pickKernel), gpu)
	a, b, picked := upload(t, gpu, counting(4)), upload(t, gpu, counting(4)), lane.NewAppend(make([]uint32, 4))
	pickArgs, batch := weft.Args(b, picked, &lane.Sum[uint32]{}), &vulkan.Batch{}
	return func() {
		picked.Reset()
		check(t, batch.Add(add, groups(1), weft.Set("n", 1), vulkan.Bind(0, a), vulkan.Bind(1, b)))
		check(t, batch.Add(add, groups(1), weft.Set("n", 2), vulkan.Bind(0, b), vulkan.Bind(1, a)))
		check(t, batch.Add(pick, groups(1), pickArgs))
		check(t, batch.Run(t.Context()))
	}
}

func TestWarmBatchAllocatesNothing(t *testing.T) {
	onBothMemories(t, func(t *testing.T, gpu *vulkan.Device) {
		wantEqual(t, testing.AllocsPerRun(20, frame(t, gpu)), 0)
	})
}

func BenchmarkBatch(b *testing.B) {
	gpu, err := vulkan.Open(vulkan.Options{Select: vulkantest.Selector()})
	if err != nil {
		b.Skip(err)
	}
	defer gpu.Close()
	run := frame(b, gpu)
	for b.ReportAllocs(); b.Loop(); {
		run()
	}
}
