// Sampling and gathering, by the steps of Vulkan's chapter on it: project, choose
// the levels, scale to texels, wrap, read, compare, and filter.

package texel

import "github.com/weft/weft/internal/fmath"

// Lookup says where to sample or to gather. All but the offsets are floats.
type Lookup struct {
	// At has [View.PointCoordinates], and then the layer of an array or the divisor of a projection.
	At        [4]Word
	LOD       Word
	Gradients [2][3]Word // in place of LOD
	MinLOD    Word
	Reference Word
	// Offsets count texels. Only a gather may have four, one for each of its results.
	Offsets    [4][3]Word
	NumOffsets int

	Projective, HasGradients, HasMinLOD, Shadow bool
}

// filtering is a filter that may differ from one invocation to the next.
type filtering struct {
	linear bool // in some
	varies bool
	where  Word // it is linear, if it varies
}

// sampling is a lookup on its way.
type sampling struct {
	*Unit
	Lookup
	layer Word // the first of a cube
	face  cubeFace
}

func (u *Unit) begin(lookup *Lookup) sampling {
	s := sampling{Unit: u, Lookup: *lookup, layer: u.int(0)}
	n := u.View.PointCoordinates()
	if s.Shadow && u.Sampler.Compare == NoCompare {
		u.Refuse(NothingToCompare)
	}
	if s.Projective {
		for axis := range n {
			s.At[axis] = u.Div(s.At[axis], s.At[n])
		}
		if s.Shadow {
			s.Reference = u.Div(s.Reference, s.At[n])
		}
	}
	if s.Shadow && u.Format.Kind == Unorm {
		s.Reference = u.clamp(s.Reference, u.float(0), u.float(1))
	}
	if u.View.Arrayed {
		last := u.IntToFloat(u.ISub(u.arrayLength(), u.int(1)))
		s.layer = u.FloatToInt(u.clamp(u.RoundEven(s.At[n]), u.float(0), last))
	}
	if u.View.Dim == DimCube {
		s.enterCube()
	}
	return s
}

// Sample filters around a point. The result of a shadow lookup is in red.
func (u *Unit) Sample(lookup *Lookup) Color {
	s, modes := u.begin(lookup), u.Sampler
	if u.Format.Kind.Integer() && max(modes.Mag, modes.Min, modes.Mip) == Linear {
		u.Refuse(FilteredIntegers)
		modes.Mag, modes.Min, modes.Mip = Nearest, Nearest, Nearest
	}
	f := filtering{linear: max(modes.Mag, modes.Min) == Linear, varies: modes.Mag != modes.Min}
	if !f.varies && !u.Mipmapped {
		return s.filter(u.baseLevel(), f)
	}
	lod := s.levelOfDetail()
	if f.where = u.Less(u.float(0), lod); modes.Mag == Linear {
		f.where = u.LessEq(lod, u.float(0))
	}
	if !u.Mipmapped {
		return s.filter(u.baseLevel(), f)
	}
	last := u.ISub(u.Input(Levels), u.int(1))
	lod = u.clamp(lod, u.float(0), u.IntToFloat(last))
	if modes.Mip == Nearest { // a half rounds down
		return s.filter(u.levelAt(u.FloatToInt(u.Neg(u.Floor(u.Sub(u.float(0.5), lod))))), f)
	}
	return blendLevels(s, lod, last, f)
}

// blendLevels reads the second level only where it has a weight, since kernels often ask for a whole one.
// It takes a copy, so that only this path pays for the closure.
func blendLevels(s sampling, lod, last Word, f filtering) Color {
	whole := s.Floor(lod)
	number := s.FloatToInt(whole)
	first := s.filter(s.levelAt(number), f)
	return s.When(s.Less(whole, lod), first, func() Color {
		return s.mix(first, s.filter(s.levelAt(s.SMin(s.IAdd(number, s.int(1)), last)), f), s.Sub(lod, whole))
	})
}

func (s *sampling) levelOfDetail() Word {
	lod, least := s.LOD, s.Input(MinLOD)
	if s.HasGradients {
		base, longest := s.baseLevel(), s.float(0)
		for _, gradient := range s.Gradients {
			square := s.float(0)
			for axis := range s.View.Dim.Axes() {
				step := s.Mul(gradient[axis], s.IntToFloat(base.size[axis]))
				square = s.Fma(step, step, square)
			}
			longest = s.Max(longest, square)
		}
		lod = s.Mul(fmath.Log2(s.Machine, longest), s.float(0.5))
	}
	if s.HasMinLOD {
		least = s.Max(least, s.MinLOD)
	}
	return s.clamp(s.Add(lod, s.Input(LODBias)), least, s.Input(MaxLOD))
}

// filter samples one level.
func (s *sampling) filter(l level, f filtering) Color {
	axes := s.View.Dim.Axes()
	spans := s.spans(l, f, 0)
	if !f.linear {
		return s.tap(l, &spans, 0)
	}
	texels, n := s.footprint(l, &spans, f), 1<<axes
	for axis := range axes {
		n /= 2
		for i := range n {
			texels[i] = s.mix(texels[2*i], texels[2*i+1], spans[axis].weight)
		}
	}
	return texels[0]
}

// Gather returns the four texels of level 0 that a linear filter would read, in SPIR-V's order.
func (u *Unit) Gather(lookup *Lookup) (texels [4]Color) {
	s, l, f := u.begin(lookup), u.baseLevel(), filtering{linear: true}
	if s.NumOffsets == len(texels) {
		for i := range texels {
			spans := s.spans(l, f, i)
			texels[i] = s.tap(l, &spans, 0)
		}
		return texels
	}
	spans := s.spans(l, f, 0)
	all := s.footprint(l, &spans, f)
	return [4]Color{all[2], all[3], all[1], all[0]}
}

// footprint reads the texels around the point, with x fastest.
func (s *sampling) footprint(l level, spans *[3]span, f filtering) (texels [8]Color) {
	if s.View.Dim == DimCube {
		around := s.aroundCube(l, spans, f)
		copy(texels[:], around[:])
		return texels
	}
	for corner := range 1 << s.View.Dim.Axes() {
		texels[corner] = s.tap(l, spans, corner)
	}
	return texels
}

// tap reads one texel or the border. Each bit of corner picks a side of a span.
func (s *sampling) tap(l level, spans *[3]span, corner int) Color {
	var at [4]Word
	axes, inside, bordered := s.View.Dim.Axes(), s.always(), false
	for axis := range axes {
		if at[axis] = spans[axis].texels[corner>>axis&1]; s.wrapOf(axis) == ClampToBorder {
			inside, bordered = s.Both(inside, s.ULess(at[axis], l.size[axis])), true
		}
	}
	if at[axes] = s.layer; s.View.Dim == DimCube {
		at[axes] = s.IAdd(s.layer, s.face.number(s.Unit))
	}
	c := s.Decode(Place{s.index(l, at), inside})
	for i := range int(s.Format.Channels) { // outside, they are all zero so far
		if border := s.Sampler.Border; bordered && (border == OpaqueWhite || border == OpaqueBlack && i == alpha) {
			c[i] = s.Select(inside, c[i], s.one())
		}
	}
	return s.compare(c)
}

// compare leaves the outcome of a shadow lookup in red.
func (s *sampling) compare(c Color) Color {
	if !s.Shadow {
		return c
	}
	reference, depth, yes, no := s.Reference, c[0], s.float(1), s.float(0)
	switch s.Sampler.Compare {
	case Never:
		c[0] = no
	case Less:
		c[0] = s.Select(s.Less(reference, depth), yes, no)
	case Equal:
		c[0] = s.Select(s.Eq(reference, depth), yes, no)
	case Greater:
		c[0] = s.Select(s.Less(depth, reference), yes, no)
	case NotEqual:
		c[0] = s.Select(s.Eq(reference, depth), no, yes)
	case GreaterOrEqual:
		c[0] = s.Select(s.LessEq(depth, reference), yes, no)
	case Always:
		c[0] = yes
	default:
		c[0] = s.Select(s.LessEq(reference, depth), yes, no)
	}
	return c
}

// mix gives b the weight t. In a format that has infinities, a texel of no weight must not spoil the result.
func (s *sampling) mix(a, b Color, t Word) Color {
	for i := range s.Format.Channels {
		if kind := s.Format.Kind; (kind == Float || kind == Ufloat) && !s.Shadow {
			a[i] = s.Select(s.Eq(t, s.float(0)), a[i], s.Fma(t, b[i], s.Mul(s.Sub(s.float(1), t), a[i])))
		} else {
			a[i] = s.Fma(t, s.Sub(b[i], a[i]), a[i])
		}
	}
	return a
}
