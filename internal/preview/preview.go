// Package preview draws a particle effect by itself, as its author's hints ask.
//
// Sprites are blended from back to front in linear light, which may be far brighter than
// white. A glow and a film's response then bring that onto a screen.
package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle"
	"github.com/weft/weft/particle/fx"
)

// Options say which pictures to take.
type Options struct {
	System        particle.Options // without a fixed step
	Width, Height int
	Start         float32 // the seconds before the first frame
	Frames        int
	Interval      float32              // the seconds from one frame to the next
	Params        map[string][]float32 // of the emitter
	OnFallback    func(why error)      // if not nil, hears once of an effect that cannot be machine code
}

const (
	maxPixels   = 1 << 28 // of all frames together
	longestStep = 1.0 / 50
	defaultSize = 0.05 // of the sprites of an effect that has no attribute Size
)

// Render runs one emitter of an effect at the origin, and returns the frames.
func Render(ctx context.Context, effect *particle.Effect, o Options) ([]*image.RGBA, error) {
	if pixels := float64(o.Width) * float64(o.Height) * float64(o.Frames); pixels > maxPixels {
		return nil, fmt.Errorf("%d frames of %dx%d are more than %d pixels: ask for fewer or smaller ones", o.Frames, o.Width, o.Height, maxPixels)
	}
	view := effect.View()
	if view.Eye == view.Target {
		seen := bounds{lane.V3(-1, -1, -1), lane.V3(1, 1, 1)}
		if err := play(ctx, effect, o, seen.include); err != nil {
			return nil, err
		}
		view.Eye, view.Target = seen.camera()
		o.OnFallback = nil
	}
	s, film := scene{canvas: newCanvas(o.Width, o.Height), view: view}, newFilm()
	var frames []*image.RGBA
	err := play(ctx, effect, o, func(system *particle.System) {
		s.draw(ctx, system)
		frames = append(frames, film.develop(s.canvas))
	})
	return frames, cmp.Or(err, ctx.Err())
}

// play runs the effect from its start, and calls visit at the time of each frame.
func play(ctx context.Context, effect *particle.Effect, o Options, visit func(*particle.System)) error {
	o.System.FixedStep = o.Interval / float32(math.Ceil(float64(o.Interval)/longestStep-1e-3))
	system, err := particle.NewSystem(o.System)
	if err != nil {
		return err
	}
	defer system.Close()
	pool, err := start(system, effect, o.Params)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(slices.Collect(system.Pools()), func(p *particle.Pool) bool { return len(p.Attribute(fxsettings.Position)) > 1 }) {
		return errors.New("the effect has no attribute Position that is a vector, so there is nothing to draw")
	}
	if why := pool.Fallback(); why != nil && o.OnFallback != nil {
		o.OnFallback(why)
	}
	wait := max(o.Start, o.System.FixedStep)
	for range o.Frames {
		if err := pool.Prewarm(ctx, wait); err != nil {
			return err
		}
		visit(system)
		wait = o.Interval
	}
	return nil
}

func start(system *particle.System, effect *particle.Effect, params map[string][]float32) (*particle.Pool, error) {
	pool, err := system.Add(effect, 0)
	if err != nil {
		return nil, err
	}
	emitter, err := pool.NewEmitter(lane.Vec3{})
	for name, value := range params {
		if err == nil {
			err = emitter.Set(name, value...)
		}
	}
	return pool, err
}

type scene struct {
	canvas  *canvas
	view    fx.View
	sprites []sprite
}

// lanes are those of an attribute, which may be fewer than are asked for.
type lanes [][]float32

func (l lanes) at(particle int, otherwise lane.Vec4) lane.Vec4 {
	v := [...]float32{otherwise.X, otherwise.Y, otherwise.Z, otherwise.W}
	for i, column := range l {
		v[i] = column[particle]
	}
	return lane.V4(v[0], v[1], v[2], v[3])
}

// draw leaves the canvas unfinished if ctx ends.
func (s *scene) draw(ctx context.Context, system *particle.System) {
	c, view := s.canvas, &s.view
	camera, ordered := newCamera(view.Eye, view.Target, c), false
	s.sprites = s.sprites[:0]
	for pool := range system.Pools() {
		look := pool.Look()
		ordered = ordered || look.Blend != fx.Additive
		position, velocity := lanes(pool.Attribute(fxsettings.Position)), lanes(pool.Attribute(fxsettings.Velocity))
		colour, size := lanes(pool.Attribute("Color")), lanes(pool.Attribute("Size"))
		for i := 0; len(position) > 1 && i < pool.Len(); i++ {
			trail := velocity.at(i, lane.Vec4{}).XYZ().Scale(min(look.Streak, pool.Ages()[i]))
			if sprite, seen := camera.sprite(position.at(i, lane.Vec4{}).XYZ(), trail,
				colour.at(i, lane.V4(1, 1, 1, 1)), size.at(i, lane.Vec4{X: defaultSize}).X, &look); seen {
				s.sprites = append(s.sprites, sprite)
			}
		}
	}
	if ordered {
		slices.SortFunc(s.sprites, func(a, b sprite) int { return cmp.Compare(b.depth, a.depth) })
	}
	c.clear(view.Zenith, view.Horizon)
	for i := range s.sprites {
		if i%256 == 0 && ctx.Err() != nil {
			return
		}
		c.draw(&s.sprites[i])
	}
	c.glow(view.Glow)
}

// bounds is a box around particles.
type bounds struct{ low, high lane.Vec3 }

func (b *bounds) include(system *particle.System) {
	for pool := range system.Pools() {
		position := lanes(pool.Attribute(fxsettings.Position))
		for i := range pool.Len() {
			if p := position.at(i, lane.Vec4{}).XYZ(); p.Length() < 1e9 {
				b.low, b.high = b.low.Min(p), b.high.Max(p)
			}
		}
	}
}

// camera sees the box from the front, and a little from above.
func (b *bounds) camera() (eye, target lane.Vec3) {
	target, size := b.low.Mix(b.high, 0.5), b.high.Sub(b.low)
	return target.Add(lane.V3(0, 0.2, 1).Scale(focalLength*max(size.X, size.Y) + size.Z/2)), target
}
