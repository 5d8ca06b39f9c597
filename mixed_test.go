package weft_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

var (
	mixedFirst = flag.Uint64("mixed-first", 0, "the first seed of TestMixedFeatures")
	mixedCount = flag.Uint64("mixed-count", 6, "how many shaders TestMixedFeatures tries")
)

// mixedInvocations is enough for several of the widest chunks.
const mixedInvocations = 200

// mixedArgs returns the arguments of a mixedShader, and all the memory that it may write.
func mixedArgs(t *testing.T, invocations int, strays bool) (args []weft.Arg, written map[string][]byte) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(size int) []byte {
		data := make([]byte, size, size+64) // so that a small one starts at a multiple of 8 too
		for i := range data {
			data[i] = byte(random.Uint64()) &^ byte(i%2*0x40) // which is no part of a NaN
		}
		return data
	}
	written = map[string][]byte{}
	output := func(name string, size int) []byte {
		written[name] = noise(size)
		return written[name]
	}
	image := func(format weft.Format, width, height int, data []byte) *weft.Image {
		return &weft.Image{Format: format, Width: width, Height: height, Data: data}
	}
	const inAt, ownAt, totalsAt = 0x1000, 0x7_ffff_ff00, 0x2000
	inputs := [][]byte{noise(4*invocations + 64), noise(4*invocations + 72), noise(4*invocations + 64)}
	if strays {
		inputs[1], inputs[2] = nil, noise(22)
	}
	for i, data := range inputs {
		args = append(args, weft.Bind(0, data).Element(i))
	}
	texels := output("texels", 16*invocations)
	for i := range 2 {
		own, totals := output(fmt.Sprint("own", i), 16*invocations), output(fmt.Sprint("totals", i), 32)
		args = append(args, weft.Bind(1, own).Element(i), weft.BindAt(ownAt+uint64(i)<<32, own), weft.Bind(8, totals).Element(i),
			weft.BindImage(4, image(weft.R32UI, 4, invocations, [][]byte{texels, own}[i])).Element(i))
	}
	levels, err := image(weft.RGBA8, 7, 5, noise(140)).Mipmapped()
	if err != nil {
		t.Fatal(err)
	}
	textures := []*weft.Image{image(weft.R8, 1, 1, noise(1)), image(weft.RG16F, 3, 2, noise(24)), levels}
	samplers := []weft.Sampler{{}, {Mag: weft.Linear, WrapX: weft.ClampToBorder}, {Min: weft.Linear, Mip: weft.Linear, WrapY: weft.MirroredRepeat}}
	for i, format := range []weft.Format{weft.R8, weft.RGBA16F, weft.RGBA8} {
		args = append(args, weft.BindImage(5, textures[i]).Element(i), weft.BindSampler(5, samplers[i]).Element(i),
			weft.BindImage(6, image(format, invocations, 2, output(fmt.Sprint("colours", i), 2*invocations*format.Bytes()))).Element(i))
	}
	return append(args, weft.Bind(2, texels), weft.BindImage(3, image(weft.R32UI, 4, invocations, texels)),
		weft.BindImage(7, image(weft.R64UI, 3, 1, output("peaks", 24))), weft.Bind(9, output("results", 8*invocations)),
		weft.BindImage(10, image(weft.RG8UI, 5, 1, noise(10))), weft.BindAt(inAt, inputs[0][:64]), weft.BindAt(totalsAt, written["totals0"]),
		weft.Set("inAt", inAt), weft.Set("ownAt", uint64(ownAt)), weft.Set("totalsAt", totalsAt), weft.Set("k", 3)), written
}

// runMixed returns the memory afterwards, and the fault if there was one.
func runMixed(t *testing.T, code []byte, options weft.Options, size int, strays bool) (written map[string][]byte, fault string) {
	module, err := weft.Load(code)
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := module.Compile(options)
	if err != nil {
		t.Fatalf("%+v: %v", options, err)
	}
	defer kernel.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	groups := mixedInvocations / size
	args, written := mixedArgs(t, groups*size, strays)
	err = kernel.Run(ctx, weft.Launch{Groups: []int{groups}}, args...)
	if _, isFault := errors.AsType[*weft.FaultError](err); isFault {
		return written, err.Error()
	} else if err != nil {
		t.Fatalf("%+v: %v", options, err)
	}
	return written, ""
}

func TestMixedFeatures(t *testing.T) {
	for seed := *mixedFirst; seed < *mixedFirst+*mixedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			floats, strays := seed%3 != 0, seed%2 != 0
			source, size := mixedShader(seed, floats, strays)
			defer func() {
				if t.Failed() && testing.Verbose() {
					t.Log(source)
				}
			}()
			code := spirvtest.Stage(t, "comp", source, "--target-env", "vulkan1.3", "-g")
			want, wantFault := runMixed(t, code, weft.Options{Device: weft.Interpreter, CheckBounds: true}, size, strays)
			if wantFault != "" && !strays {
				t.Errorf("the shader stays in bounds, but: %s", wantFault)
			}
			compare := func(way string, code []byte, options weft.Options) {
				got, fault := runMixed(t, code, options, size, strays)
				if options.CheckBounds && fault != wantFault {
					t.Errorf("%s: the fault is %q, want %q", way, fault, wantFault)
				}
				if fault != "" {
					return
				}
				for name := range want {
					if !bytes.Equal(got[name], want[name]) {
						t.Errorf("%s: %s differs from the interpreter's", way, name)
					}
				}
			}
			if wantFault != "" { // which may have ended the run early
				want, _ = runMixed(t, code, weft.Options{Device: weft.Interpreter}, size, strays)
			}
			compare("machine code", code, weft.Options{})
			compare("checked", code, weft.Options{CheckBounds: true})
			if !floats {
				compare("fast math", code, weft.Options{Math: weft.Fast})
			}
			if strays { // what is out of bounds has no value to a SPIR-V optimizer
				return
			}
			optimized, err := weft.Optimize(code, weft.OptimizeOptions{PreserveBindings: true})
			if err != nil {
				t.Fatal(err)
			}
			spirvtest.Validate(t, optimized.Binary)
			compare("optimized", optimized.Binary, weft.Options{Device: weft.Interpreter})
			compare("optimized machine code", optimized.Binary, weft.Options{})
		})
	}
}
