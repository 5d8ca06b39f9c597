package weft

// The images of a Go kernel.

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/internal/texel"
	"github.com/weft/weft/lane"
)

// AsImage returns the argument for a Go kernel's storage image: for a launcher, for
// [Args], or for a call of the function itself. Like a slice, it shares the data that
// the image has now. If the image does not suit it, a launch returns why, and a plain call panics.
func AsImage[S lane.Shape, T lane.Texel](image *Image) *lane.Image[S, T] {
	view := new(lane.Image[S, T])
	fillView(view, image, Sampler{})
	return view
}

// AsTexture is like [AsImage] for a texture.
func AsTexture[S lane.Shape, T lane.Texel](image *Image, sampler Sampler) *lane.Texture[S, T] {
	view := new(lane.Texture[S, T])
	fillView(view, image, sampler)
	return view
}

func fillView(imageOrTexture any, image *Image, sampler Sampler) {
	inside, view, _, _ := lanehook.ImageOf(imageOrTexture)
	texels, err := image.texels()
	if err == nil {
		err = view.Accepts(texels.Shape)
	}
	state, samplerErr := sampler.state()
	*inside = lanehook.Image{Image: texels, Sampler: state, View: view, Err: cmp.Or(err, samplerErr)}
}

func goImageKind(p gokernel.Param) BindingKind {
	switch isBuffer := p.View().Dim == texel.DimBuffer; {
	case p.HasSampler():
		return CombinedImageSampler
	case p.Role == gokernel.Texture && isBuffer:
		return UniformTexelBuffer
	case p.Role == gokernel.Texture:
		return SampledImage
	case isBuffer:
		return StorageTexelBuffer
	}
	return StorageImage
}

func imageBinding(p gokernel.Param, number int) Binding {
	t := imageTypeFor(p.View())
	t.Format = Format(p.Uses.Format(p.View()))
	return Binding{Binding: number, Name: p.Name, Kind: goImageKind(p), Count: 1, ReadOnly: p.Uses&lanehook.Written == 0, Image: t}
}

// takeImage takes the value for an image parameter. [call.settleImages] sees whether it suits.
func (c *call) takeImage(p *goParam, value any) (err error) {
	d := descriptor{param: p.index, class: classImage}
	arg, isView := gokernel.OpenImage(value)
	if opened, isOpen := value.(*gokernel.Argument); isOpen {
		arg, isView = *opened, true
	}
	switch image, isImage := value.(*Image); {
	case isImage:
		d.image, err = image.texels()
	case isView && arg.Role != p.Role:
		return fmt.Errorf("cannot use %s", arg.Role.Noun())
	case isView:
		if err := arg.Image.Check(); err != nil {
			return err
		}
		if d.image = arg.Image.Image; p.HasSampler() {
			c.descriptors = append(c.descriptors, descriptor{param: p.index, class: classSampler, sampler: arg.Image.Sampler})
		}
	default:
		h := device.HandleOf(value)
		if h == nil || h.Elem != nil {
			return fmt.Errorf("cannot use %T: give a *weft.Image, which weft.ImageFrom makes of a picture", value)
		}
		if d.resident, d.image.Shape = h.Resident, h.Shape; h.Owner != c.backend {
			return errOtherDevice
		}
	}
	c.descriptors = append(c.descriptors, d)
	return err
}

// settleImages holds each image and its sampler to what the kernel does with them.
// A texture that is only fetched from needs no sampler, and so is given one here.
func (c *call) settleImages() error {
	for _, d := range c.descriptors {
		if d.class != classImage {
			continue
		}
		p := c.params[d.param].inGo
		sampler, found := c.samplerOf(d.param)
		if !found && p.HasSampler() {
			if p.Uses&(lanehook.Sampled|lanehook.Compared) != 0 {
				return c.params[d.param].lacks(classSampler, 0)
			}
			c.descriptors = append(c.descriptors, descriptor{param: d.param, class: classSampler})
		}
		if err := p.CheckImage(d.image.Shape, sampler); err != nil {
			return p.blame(err)
		}
		c.given[d.param].data = d.image.Data // which must not overlap an append buffer
	}
	return nil
}

func (c *call) samplerOf(param int) (sampler texel.Sampler, found bool) {
	for i := range c.descriptors {
		if d := &c.descriptors[i]; d.param == param && d.class == classSampler {
			return d.sampler, true
		}
	}
	return sampler, false
}
