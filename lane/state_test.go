package lane_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/lane"
)

func TestAtomics(t *testing.T) {
	swapIf := func(expected int32) func(*int32, int32) int32 {
		return func(p *int32, v int32) int32 { return lane.AtomicCompareExchange(p, expected, v) }
	}
	for i, c := range []struct {
		op   func(*int32, int32) int32
		want int32
	}{
		{lane.AtomicAdd[int32], 2}, {lane.AtomicMin[int32], -4}, {lane.AtomicMax[int32], 6},
		{lane.AtomicAnd[int32], 4}, {lane.AtomicOr[int32], -2}, {lane.AtomicXor[int32], -6},
		{lane.AtomicExchange[int32], -4}, {swapIf(6), -4}, {swapIf(5), 6},
	} {
		var x int32
		lane.AtomicStore(&x, 6)
		if old := c.op(&x, -4); old != 6 || lane.AtomicLoad(&x) != c.want {
			t.Errorf("case %d returned %d and left %d, not 6 and %d", i, old, x, c.want)
		}
	}
	unsigned := uint32(6)
	if lane.AtomicMax(&unsigned, 1<<31); unsigned != 1<<31 {
		t.Errorf("an unsigned maximum left %d", unsigned)
	}
}

func wantReductions[T int32 | uint32 | float32](t *testing.T, values []T, want [3]T) {
	t.Helper()
	var sum lane.Sum[T]
	var least lane.Min[T]
	var greatest lane.Max[T]
	for _, v := range values {
		sum.Add(v)
		least.Add(v)
		greatest.Add(v)
	}
	if got := [3]T{sum.Value(), least.Value(), greatest.Value()}; got != want {
		t.Errorf("%v gave %v, not %v", values, got, want)
	}
}

func TestReductions(t *testing.T) {
	infinity := float32(math.Inf(1))
	wantReductions(t, nil, [3]int32{0, math.MaxInt32, math.MinInt32})
	wantReductions(t, nil, [3]uint32{0, math.MaxUint32, 0})
	wantReductions(t, nil, [3]float32{0, infinity, -infinity})
	wantReductions(t, []int32{-3, -9, 5}, [3]int32{-7, -9, 5})
	wantReductions(t, []uint32{math.MaxUint32, 3}, [3]uint32{2, 3, math.MaxUint32})
	wantReductions(t, []float32{1e30, 1, -1e30}, [3]float32{1, -1e30, 1e30})
}

func TestSumIsRoundedAfterEachRun(t *testing.T) {
	var sum lane.Sum[float32]
	for _, values := range [][]float32{{1 << 24, 1}, {1}} {
		grid := lane.Grid{Size: lane.ID{X: len(values)}}
		if err := lane.Run(t.Context(), grid, func(t lane.Thread) { sum.Add(values[t.Global.X]) }, &sum); err != nil {
			t.Fatal(err)
		}
	}
	if sum.Value() != 1<<24 {
		t.Errorf("got %f", sum.Value())
	}
}

func TestHooks(t *testing.T) {
	a, least := lane.NewAppend(make([]uint16, 3, 9)), new(lane.Min[int32])
	var records lanehook.Append
	var reduction lanehook.Reduction
	if n := testing.AllocsPerRun(10, func() {
		records, _ = lanehook.AppendOf(a)
		reduction, _ = lanehook.ReductionOf(least)
	}); n != 0 {
		t.Errorf("%g allocations", n)
	}
	if len(records.Data) != 6 || records.Elem != reflect.TypeFor[uint16]() {
		t.Errorf("the append buffer is %+v", records)
	}
	if reduction.Kind != collect.SMin || *reduction.Bits != math.MaxInt32 {
		t.Errorf("the reduction is %+v", reduction)
	}
	records.Data[0], records.Data[1], *records.Needed, *reduction.Bits = 1, 1, 1, 5
	if !slices.Equal(a.Records(), []uint16{257}) || least.Value() != 5 {
		t.Errorf("got %v and %v", a.Records(), least.Value())
	}
	if inside, ok := lanehook.ReductionOf((*lane.Sum[float32])(nil)); !ok || inside.Bits != nil {
		t.Errorf("a nil sum is %+v", inside)
	}
	if _, ok := lanehook.AppendOf(least); ok {
		t.Error("a reduction opens as an append buffer")
	}
}

func TestCompiledFilesImportOnlyBits(t *testing.T) {
	for _, name := range []string{"scalar.go", "vec2.go", "vec3.go", "vec4.go", "matrix.go", "noise.go", "random.go"} {
		text, err := fs.ReadFile(lanehook.Source, name)
		if err != nil {
			t.Fatal(err)
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			if spec.Path.Value != `"math/bits"` {
				t.Errorf("%s imports %s", name, spec.Path.Value)
			}
		}
	}
}
