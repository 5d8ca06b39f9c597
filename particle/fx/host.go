package fx

// What the compiler knows by name, for Go that runs uncompiled. The compiler never sees
// this file: it reads the other two, and has its own declarations for what is here.

import (
	"embed"

	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
)

//go:embed effect.go context.go
var source embed.FS

func init() { lanehook.EffectSource = source }

type uncompiled struct {
	key, draws uint32
	killed     bool
}

// Random draws a number that is at least 0 and below 1, uniformly. Compiled, it depends only on the
// seed, the particle, the step and the place of the call. Uncompiled, the count of calls stands for the place.
func (c *Context) Random() float32 {
	c.uncompiled.draws++
	return vm.Draw(c.uncompiled.key, c.uncompiled.draws-1)
}

// Kill removes the particle at the end of the step. The function goes on.
func (c *Context) Kill() { c.uncompiled.killed = true }

// Reset is for a test that calls Spawn or Update itself. It forgets Kill, and starts other random numbers for each key.
func (c *Context) Reset(key uint32) { c.uncompiled = uncompiled{key: key} }

// Killed tells such a test whether Kill was called.
func (c *Context) Killed() bool { return c.uncompiled.killed }

// At returns the value at t. A NaN counts as the place of the first key.
func (c Curve) At(t float32) float32 {
	from := c[0]
	for _, to := range c[1:] {
		if !(to.At <= lane.FMax(c[0].At, t)) {
			return between(from.Value, to.Value, to.At-from.At, lane.FMax(from.At, t)-from.At)
		}
		from = to
	}
	return from.Value
}

// At returns the colour at t. A NaN counts as the place of the first stop.
func (g Gradient) At(t float32) lane.Vec4 {
	from := &g[0]
	for i := 1; i < len(g); i++ {
		to := &g[i]
		if !(to.At <= lane.FMax(g[0].At, t)) {
			a, b, width, way := from.Color, to.Color, to.At-from.At, lane.FMax(from.At, t)-from.At
			return lane.V4(between(a.X, b.X, width, way), between(a.Y, b.Y, width, way), between(a.Z, b.Z, width, way), between(a.W, b.W, width, way))
		}
		from = to
	}
	return from.Color
}

func between(from, to, width, way float32) float32 { return from + float32(way*((to-from)/width)) }
