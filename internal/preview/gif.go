package preview

// Animated GIFs. All frames share one palette, found by median cut (Heckbert 1982), and
// the dither is ordered, so that what stands still does not shimmer.

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"image/color"
	"image/gif"
	"math"
	"slices"
)

const (
	cellBits = 6 // of each channel that tell colours apart
	cells    = 1 << (3 * cellBits)
)

func cellOf(r, g, b uint8) int {
	const drop = 8 - cellBits
	return int(r>>drop)<<(2*cellBits) | int(g>>drop)<<cellBits | int(b>>drop)
}

// shade is the mean colour of the pixels in a cell.
type shade struct {
	colour [3]float64
	weight float64
}

func shadesOf(frames []*image.RGBA) []shade {
	all := make([]shade, cells)
	for _, frame := range frames {
		for p := range slices.Chunk(frame.Pix, 4) {
			s := &all[cellOf(p[0], p[1], p[2])]
			s.weight++
			for i := range s.colour {
				s.colour[i] += float64(p[i])
			}
		}
	}
	all = slices.DeleteFunc(all, func(s shade) bool { return s.weight == 0 })
	for i, s := range all {
		// The power keeps a large background from taking the colours of small, bright things.
		all[i] = shade{[3]float64{s.colour[0] / s.weight, s.colour[1] / s.weight, s.colour[2] / s.weight}, math.Pow(s.weight, 0.85)}
	}
	return all
}

// box is the shades that one entry of the palette stands for.
type box struct {
	shades []shade
	mean   [3]float64
	axis   int     // along which they differ most
	spread float64 // along it
}

func newBox(shades []shade) box {
	b := box{shades: shades}
	for axis := range b.mean {
		var weight, sum, squares float64
		for _, s := range shades {
			x := s.colour[axis]
			weight, sum, squares = weight+s.weight, sum+s.weight*x, squares+s.weight*x*x
		}
		b.mean[axis] = sum / weight
		if spread := squares - sum*sum/weight; spread > b.spread && len(shades) > 1 {
			b.axis, b.spread = axis, spread
		}
	}
	return b
}

func (b box) split() (low, high box) {
	slices.SortStableFunc(b.shades, func(x, y shade) int { return cmp.Compare(x.colour[b.axis], y.colour[b.axis]) })
	at := max(slices.IndexFunc(b.shades, func(s shade) bool { return s.colour[b.axis] > b.mean[b.axis] }), 1)
	return newBox(b.shades[:at]), newBox(b.shades[at:])
}

func paletteOf(frames []*image.RGBA) (palette color.Palette) {
	boxes := []box{newBox(shadesOf(frames))}
	for len(boxes) < 256 {
		slices.SortStableFunc(boxes, func(x, y box) int { return cmp.Compare(y.spread, x.spread) })
		if boxes[0].spread == 0 {
			break
		}
		low, high := boxes[0].split()
		boxes[0], boxes = low, append(boxes, high)
	}
	for _, b := range boxes {
		palette = append(palette, color.RGBA{uint8(b.mean[0] + 0.5), uint8(b.mean[1] + 0.5), uint8(b.mean[2] + 0.5), math.MaxUint8})
	}
	return palette
}

// EncodeGIF returns an animation that loops, of at least one frame. Each is shown for a delay in hundredths of a second.
func EncodeGIF(ctx context.Context, frames []*image.RGBA, delay int) ([]byte, error) {
	bayer := [4][4]int{{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}}
	palette, nearest := paletteOf(frames), slices.Repeat([]int16{-1}, cells)
	bounds := frames[0].Bounds()
	animation := gif.GIF{Config: image.Config{ColorModel: palette, Width: bounds.Dx(), Height: bounds.Dy()}}
	for _, frame := range frames {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		out := image.NewPaletted(bounds, palette)
		for i := range out.Pix {
			nudge := bayer[i/out.Stride%4][i%out.Stride%4]/2 - 4
			channel := func(c int) uint8 { return uint8(min(max(int(frame.Pix[4*i+c])+nudge, 0), math.MaxUint8)) }
			c := color.RGBA{channel(0), channel(1), channel(2), math.MaxUint8}
			index := &nearest[cellOf(c.R, c.G, c.B)]
			if *index < 0 {
				*index = int16(palette.Index(c))
			}
			out.Pix[i] = uint8(*index)
		}
		animation.Image, animation.Delay = append(animation.Image, out), append(animation.Delay, delay)
	}
	var file bytes.Buffer
	err := gif.EncodeAll(&file, &animation)
	return file.Bytes(), err
}
