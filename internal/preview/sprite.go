package preview

// The camera, and sprites: soft discs, which speed stretches into streaks.

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

const (
	focalLength = 1.4  // in heights of the picture: a view of about 40 degrees
	nearest     = 0.05 // what is nearer to the eye is not drawn
	leastRadius = 1.1  // in pixels. A smaller sprite grows fainter instead, or it would flicker.
	mostLight   = 1e4  // of one sprite, so that sums stay finite
)

type camera struct {
	eye, right, up, forward lane.Vec3
	centre                  lane.Vec2
	scale                   float32 // pixels for a length of 1 at a depth of 1
}

func newCamera(eye, target lane.Vec3, c *canvas) camera {
	forward := target.Sub(eye).Normalize()
	right := forward.Cross(lane.V3(0, 1, 0))
	if right.Length() < 1e-4 { // it looks straight up or down
		right = lane.V3(1, 0, 0)
	}
	right = right.Normalize()
	centre := lane.V2(float32(c.width), float32(c.height)).Scale(0.5)
	return camera{eye, right, right.Cross(forward), forward, centre, focalLength * float32(c.height)}
}

func (c *camera) project(p lane.Vec3) (pixel lane.Vec2, depth float32) {
	p = p.Sub(c.eye)
	depth = p.Dot(c.forward)
	return c.centre.Add(lane.V2(p.Dot(c.right), -p.Dot(c.up)).Scale(c.scale / depth)), depth
}

// sprite is a particle on the canvas.
type sprite struct {
	head, tail    lane.Vec2 // the tail is measured from the head
	radius, depth float32
	colour        lane.Vec3
	opacity       float32
	look          *fx.Look
}

// sprite reports false for a particle that cannot be seen, as is one with a NaN.
func (c *camera) sprite(position, trail lane.Vec3, colour lane.Vec4, size float32, look *fx.Look) (sprite, bool) {
	s := sprite{colour: colour.XYZ().Max(lane.Vec3{}).Min(lane.V3(mostLight, mostLight, mostLight)), look: look}
	s.head, s.depth = c.project(position)
	if end, depth := c.project(position.Sub(trail)); depth > nearest {
		s.tail = end.Sub(s.head)
	}
	radius := size / 2 * c.scale / s.depth
	s.radius = max(radius, leastRadius)
	s.opacity = min(colour.W, 1) * (radius / s.radius) * (radius / s.radius)
	sum := s.head.Dot(s.head) + s.tail.Dot(s.tail) + s.radius + s.colour.Length()
	return s, s.depth > nearest && size > 0 && s.opacity > 0 && !lane.IsNaN(sum) && !lane.IsInf(sum)
}

// span returns the pixels, out of a count, that lie within a radius of the way from a to b.
func span(a, b, radius float32, count int) (first, end int) {
	return int(lane.Clamp(min(a, b)-radius, 0, float32(count))), int(lane.Clamp(max(a, b)+radius+1, 0, float32(count)))
}

func (c *canvas) draw(s *sprite) {
	left, right := span(s.head.X, s.head.X+s.tail.X, s.radius, c.width)
	top, bottom := span(s.head.Y, s.head.Y+s.tail.Y, s.radius, c.height)
	length := s.tail.Length()
	toTail := s.tail.Scale(1 / max(length*length, 1e-6))
	taper := length / (length + s.radius)
	// An edge is never sharper than a pixel.
	steepness := 1 / max(1-s.look.Hardness, min(2/s.radius, 1))
	perArea := 1 / (s.radius * s.radius)
	for y := top; y < bottom; y++ {
		row := c.row(y)
		for x := left; x < right; x++ {
			way := lane.V2(float32(x)+0.5, float32(y)+0.5).Sub(s.head)
			along := lane.Clamp(way.Dot(toTail), 0, 1)
			way = way.Sub(s.tail.Scale(along))
			inside := 1 - way.Dot(way)*perArea
			if inside <= 0 {
				continue
			}
			inside = lane.FMin(inside*steepness, 1)
			fade := 1 - along*taper
			cover := inside * inside * inside * fade * fade * s.opacity
			if s.look.Blend == fx.Alpha {
				row[x] = row[x].Mix(s.colour, cover)
			} else {
				row[x] = row[x].Add(s.colour.Scale(cover))
			}
		}
	}
}
