package main

// Images and samplers on the command line.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bufferfile"
	"github.com/weft/weft/internal/texel"
)

type samplerFlag struct {
	bufferName
	weft.Sampler
}

func (f *jobFlags) addSampler(text string) error {
	name, words, err := assignment(text, "B=WORD[,WORD]..., such as 0=linear,clamp")
	if err != nil {
		return err
	}
	var s weft.Sampler
	filters := map[string]weft.Filter{"nearest": weft.Nearest, "linear": weft.Linear}
	wraps := map[string]weft.Wrap{
		"repeat": weft.Repeat, "mirror": weft.MirroredRepeat, "clamp": weft.ClampToEdge, "border": weft.ClampToBorder, "mirror-clamp": weft.MirrorClampToEdge,
	}
	comparisons := map[string]weft.Compare{
		"less": weft.CompareLess, "less-equal": weft.CompareLessOrEqual, "greater": weft.CompareGreater, "greater-equal": weft.CompareGreaterOrEqual,
	}
	given := map[string]string{}
	for word := range strings.SplitSeq(words, ",") {
		var setting string
		if filter, found := filters[word]; found {
			setting, s.Mag, s.Min, s.Mip = "filter", filter, filter, filter
		} else if wrap, found := wraps[word]; found {
			setting, s.WrapX, s.WrapY, s.WrapZ = "address mode", wrap, wrap, wrap
		} else if compare, found := comparisons[word]; found {
			setting, s.Compare = "comparison", compare
		} else {
			return fmt.Errorf("%q is not nearest or linear; repeat, mirror, clamp, border or mirror-clamp; or less, less-equal, greater or greater-equal", word)
		}
		if earlier := given[setting]; earlier != "" { // which could be meant for another axis
			return fmt.Errorf("%q and %q both set the %s, and a sampler on the command line has one", earlier, word, setting)
		}
		given[setting] = word
	}
	f.samplers = append(f.samplers, samplerFlag{parseBufferName(name), s})
	return nil
}

// imageAt returns the type of the image at a binding, or nil.
func imageAt(name bufferName, entry weft.EntryPoint) *weft.ImageType {
	i := slices.IndexFunc(entry.Bindings, func(b weft.Binding) bool { return name.picks(b) && b.Image != nil })
	if i < 0 {
		return nil
	}
	return entry.Bindings[i].Image
}

// axesOf counts the layers as an axis too.
func axesOf(t *weft.ImageType) int {
	if t.Arrayed || t.Cube {
		return t.Dimensions + 1
	}
	return t.Dimensions
}

func loadImage(flag bufferFlag, t *weft.ImageType) (*weft.Image, error) {
	switch {
	case flag.zeros != nil && flag.zeros.Format == 0:
		return nil, errors.New("an image needs a size and a format, as in zero:640x480:rgba8")
	case flag.zeros != nil:
		b, err := flag.zeros.Buffer()
		if err != nil {
			return nil, err
		}
		return shapeImage(t, weft.Format(flag.zeros.Format), b.Data, flag.zeros.Counts)
	case bufferfile.IsPicture(flag.source):
		return loadPicture(flag.source, t)
	}
	b, err := bufferfile.Read(flag.source, bufferfile.Declared{})
	switch {
	case err != nil:
		return nil, err
	case b.Shape != nil:
		return imageOfArray(b, t)
	case axesOf(t) > 1 || t.Format == 0:
		return nil, errors.New("raw bytes do not say the image's size and format: give a .png or a .npy")
	}
	return shapeImage(t, t.Format, b.Data, []int{len(b.Data) / texel.Format(t.Format).Bytes()})
}

// shapeImage takes the width, and then counts for the other axes.
func shapeImage(t *weft.ImageType, format weft.Format, data []byte, counts []int) (*weft.Image, error) {
	for len(counts) > axesOf(t) && counts[len(counts)-1] == 1 {
		counts = counts[:len(counts)-1]
	}
	if len(counts) > axesOf(t) {
		return nil, fmt.Errorf("it has %d axes, and the kernel's image has %d", len(counts), axesOf(t))
	}
	im := &weft.Image{Format: format, Data: data}
	for i, axis := range append([]*int{&im.Width, &im.Height, &im.Depth}[:t.Dimensions], &im.Layers)[:len(counts)] {
		if *axis = counts[i]; *axis == 0 {
			return nil, errors.New("it has no texels")
		}
	}
	return im, nil
}

func loadPicture(path string, t *weft.ImageType) (*weft.Image, error) {
	picture, err := bufferfile.ReadPicture(path)
	if err != nil {
		return nil, err
	}
	formats := [2]weft.Format{weft.RGBA8, weft.RGBA16}
	if t.Integers {
		formats = [2]weft.Format{weft.RGBA8UI, weft.RGBA16UI}
	}
	switch picture.(type) {
	case *image.Gray16, *image.RGBA64, *image.NRGBA64:
		formats[0] = formats[1]
	}
	im, err := weft.ImageFrom(picture, cmp.Or(t.Format, formats[0]))
	if err != nil {
		return nil, err
	}
	counts := []int{im.Width, im.Height}
	if t.Cube { // its faces lie one below the other
		counts = []int{im.Width, im.Width, im.Height / im.Width}
	}
	return shapeImage(t, im.Format, im.Data, counts)
}

// imageOfArray never converts a number: it looks for the format that the array has.
func imageOfArray(b *bufferfile.Buffer, t *weft.ImageType) (*weft.Image, error) {
	counts, channels := slices.Clone(b.Shape), 1
	if slices.Reverse(counts); len(counts) == axesOf(t)+1 {
		channels, counts = counts[0], counts[1:]
	}
	if len(counts) != axesOf(t) {
		return nil, fmt.Errorf("the array has %d axes, and the kernel's image needs %d, and then one for its channels", len(b.Shape), axesOf(t))
	}
	for _, info := range texel.Formats {
		number, n := bufferfile.NumbersOf(info.Format)
		suits := weft.Format(info.Format) == t.Format || t.Format == 0 && info.Kind.Integer() == t.Integers && n == int(info.Channels)
		if suits && number == b.Number && n == channels {
			return shapeImage(t, weft.Format(info.Format), b.Data, counts)
		}
	}
	wanted := "no format that suits the kernel's image is like that"
	if t.Format != 0 {
		number, n := bufferfile.NumbersOf(texel.Format(t.Format))
		wanted = fmt.Sprintf("the kernel's %s has %d of %s", t.Format, n, number)
	}
	return nil, fmt.Errorf("each texel has %d of %s, and %s", channels, b.Number, wanted)
}

// arrayOf views level 0 of an image as numbers.
func arrayOf(im *weft.Image, t *weft.ImageType) *bufferfile.Buffer {
	counts := append([]int{im.Width, im.Height, im.Depth}[:t.Dimensions], im.Layers)[:axesOf(t)]
	size := texel.Format(im.Format).Bytes()
	for i := range counts {
		counts[i] = max(counts[i], 1)
		size *= counts[i]
	}
	return bufferfile.OfTexels(im.Data[:min(size, len(im.Data))], texel.Format(im.Format), counts...)
}

func pictureEncoder(im *weft.Image) (func() ([]byte, error), error) {
	_, err := im.Picture()
	return func() ([]byte, error) {
		picture, err := im.Picture()
		if err != nil {
			return nil, err
		}
		var file bytes.Buffer
		err = png.Encode(&file, picture)
		return file.Bytes(), err
	}, err
}
