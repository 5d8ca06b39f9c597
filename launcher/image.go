package launcher

import (
	"fmt"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/lane"
)

// Image adds a storage image.
func Image[S lane.Shape, T lane.Texel](c *Call, image *lane.Image[S, T]) { c.addImage(image) }

// Texture adds a texture.
func Texture[S lane.Shape, T lane.Texel](c *Call, texture *lane.Texture[S, T]) { c.addImage(texture) }

func (c *Call) addImage(imageOrTexture any) {
	arg, _ := gokernel.OpenImage(imageOrTexture)
	c.args = append(c.args, arg)
}

// checkImage refuses an image that a compiled launch does.
func checkImage(p *gokernel.Param, arg *gokernel.Argument) error {
	if !p.Role.IsImage() {
		return nil
	}
	err := arg.Image.Check()
	if err == nil {
		err = p.CheckImage(arg.Image.Shape, arg.Image.Sampler)
	}
	if err != nil {
		return fmt.Errorf("parameter %s %s: %w", p.Name, p, err)
	}
	return nil
}
