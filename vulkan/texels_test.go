package vulkan_test

// Package texel's definitions against a driver's, which others wrote.

import (
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/imageop/imagetest"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/texel"
	"github.com/weft/weft/internal/vulkantest"
)

var imageRounds = flag.Int("image-rounds", 0, "if not 0, compare every image shader with the driver, on so many images")

const texelInvocations = 256

func publicImage(t texel.Image) *weft.Image {
	im := must(weft.NewImage(weft.Image{
		Format: weft.Format(t.Format), Width: int(t.Width), Height: int(t.Height), Depth: int(t.Depth),
		Layers: int(t.Layers), Levels: int(t.Levels), Samples: int(t.Samples),
	}))
	copy(im.Data, t.Data)
	return im
}

func publicSampler(s texel.Sampler) weft.Sampler {
	return weft.Sampler{
		Mag: weft.Filter(s.Mag), Min: weft.Filter(s.Min), Mip: weft.Filter(s.Mip),
		WrapX: weft.Wrap(s.Wrap[0]), WrapY: weft.Wrap(s.Wrap[1]), WrapZ: weft.Wrap(s.Wrap[2]),
		Border: weft.Border(s.Border), Compare: weft.Compare(s.Compare), LODBias: s.LODBias, ClampLOD: true, MinLOD: s.MinLOD, MaxLOD: s.MaxLOD,
	}
}

// eachShader gives a test the kernels of the interpreter and the driver. Drivers compile slowly, so it usually takes only some.
func eachShader(t *testing.T, shaders []imagetest.Shader, usual []string, test func(*testing.T, imagetest.Shader, [2]*weft.Kernel, *rand.Rand)) {
	gpu := vulkantest.Open(t)
	for i, shader := range shaders {
		if *imageRounds == 0 && !slices.Contains(usual, shader.Name) {
			continue
		}
		t.Run(shader.Name, func(t *testing.T) {
			m := must(weft.Load(spirvtest.GLSL(t, shader.Source)))
			kernels, random := [2]*weft.Kernel{compile(t, m, weft.Interpreter), compile(t, m, gpu)}, rand.New(rand.NewPCG(uint64(i), 9))
			for range max(*imageRounds, 1) {
				test(t, shader, kernels, random)
			}
		})
	}
}

// compareResults runs both kernels, and reports whether the driver takes the arguments. Floats may differ
// by a tolerance. A few results may be far off, since a driver may round a coordinate to the next texel or level.
func compareResults(t *testing.T, s imagetest.Shader, kernels [2]*weft.Kernel, inputs []float32, tolerance float64, outliers int, args [2][]weft.Arg) bool {
	t.Helper()
	var results [2][][4]uint32
	for i, k := range kernels {
		results[i] = make([][4]uint32, texelInvocations*len(s.Results))
		err := k.Run(t.Context(), size(texelInvocations), append(args[i], weft.Bind(1, inputs), weft.Bind(2, results[i]))...)
		if i > 0 && errors.Is(err, errors.ErrUnsupported) {
			t.Log(err)
			return false
		}
		check(t, err)
	}
	for r, expression := range s.Results {
		exact, wrong := s.View.Scalar != texel.Floats || strings.Contains(expression, "Size") || strings.Contains(expression, "Samples"), []int(nil)
		tolerance := tolerance
		if strings.Contains(expression, "Grad") { // a driver may estimate the logarithm
			tolerance *= 3
		}
		near := func(a, b uint32) bool {
			return a == b || !exact && math.Abs(float64(math.Float32frombits(a)-math.Float32frombits(b))) <= tolerance
		}
		for i := r; i < len(results[0]); i += len(s.Results) {
			if !slices.EqualFunc(results[0][i][:], results[1][i][:], near) {
				wrong = append(wrong, i)
			}
		}
		if len(wrong) > outliers {
			i := wrong[0]
			t.Errorf("%s differs in %d invocations: for %v the interpreter has %x, and the driver %x", expression, len(wrong),
				inputs[i/len(s.Results)*imagetest.InputWords:][:imagetest.InputWords], results[0][i], results[1][i])
		}
	}
	return true
}

func TestSamplingIsTheDrivers(t *testing.T) {
	usual := []string{"sampler2D", "samplerCubeArray", "sampler2DShadow"}
	eachShader(t, imagetest.Sampling(), usual, func(t *testing.T, s imagetest.Shader, kernels [2]*weft.Kernel, random *rand.Rand) {
		formats := imagetest.Formats(s.View)
		if s.Shadow {
			formats = []texel.Format{texel.D16, texel.D32F}
		}
		for range 10 {
			image, sampler := imagetest.Image(random, s.View, formats[random.IntN(len(formats))], random.IntN(4) > 0), s.Sampler(random)
			args := []weft.Arg{weft.BindImage(0, publicImage(image)), weft.BindSampler(0, publicSampler(sampler))}
			t.Logf("%v, %+v", image.Shape, sampler)
			if compareResults(t, s, kernels, imagetest.Inputs(random, texelInvocations), 0.03, texelInvocations/20, [2][]weft.Arg{args, args}) {
				return
			}
		}
		t.Error("the driver takes none of 10 images")
	})
}

func TestStorageImagesAreTheDrivers(t *testing.T) {
	usual := []string{"image3D", "iimage2D"}
	eachShader(t, imagetest.Storage(), usual, func(t *testing.T, s imagetest.Shader, kernels [2]*weft.Kernel, random *rand.Rand) {
		formats := imagetest.Formats(s.View)
		for range 10 {
			image := imagetest.Image(random, s.View, formats[random.IntN(len(formats))], false)
			targets := [2]*weft.Image{publicImage(image), publicImage(image)}
			var args [2][]weft.Arg
			for i, target := range targets {
				args[i] = []weft.Arg{weft.BindImage(0, publicImage(image)), weft.BindImage(3, target)}
			}
			t.Log(image.Shape)
			if compareResults(t, s, kernels, imagetest.Inputs(random, texelInvocations), 1e-6, 0, args) {
				compareTexels(t, image.Shape, targets[0].Data, targets[1].Data)
				return
			}
		}
		t.Error("the driver takes none of 10 images")
	})
}

// compareTexels lets a driver round the other way, to fewer than 32 bits.
func compareTexels(t *testing.T, shape texel.Shape, ours, theirs []byte) {
	t.Helper()
	a, b, info := texel.NewCursor(texel.Image{Shape: shape, Data: ours}), texel.NewCursor(texel.Image{Shape: shape, Data: theirs}), shape.Format.Info()
	step := map[texel.Kind]float64{texel.Float: 0x1p-9, texel.Ufloat: 0x1p-4, texel.SRGB: 0.01}[info.Kind]
	if info.Kind == texel.Unorm || info.Kind == texel.Snorm {
		step = math.Ldexp(2.1, -int(info.Bits[0]))
	}
	for i := range uint32(shape.LevelStart(1)) {
		x, y := a.Get(i), b.Get(i)
		if !slices.EqualFunc(x[:], y[:], func(x, y float64) bool { return math.Abs(x-y) <= step }) {
			t.Errorf("the interpreter writes %v to texel %d, and the driver %v", x, i, y)
			return
		}
	}
}
