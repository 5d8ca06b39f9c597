package weft

// The arguments of a run that are more than one buffer at one binding: images,
// samplers, the elements of arrays of descriptors, and memory at device addresses.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/texel"
)

// class is a kind of thing that a binding takes. A set of them is their sum.
type class uint8

const (
	classBuffer class = 1 << iota
	classImage
	classSampler
)

func (c class) String() string {
	return [...]string{classBuffer: "buffer", classImage: "image", classSampler: "sampler"}[c]
}

func (k BindingKind) classes() class {
	switch k {
	case SampledImage, StorageImage, UniformTexelBuffer, StorageTexelBuffer:
		return classImage
	case CombinedImageSampler:
		return classImage | classSampler
	case SeparateSampler:
		return classSampler
	}
	return classBuffer
}

// descriptor is an argument for one element of a param.
type descriptor struct {
	param    int
	class    class
	element  int
	image    texel.Image // a buffer has only the data
	sampler  texel.Sampler
	resident launch.Resident
}

func compareDescriptors(a, b descriptor) int {
	return cmp.Or(cmp.Compare(a.param, b.param), cmp.Compare(a.class, b.class), cmp.Compare(a.element, b.element))
}

// isPlain reports whether the param is one buffer, or the push constants.
func (p *param) isPlain() bool { return p.classes&^classBuffer == 0 && p.least <= 1 && p.most <= 1 }

// takeBinding takes a buffer, an image or a sampler.
func (c *call) takeBinding(arg *Arg) error {
	i, err := c.find(arg)
	if err != nil {
		return err
	}
	p := &c.params[i]
	switch {
	case p.classes&arg.class == 0:
		return fmt.Errorf("%s is given %s, but it is %s", p.label(), withArticle(arg.class.String()), withArticle(string(p.views[0].Kind)))
	case arg.element < 0 || arg.element >= p.most:
		return fmt.Errorf("%s has no element %d", p.label(), arg.element)
	case arg.handle != nil && arg.handle.Owner != c.backend:
		return fmt.Errorf("%s: %w", p.label(), errOtherDevice)
	case p.isPlain():
		return c.takeBuffer(i, arg)
	}
	d := descriptor{param: i, class: arg.class, element: arg.element}
	if err := p.describe(&d, arg); err != nil {
		return fmt.Errorf("%s: %w", p.elementLabel(arg.element), err)
	}
	if p.needed {
		c.descriptors = append(c.descriptors, d)
	}
	return nil
}

var errOtherDevice = errors.New("it lives on another device than the one that the kernel was compiled for")

func withArticle(noun string) string {
	if noun[0] == 'a' || noun[0] == 'i' {
		return "an " + noun
	}
	return "a " + noun
}

func (p *param) elementLabel(element int) string {
	if p.most == 1 {
		return p.label()
	}
	return fmt.Sprintf("element %d of %s", element, p.label())
}

func (p *param) describe(d *descriptor, arg *Arg) (err error) {
	if arg.handle != nil {
		d.resident, d.image.Shape = arg.handle.Resident, arg.handle.Shape
	}
	switch {
	case arg.class == classSampler:
		d.sampler, err = arg.sampler.state()
	case arg.class == classBuffer:
		d.image.Data, err = arg.data, p.checkBuffer(arg)
	case arg.handle == nil:
		d.image, err = arg.image.texels()
	}
	if err == nil && arg.class == classImage {
		err = p.checkImage(d.image.Shape)
	}
	return err
}

// addDescriptors checks those of param i, which lead the sorted list, puts them in
// the dispatch, and returns the rest.
func (c *call) addDescriptors(i int, list []descriptor) ([]descriptor, error) {
	p := &c.params[i]
	counts := [classSampler + 1]int{}
	for ; len(list) > 0 && list[0].param == i; list = list[1:] {
		d, slot := &list[0], p.slot()
		switch next := counts[d.class]; {
		case d.element < next:
			return nil, fmt.Errorf("%s is given twice", p.elementLabel(d.element))
		case d.element > next:
			return nil, p.lacks(d.class, next)
		}
		counts[d.class]++
		switch slot.Element = uint32(d.element); d.class {
		case classBuffer:
			c.dispatch.Buffers = append(c.dispatch.Buffers, launch.Buffer{Slot: slot, Data: d.image.Data, Resident: d.resident})
		case classImage:
			c.dispatch.Images = append(c.dispatch.Images, launch.Image{Slot: slot, Image: d.image, Resident: d.resident})
		case classSampler:
			c.dispatch.Samplers = append(c.dispatch.Samplers, launch.Sampler{Slot: slot, Sampler: d.sampler})
		}
	}
	for _, wanted := range [...]class{classBuffer, classImage, classSampler} {
		if p.classes&wanted != 0 && counts[wanted] < max(p.least, slices.Max(counts[:])) {
			return nil, p.lacks(wanted, counts[wanted])
		}
	}
	return list, nil
}

func (p *param) lacks(wanted class, element int) error {
	slot := p.slot()
	slot.Element = uint32(element)
	return &device.MissingError{
		Message: fmt.Sprintf("%s is given no %s", p.elementLabel(element), wanted),
		Slot:    &slot, Sampler: wanted == classSampler,
	}
}

// addressAlignment is what any type that a shader can point to needs.
const addressAlignment = 16

func (c *call) takeRegion(arg *Arg) error {
	err := cmp.Or(checkLength(arg.data), checkAligned(arg.data), checkGoType(arg.elem, nil))
	switch {
	case arg.address == 0 || arg.address%addressAlignment != 0:
		err = fmt.Errorf("an address has to be a multiple of %d, and not 0", addressAlignment)
	case uint64(len(arg.data)) > math.MaxUint64-arg.address:
		err = errors.New("it would reach past the last address")
	}
	if err != nil {
		return fmt.Errorf("the buffer at address %#x: %w", arg.address, err)
	}
	if len(arg.data) > 0 {
		c.dispatch.Regions = append(c.dispatch.Regions, launch.Region{Address: arg.address, Data: arg.data})
	}
	return nil
}

func sortRegions(regions []launch.Region) error {
	slices.SortFunc(regions, func(a, b launch.Region) int { return cmp.Compare(a.Address, b.Address) })
	for i := 1; i < len(regions); i++ {
		if before := &regions[i-1]; regions[i].Address-before.Address < uint64(len(before.Data)) {
			return fmt.Errorf("the buffers at addresses %#x and %#x overlap: the first has %d bytes", before.Address, regions[i].Address, len(before.Data))
		}
	}
	return nil
}
