package vulkanize_test

import (
	"bytes"
	_ "embed"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/vulkanize"
	"github.com/weft/weft/lane"
)

//go:embed kernels_test.go
var kernelText []byte

var compileKernels = sync.OnceValues(func() (*gofront.Program, error) {
	return gofront.Compile(&gofront.Source{Package: gofront.Package{Path: "p", Files: []gofront.File{{Name: "kernels.go", Text: kernelText}}}})
})

func kernels(t *testing.T) *gokernel.Module {
	t.Helper()
	program, err := compileKernels()
	if err != nil {
		t.Fatal(err)
	}
	return program.Module
}

func series[T any](n int, at func(i int) T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = at(i)
	}
	return list
}

func oddAt(i int) odd {
	return odd{i%3 == 0, int16(-300 * i), lane.V3(float32(i), 2, 3), -1000 * i, [3]uint8{uint8(i), uint8(200 + i), 77}}
}

func gatherArgs(in ...float32) func() []any {
	return func() []any {
		return []any{in, lane.NewAppend(make([]hit, len(in))), lane.NewAppend(make([]uint8, 5)),
			new(lane.Sum[float32]), new(lane.Min[float32]), new(lane.Max[float32]), new(lane.Sum[uint32]), new(lane.Min[int32]), new(lane.Max[uint32])}
	}
}

var negativeZero, nan = math.Float32frombits(1 << 31), float32(math.NaN())

type launchCase struct {
	name   string
	kernel any
	size   [3]uint32
	args   func() []any // shared memory comes last, and is left out
}

var launches = []launchCase{
	{"integers", integers, [3]uint32{22, 22, 1}, func() []any {
		return []any{series(22, func(i int) int32 { return int32(edges[i]) }), make([][10]int32, 22*22)}
	}},
	{"layouts", layouts, [3]uint32{13, 1, 1}, func() []any {
		return []any{oddAt(3), series(15, oddAt), make([]odd, 15),
			series(15, func(i int) [3]uint8 { return oddAt(i).Bytes }), series(15, func(i int) int16 { return oddAt(i).Small })}
	}},
	{"wholePixels", wholePixels, [3]uint32{5, 1, 1}, func() []any { return []any{make([]struct{ R, G, B, A uint8 }, 9)} }},
	{"tables", tables, [3]uint32{5, 3, 2}, func() []any {
		return []any{[40]float32(series(40, func(i int) float32 { return float32(i) / 4 })), make([]float32, 40)}
	}},
	{"cooperate", cooperate, [3]uint32{41, 1, 1}, func() []any {
		return []any{series(41, func(i int) uint32 { return uint32(i * i * 37) }), make([]uint32, 48)}
	}},
	{"gather", gather, [3]uint32{70, 1, 1}, gatherArgs(series(70, func(i int) float32 { return float32(i*7%23 - 11) })...)},
	{"gather", gather, [3]uint32{3, 1, 1}, gatherArgs(0, negativeZero, 0)},
	{"gather", gather, [3]uint32{3, 1, 1}, gatherArgs(-3, -1, -2)},
	{"gather", gather, [3]uint32{4, 1, 1}, gatherArgs(-1, nan, 2, -5)},
	{"search", search, [3]uint32{4, 1, 1}, func() []any { return []any{[]int32{3, 7, 0, 0, 0, 7}, make([]int, 5)} }},
	{"searchTogether", searchTogether, [3]uint32{3, 1, 1}, func() []any { return []any{[]int32{3, 7, 0, 0, 7, 0, 0, 0, 7}, make([]int, 8)} }},
	{"floats", floats, [3]uint32{8, 8, 1}, func() []any {
		return []any{[]float32{0, negativeZero, 1, -1, -2, 3, 0.5, -2.5}, make([][4]float32, 64)}
	}},
}

// runGo runs a kernel uncompiled.
func runGo(t *testing.T, s shader, c launchCase) []any {
	args, kernel := c.args(), reflect.ValueOf(c.kernel)
	in := make([]reflect.Value, kernel.Type().NumIn())
	var state []lane.State
	for i := 1; i < len(in); i++ {
		if i <= len(args) {
			in[i] = reflect.ValueOf(args[i-1])
		} else {
			in[i] = reflect.New(kernel.Type().In(i).Elem())
		}
		if s, is := in[i].Interface().(lane.State); is {
			state = append(state, s)
		}
	}
	id := func(n [3]uint32) lane.ID { return lane.ID{X: int(n[0]), Y: int(n[1]), Z: int(n[2])} }
	err := lane.Run(t.Context(), lane.Grid{Size: id(c.size), Group: id(s.Size), Barriers: s.WholeGroups}, func(thread lane.Thread) {
		kernel.Call(append([]reflect.Value{reflect.ValueOf(thread)}, in[1:]...))
	}, state...)
	if err != nil {
		t.Fatal(err)
	}
	return args
}

// outcome spells the arguments out, which tells the zeros apart and no NaN from another. Records are sorted.
func outcome(args []any) (lines []string) {
	for _, arg := range args {
		v := reflect.ValueOf(arg)
		if value := v.MethodByName("Value"); value.IsValid() {
			v = value.Call(nil)[0]
		}
		if records := v.MethodByName("Records"); records.IsValid() {
			list := records.Call(nil)[0]
			sorted := slices.Sorted(slices.Values(series(list.Len(), func(i int) string { return fmt.Sprint(list.Index(i)) })))
			lines = append(lines, fmt.Sprint(sorted, v.MethodByName("Needed").Call(nil)[0]))
		} else {
			lines = append(lines, fmt.Sprint(v))
		}
	}
	return lines
}

func TestShadersMatchGo(t *testing.T) {
	for _, c := range launches {
		t.Run(c.name, func(t *testing.T) {
			s := build(t, kernels(t), c.name, false)
			s.validate(t)
			build(t, kernels(t), c.name, true).validate(t)
			if got := s.code(t).Capabilities; !slices.Equal(got, []spv.Capability{spv.CapabilityShader}) {
				t.Errorf("it needs %v", got)
			}
			want := outcome(runGo(t, s, c))
			for name, on := range devices {
				t.Run(name, func(t *testing.T) {
					args := c.args()
					s.mustRun(t, on, c.size, args)
					if diff := cmp.Diff(want, outcome(args)); diff != "" {
						t.Errorf("-Go +SPIR-V:\n%s", diff)
					}
				})
			}
		})
	}
}

func TestFaults(t *testing.T) {
	lineOf := func(function, text string) int {
		start := bytes.Index(kernelText, []byte("func "+function+"("))
		return 1 + bytes.Count(kernelText[:start+bytes.Index(kernelText[start:], []byte(text))], []byte("\n"))
	}
	for _, c := range []struct {
		kernel, at, want string
		in               []int32
	}{
		// Past the end the search would never find its 7.
		{"search", "for in", "index 2 is out of range for length 2, in invocation (2, 0, 0)", []int32{1, 7}},
		{"search", "for in", "index 0 is out of range for length 0, in invocation (0, 0, 0)", nil},
		{"search", "100 /", "integer division by zero, in invocation (1, 0, 0)", []int32{7, 0, 7, 7}},
		{"search", "100 /", "an int or a uint does not fit in 32 bits, in invocation (0, 0, 0)", []int32{1 << 30, 7}},
		{"searchTogether", "for in", "index 5 is out of range for length 5, in invocation (4, 0, 0)", []int32{1, 1, 1, 7, 1}},
	} {
		s := build(t, kernels(t), c.kernel, false)
		s.validate(t)
		for name, on := range devices {
			t.Run(c.kernel+"/"+name, func(t *testing.T) {
				fault := s.run(t, on, [3]uint32{200, 1, 1}, []any{c.in, make([]int, 200)})
				if want := fmt.Sprintf("kernels.go:%d: %s", lineOf(c.kernel, c.at), c.want); fault == nil || fault.Error() != want {
					t.Errorf("got %v, want %s", fault, want)
				}
			})
		}
	}
}

// Hosts are written against these numbers.
func TestLayoutNeverChanges(t *testing.T) {
	const none = vulkanize.None
	place := func(binding, offset, count int) vulkanize.Place {
		return vulkanize.Place{Binding: binding, Offset: offset, Count: count}
	}
	for name, want := range map[string]vulkanize.Layout{
		"tables": {
			Params:        []vulkanize.Place{place(none, 0, none), place(0, 172, none)},
			ArgumentBytes: 176, ArgumentBinding: 1, SizeOffset: 160, StatusBinding: 2, StatusBytes: 2056, FaultsOffset: 8,
		},
		"cooperate": {
			Params:        []vulkanize.Place{place(0, 12, none), place(1, 16, none), place(none, none, none), place(none, none, none)},
			ArgumentBytes: 20, ArgumentBinding: none, StatusBinding: 2, StatusBytes: 2056, FaultsOffset: 8, WholeGroups: true, SharedBytes: 224,
		},
		"gather": {
			Params: append([]vulkanize.Place{place(0, 12, none), place(1, 16, 8), place(2, 20, 12)},
				series(6, func(i int) vulkanize.Place { return place(3+i, none, none) })...),
			ArgumentBytes: 24, ArgumentBinding: none, StatusBinding: 9, StatusBytes: 2064, FaultsOffset: 16,
		},
	} {
		want.Files = []string{"kernels.go"}
		if diff := cmp.Diff(&want, build(t, kernels(t), name, false).Layout); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
	if kinds := []launch.FaultKind{launch.FaultIndex, launch.FaultUnsignedIndex, launch.FaultSlice, launch.FaultDivide,
		launch.FaultOverflow, launch.FaultShift, launch.FaultPanic}; !slices.Equal(kinds, []launch.FaultKind{1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("the kinds of fault are %d", kinds)
	}
}

// count counts the instructions of a shader that pass a test.
func count(t *testing.T, s shader, test func(ir.Inst) bool) (n int) {
	for f := range s.code(t).Funcs() {
		for v := range ir.Value(f.NumValues()) {
			if test(f.Inst(v)) {
				n++
			}
		}
	}
	return n
}

func TestOnlyExactMathForbidsContraction(t *testing.T) {
	mayFuse := func(in ir.Inst) bool {
		return (in.Op == ir.OpFMul || in.Op == ir.OpFAdd) && in.Flags&ir.NoContraction == 0
	}
	exact, fast := count(t, build(t, kernels(t), "floats", false), mayFuse), count(t, build(t, kernels(t), "floats", true), mayFuse)
	if exact != 0 || fast == 0 {
		t.Errorf("%d products and sums may be fused in exact math, and %d in fast", exact, fast)
	}
}

func TestWholeWordsNeedNoAtomics(t *testing.T) {
	merges := func(in ir.Inst) bool { return in.Op == ir.OpAtomicOr }
	whole, parts := count(t, build(t, kernels(t), "wholePixels", false), merges), count(t, build(t, kernels(t), "layouts", false), merges)
	if whole != 0 || parts == 0 {
		t.Errorf("whole words take %d atomics, and parts of words %d", whole, parts)
	}
}

// The CPU's devices zero shared memory themselves, so this one dirties it first.
func TestSharedMemoryIsCleared(t *testing.T) {
	c := launches[slices.IndexFunc(launches, func(c launchCase) bool { return c.name == "cooperate" })]
	s, args := build(t, kernels(t), c.name, false), c.args()
	m := s.code(t)
	f := m.Func(m.EntryPoints[0].Func)
	b, rest := &ir.Builder{Func: f, At: ir.Entry}, f.Block(ir.Entry).Insts
	f.Block(ir.Entry).Insts = nil
	for g, info := range m.Globals() {
		if of := m.Elem(info.Type); m.Storage(g) == spv.StorageClassWorkgroup {
			b.Store(f.Global(g), f.Const(m.FromLeaves(of, slices.Repeat([]ir.Leaf{{Word: 99}}, int(m.Leaves(of))))))
		}
	}
	gokernel.Barrier(b)
	f.Block(ir.Entry).Insts = append(f.Block(ir.Entry).Insts, rest...)
	s.mustRun(t, func(_ *testing.T, _ shader, d *launch.Dispatch) error { return interpret(m, d) }, c.size, args)
	if diff := cmp.Diff(outcome(runGo(t, s, c)), outcome(args)); diff != "" {
		t.Errorf("-Go +SPIR-V:\n%s", diff)
	}
}

func TestTableLongerThanAnInstruction(t *testing.T) {
	const n = 70000
	text := fmt.Sprintf(`package p
import "github.com/weft/weft/lane"
var table = [%d]uint8{%s}
//weft:kernel size=1
func look(t lane.Thread, at []uint32) { at[t.Global.X] = uint32(table[at[t.Global.X]]) }`, n, strings.Repeat("1,2,3,4,5,6,7,", n/7))
	program, err := gofront.Compile(&gofront.Source{Package: gofront.Package{Path: "p", Files: []gofront.File{{Name: "k.go", Text: []byte(text)}}}})
	if err != nil {
		t.Fatal(err)
	}
	s, at := build(t, throughStorage(t, program.Module, "look"), "look", false), []uint32{0, 40000, n - 1}
	s.validate(t)
	s.mustRun(t, runStrictly, [3]uint32{3, 1, 1}, []any{at})
	if want := []uint32{1, 40000%7 + 1, 7}; !slices.Equal(at, want) {
		t.Errorf("got %d, want %d", at, want)
	}
}
