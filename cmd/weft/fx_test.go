package main

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/vulkantest"
)

// dot is one red sprite that hides a green one behind it, and moves to the right.
const dot = `package e

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

type P struct {
	Position lane.Vec3
	Color    lane.Vec4
	Size     float32
}

var Dot = fx.Effect[P, struct{ Speed float32 }]{
	Update: update, Emission: fx.Emission{Burst: 1, Interval: 0.1, Duration: 0.15}, Look: fx.Look{Blend: fx.Alpha, Hardness: 1},
	View: fx.View{Eye: lane.V3(0, 0, 5.6), Zenith: lane.V3(0, 0, 9), Horizon: lane.V3(0, 0, 9), Prewarm: 0.2},
}

func update(c *fx.Context, p *P, in struct{ Speed float32 }) {
	p.Position, p.Color, p.Size = lane.V3(in.Speed*c.Time, 1, 0), lane.V4(9, 0, 0, 1), 1
	if c.Time-c.Age > 0.05 {
		p.Position.Z, p.Color = -0.1, lane.V4(0, 9, 0, 1)
	}
}
`

func inEffectScratch(t *testing.T) {
	t.Helper()
	fireworks := read(t, "../../examples/effects/fireworks.go")
	t.Chdir(t.TempDir())
	if err := os.Mkdir("show", 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, "show/fireworks.go", fireworks)
	write(t, "dot.go", []byte(dot))
}

func TestFxListsAssemblesAndOptimizes(t *testing.T) {
	inEffectScratch(t)
	succeed(t, "fx build show/fireworks.go --direct -o direct.wfx")
	listing := succeed(t, "fx dis direct.wfx")
	for _, want := range []string{"effect Fireworks ;", "instructions", "setting on-death stars", "effect glitter"} {
		if !strings.Contains(listing, want) {
			t.Errorf("the listing lacks %q", want)
		}
	}
	write(t, "listing.txt", []byte(listing))
	succeed(t, "fx asm listing.txt -o again.wfx")
	wantFile(t, "again.wfx", read(t, "direct.wfx"))

	status, _, note := command(t.Context(), "fx opt direct.wfx -o small.wfx")
	before, _ := fxfile.Size(read(t, "direct.wfx"))
	after, err := fxfile.Size(read(t, "small.wfx"))
	if status != exitOK || err != nil || after.Instructions >= before.Instructions || !strings.Contains(note, "instructions") {
		t.Errorf("status %d, %v, from %v to %v: %s", status, err, before, after, note)
	}
	succeed(t, "fx render show/fireworks.go --size 48x36 --at 4 -o source.png")
	succeed(t, "fx render small.wfx --size 48x36 --at 4 --executor portable -o file.png")
	wantFile(t, "file.png", read(t, "source.png"))
	if succeed(t, "fx render small.wfx --size 48x36 --at 4 --seed 1 -o file.png"); bytes.Equal(read(t, "file.png"), read(t, "source.png")) {
		t.Error("the seed changes nothing")
	}
}

func TestFxRenderDrawsFromBackToFront(t *testing.T) {
	inEffectScratch(t)
	// The camera shows 10 pixels for each unit, so the dot is 10 wide, and 10 above the middle.
	wantDot := func(picture image.Image, x int) {
		t.Helper()
		for at, wantRed := range map[image.Point]bool{{x, 10}: true, {x - 3, 10}: true, {x - 7, 10}: false, {x + 6, 10}: false, {x, 30}: false} {
			if r, g, b, _ := picture.At(at.X, at.Y).RGBA(); (r > 0xe000) != wantRed || (b > 0xe000) == wantRed || g > 0x1000 {
				t.Errorf("the pixel at %v is %v", at, picture.At(at.X, at.Y))
			}
		}
	}
	succeed(t, "fx render dot.go --size 80x40 -o dot.png")
	still, err := png.Decode(bytes.NewReader(read(t, "dot.png")))
	if err != nil {
		t.Fatal(err)
	}
	wantDot(still, 40)
	succeed(t, "fx render dot.go --size 80x40 --set Speed=2 --at 0.5 --fps 2 --seconds 1.5 -o dot.gif")
	animation, err := gif.DecodeAll(bytes.NewReader(read(t, "dot.gif")))
	if err != nil || len(animation.Image) != 3 || animation.Delay[0] != 50 {
		t.Fatalf("%v, %+v", err, animation)
	}
	for i, frame := range animation.Image {
		wantDot(frame, 50+10*i)
	}
}

func TestFxRendersOnVulkan(t *testing.T) {
	device := fmt.Sprint(" --device vulkan:", vulkantest.Open(t).Info().Index)
	inEffectScratch(t)
	const render = "fx render dot.go --size 80x40 --set Speed=2 --fps 2 --seconds 1.5"
	succeed(t, render+" -o cpu.gif --device cpu")
	succeed(t, render+" -o gpu.gif"+device)
	wantFile(t, "gpu.gif", read(t, "cpu.gif"))
	fail(t, render+" -o out.gif --device vulkan:absent", exitFailed, "absent")
	fail(t, render+" -o out.gif --device interp", exitUsage, "cpu or vulkan")
	fail(t, render+" -o out.gif --executor portable"+device, exitUsage, "--executor is for the CPU")
}

func TestFxRefuses(t *testing.T) {
	inEffectScratch(t)
	succeed(t, "fx build dot.go -o dot.wfx")
	file, listing := read(t, "dot.wfx"), succeed(t, "fx dis dot.wfx")
	write(t, "cut.wfx", file[:len(file)-1])
	for name, setting := range map[string]string{"unknown": "look.wobble 1", "range": "view.glow 2", "cycle": "on-death Dot 1", "short": "view.eye 1"} {
		write(t, name, []byte(strings.Replace(listing, "setting ", "setting "+setting+"\nsetting ", 1)))
	}
	write(t, "show/fireworks.go", []byte(strings.Replace(dot, "c.Time-c.Age", "c.Tim", 1)))
	write(t, "blind", []byte("effect blind\n"))
	succeed(t, "fx asm blind -o blind.wfx")
	for line, want := range map[string]string{
		"build show/fireworks.go -o out":                         "fireworks.go:21:7: c.Tim undefined",
		"build dot.go --entry Dash -o out":                       "there is no effect Dash, only Dot",
		"build dot.wfx -o out":                                   "has to be a .go file",
		"dis cut.wfx -o out":                                     "damaged",
		"dis dot.wfx --direct":                                   "for Go source",
		"opt dot.go -o out":                                      "dot.go: ",
		"asm dot.wfx -o out":                                     "an effect file already",
		"asm unknown -o out":                                     "does not know it",
		"asm range -o out":                                       "view.glow is 2, and must be at most 1",
		"asm cycle -o out":                                       "not among the effects after it",
		"asm short -o out":                                       "has 1 values, and takes 3",
		"render missing.wfx -o out.png":                          "missing.wfx: ",
		"render blind.wfx -o out.png":                            "nothing to draw",
		"render dot.wfx --set Sped=1 -o out.png":                 `no parameter "Sped"`,
		"render dot.wfx --size 8000x8000 --seconds 9 -o out.gif": "ask for fewer or smaller",
	} {
		fail(t, "fx "+line, exitFailed, want)
	}
	for line, want := range map[string]string{
		"":                                     "name one of",
		"draw":                                 "unknown command",
		"build dot.go":                         "name the output",
		"build dot.go -o dot.go":               "cannot be a .go file",
		"render dot.go -o out":                 ".gif or a .png",
		"render dot.go --size 0x9 -o out.png":  "such as 640x480",
		"render dot.go --at NaN -o out.png":    "--at has to be",
		"render dot.go --set Speed -o out.png": "such as Gravity",
		"render dot.go --executor= -o out.png": "machine or portable",
	} {
		fail(t, "fx "+line, exitUsage, want)
	}
	for _, name := range []string{"out", "out.png", "out.gif"} {
		if _, err := os.Stat(name); err == nil {
			t.Errorf("%s was written", name)
		}
	}
}
