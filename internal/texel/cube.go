// Cubes. A direction picks a face and a point on it. A texel beyond the edge of
// that face is turned back into a direction, which then picks the neighbour.

package texel

// cubeFace is the conditions that say which way a direction mostly points.
type cubeFace struct {
	z, y     Word // y counts only where z does not hold
	negative Word
}

// faceOf lets z win a tie over y, and y over x.
func (u *Unit) faceOf(r [3]Word) cubeFace {
	x, y, z := u.Abs(r[0]), u.Abs(r[1]), u.Abs(r[2])
	f := cubeFace{z: u.LessEq(u.Max(x, y), z), y: u.LessEq(x, y)}
	f.negative = u.Less(f.pick(u, r[0], r[1], r[2]), u.float(0))
	return f
}

func (f cubeFace) pick(u *Unit, x, y, z Word) Word { return u.Select(f.z, z, u.Select(f.y, y, x)) }

func (f cubeFace) signed(u *Unit, x Word) Word { return u.Select(f.negative, u.Neg(x), x) }

func (f cubeFace) number(u *Unit) Word {
	return u.IAdd(f.pick(u, u.int(0), u.int(2), u.int(4)), u.Select(f.negative, u.int(1), u.int(0)))
}

// onto turns a vector to the face's frame: across it, down it, and out of it.
func (f cubeFace) onto(u *Unit, r [3]Word) [3]Word {
	x, y, z := f.signed(u, r[0]), f.signed(u, r[1]), f.signed(u, r[2])
	return [3]Word{f.pick(u, u.Neg(z), r[0], x), f.pick(u, u.Neg(r[1]), z, u.Neg(r[1])), f.pick(u, x, y, z)}
}

// from is the inverse of onto.
func (f cubeFace) from(u *Unit, c [3]Word) [3]Word {
	across, down, out := f.signed(u, c[0]), f.signed(u, c[1]), f.signed(u, c[2])
	return [3]Word{f.pick(u, out, c[0], across), f.pick(u, u.Neg(c[1]), out, u.Neg(c[1])), f.pick(u, u.Neg(across), down, out)}
}

// enterCube brings the point and the gradients to the face.
func (s *sampling) enterCube() {
	direction, half := [3]Word(s.At[:3]), s.float(0.5)
	s.face, s.layer = s.faceOf(direction), s.IMul(s.layer, s.int(cubeFaces))
	c := s.face.onto(s.Unit, direction)
	for axis := range 2 {
		c[axis] = s.Div(c[axis], c[2])
		s.At[axis] = s.clamp(s.Fma(c[axis], half, half), s.float(0), s.float(1))
	}
	for i := 0; s.HasGradients && i < len(s.Gradients); i++ {
		d := s.face.onto(s.Unit, s.Gradients[i])
		for axis := range 2 {
			s.Gradients[i][axis] = s.Div(s.Mul(s.Fma(s.Neg(c[axis]), d[2], d[axis]), half), c[2])
		}
	}
}

// aroundCube reads four texels. One that is beyond a corner is the mean of the other three.
func (s *sampling) aroundCube(l level, spans *[3]span, f filtering) (texels [4]Color) {
	size, one := s.IntToFloat(l.size[0]), s.float(1)
	last := s.Sub(size, one)
	var beyond [4]Word
	// In these units texel centres are two apart, and the faces are at ±size.
	var centres [2][2]Word
	for axis := range centres {
		first := spans[axis].unwrapped
		if f.varies { // the nearest filter stays on the face
			first = s.Min(first, last)
		}
		centres[axis][0] = s.Fma(first, s.float(2), s.Neg(last))
		centres[axis][1] = s.Add(centres[axis][0], s.float(2))
	}
	for i := range texels {
		across, down := centres[0][i%2], centres[1][i/2]
		beyond[i] = s.Less(size, s.Min(s.Abs(across), s.Abs(down)))
		direction := s.face.from(s.Unit, [3]Word{across, down, size})
		face := s.faceOf(direction)
		at := [4]Word{2: s.IAdd(s.layer, face.number(s.Unit))}
		c := face.onto(s.Unit, direction)
		for axis := range 2 {
			at[axis] = s.FloatToInt(s.clamp(s.Mul(s.Add(c[axis], last), s.float(0.5)), s.float(0), last))
		}
		texels[i] = s.compare(s.Decode(Place{s.index(l, at), s.always()}))
	}
	if s.Format.Kind.Integer() { // they have no mean, and the corner has read one of the three
		return texels
	}
	for channel := range s.Format.Channels {
		sum := s.float(0)
		for i := range texels {
			sum = s.Add(sum, s.Select(beyond[i], s.float(0), texels[i][channel]))
		}
		mean := s.Div(sum, s.float(3))
		for i := range texels {
			texels[i][channel] = s.Select(beyond[i], mean, texels[i][channel])
		}
	}
	return texels
}
