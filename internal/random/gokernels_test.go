package random_test

// Random Go kernels, as weft runs them and as Go's own compiler does.

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"
	"unsafe"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/random/gocode"
	"github.com/weft/weft/internal/vulkantest"
)

var numKernels = flag.Uint64("kernels", 60, "how many Go kernels to try")

// kernelsPerBuild share the cost of starting the compiler and of linking.
const kernelsPerBuild = 250

// arguments are those of a kernel. The uniform is the first of in.
type arguments struct {
	in, out, totals reflect.Value
	words           []uint32
}

func bytesOf(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

func argumentsOf(k *gocode.Kernel) arguments {
	random, items := rand.New(rand.NewPCG(k.Seed, 3)), reflect.SliceOf(k.Item)
	a := arguments{
		in: reflect.MakeSlice(items, k.Invocations, k.Invocations), out: reflect.MakeSlice(items, k.Invocations, k.Invocations),
		totals: reflect.MakeSlice(reflect.SliceOf(k.Totals), gocode.NumTotals, gocode.NumTotals), words: make([]uint32, gocode.OwnWords*k.Invocations),
	}
	for _, v := range []reflect.Value{a.in, a.out, reflect.ValueOf(a.words), a.totals} {
		fill(v, random)
	}
	return a
}

var awkwardFloats = []float64{0, math.Copysign(0, -1), 1, 0.5, -2.5, 0.49999997, 8388609, 1e-45, 1e-310, math.MaxFloat32, math.Inf(1), math.Inf(-1), math.NaN()}

func fill(v reflect.Value, random *rand.Rand) {
	power := uint64(1) << random.IntN(64)
	bits := [...]uint64{random.Uint64N(8), random.Uint64N(8), random.Uint64N(100), -random.Uint64N(8), power, power - 1, random.Uint64(), random.Uint64()}[random.IntN(8)]
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(bits&1 == 1)
	case v.Kind() == reflect.Int:
		v.SetInt(int64(bits) % 1000)
	case v.CanInt():
		v.SetInt(int64(bits))
	case v.CanUint():
		v.SetUint(bits)
	case v.CanFloat() && random.IntN(5) == 0:
		v.SetFloat(awkwardFloats[random.IntN(len(awkwardFloats))])
	case v.CanFloat():
		v.SetFloat(10 * random.NormFloat64())
	case v.Kind() == reflect.Struct:
		for _, part := range v.Fields() {
			fill(part, random)
		}
	default:
		for i := range v.Len() {
			fill(v.Index(i), random)
		}
	}
}

// goCase is a kernel with the choices that made it.
type goCase struct {
	*gocode.Kernel
	record *choice.Tree
}

func generateGo(stream *choice.Stream) goCase {
	k := gocode.Generate(stream)
	return goCase{k, stream.Record()}
}

// compareWithGo runs a kernel on each device, and returns the first failure or nil.
func compareWithGo(driver weft.Device, k *gocode.Kernel, want goResult) *failure {
	module, err := gosource.Load("kernel.go", k.Source("kernels", ""))
	if err != nil {
		return &failure{"the front end", err}
	}
	devices := []weft.Device{weft.Interpreter, weft.CPU}
	if driver != nil && suitsGPU(k, want) {
		devices = append(devices, driver)
	}
	for _, device := range devices {
		if err := runGo(module, device, k, want); err != nil {
			return &failure{fmt.Sprint(device), err}
		}
	}
	return nil
}

// suitsGPU leaves out floats, whose bits Vulkan does not fix, and faults, of which a GPU reports only some.
func suitsGPU(k *gocode.Kernel, want goResult) bool {
	return !k.HasFloats && want.Panicked == noPanic
}

func runGo(module *weft.Module, device weft.Device, k *gocode.Kernel, want goResult) error {
	kernel, err := module.Compile(weft.Options{Device: device})
	if err != nil {
		return err
	}
	defer kernel.Close()
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	a, panicked := argumentsOf(k), noPanic
	err = kernel.Run(ctx, weft.Launch{Size: []int{k.Invocations}}, weft.Args(a.in.Index(0).Interface(), a.in.Interface(), a.out.Interface(), a.words, a.words, a.totals.Interface()))
	// Go does not say which of two panics in one statement comes first, so only the invocation counts.
	if fault, is := errors.AsType[*weft.FaultError](err); is && fault.Kind != "overflow" {
		panicked = int(fault.Invocation[0])
	} else if err != nil {
		return err
	}
	if panicked != want.Panicked {
		return errors.Join(fmt.Errorf("the first invocation to panic is %d, and in Go %d", panicked, want.Panicked), err)
	} else if panicked != noPanic {
		return nil
	}
	if !bytes.Equal(bytesOf(a.in), bytesOf(argumentsOf(k).in)) {
		return errors.New("the input has changed")
	}
	return errors.Join(sameElements("out", a.out, want.Out), sameElements("words", reflect.ValueOf(a.words), want.Words), sameElements("totals", a.totals, want.Totals))
}

// sameElements compares as text, which has neither padding nor the bits of a NaN.
func sameElements(name string, got reflect.Value, wantBytes []byte) error {
	if bytes.Equal(bytesOf(got), wantBytes) {
		return nil
	}
	want := reflect.MakeSlice(got.Type(), got.Len(), got.Len())
	copy(bytesOf(want), wantBytes)
	for i := range got.Len() {
		if got, want := fmt.Sprint(got.Index(i)), fmt.Sprint(want.Index(i)); got != want {
			return fmt.Errorf("%s[%d] is %s, and in Go %s", name, i, got, want)
		}
	}
	return nil
}

func shrinkGo(t *testing.T, driver weft.Device, c goCase, first *failure) (goCase, *failure) {
	last := first
	record := choice.Shrinker[goCase]{Generate: generateGo, Batch: 60, FirstFailure: func(list []goCase) int {
		for i, want := range askGo(t, list) {
			if f := compareWithGo(driver, list[i].Kernel, want); f != nil && f.path == first.path {
				last = f
				return i
			}
		}
		return -1
	}}.Shrink(c.record)
	return generateGo(choice.Replay(record)), last
}

func TestGoKernels(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("the oracle is 64-bit Go")
	}
	collectSeldom(t)
	var driver weft.Device
	if *withDriver {
		driver = vulkantest.Open(t)
	}
	var ran, panics, lines, cooperating, onGPU int
	for first, end := *firstSeed, *firstSeed+*numKernels; first < end && !t.Failed(); first += kernelsPerBuild {
		var cases []goCase
		for seed := first; seed < min(first+kernelsPerBuild, end); seed++ {
			cases = append(cases, generateGo(choice.New(seed)))
		}
		for i, want := range askGo(t, cases) {
			if ran, lines = ran+1, lines+bytes.Count(cases[i].Source("kernels", ""), []byte("\n")); want.Panicked != noPanic {
				panics++
			}
			if cases[i].Cooperates {
				cooperating++
			}
			if driver != nil && suitsGPU(cases[i].Kernel, want) {
				onGPU++
			}
			if f := compareWithGo(driver, cases[i].Kernel, want); f != nil {
				t.Errorf("seed %d, fails on %s: %v", first+uint64(i), f.path, f.err)
				c, f := shrinkGo(t, driver, cases[i], f)
				t.Logf("shrunk, with %d invocations, it fails with: %v\n%s", c.Invocations, f.err, c)
				break
			}
		}
	}
	t.Logf("ran %d kernels, of %d lines on average; %d panic, %d have barriers, %d ran on lavapipe", ran, lines/max(ran, 1), panics, cooperating, onGPU)
}
