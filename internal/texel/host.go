// Texels for the host's own use: as numbers, and shrunk into mip levels.

package texel

import "math"

// Layer returns one layer of one level, which the image must have.
func (im Image) Layer(level, layer uint32) Image {
	s := im.Level(level)
	s.Layers = 1
	size := s.Bytes()
	return Image{s, im.Data[im.LevelOffset(level)+uint64(layer)*size:][:size:size]}
}

// Cursor reads and writes the texels of a valid image by their place in its data.
type Cursor struct {
	direct Direct
	unit   Unit
}

// NewCursor returns a cursor for an image.
func NewCursor(im Image) *Cursor {
	c := &Cursor{direct: Direct{Image: im}}
	c.unit = c.direct.Unit(View{})
	return c
}

// Get decodes a texel.
func (c *Cursor) Get(index uint32) (color [4]float64) {
	f, words := c.unit.Format, c.unit.Decode(Place{Word(index), 1})
	if f.Scalar() == LongIntegers {
		bits := uint64(words[0] | words[1]<<32)
		if f.Kind == Sint {
			return [4]float64{float64(int64(bits)), alpha: 1}
		}
		return [4]float64{float64(bits), alpha: 1}
	}
	for i, w := range words {
		switch f.Kind {
		case Sint:
			color[i] = float64(int32(w))
		case Uint:
			color[i] = float64(w)
		default:
			color[i] = float64(math.Float32frombits(uint32(w)))
		}
	}
	return color
}

// Set encodes a texel.
func (c *Cursor) Set(index uint32, color [4]float64) {
	var words Color
	switch f := c.unit.Format; f.Scalar() {
	case LongIntegers:
		bits := nearestInteger(color[0], 64, f.Kind == Sint)
		words = Color{Word(uint32(bits)), Word(bits >> 32)}
	case Integers:
		for i, x := range color {
			words[i] = Word(uint32(nearestInteger(x, 32, f.Kind == Sint)))
		}
	default:
		for i, x := range color {
			words[i] = Word(math.Float32bits(float32(x)))
		}
	}
	c.unit.Encode(Place{Word(index), 1}, words)
}

// nearestInteger saturates, and takes a NaN to 0.
func nearestInteger(x float64, width int, signed bool) uint64 {
	if signed {
		width--
	}
	switch x, limit := math.RoundToEven(x), math.Ldexp(1, width); {
	case x >= limit:
		return math.MaxUint64 >> (64 - width)
	case x >= 0:
		return uint64(x)
	case x < 0 && signed:
		return uint64(int64(max(x, -limit)))
	}
	return 0
}

// ComputeLevels fills in each level from the one before. The format must not be of integers.
func (im Image) ComputeLevels() {
	for level := uint32(1); level < im.Levels; level++ {
		for layer := range im.Layers {
			shrink(im.Layer(level, layer), im.Layer(level-1, layer))
		}
	}
}

// share is a texel of the larger level, and its weight along one axis.
type share struct {
	at     uint32
	weight float64
}

// shares lists for each of small texels those of large that it covers. An odd length makes them three.
func shares(small, large uint32) [][]share {
	all, n, m := make([][]share, small), uint64(small), uint64(large)
	for i := range n {
		for at := i * m / n; at*n < (i+1)*m; at++ {
			overlap := min((at+1)*n, (i+1)*m) - max(at*n, i*m)
			all[i] = append(all[i], share{uint32(at), float64(overlap) / float64(m)})
		}
	}
	return all
}

func shrink(small, large Image) {
	to, from, next := NewCursor(small), NewCursor(large), uint32(0)
	mean := func(xs, ys, zs []share) (sum [4]float64) {
		for _, z := range zs {
			for _, y := range ys {
				for _, x := range xs {
					for i, channel := range from.Get((z.at*large.Height+y.at)*large.Width + x.at) {
						sum[i] += float64(channel * (x.weight * y.weight * z.weight))
					}
				}
			}
		}
		return sum
	}
	across, down := shares(small.Width, large.Width), shares(small.Height, large.Height)
	for _, zs := range shares(small.Depth, large.Depth) {
		for _, ys := range down {
			for _, xs := range across {
				to.Set(next, mean(xs, ys, zs))
				next++
			}
		}
	}
}
