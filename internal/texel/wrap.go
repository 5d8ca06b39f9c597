// From a float coordinate to texels, along one axis. Whatever the float, a NaN
// included, the texels are inside the level unless the axis has a border.

package texel

// span is the two texels that a coordinate lies between, and the weight of the
// second. The nearest filter has only the first.
type span struct {
	texels [2]Word
	weight Word
	// unwrapped is the first texel before it was brought inside, as a float.
	unwrapped Word
}

// farOutside keeps coordinates where an offset cannot make them wrap around.
const farOutside = 1 << 30

func (s *sampling) wrapOf(axis int) Wrap {
	if s.View.Dim == DimCube {
		return ClampToEdge
	}
	return s.Sampler.Wrap[axis]
}

// spans covers the point, moved by one of the offsets if there are any.
func (s *sampling) spans(l level, f filtering, offset int) (spans [3]span) {
	for axis := range s.View.Dim.Axes() {
		spans[axis] = s.span(axis, l.size[axis], f, s.Offsets[offset][axis])
	}
	return spans
}

func (s *sampling) span(axis int, size Word, f filtering, offset Word) (r span) {
	wrap, x := s.wrapOf(axis), s.At[axis]
	normalized := !s.Sampler.Unnormalized || s.View.Dim == DimCube
	// Dropping whole periods while it is a float spares an integer division, and keeps the fraction's bits.
	folded := normalized && (wrap == Repeat || wrap == MirroredRepeat)
	period := size
	if wrap == MirroredRepeat {
		period = s.IAdd(size, size)
	}
	switch {
	case folded && wrap == Repeat:
		x = s.Sub(x, s.Floor(x))
	case folded:
		x = s.Fma(s.Floor(s.Mul(x, s.float(0.5))), s.float(-2), x)
	}
	if normalized {
		x = s.Mul(x, s.IntToFloat(size))
	}
	if folded {
		x = s.Max(s.float(0), x)
	} else {
		x = s.clamp(x, s.float(-farOutside), s.float(farOutside))
	}

	step := s.int(1)
	switch {
	case f.varies:
		x, step = s.Sub(x, s.Select(f.where, s.float(0.5), s.float(0))), s.Select(f.where, step, s.int(0))
	case f.linear:
		x = s.Sub(x, s.float(0.5))
	}
	r.unwrapped = s.Floor(x)
	if r.weight = s.Sub(x, r.unwrapped); f.varies {
		r.weight = s.Select(f.where, r.weight, s.float(0))
	}
	first := s.FloatToInt(r.unwrapped)
	if folded { // a tiny negative coordinate has been rounded up to the period
		first = s.SMin(first, s.ISub(period, s.int(1)))
	}
	if s.NumOffsets > 0 {
		first = s.IAdd(first, offset)
	}
	r.texels = [2]Word{first, s.IAdd(first, step)}
	switch {
	case folded && s.NumOffsets == 0:
		r.texels[1] = s.Select(s.SLess(r.texels[1], period), r.texels[1], s.int(0))
		if f.linear {
			r.texels[0] = s.Select(s.SLess(first, s.int(0)), s.ISub(period, s.int(1)), first)
		}
	case wrap == Repeat || wrap == MirroredRepeat:
		r.texels[0] = s.Mod(first, period)
		next := s.IAdd(r.texels[0], step)
		r.texels[1] = s.Select(s.SLess(next, period), next, s.int(0))
	}
	for side, i := range r.texels {
		r.texels[side] = s.reflect(wrap, i, size)
	}
	return r
}

// reflect does what is left of an address mode once whole periods are gone.
func (s *sampling) reflect(wrap Wrap, i, size Word) Word {
	switch last := s.ISub(size, s.int(1)); wrap {
	case MirroredRepeat:
		return s.SMin(i, s.ISub(s.IAdd(size, last), i))
	case ClampToEdge:
		return s.clampInt(i, s.int(0), last)
	case MirrorClampToEdge:
		return s.SMin(s.Xor(i, s.AShr(i, s.int(31))), last)
	default:
		return i
	}
}
