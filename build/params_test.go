package build_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/build"
	"github.com/weft/weft/lane"
)

func TestIDs(t *testing.T) {
	b := build.New("ids", 4, 2, 3)
	ids := b.List("ids", build.Int32)
	for axis := range 3 {
		b.Append(ids, b.GlobalID(axis))
		b.Append(ids, b.LocalID(axis))
		b.Append(ids, b.GroupID(axis))
	}
	var want []int32
	for i := range int32(9 * 3 * 4) {
		x, y, z := i%9, i/9%3, i/27
		want = append(want, x, x%4, x/4, y, y%2, y/2, z, z%3, z/3)
	}
	onEachDevice(t, b, func(k *weft.Kernel) {
		got := lane.NewAppend(make([]int32, len(want)))
		if err := k.Run(t.Context(), weft.Launch{Size: []int{9, 3, 4}}, weft.Set("ids", got)); err != nil || !slices.Equal(got.Records(), want) {
			t.Errorf("%v: got %v and error %v, want %v", k.Device(), got.Records(), err, want)
		}
	})
}

// A compiler declares each parameter where it first meets it, which may be in a body that never runs.
func TestParametersOutliveTheirScope(t *testing.T) {
	b := build.New("lazy")
	var values []build.Value
	var out build.Buffer
	b.Loop(func() {
		b.Break()
		out = b.Output("out", build.Float32)
		values = append(values, b.Len(out), b.GlobalID(0), b.Const(build.Int8, -9), b.Uniform("on", build.Bool))
		for typ := build.Int8; typ <= build.Float32; typ++ {
			values = append(values, b.Uniform("größe_"+typ.String(), typ))
		}
	})
	for i, x := range values {
		if x.Type() == build.Bool {
			x = b.Select(x, b.Const(build.Int8, 1), b.Const(build.Int8, 0))
		}
		b.Store(out, b.Const(build.Uint8, float64(i)), b.Convert(build.Float32, x))
	}
	want := []float32{11, 0, -9, 1, -100, -30000, -70000, 200, 60000, 4e9, 0.25}
	onEachDevice(t, b, func(k *weft.Kernel) {
		got := make([]float32, len(want))
		args := []weft.Arg{weft.Bind("out", got), weft.Set("on", true)}
		for typ := build.Int8; typ <= build.Float32; typ++ {
			args = append(args, weft.Set("größe_"+typ.String(), want[4+typ-build.Int8]))
		}
		if run(t, k, 1, args...); !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", k.Device(), got, want)
		}
	})
}

func TestNarrowStoresLeaveTheirNeighbours(t *testing.T) {
	testNeighbours[uint8](t)
	testNeighbours[int16](t)
}

func testNeighbours[T integer](t *testing.T) {
	b := build.New("thirds")
	out, i := b.Output("out", typeOf[T]()), b.GlobalID(0)
	b.If(b.Eq(b.Rem(i, b.Const(build.Int32, 3)), b.Const(build.Int32, 0)), func() { b.Store(out, i, b.Convert(out.Type(), i)) })
	onEachDevice(t, b, func(k *weft.Kernel) {
		got := slices.Repeat([]T{99}, 80)
		want := slices.Clone(got)
		for i := 0; i < 67; i += 3 {
			want[i] = T(i)
		}
		if run(t, k, 67, weft.Bind("out", got[:67])); !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", k.Device(), got, want)
		}
	})
}

func TestListsAndReductions(t *testing.T) {
	t.Run("int32", testCollecting[int32])
	t.Run("uint32", testCollecting[uint32])
	t.Run("float32", testCollecting[float32])
}

func testCollecting[T int32 | uint32 | float32](t *testing.T) {
	b := build.New("collect")
	in := b.Load(b.Input("in", build.Int8), b.GlobalID(0))
	b.If(b.Eq(b.And(in, b.Const(build.Int8, 1)), b.Const(build.Int8, 0)), b.Return)
	b.Append(b.List("odd", build.Int8), in)
	b.Append(b.List("negative", build.Bool), b.Lt(in, b.Const(build.Int8, 0)))
	x := b.Convert(typeOf[T](), in)
	b.Reduce(b.Reduction("sum", x.Type(), build.Sum), x)
	b.Reduce(b.Reduction("least", x.Type(), build.Min), x)
	b.Reduce(b.Reduction("most", x.Type(), build.Max), x)

	inputs := make([]int8, 1001)
	var wantOdd []int8
	var wantNegative []bool
	var kept []T
	var wantSum T
	for i := range inputs {
		if inputs[i] = int8(i * i / 7); inputs[i]&1 != 0 {
			wantOdd, wantNegative, kept = append(wantOdd, inputs[i]), append(wantNegative, inputs[i] < 0), append(kept, T(inputs[i]))
			wantSum += T(inputs[i])
		}
	}
	onEachDevice(t, b, func(k *weft.Kernel) {
		odd, negative := lane.NewAppend(make([]int8, len(inputs))), lane.NewAppend(make([]bool, len(inputs)))
		sum, least, most := new(lane.Sum[T]), new(lane.Min[T]), new(lane.Max[T])
		run(t, k, len(inputs), weft.Bind("in", inputs), weft.Set("odd", odd), weft.Set("negative", negative),
			weft.Set("sum", sum), weft.Set("least", least), weft.Set("most", most))
		if !slices.Equal(odd.Records(), wantOdd) || !slices.Equal(negative.Records(), wantNegative) {
			t.Errorf("%v: the lists are %v and %v, want %v and %v", k.Device(), odd.Records(), negative.Records(), wantOdd, wantNegative)
		}
		if got, want := [...]T{sum.Value(), least.Value(), most.Value()}, [...]T{wantSum, slices.Min(kept), slices.Max(kept)}; got != want {
			t.Errorf("%v: the sum, minimum and maximum are %v, want %v", k.Device(), got, want)
		}
	})
}

func TestFaultsNameTheCall(t *testing.T) {
	// Each adds a fault, given 20 - id and a buffer of 30 elements, and returns where.
	for want, add := range map[string]func(b *build.Builder, x build.Value, buf build.Buffer) string{
		"integer division by zero, in invocation (20, 0, 0)": func(b *build.Builder, x build.Value, _ build.Buffer) string {
			place := nextLine()
			b.Div(x, x)
			return place
		},
		"integer division by zero, in invocation (0, 0, 0)": func(b *build.Builder, x build.Value, _ build.Buffer) string {
			place := nextLine()
			b.Rem(b.Convert(build.Uint8, x), b.Const(build.Uint8, 0))
			return place
		},
		"negative shift count -1, in invocation (21, 0, 0)": func(b *build.Builder, x build.Value, _ build.Buffer) string {
			place := nextLine()
			b.Shl(x, b.Convert(build.Int8, x))
			return place
		},
		"index -1 is out of range for length 30, in invocation (21, 0, 0)": func(b *build.Builder, x build.Value, buf build.Buffer) string {
			place := nextLine()
			b.Load(buf, b.Convert(build.Int16, x))
			return place
		},
		"index 255 is out of range for length 30, in invocation (21, 0, 0)": func(b *build.Builder, x build.Value, buf build.Buffer) string {
			place := nextLine()
			b.Store(buf, b.Convert(build.Uint8, x), x)
			return place
		},
	} {
		b := build.New("faulty")
		want = add(b, b.Sub(b.Const(build.Int32, 20), b.GlobalID(0)), b.Output("buf", build.Int32)) + ": " + want
		onEachDevice(t, b, func(k *weft.Kernel) {
			if err := k.Run(t.Context(), weft.Launch{Size: []int{30}}, weft.Bind("buf", make([]int32, 30))); err == nil || !strings.HasSuffix(err.Error(), want) {
				t.Errorf("%v: got %v, want %s", k.Device(), err, want)
			}
		})
	}
}

func TestBranchGuardsAFault(t *testing.T) {
	binary(t, "guarded Div", samples[int32](), samples[int32](), func(b *build.Builder, x, y build.Value) build.Value {
		result := b.Var(x)
		b.If(b.Ne(y, b.Const(build.Int32, 0)), func() { b.Set(result, b.Div(x, y)) })
		return b.Get(result)
	}, func(x, y int32) int32 {
		if y != 0 {
			return x / y
		}
		return x
	})
}

func TestNoTypeCheckerIsLinked(t *testing.T) {
	tool, err := exec.LookPath("go")
	if err != nil {
		t.Skip(err)
	}
	out, err := exec.CommandContext(t.Context(), tool, "list", "-deps", ".").Output()
	if imports := strings.Fields(string(out)); err != nil || !slices.Contains(imports, "fmt") || slices.Contains(imports, "go/types") {
		t.Errorf("the package links %v; error: %v", imports, err)
	}
}

func TestInputAndOutputMayBeOneSlice(t *testing.T) {
	b := build.New("inPlace")
	in, out, i := b.Input("in", build.Int32), b.Output("out", build.Int32), b.GlobalID(0)
	b.Range(b.Uniform("rounds", build.Int32), func(build.Value) { b.Store(out, i, b.Add(b.Load(in, i), b.Load(in, i))) })
	onEachDevice(t, b, func(k *weft.Kernel) {
		data := []int32{1, 2, 3}
		if run(t, k, len(data), weft.Args(data, data, 3)); !slices.Equal(data, []int32{8, 16, 24}) {
			t.Errorf("%v: got %v", k.Device(), data)
		}
	})
}
