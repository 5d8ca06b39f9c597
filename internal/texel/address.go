// From integer coordinates to a texel, and the queries.

package texel

// Texel names a texel. What the view has no use for is ignored.
type Texel struct {
	At       [4]Word // as many as [View.TexelCoordinates] says
	Sample   Word
	Level    Word
	HasLevel bool
}

// level is the extent of a mip level, and its first texel.
type level struct {
	size  [3]Word
	start Word
}

func (u *Unit) baseLevel() (l level) {
	for axis := range u.View.Dim.Axes() {
		l.size[axis] = u.Input(Width + Input(axis))
	}
	l.start = u.int(0)
	return l
}

// levelAt describes a level that the image has.
func (u *Unit) levelAt(number Word) level {
	l := u.baseLevel()
	if u.Mipmapped {
		for axis := range u.View.Dim.Axes() {
			l.size[axis] = u.SMax(u.LShr(l.size[axis], number), u.int(1))
		}
		l.start = u.LevelStart(number)
	}
	return l
}

// anyLevel describes a level, or the first if there is no such one, and says whether there is.
func (u *Unit) anyLevel(number Word) (l level, valid Word) {
	valid = u.ULess(number, u.Input(Levels))
	return u.levelAt(u.Select(valid, number, u.int(0))), valid
}

// index counts the texels before one that is in bounds. A layer follows the other coordinates.
func (u *Unit) index(l level, at [4]Word) Word {
	last := u.View.TexelCoordinates() - 1
	index := at[last]
	for axis := last - 1; axis >= 0; axis-- {
		index = u.IAdd(u.IMul(index, l.size[axis]), at[axis])
	}
	return u.IAdd(l.start, index)
}

// Locate finds a texel, and has each coordinate checked: the level, then from the layer down to x, then the sample.
func (u *Unit) Locate(t Texel) Place {
	l, valid := u.baseLevel(), u.always()
	if t.HasLevel {
		u.Check(t.Level, u.Input(Levels))
		l, valid = u.anyLevel(t.Level)
	}
	// Lanes differ in x as a rule, so with x last the rest is one test for all of them.
	for axis := u.View.TexelCoordinates() - 1; axis >= 0; axis-- {
		limit := u.Input(Layers)
		if axis < u.View.Dim.Axes() {
			limit = l.size[axis]
		}
		u.Check(t.At[axis], limit)
		valid = u.Both(valid, u.ULess(t.At[axis], limit))
	}
	index := u.index(l, t.At)
	if u.View.Multisampled { // and so it has one level
		samples := u.Input(Samples)
		u.Check(t.Sample, samples)
		index, valid = u.IAdd(u.IMul(index, samples), t.Sample), u.Both(valid, u.ULess(t.Sample, samples))
	}
	return Place{index, valid}
}

// LocateScalar finds a texel for an atomic on so many bits.
func (u *Unit) LocateScalar(t Texel, bits uint8) Place {
	if u.Format.Channels != 1 || u.Format.Bits[0] != bits {
		u.Refuse(AtomicFormat)
		return Place{u.int(0), u.IEq(u.int(0), u.int(1))}
	}
	return u.Locate(t)
}

// Size returns the extent of a level, and then the layers or the cubes of an array.
// All are zero for a level that the image lacks.
func (u *Unit) Size(number Word) (size [4]Word) {
	l, valid := u.anyLevel(number)
	n := copy(size[:], l.size[:u.View.Dim.Axes()])
	if u.View.Arrayed {
		size[n] = u.arrayLength()
		n++
	}
	for i := range n {
		size[i] = u.Select(valid, size[i], u.int(0))
	}
	return size
}

func (u *Unit) arrayLength() Word {
	if u.View.Dim == DimCube { // exact for multiples of 6 up to MaxExtent
		return u.UMulHi(u.Input(Layers), u.Const(1<<32/cubeFaces+1))
	}
	return u.Input(Layers)
}
