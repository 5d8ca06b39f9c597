package main

// weft fx render.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/preview"
	"github.com/weft/weft/particle"
)

type effectRenderer struct {
	effectJob
	preview.Options
	startGiven bool
	seconds    float32
	rate       int
}

func fxRenderCommand() *cobra.Command {
	r := effectRenderer{Options: preview.Options{Width: 480, Height: 360, Params: map[string][]float32{}}}
	cmd := &cobra.Command{
		Use:   "render EFFECT -o OUT.gif|OUT.png",
		Short: "Draw a source or an effect file as an animated GIF or a PNG",
		Long: "Draw one emitter of an effect, with the camera and the blending that the effect asks for.\n" +
			"A sprite takes the attributes Position, Color, Size and Velocity.",
		Example: "  weft fx render examples/effects/fire.go -o fire.gif\n  weft fx render fountain.wfx --set Wind=3,0,0 --at 1.5 --size 1280x720 -o fountain.png",
		PreRunE: func(*cobra.Command, []string) error { return r.check() },
	}
	r.addSourceFlags(cmd)
	flags := cmd.Flags()
	flags.Func("size", "the `WxH` of the picture (default 480x360)", r.setSize)
	flags.Float32Var(&r.Start, "at", 0, "the `SECONDS` before the first picture (default: the effect's, or 1 for a PNG)")
	flags.Float32Var(&r.seconds, "seconds", 3, "the length of a GIF, in `SECONDS`")
	flags.IntVar(&r.rate, "fps", 25, "about `N` frames a second in a GIF, at most 50")
	flags.Uint32Var(&r.System.Seed, "seed", 0, "the seed `N` of the random numbers")
	flags.Func("set", "give a parameter a value, as `NAME=X[,Y...]`", r.setParam)
	flags.Func("executor", "run it as `machine|portable` code (default: machine code where possible)", r.setExecutor)
	flags.Func("device", "run on `cpu|vulkan` (default cpu); vulkan:N or vulkan:NAME picks one that weft devices lists", r.setEffectDevice)
	return r.bind(cmd, func(ctx context.Context, path string) ([]byte, error) {
		r.startGiven = flags.Changed("at")
		r.OnFallback = func(why error) {
			report(cmd.ErrOrStderr(), fmt.Errorf("using the portable executor, which is slower: %w", why))
		}
		return r.render(ctx, path)
	})
}

func (r *effectRenderer) setSize(text string) error {
	const longest = 8192
	width, height, _ := strings.Cut(text, "x")
	r.Width, _ = strconv.Atoi(width)
	r.Height, _ = strconv.Atoi(height)
	if min(r.Width, r.Height) < 1 || max(r.Width, r.Height) > longest {
		return fmt.Errorf("it has to be such as 640x480, with sides of 1 to %d", longest)
	}
	return nil
}

func (r *effectRenderer) setParam(text string) error {
	name, list, _ := strings.Cut(text, "=")
	r.Params[name] = nil
	for word := range strings.SplitSeq(list, ",") {
		x, err := strconv.ParseFloat(word, 32)
		if err != nil {
			return errors.New("it has to be such as Gravity=9.8 or Wind=1,0,0")
		}
		r.Params[name] = append(r.Params[name], float32(x))
	}
	return nil
}

func (r *effectRenderer) setExecutor(name string) error {
	at := slices.Index([]string{particle.MachineCode: "machine", particle.Portable: "portable"}, name)
	if at < 1 {
		return errors.New("it has to be machine or portable")
	}
	r.System.Executor = particle.Executor(at)
	return nil
}

func (r *effectRenderer) setEffectDevice(text string) error {
	if text == "interp" || r.setDevice(text) != nil {
		return errors.New("it has to be cpu or vulkan")
	}
	return nil
}

func (r *effectRenderer) format() string { return strings.ToLower(filepath.Ext(r.output)) }

func (r *effectRenderer) check() error {
	const longest = fxsettings.MaxPrewarm
	switch {
	case r.format() != ".gif" && r.format() != ".png":
		return errors.New("the output has to be a .gif or a .png file")
	case r.vulkan != nil && r.System.Executor != particle.Fastest:
		return errors.New("--executor is for the CPU, and --device names a GPU")
	case !(r.Start >= 0 && r.Start <= longest):
		return fmt.Errorf("--at has to be from 0 to %d", longest)
	case !(r.seconds > 0 && r.seconds <= longest):
		return fmt.Errorf("--seconds has to be above 0, and at most %d", longest)
	case r.rate < 1 || r.rate > 50:
		return errors.New("--fps has to be from 1 to 50")
	}
	return nil
}

func (r *effectRenderer) render(ctx context.Context, path string) ([]byte, error) {
	file, err := r.read(ctx, path)
	if err != nil {
		return nil, err
	}
	effect, err := particle.Load(file)
	if err != nil {
		return nil, err
	}
	if err := r.openDevice(); err != nil {
		return nil, err
	}
	r.System.Device = r.Device
	animated, delay := r.format() == ".gif", int(math.Round(100/float64(r.rate))) // a GIF counts hundredths
	if r.Frames, r.Interval = 1, float32(delay)/100; animated {
		r.Frames = max(int(math.Round(float64(r.seconds/r.Interval))), 1)
	}
	if !r.startGiven {
		if r.Start = effect.View().Prewarm; r.Start == 0 && !animated {
			r.Start = 1
		}
	}
	frames, err := preview.Render(ctx, effect, r.Options)
	if err != nil {
		return nil, err
	}
	if animated {
		return preview.EncodeGIF(ctx, frames, delay)
	}
	var picture bytes.Buffer
	err = png.Encode(&picture, frames[0])
	return picture.Bytes(), err
}
