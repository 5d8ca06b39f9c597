// Package texel says what images and samplers are, and what reading, writing and
// sampling them means. It imports none of the compiler.
package texel

// Format is how a texel lies in memory. Its numbers are those of VkFormat.
type Format uint32

// Shape is the format and the extent of an image. Each count is at least 1. Whether
// the image is a cube, an array or a texel buffer is for the kernel to say: a cube
// has six layers, and a texel buffer only a width.
type Shape struct {
	Format                  Format
	Width, Height, Depth    uint32
	Layers, Levels, Samples uint32
}

// Image is texels in memory, with no gaps. From the outside in, the order is
// level, layer, z, y, x and sample.
type Image struct {
	Shape
	Data []byte
}
