package weft_test

import (
	"errors"
	"image"
	"image/color"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/lane"
)

// goKernel compiles a source whose first line is line 2 of k.go.
func goKernel(t *testing.T, device weft.Device, source string) *weft.Kernel {
	t.Helper()
	m, err := gosource.Load("k.go", []byte("package k; import \"github.com/weft/weft/lane\"\n"+source))
	if err != nil {
		t.Fatal(err)
	}
	return compile(t, m, weft.Options{Device: device})
}

func filterKernel(t *testing.T, device weft.Device) *weft.Kernel {
	t.Helper()
	source, err := os.ReadFile("testdata/filter.go")
	if err != nil {
		t.Fatal(err)
	}
	m, err := gosource.Load("filter.go", source)
	if err != nil {
		t.Fatal(err)
	}
	return compile(t, m, weft.Options{Device: device})
}

const settingsSource = `type Settings struct {
	On    bool
	Rows  [2]int
	_     uint8
	Small int16
	Size  uint
}

//weft:kernel size=8
func Echo(t lane.Thread, gain float32, s Settings, _ int8, out []int32) {
	out[0], out[1], out[2], out[3], out[4] = int32(gain), int32(s.Rows[0]), int32(s.Rows[1]), int32(s.Small), int32(s.Size>>1)
	if s.On {
		out[5] = 1
	}
}`

type settings struct {
	On    bool
	Rows  [2]int
	_     uint8
	Small int16
	Size  uint
}

func TestGoUniforms(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		k, out := goKernel(t, device, settingsSource), make([]int32, 6)
		s := settings{On: true, Rows: [2]int{math.MinInt32, math.MaxInt32}, Small: -3, Size: math.MaxUint32}
		for name, args := range map[string][]weft.Arg{
			"in order": {weft.Args(2, s, 0, out)},
			"by name":  {weft.Bind("out", out), weft.Set("s", s), weft.Set("gain", 2.0)},
			"by field": {
				weft.Bind(0, out), weft.Set("gain", 2), weft.Set("s.On", true), weft.Set("s.Rows", s.Rows),
				weft.Set("s.Small", -3), weft.Set("s.Size", s.Size),
			},
		} {
			clear(out)
			if run(t, k, size(1), args...); !slices.Equal(out, []int32{2, math.MinInt32, math.MaxInt32, -3, math.MaxInt32, 1}) {
				t.Errorf("%s: got %v", name, out)
			}
		}
	})
}

func TestBadGoArguments(t *testing.T) {
	echo, filter := goKernel(t, weft.Interpreter, settingsSource), filterKernel(t, weft.Interpreter)
	out, in, hits := make([]int32, 6), []float32{1}, lane.NewAppend[float32](nil)
	total, first := new(lane.Sum[float32]), new(lane.Min[int32])
	twice := goKernel(t, weft.Interpreter, "//weft:kernel size=1\nfunc K(t lane.Thread, a, b *lane.Append[float32], c, d *lane.Sum[float32]) {}")
	byName := func(more ...weft.Arg) []weft.Arg {
		return append(more, weft.Bind(0, out), weft.Set("gain", 1), weft.Set("s.On", false), weft.Set("s.Small", 0))
	}
	for _, c := range []struct {
		k    *weft.Kernel
		args []weft.Arg
		want string
	}{
		{echo, []weft.Arg{weft.Args(1, out)}, "Echo takes 4 arguments, not 2: they are gain float32, s Settings, _ int8, out []int32"},
		{echo, []weft.Arg{weft.Args(true, settings{}, 0, out)}, "parameter gain float32: bool is not float32"},
		{echo, []weft.Arg{weft.Args(nil, settings{}, 0, out)}, "cannot use nil"},
		{echo, []weft.Arg{weft.Args(1, &settings{}, 0, out)}, "is not Settings"},
		{echo, []weft.Arg{weft.Args(1, [5]int{}, 0, out)}, "int is not bool"},
		{echo, []weft.Arg{weft.Args(1, settings{}, 128, out)}, "128 is not a value of type int8"},
		{echo, []weft.Arg{weft.Args(1, settings{}, 0, []uint32{})}, "parameter out []int32: uint32 is not int32"},
		{echo, []weft.Arg{weft.Args(1, settings{}, 0, 7)}, "cannot use int"},
		{echo, []weft.Arg{weft.Args(1, settings{}, 0, out), weft.Bind(0, out)}, "given twice"},
		{echo, []weft.Arg{weft.Set("gain", 1), weft.Args(1, settings{}, 0, out)}, "given twice"},
		{echo, []weft.Arg{weft.Bind("out", make([]byte, 24))}, "uint8 is not int32"},
		{echo, []weft.Arg{weft.Set("gian", 1)}, `no uniform is named "gian": the kernel has gain float32`},
		{echo, byName(weft.Set("s.Size", 0)), "parameter s.Rows is given no value"},
		{echo, byName(weft.Set("s.Size", 0), weft.Set("s.Rows", []int64{0, 1 << 31})), "s.Rows[1] is 2147483648, and"},
		{echo, byName(weft.Set("s.Size", int64(1<<32)), weft.Set("s.Rows", [2]int{})), "s.Size is 4294967296, and"},
		{filter, []weft.Arg{weft.Set("limit", 1), weft.Bind("in", in)}, "parameter hits *lane.Append[float32] is not given"},
		{filter, []weft.Arg{weft.Bind("hits", in)}, "cannot use a slice"},
		{filter, []weft.Arg{weft.Set("hit", hits)}, `no parameter is named "hit"`},
		{filter, []weft.Arg{weft.Args(1, in, lane.NewAppend[int32](nil), total, first)}, "int32 is not float32"},
		{filter, []weft.Arg{weft.Args(1, in, (*lane.Append[float32])(nil), total, first)}, "the pointer is nil"},
		{filter, []weft.Arg{weft.Args(1, in, hits, (*lane.Sum[float32])(nil), first)}, "the pointer is nil"},
		{filter, []weft.Arg{weft.Args(1, in, hits, total, new(lane.Max[int32]))}, "cannot use a *lane.Max"},
		{filter, []weft.Arg{weft.Args(1, in, hits, total, new(lane.Min[uint32]))}, "uint32 is not int32"},
		{twice, []weft.Arg{weft.Args(hits, hits, total, total)}, "parameter b *lane.Append[float32]: another parameter is given the same one"},
		{twice, []weft.Arg{weft.Args(hits, lane.NewAppend(in), total, total)}, "parameter d *lane.Sum[float32]: another"},
		{compile(t, fixture(t, "invert"), weft.Options{}), []weft.Arg{weft.Args(out)}, "a SPIR-V kernel has no order"},
	} {
		wantError(t, c.k.Run(t.Context(), size(1), c.args...), c.want)
	}
}

func TestWhatDoesNotFitIn32BitsIsRefused(t *testing.T) {
	k := goKernel(t, weft.Interpreter, "//weft:kernel size=64\nfunc K(t lane.Thread, bytes []uint8, ints []int) { ints[0] = -len(bytes) }")
	if strconv.IntSize == 32 {
		wantError(t, k.Run(t.Context(), size(1), weft.Args([]byte{}, []int{0, 0})), "does not have the layout")
		return
	}
	tooMany, ints := int64(1<<31), []int{0}
	wantError(t, k.Run(t.Context(), size(int(tooMany)), weft.Args([]byte{}, ints)), "would not fit in 32 bits")
	wantError(t, k.Run(t.Context(), groups(1, 1, int(tooMany)), weft.Args([]byte{}, ints)), "would not fit in 32 bits")
	wantError(t, k.Run(t.Context(), groups(1<<25+1), weft.Args([]byte{}, ints)), "would not fit in 32 bits")
	if testing.Short() {
		t.Skip("the rest reserves 2 GiB, though it touches none of it")
	}
	bytes := make([]byte, tooMany)
	wantError(t, k.Run(t.Context(), size(1), weft.Args(bytes, ints)), "the length is 2147483648")
	if run(t, k, size(1), weft.Args(bytes[1:], ints)); ints[0] != -math.MaxInt32 {
		t.Errorf("got %d", ints[0])
	}
}

func TestGoLaunchesAreExactWithoutBarriers(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		for _, c := range []struct {
			body   string
			launch weft.Launch
			want   int32
		}{
			{"", size(5, 3), 15}, {"", size(5), 5}, {"", size(5, 0), 0}, {"", groups(3), 24}, {"t.Barrier()", size(5, 3), 32}, {"t.Barrier()", size(5), 16},
		} {
			var count lane.Sum[int32]
			k := goKernel(t, device, "//weft:kernel size=4,2\nfunc K(t lane.Thread, n *lane.Sum[int32]) { n.Add(1); "+c.body+" }")
			if run(t, k, c.launch, weft.Set("n", &count)); count.Value() != c.want {
				t.Errorf("%q, %v: %d invocations ran, want %d", c.body, c.launch, count.Value(), c.want)
			}
		}
	})
}

func TestAppendsAndReductionsGoOnFromRunToRun(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		k, in, memory := filterKernel(t, device), []float32{1, 5, 2, 7}, make([]float32, 4)
		hits, total, first := lane.NewAppend(memory[:3]), new(lane.Sum[float32]), new(lane.Min[int32])
		args := weft.Args(2, in, hits, total, first)
		if run(t, k, size(4), args); !slices.Equal(hits.Records(), []float32{5, 7}) || total.Value() != 12 || first.Value() != 1 {
			t.Errorf("got %v, %v and %v", hits.Records(), total.Value(), first.Value())
		}
		full, _ := errors.AsType[*weft.FullError](k.Run(t.Context(), size(4), args))
		if full == nil || *full != (weft.FullError{Param: "hits", Needed: 4, Room: 3}) || hits.Needed() != 4 {
			t.Fatalf("got %v", full)
		}
		if !slices.Equal(memory, []float32{5, 7, 5, 0}) || total.Value() != 24 {
			t.Errorf("got %v and %v", memory, total.Value())
		}
	})
}

func wantFault(t *testing.T, err error, want weft.FaultError) {
	t.Helper()
	got, _ := errors.AsType[*weft.FaultError](err)
	if got == nil || got.Kind != want.Kind || got.File != want.File || got.Line != want.Line ||
		got.Invocation != want.Invocation || got.Index != want.Index || got.Length != want.Length {
		t.Errorf("got %v, as %#v, want %#v", err, got, want)
	}
}

func TestFaultsOfGoKernels(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		for statement, want := range map[string]weft.FaultError{
			"out[i] = 1":                        {Kind: "index", Invocation: [3]int64{9}, Index: 9, Length: 9},
			"out[3-i] = 1":                      {Kind: "index", Invocation: [3]int64{4}, Index: -1, Length: 9},
			"out[uint32(3-i)] = 1":              {Kind: "index", Invocation: [3]int64{4}, Index: math.MaxUint32, Length: 9},
			"out[0] = int32(len(out[i:]))":      {Kind: "slice", Invocation: [3]int64{10}, Index: 10, Length: 9},
			"out[0] = int32(7 / (i - 70))":      {Kind: "divide", Invocation: [3]int64{70}},
			"out[0] = int32(i * (1 << 25) / 7)": {Kind: "overflow", Invocation: [3]int64{64}},
			"out[0] = 1 << (5 - i)":             {Kind: "shift", Invocation: [3]int64{6}},
		} {
			k := goKernel(t, device, "//weft:kernel size=16\nfunc K(t lane.Thread, out []int32) { i := t.Global.X\n"+statement+" }")
			want.File, want.Line = "k.go", 4
			wantFault(t, k.Run(t.Context(), weft.Launch{Size: []int{100}, Threads: 1}, weft.Args(make([]int32, 9))), want)
		}
	})
}

func TestCheckBoundsOfShaders(t *testing.T) {
	m := load(t, spirvtest.Stage(t, "comp", `#version 450
#extension GL_GOOGLE_cpp_style_line_directive : require
#line 1 "k.comp"
layout(local_size_x = 8) in; layout(binding = 0) buffer A { vec3 rows[]; }; layout(binding = 1) buffer B { uint a, b; }; shared float s[6];
void main() { uint i = gl_GlobalInvocationID.x;
	s[i] = float(b);
	rows[i].y = s[0];
}`, "-g"))
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		plain, checked := compile(t, m, weft.Options{Device: device}), compile(t, m, weft.Options{Device: device, CheckBounds: true})
		for _, c := range []struct {
			rows, words int
			want        weft.FaultError
		}{
			{32, 2, weft.FaultError{Line: 3, Invocation: [3]int64{6}, Index: 6, Length: 6}},
			{32, 1, weft.FaultError{Line: 3, Index: 1, Length: 1}},
			{8, 2, weft.FaultError{Line: 4, Invocation: [3]int64{2}, Index: 2, Length: 2}},
			{9, 2, weft.FaultError{Line: 4, Invocation: [3]int64{2}, Index: 2, Length: 2}},
			{10, 2, weft.FaultError{Line: 4, Invocation: [3]int64{3}, Index: 3, Length: 2}},
		} {
			args := []weft.Arg{weft.Bind(0, make([]float32, c.rows)), weft.Bind(1, make([]uint32, c.words))}
			run(t, plain, size(8), args...)
			c.want.Kind, c.want.File = "index", "k.comp"
			wantFault(t, checked.Run(t.Context(), size(8), args...), c.want)
		}
	})
}

func TestSlicesOfBytesNeedNoAlignment(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		k := goKernel(t, device, "//weft:kernel size=8\nfunc K(t lane.Thread, b []uint8, h []uint16) { b[t.Global.X]++; h[t.Global.X]++ }")
		bytes, halves := make([]uint8, 32), make([]uint16, 32)
		run(t, k, size(19), weft.Args(bytes[1:20], halves[1:20]))
		for i := range bytes {
			if want := uint8(min(i, 1, max(20-i, 0))); bytes[i] != want || halves[i] != uint16(want) {
				t.Fatalf("got %v and %v", bytes, halves)
			}
		}
	})
}

func TestReflectionOfAGoKernel(t *testing.T) {
	entry := filterKernel(t, weft.Interpreter).EntryPoint()
	got := slices.Clone(entry.Params)
	for _, b := range entry.Bindings {
		got = append(got, strconv.Itoa(b.Binding)+" "+b.Name+" "+string(b.Kind)+" "+b.Type.Fields[0].Type.String())
	}
	for _, f := range goKernel(t, weft.Interpreter, settingsSource).EntryPoint().Push.Fields[1].Type.Fields {
		got = append(got, f.Name+" "+f.Type.String()+" "+strconv.Itoa(f.Offset))
	}
	if diff := cmp.Diff([]string{
		"limit", "in", "hits", "total", "first",
		"0 in storage buffer []float32", "1 hits append buffer []float32", "2 total sum float32", "3 first min int32",
		"On bool 0", "Rows [2]int 8", "Small int16 26", "Size uint 32",
	}, got); diff != "" || entry.Name != "Filter" || entry.WorkgroupSize != [3]int{64, 1, 1} {
		t.Error(entry, diff)
	}
}

func TestPixels(t *testing.T) {
	img := image.NewRGBA(image.Rect(-1, -1, 3, 3))
	part := func(x0, y0, x1, y1 int) *image.RGBA { return img.SubImage(image.Rect(x0, y0, x1, y1)).(*image.RGBA) }
	for _, c := range []struct {
		img           *image.RGBA
		first, pixels int
	}{{img, 0, 16}, {part(-1, 0, 3, 2), 4, 8}, {part(0, 1, 2, 2), 9, 2}} {
		pixels, err := weft.Pixels[color.RGBA](c.img)
		bytes, _ := weft.Pixels[uint8](c.img)
		if err != nil || len(pixels) != c.pixels || len(bytes) != 4*c.pixels || unsafe.Pointer(&pixels[0]) != unsafe.Pointer(&img.Pix[4*c.first]) {
			t.Errorf("%v: got %d pixels, %d bytes and %v", c.img.Rect, len(pixels), len(bytes), err)
		}
	}
	for want, bad := range map[string]*image.RGBA{
		"rows have 8 bytes, but are 16 apart": part(0, 0, 2, 2),
		"too few":                             {Pix: img.Pix[:60], Stride: 16, Rect: img.Rect},
		"multiple of 4":                       {Pix: img.Pix[1:], Stride: 4, Rect: image.Rect(0, 0, 1, 1)},
		"nil":                                 nil,
	} {
		_, err := weft.Pixels[uint32](bad)
		wantError(t, err, want)
	}
}

func TestGoOverlaps(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		k := goKernel(t, device, "//weft:kernel\nfunc K(t lane.Thread, to, from, other []int32, list *lane.Append[int32]) { copy(to, from); list.Append(other[0]) }")
		v := make([]int32, 8)
		for i, c := range []struct {
			to, from, other, list []int32
			want                  string
		}{
			{v[:2], v[2:4], v[4:6], v[6:], ""},
			{v[:2], v[:4], v[1:6], v[6:], ""},
			{v[1:4], v[:4], v[4:6], v[6:], "parameters to and from overlap"},
			{v[:2], v[2:4], v[4:7], v[6:], "parameters list and other overlap"},
		} {
			err := k.Run(t.Context(), weft.Launch{Size: []int{1}}, weft.Args(c.to, c.from, c.other, lane.NewAppend(c.list)))
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("case %d: got %v, want %q", i, err, c.want)
			}
		}
	})
}

func TestUnusedSharedMemoryRoundsUp(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device weft.Device) {
		k := goKernel(t, device, "//weft:kernel size=4\nfunc K(t lane.Thread, out []int32, _ *lane.Shared[int32]) { out[t.Global.X] = 1 }")
		out := make([]int32, 5)
		if err := k.Run(t.Context(), weft.Launch{Size: []int{1}}, weft.Args(out)); err != nil || !slices.Equal(out, []int32{1, 1, 1, 1, 0}) {
			t.Errorf("got %v, %v", out, err)
		}
	})
}
