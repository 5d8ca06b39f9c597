package gofront_test

// Go's own compiler is the oracle: each kernel in testdata/kernels runs uncompiled and compiled.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/gofront/testdata/kernels"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/lane"
)

var testKernels = sync.OnceValues(func() (*weft.Module, error) {
	source, err := gofront.FromDir(context.Background(), "testdata/kernels")
	if err != nil {
		return nil, err
	}
	program, err := gofront.Compile(source)
	if err != nil {
		return nil, err
	}
	return gokernel.Wrap(program.Module).(*weft.Module), nil
})

func onEachDevice(t *testing.T, entry string, test func(t *testing.T, k *weft.Kernel)) {
	t.Helper()
	module, err := testKernels()
	if err != nil {
		t.Fatal(err)
	}
	for name, device := range map[string]weft.Device{"interpreter": weft.Interpreter, "cpu": weft.CPU} {
		t.Run(entry+"/"+name, func(t *testing.T) {
			k, err := module.Compile(weft.Options{Entry: entry, Device: device})
			if err != nil {
				t.Fatal(err)
			}
			defer k.Close()
			test(t, k)
		})
	}
}

var (
	awkwardWords  = []uint32{0, 1, 2, 31, 32, 127, 128, 255, 256, 1 << 15, 1<<16 - 1, 1<<31 - 1, 1 << 31, 1<<32 - 2, 1<<32 - 1}
	awkwardFloats = []float64{0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 2.5, 0.49999997, 8388609, 1e-45, math.MaxFloat32, math.Inf(1), math.Inf(-1), math.NaN()}
)

func fill(v reflect.Value, r *rand.Rand) {
	word, float := r.Uint32(), r.NormFloat64()*10
	if r.IntN(3) > 0 {
		word, float = awkwardWords[r.IntN(len(awkwardWords))], awkwardFloats[r.IntN(len(awkwardFloats))]
	}
	long := uint64(word)
	if v.Type().Size() == 8 {
		long |= uint64(awkwardWords[r.IntN(len(awkwardWords))]) << 32
		if r.IntN(4) == 0 {
			long = r.Uint64()
		}
	}
	switch v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem(); v.Kind() {
	case reflect.Bool:
		v.SetBool(word&1 == 0)
	case reflect.Int:
		v.SetInt(r.Int64N(201) - 100)
	case reflect.Uint:
		v.SetUint(r.Uint64N(101))
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		v.SetInt(int64(long))
	case reflect.Float64:
		if v.SetFloat(float); r.IntN(4) == 0 {
			v.SetFloat(math.Float64frombits(long))
		}
	case reflect.Float32:
		v.SetFloat(float)
	case reflect.Struct:
		for field, part := range v.Fields() {
			if field.Name != "_" {
				fill(part, r)
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1024, 1024))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), r)
		}
	default:
		v.SetUint(long)
	}
}

// arguments makes all that follows the lane.Thread.
func arguments(kernel any, seed uint64) (all []reflect.Value, passed []any, state []lane.State) {
	r := rand.New(rand.NewPCG(seed, 0))
	for _, t := range slices.Collect(reflect.TypeOf(kernel).Ins())[1:] {
		v := reflect.New(t).Elem()
		switch t.Kind() {
		case reflect.Pointer:
			if v = reflect.New(t.Elem()); t == reflect.TypeFor[*lane.Append[kernels.Record]]() {
				v = reflect.ValueOf(lane.NewAppend(make([]kernels.Record, 64)))
			}
			state = append(state, v.Interface().(lane.State))
		default:
			fill(v, r)
		}
		if all = append(all, v); !strings.HasPrefix(t.String(), "*lane.Shared") {
			passed = append(passed, v.Interface())
		}
	}
	return all, passed, state
}

// sameBits lets NaNs differ, and looks only at what a collector shows.
var sameBits = cmp.Options{
	cmp.Exporter(func(reflect.Type) bool { return true }),
	cmp.Comparer(func(a, b float32) bool {
		return math.Float32bits(a) == math.Float32bits(b) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
	}),
	cmp.Comparer(func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
	}),
	cmp.Comparer(func(a, b lane.Float16) bool { return a == b || lane.IsNaN(a.Float32()) && lane.IsNaN(b.Float32()) }),
	cmp.Transformer("records", (*lane.Append[kernels.Record]).Records),
	cmp.Transformer("sum", (*lane.Sum[float32]).Value),
	cmp.Transformer("min", (*lane.Min[int32]).Value),
	cmp.Transformer("max", (*lane.Max[uint32]).Value),
}

// waiting lists the kernels that have barriers or subgroup operations.
var waiting = []string{"Barriers", "WideMemory", "WideAtomics", "Scans", "Shuffles"}

func TestKernelsMatchGo(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("the oracle is 64-bit Go")
	}
	for name, kernel := range map[string]any{
		"Wrapping": kernels.Wrapping, "Conversions": kernels.Conversions, "Floats": kernels.Floats, "Math": kernels.Math, "Bits": kernels.Bits,
		"Ordered": kernels.Ordered, "Lane": kernels.Lane, "LeavingLoops": kernels.LeavingLoops, "Ranges": kernels.Ranges, "Labels": kernels.Labels,
		"Switches": kernels.Switches, "Order": kernels.Order, "Records": kernels.Records, "Methods": kernels.Methods, "Pointers": kernels.Pointers,
		"Slices": kernels.Slices, "Tables": kernels.Tables, "Ids": kernels.Ids, "Barriers": kernels.Barriers, "Atomics": kernels.Atomics,
		"Collectors": kernels.Collectors, "Generics": kernels.Generics, "DeadEnds": kernels.DeadEnds,
		"WideIntegers": kernels.WideIntegers, "WideConversions": kernels.WideConversions, "Doubles": kernels.Doubles, "Exponents": kernels.Exponents,
		"WideBits": kernels.WideBits, "WideMemory": kernels.WideMemory, "Packing": kernels.Packing, "WideAtomics": kernels.WideAtomics,
		"Scans": kernels.Scans, "Shuffles": kernels.Shuffles, "Layers": kernels.Layers,
	} {
		onEachDevice(t, name, func(t *testing.T, k *weft.Kernel) {
			size := k.EntryPoint().WorkgroupSize
			grid := lane.Grid{Size: lane.ID{X: 64, Y: 1}, Group: lane.ID{X: size[0], Y: size[1]}, Barriers: slices.Contains(waiting, name)}
			if size[1] > 1 {
				grid.Size = lane.ID{X: 11, Y: 5}
			}
			for seed := range uint64(3) {
				all, want, state := arguments(kernel, seed)
				call := func(thread lane.Thread) {
					reflect.ValueOf(kernel).Call(append([]reflect.Value{reflect.ValueOf(thread)}, all...))
				}
				if err := lane.Run(t.Context(), grid, call, state...); err != nil {
					t.Fatal("uncompiled:", err)
				}
				_, got, _ := arguments(kernel, seed)
				if err := k.Run(t.Context(), weft.Launch{Size: []int{grid.Size.X, grid.Size.Y}}, weft.Args(got...)); err != nil {
					t.Fatal(err)
				}
				if !reflect.DeepEqual(want, got) && !cmp.Equal(want, got, sameBits) {
					t.Fatalf("seed %d (-Go +weft):\n%.3000s", seed, cmp.Diff(want, got, sameBits))
				}
			}
		})
	}
}

func TestIntsAreGosOrFault(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("the oracle is 64-bit Go")
	}
	onEachDevice(t, "Signed", func(t *testing.T, k *weft.Kernel) {
		testOperators(t, k, []int{0, 1, -1, 2, -7, 31, 32, 46341, 1 << 28, -1 << 28, math.MaxInt32, math.MinInt32}, func(x int) bool { return x == int(int32(x)) })
	})
	onEachDevice(t, "Unsigned", func(t *testing.T, k *weft.Kernel) {
		testOperators(t, k, []uint{0, 1, 2, 31, 32, 65535, 65536, 1 << 29, 1 << 31, math.MaxUint32}, func(x uint) bool { return x == uint(uint32(x)) })
	})
}

func testOperators[T int | uint](t *testing.T, k *weft.Kernel, values []T, fits func(T) bool) {
	t.Helper()
	inGo := func(op int, a, b T) (result string) {
		defer func() {
			if cause := recover(); cause != nil {
				result = regexp.MustCompile("divide|shift").FindString(fmt.Sprint(cause))
			}
		}()
		if x := kernels.Operator(op, a, b); fits(x) {
			return fmt.Sprint(x)
		}
		return "overflow"
	}
	for op := range kernels.Operators {
		for _, a := range values {
			for _, b := range values {
				v := []T{a, b}
				err := k.Run(t.Context(), weft.Launch{Size: []int{1}}, weft.Args(op, v))
				got := fmt.Sprint(v[0])
				if fault, is := errors.AsType[*weft.FaultError](err); is {
					got = fault.Kind
				} else if err != nil {
					t.Fatal(err)
				}
				if want := inGo(op, a, b); got != want {
					t.Errorf("operator %d of %d and %d gives %s, want %s", op, a, b, got, want)
				}
			}
		}
	}
}

func TestFaultsNameTheirLines(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("no int has more than 32 bits")
	}
	testFaults(t, "faults.go", "Faults", func(which int) weft.Arg { return weft.Args(which, 50000, make([]int, 8), []int{math.MaxInt}) })
	testFaults(t, "wide.go", "WideFaults", func(which int) weft.Arg { return weft.Args(which, int64(1<<40), make([]int, 8)) })
}

func testFaults(t *testing.T, file, entry string, args func(which int) weft.Arg) {
	t.Helper()
	text, err := os.ReadFile("testdata/kernels/" + file)
	if err != nil {
		t.Fatal(err)
	}
	marker := regexp.MustCompile(`// (\d+): (\w+)`)
	onEachDevice(t, entry, func(t *testing.T, k *weft.Kernel) {
		run := func(which int) error {
			return k.Run(t.Context(), weft.Launch{Size: []int{1}}, args(which))
		}
		if err := run(-1); err != nil {
			t.Error(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if want := marker.FindStringSubmatch(line); want != nil {
				which, _ := strconv.Atoi(want[1])
				err := run(which)
				if fault, is := errors.AsType[*weft.FaultError](err); !is || fault.Kind != want[2] || fault.Line != i+1 || !strings.HasSuffix(fault.File, file) {
					t.Errorf("case %d: %v; want a fault of kind %s at line %d", which, err, want[2], i+1)
				}
			}
		}
	})
}

func TestSubgroupsDiverge(t *testing.T) {
	onEachDevice(t, "Diverging", func(t *testing.T, k *weft.Kernel) {
		out := make([]uint32, 64*16)
		if err := k.Run(t.Context(), weft.Launch{Size: []int{60}}, weft.Args(out)); err != nil {
			t.Fatal(err)
		}
		for i := range 64 {
			if got, want := [16]uint32(out[16*i:]), kernels.DivergingResult(i%8); got != want {
				t.Fatalf("invocation %d: got %x, want %x", i, got, want)
			}
		}
	})
	out, grid := make([]uint32, 64*16), lane.Grid{Size: lane.ID{X: 64}, Group: lane.ID{X: 64}, Barriers: true}
	err := lane.Run(t.Context(), grid, func(t lane.Thread) { kernels.Diverging(t, out) })
	if err == nil || !strings.Contains(err.Error(), "invocation (1, 0, 0) did not come to") {
		t.Errorf("uncompiled: %v", err)
	}
}
