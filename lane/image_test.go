package lane_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/stored"
	"github.com/weft/weft/internal/texel"
	"github.com/weft/weft/internal/vulkantest"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/vulkan"
)

const imageInvocations = 208

var allOnVulkan = flag.Bool("all-images", false, "run every image kernel on Vulkan too, which takes lavapipe some seconds for each")

var imageKernels = sync.OnceValues(func() (*weft.Module, error) {
	text, err := os.ReadFile("imagekernels_test.go")
	if err != nil {
		return nil, err
	}
	return gosource.Load("imagekernels_test.go", text)
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scene makes the same arguments for each way of running a kernel, and keeps them.
type scene struct {
	random *rand.Rand
	images []*weft.Image
	out    []results
}

func newScene() *scene {
	return &scene{random: rand.New(rand.NewPCG(1, 2)), out: make([]results, imageInvocations)}
}

func (s *scene) image(shape weft.Image) *weft.Image {
	im := must(weft.NewImage(shape))
	cursor := texel.NewCursor(texel.Image{Shape: texel.Shape{Format: texel.Format(im.Format)}, Data: im.Data})
	for i := range len(im.Data) / im.Format.Bytes() {
		var color [4]float64
		for k := range color {
			if color[k] = s.random.Float64(); texel.Format(im.Format).Info().Kind.Integer() {
				color[k] = color[k]*200 - 70
			}
		}
		cursor.Set(uint32(i), color)
	}
	s.images = append(s.images, im)
	return im
}

func (s *scene) numbers() (all []float64) {
	for _, r := range s.out {
		for _, x := range r {
			all = append(all, float64(x))
		}
	}
	for _, im := range s.images {
		cursor := texel.NewCursor(texel.Image{Shape: texel.Shape{Format: texel.Format(im.Format)}, Data: im.Data})
		for i := range len(im.Data) / im.Format.Bytes() {
			color := cursor.Get(uint32(i))
			all = append(all, color[:]...)
		}
	}
	return all
}

var smooth = weft.Sampler{Mag: weft.Linear, Min: weft.Linear, Mip: weft.Linear, WrapX: weft.MirroredRepeat, WrapY: weft.ClampToBorder, Border: weft.OpaqueWhite}

func texture[S lane.Shape](s *scene, shape weft.Image) *lane.Texture[S, lane.Vec4] {
	return weft.AsTexture[S, lane.Vec4](s.image(shape), smooth)
}

func storage[S lane.Shape](s *scene, shape weft.Image) *lane.Image[S, lane.Vec4] {
	return weft.AsImage[S, lane.Vec4](s.image(shape))
}

func square(format weft.Format) weft.Image { return weft.Image{Format: format, Width: 4, Height: 4} }

type imageKernel struct {
	name string
	fn   any
	args func(*scene) []any
}

var imageCases = []imageKernel{
	{"Plain", Plain, func(s *scene) []any {
		return []any{
			texture[lane.Dim1](s, weft.Image{Format: weft.R32F, Width: 8, Levels: 4}),
			texture[lane.Dim2](s, weft.Image{Format: weft.RGBA8, Width: 8, Height: 4, Levels: 3}),
			texture[lane.Dim3](s, weft.Image{Format: weft.RGBA16F, Width: 4, Height: 2, Depth: 8, Levels: 2}), s.out,
		}
	}},
	{"Layered", Layered, func(s *scene) []any {
		return []any{
			texture[lane.Dim1Array](s, weft.Image{Format: weft.RG16, Width: 8, Layers: 3, Levels: 2}),
			texture[lane.Dim2Array](s, weft.Image{Format: weft.RGBA8SRGB, Width: 8, Height: 4, Layers: 3, Levels: 2}),
			texture[lane.Cube](s, weft.Image{Format: weft.RGBA32F, Width: 4, Height: 4, Layers: 6, Levels: 2}),
			texture[lane.CubeArray](s, weft.Image{Format: weft.RGBA8, Width: 4, Height: 4, Layers: 12}), s.out,
		}
	}},
	{"Unsampled", Unsampled, func(s *scene) []any {
		return []any{
			texture[lane.Multisample](s, weft.Image{Format: weft.RGBA8, Width: 3, Height: 2, Samples: 4}),
			texture[lane.MultisampleArray](s, weft.Image{Format: weft.R32F, Width: 3, Height: 2, Layers: 4, Samples: 4}),
			texture[lane.TexelBuffer](s, weft.Image{Format: weft.RGBA16, Width: 37}), s.out,
		}
	}},
	{"Gathers", Gathers, func(s *scene) []any {
		return []any{
			texture[lane.Dim2](s, square(weft.RGBA8)),
			weft.AsTexture[lane.Dim2, [4]int32](s.image(square(weft.RGBA8I)), weft.Sampler{}),
			weft.AsTexture[lane.Dim2, uint32](s.image(square(weft.RG16UI)), weft.Sampler{WrapX: weft.ClampToEdge}),
			weft.AsTexture[lane.Dim2, float32](s.image(square(weft.D32F)), weft.Sampler{Mag: weft.Linear, Min: weft.Linear, Compare: weft.CompareLess}), s.out,
		}
	}},
	{"Stores", Stores, func(s *scene) []any {
		return []any{
			storage[lane.Dim1](s, weft.Image{Format: weft.RGBA32F, Width: 19, Levels: 2}),
			storage[lane.Dim2](s, weft.Image{Format: weft.RGBA8, Width: 11, Height: 7}),
			storage[lane.Dim3](s, weft.Image{Format: weft.RGBA16F, Width: 5, Height: 3, Depth: 2}),
			storage[lane.Cube](s, weft.Image{Format: weft.RG8, Width: 3, Height: 3, Layers: 6}),
			storage[lane.Dim1Array](s, weft.Image{Format: weft.RGBA16, Width: 5, Layers: 3}),
			storage[lane.Dim2Array](s, weft.Image{Format: weft.RGBA8Snorm, Width: 5, Height: 2, Layers: 3}),
			storage[lane.CubeArray](s, weft.Image{Format: weft.RGBA8, Width: 2, Height: 2, Layers: 12}),
			storage[lane.Multisample](s, weft.Image{Format: weft.RGBA8, Width: 3, Height: 2, Samples: 4}),
			storage[lane.MultisampleArray](s, weft.Image{Format: weft.RGBA8, Width: 3, Height: 2, Layers: 2, Samples: 4}),
			storage[lane.TexelBuffer](s, weft.Image{Format: weft.RGBA8, Width: 99}),
		}
	}},
	{"Texels", Texels, func(s *scene) []any {
		return []any{
			weft.AsImage[lane.Dim2, [4]int32](s.image(square(weft.RGBA8I))), weft.AsImage[lane.Dim2, [4]uint32](s.image(square(weft.RGBA16UI))),
			weft.AsImage[lane.Dim2, float32](s.image(square(weft.RGBA8))), weft.AsImage[lane.Dim2, uint32](s.image(square(weft.RGBA8UI))),
		}
	}},
	{"Atomics", Atomics, func(s *scene) []any {
		return []any{
			weft.AsImage[lane.Dim3, uint32](s.image(weft.Image{Format: weft.R32UI, Width: 3, Height: 2, Depth: 2})),
			weft.AsImage[lane.TexelBuffer, int32](s.image(weft.Image{Format: weft.R32I, Width: 7})),
			weft.AsImage[lane.Dim1, int32](s.image(weft.Image{Format: weft.R32I, Width: imageInvocations})), s.out,
		}
	}},
	{"Swaps", Swaps, func(s *scene) []any {
		row := func(format weft.Format) *lane.Image[lane.Dim1, float32] {
			return weft.AsImage[lane.Dim1, float32](s.image(weft.Image{Format: format, Width: imageInvocations}))
		}
		return []any{row(weft.R8), [...]*lane.Image[lane.Dim1, float32]{row(weft.R32F), row(weft.RG32F)}}
	}},
}

func (k imageKernel) uncompiled(t *testing.T, args []any) error {
	t.Helper()
	values := make([]reflect.Value, 1+len(args))
	for i, arg := range args {
		values[1+i] = reflect.ValueOf(arg)
	}
	grid := lane.Grid{Size: lane.ID{X: imageInvocations}, Group: lane.ID{X: 16}, Barriers: k.name == "Swaps" || k.name == "StraysTogether"}
	return lane.Run(t.Context(), grid, func(thread lane.Thread) {
		values[0] = reflect.ValueOf(thread)
		reflect.ValueOf(k.fn).Call(values)
	})
}

// compileFunc compiles a kernel by name. What it returns runs that.
type compileFunc func(name string) func(...weft.Arg) error

// eachDevice also takes the kernels through the form that a launcher stores.
func eachDevice(t *testing.T, test func(t *testing.T, compile compileFunc, exact bool)) {
	for _, way := range []string{"cpu", "interp", "stored", "vulkan"} {
		t.Run(way, func(t *testing.T) {
			test(t, func(name string) func(...weft.Arg) error {
				device := weft.CPU
				switch way {
				case "interp":
					device = weft.Interpreter
				case "vulkan": // lavapipe compiles each lookup for every texture and sampler that a device has seen
					device = vulkantest.Open(t)
				}
				m := must(imageKernels())
				for i, k := range gokernel.Unwrap(m).Kernels {
					if way == "stored" && k.Name == name {
						m = gokernel.Wrap(must(stored.Decode(must(stored.Encode(gokernel.Unwrap(m), i))))).(*weft.Module)
					}
				}
				kernel := must(m.Compile(weft.Options{Entry: name, Device: device}))
				t.Cleanup(kernel.Close)
				return func(args ...weft.Arg) error {
					return kernel.Run(t.Context(), weft.Launch{Size: []int{imageInvocations}}, args...)
				}
			}, way != "vulkan")
		})
	}
}

func TestImagesAsUncompiled(t *testing.T) {
	eachDevice(t, func(t *testing.T, compile compileFunc, exact bool) {
		for _, k := range imageCases {
			if !exact && !*allOnVulkan && !slices.Contains([]string{"Gathers", "Swaps"}, k.name) {
				continue
			}
			before, wanted, got := newScene(), newScene(), newScene()
			k.args(before)
			if err := errors.Join(k.uncompiled(t, k.args(wanted)), compile(k.name)(weft.Args(k.args(got)...))); err != nil {
				t.Errorf("%s: %v", k.name, err)
				continue
			}
			want := wanted.numbers()
			if reflect.DeepEqual(want, before.numbers()) {
				t.Errorf("%s does nothing", k.name)
			}
			for i, x := range got.numbers() {
				if math.Float64bits(x) != math.Float64bits(want[i]) && (exact || !(math.Abs(x-want[i]) < 0.02)) {
					t.Errorf("%s: number %d of row %d is %v, and uncompiled %v", k.name, i%len(results{}), i/len(results{}), x, want[i])
					break
				}
			}
		}
	})
}

func TestImageShadersAreValid(t *testing.T) {
	for _, k := range imageCases {
		spirvtest.Validate(t, must(must(imageKernels()).SPIRV(weft.ShaderOptions{Entry: k.name})).Binary)
	}
}

func TestTexelsOutOfRange(t *testing.T) {
	lines := strings.Split(string(must(os.ReadFile("imagekernels_test.go"))), "\n")
	check := func(t *testing.T, err error, code, cause string) {
		t.Helper()
		kernels := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "func Strays(") })
		line := 1 + kernels + slices.IndexFunc(lines[kernels:], func(line string) bool { return strings.Contains(line, code) })
		if want := fmt.Sprintf("imagekernels_test.go:%d: %s, in invocation (9, 0, 0)", line, cause); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	eachDevice(t, func(t *testing.T, compile compileFunc, _ bool) {
		run, s := compile("Strays"), newScene()
		im := weft.AsImage[lane.Dim2Array, uint32](s.image(weft.Image{Format: weft.R32UI, Width: 5, Height: 3, Layers: 2}))
		tex := texture[lane.Dim2](s, weft.Image{Format: weft.RGBA8, Width: 8, Height: 4, Levels: 3})
		for way, c := range []struct {
			code   string
			length int
		}{{"im.Load(", 5}, {"im.Store(", 3}, {"TexelPointer", 2}, {"StoreSample", 1}, {"Z: 99", 3}, {"X: by}, 1", 4}, {"tex.Size", 3}} {
			if err := run(weft.Args(way, c.length-1, im, tex, s.out)); err != nil {
				t.Errorf("%s: %v", c.code, err)
			}
			for _, by := range []int{-1, c.length} {
				args, cause := []any{way, by, im, tex, s.out}, fmt.Sprintf("index %d is out of range for length %d", by, c.length)
				check(t, run(weft.Args(args...)), c.code, cause)
				check(t, imageKernel{fn: Strays}.uncompiled(t, args), c.code, cause)
			}
		}
		row := weft.AsImage[lane.Dim1, float32](s.image(weft.Image{Format: weft.R32F, Width: 9}))
		check(t, compile("StraysTogether")(weft.Args(row)), "im.Store(t.Global", "index 9 is out of range for length 9")
	})
}

func TestImagesThatDoNotSuit(t *testing.T) {
	s := newScene()
	gathers, atomics := imageCases[3], imageCases[6]
	for _, c := range []struct {
		kernel imageKernel
		param  int
		arg    any
		want   string
	}{
		{gathers, 0, new(lane.Texture[lane.Dim2, lane.Vec4]), "make it with weft.AsImage or weft.AsTexture"},
		{gathers, 0, weft.AsTexture[lane.Dim2, lane.Vec4](nil, smooth), "the image is nil"},
		{gathers, 0, texture[lane.Dim2](s, square(weft.R8UI)), "takes texels as floats"},
		{gathers, 0, texture[lane.Dim2](s, weft.Image{Format: weft.R8, Layers: 2}), "the image has 2 layers"},
		{gathers, 0, weft.AsTexture[lane.Dim2, lane.Vec4](s.image(square(weft.R8)), weft.Sampler{MaxLOD: 1}), "ClampLOD is not set"},
		{gathers, 0, weft.AsTexture[lane.Dim2, lane.Vec4](s.image(square(weft.D16)), weft.Sampler{Compare: weft.CompareLess}), "not for Sample or Gather"},
		{gathers, 2, weft.AsTexture[lane.Dim2, uint32](s.image(square(weft.R8UI)), smooth), "filters are all nearest"},
		{gathers, 3, weft.AsTexture[lane.Dim2, float32](s.image(square(weft.D16)), smooth), "a sampler that has a comparison"},
		{atomics, 0, weft.AsImage[lane.Dim3, uint32](s.image(square(weft.R8UI))), "needs the format r32ui, and the image has r8ui"},
	} {
		args := c.kernel.args(s)
		args[c.param] = c.arg
		kernel := must(must(imageKernels()).Compile(weft.Options{Entry: c.kernel.name, Device: weft.Interpreter}))
		for _, err := range []error{c.kernel.uncompiled(t, args), kernel.Run(t.Context(), weft.Launch{Size: []int{1}}, weft.Args(args...))} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		}
	}
}

func TestWaysToGiveAnImage(t *testing.T) {
	s := newScene()
	im, tex := s.image(weft.Image{Format: weft.R32UI}), s.image(weft.Image{Format: weft.R32F, Width: 2, Levels: 2})
	last := float32(must(tex.Texel(weft.Position{Level: 1}))[0])
	rest := []weft.Arg{weft.Set("way", 5), weft.Set("by", 0), weft.Bind("out", s.out)}
	eachDevice(t, func(t *testing.T, compile compileFunc, onCPU bool) {
		if !onCPU {
			return // a device sees only the dispatch
		}
		run := compile("Strays")
		for i, args := range [][]weft.Arg{
			{weft.Args(5, 0, im, tex, s.out)},
			{weft.Args(5, 0, im, tex, s.out), weft.BindSampler("tex", smooth)},
			append([]weft.Arg{weft.BindImage(0, im), weft.BindImage("tex", tex)}, rest...),
			append([]weft.Arg{weft.Set("im", im), weft.Set("tex", weft.AsTexture[lane.Dim2, lane.Vec4](tex, smooth))}, rest...),
		} {
			if clear(s.out); run(args...) != nil || s.out[7][0] != last {
				t.Errorf("way %d: got %v and %v, want %v", i, run(args...), s.out[7][0], last)
			}
		}
		for want, args := range map[string][]weft.Arg{
			"parameter im *lane.Image[lane.Dim2Array, uint32] is given no image": append([]weft.Arg{weft.BindImage("tex", tex)}, rest...),
			"is given twice":                    {weft.Args(5, 0, im, tex, s.out), weft.BindImage("im", im)},
			"cannot use a *lane.Image":          {weft.Args(5, 0, im, weft.AsImage[lane.Dim2, lane.Vec4](tex), s.out)},
			"cannot use []uint8":                {weft.Args(5, 0, im.Data, tex, s.out)},
			"it has no texels":                  {weft.Args(5, 0, (*lane.Image[lane.Dim2Array, uint32])(nil), tex, s.out)},
			"is given a buffer":                 append([]weft.Arg{weft.Bind("im", im.Data)}, rest...),
			"but it is a storage image":         {weft.Args(5, 0, im, tex, s.out), weft.BindSampler("im", smooth)},
			"cannot use *weft.Image":            {weft.Args(5, 0, im, tex, tex)},
			"the kernel takes texels as floats": {weft.Args(5, 0, im, im, s.out)},
		} {
			if err := run(args...); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		args := imageCases[0].args(newScene())
		args[0] = tex
		if err := compile("Plain")(weft.Args(args...)); err == nil || !strings.Contains(err.Error(), "is given no sampler") {
			t.Errorf("got %v for a sampled texture without a sampler", err)
		}
	})
}

func TestImageOnTheDevice(t *testing.T) {
	device, host := vulkantest.Open(t), must(weft.NewImage(weft.Image{Format: weft.R32F, Width: 16}))
	resident := must(vulkan.NewImage(device, *host))
	kernel := must(must(imageKernels()).Compile(weft.Options{Entry: "StraysTogether", Device: device}))
	err := errors.Join(kernel.Run(t.Context(), weft.Launch{Size: []int{16}}, weft.Args(resident)), resident.Download(t.Context(), host))
	if got := must(host.Texel(weft.Position{X: 15})); err != nil || got[0] != 1 {
		t.Errorf("got %v and %v", got, err)
	}
}
