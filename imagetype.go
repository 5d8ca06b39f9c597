package weft

import (
	"github.com/weft/weft/internal/imageop"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/texel"
)

// ImageType is what a kernel declares about an image.
type ImageType struct {
	// Dimensions is 1, 2 or 3. A cube has 2, and a texel buffer 1.
	Dimensions                  int
	Cube, Arrayed, Multisampled bool
	// Format is 0 if the kernel takes any whose channels are floats to it, or with
	// Integers any of integers that are Signed or not. On the CPU, RGBA8 takes BGRA8 too.
	Format           Format
	Integers, Signed bool

	view texel.View
}

// imageTypeOf is nil for what is no image that could be bound.
func imageTypeOf(m *ir.Module, t ir.Type) *ImageType {
	view, err := imageop.ViewOf(m, t)
	if err != nil {
		return nil
	}
	return imageTypeFor(view)
}

func imageTypeFor(view texel.View) *ImageType {
	return &ImageType{
		Dimensions: view.Dim.Axes(), Cube: view.Dim == texel.DimCube, Arrayed: view.Arrayed, Multisampled: view.Multisampled,
		Format: Format(view.Format), Integers: view.Scalar != texel.Floats, Signed: view.Signed, view: view,
	}
}

// checkImage says why an image does not suit one of the variables at the param's slot, if it does not.
func (p *param) checkImage(s texel.Shape) error {
	for i := range p.views {
		if t := p.views[i].Image; t != nil {
			if err := t.view.Accepts(s); err != nil {
				return err
			}
		}
	}
	return nil
}
