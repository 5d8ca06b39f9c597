package lane

// Shape says what kind of image an [Image] or a [Texture] is. A value of it is a
// point to sample at: coordinates go from 0 to 1 across the image, and a Layer is
// rounded and clamped.
//
// An [ID] names a texel. After its coordinates comes the layer, which for a cube
// is the face, plus 6 for each cube before it. The rest of the ID is ignored.
type Shape interface {
	Dim1 | Dim2 | Dim3 | Cube | Dim1Array | Dim2Array | CubeArray | Multisample | MultisampleArray | TexelBuffer
}

// The shapes. A [Vec2] converts to a Dim2, and a [Vec3] to a Dim3 or a Cube.
type (
	// Dim1 is a row of texels.
	Dim1 struct{ X float32 }
	// Dim2 is a rectangle of texels.
	Dim2 struct{ X, Y float32 }
	// Dim3 is a box of texels.
	Dim3 struct{ X, Y, Z float32 }
	// Cube is six square faces, and a point is a direction from their centre.
	Cube struct{ X, Y, Z float32 }
	// Dim1Array is layers of rows.
	Dim1Array struct{ X, Layer float32 }
	// Dim2Array is layers of rectangles.
	Dim2Array struct{ X, Y, Layer float32 }
	// CubeArray is several cubes, which Layer counts.
	CubeArray struct{ X, Y, Z, Layer float32 }
	// Multisample is a rectangle with several samples in each texel. It has no points.
	Multisample struct{}
	// MultisampleArray is layers of such rectangles.
	MultisampleArray struct{}
	// TexelBuffer is a row that may be as long as a buffer. It has no points.
	TexelBuffer struct{}
)

// Texel is red, green, blue and alpha, or red alone. The image may have any format
// whose channels are such numbers to a kernel: one such as rgba8 has floats from 0 to 1.
// A channel that the format or the Texel lacks is 0, or for alpha 1.
type Texel interface {
	Vec4 | [4]int32 | [4]uint32 | float32 | int32 | uint32
}

// Image is a storage image: a kernel loads and stores the texels of its first level.
// A kernel takes it as a parameter of type *Image[S, T], and weft.AsImage makes one.
// As in a slice, a coordinate that is out of range is a fault.
type Image[S Shape, T Texel] struct {
	_     [0]S
	_     [0]T
	image imageState
}

// Size returns the first [ID] past the texels along each axis, which is 1 for an axis that the shape lacks.
func (im *Image[S, T]) Size() ID { return im.image.size(0) }

// Samples returns the number of samples in a texel.
func (im *Image[S, T]) Samples() int { return int(im.image.valid().Samples) }

// Load returns a texel, or its first sample.
func (im *Image[S, T]) Load(at ID) T { return im.LoadSample(at, 0) }

// Store sets a texel, or its first sample. Each channel becomes the nearest value that the format has.
func (im *Image[S, T]) Store(at ID, texel T) { im.StoreSample(at, 0, texel) }

// LoadSample is like Load for any sample.
func (im *Image[S, T]) LoadSample(at ID, sample int) T {
	return texelOf[T](im.image.load(at, sample))
}

// StoreSample is like Store for any sample.
func (im *Image[S, T]) StoreSample(at ID, sample int, texel T) {
	im.image.store(at, sample, colorOf(texel, im.image.one()))
}

// TexelPointer returns the address of a texel, or of its first sample, for
// [AtomicAdd] and the other atomics. The format must be r32i or r32ui.
func TexelPointer[S Shape, T int32 | uint32](im *Image[S, T], at ID) *T {
	return (*T)(im.image.pointer(at))
}

// Texture is a sampled image with its sampler, which a kernel only reads. A kernel
// takes it as a parameter of type *Texture[S, T], and weft.AsTexture makes one.
// An integer that is out of range is a fault. A point never is: the sampler says
// what lies beyond the edges.
type Texture[S Shape, T Texel] struct {
	_       [0]S
	_       [0]T
	texture imageState
}

// Size is like [Image.Size] for a mip level.
func (t *Texture[S, T]) Size(level int) ID { return t.texture.size(level) }

// Levels returns the number of mip levels.
func (t *Texture[S, T]) Levels() int { return int(t.texture.valid().Levels) }

// Samples returns the number of samples in a texel.
func (t *Texture[S, T]) Samples() int { return int(t.texture.valid().Samples) }

// Fetch returns a texel of mip level n, or sample n of a multisample texel. It
// ignores the sampler, and is not for cubes.
func (t *Texture[S, T]) Fetch(at ID, n int) T { return texelOf[T](t.texture.fetch(at, n)) }

// Sample filters the texels around a point, at a level of detail: 0 is the first mip level.
func (t *Texture[S, T]) Sample(at S, lod float32) T {
	return texelOf[T](t.texture.sample(wordsOf(at), lod, nil))
}

// Compare is like Sample, but each texel counts as 1 if the reference passes the
// sampler's comparison with it, and otherwise as 0. It is not for integers or a [Dim3].
func (t *Texture[S, T]) Compare(at S, lod, reference float32) float32 {
	return texelOf[float32](t.texture.sample(wordsOf(at), lod, &reference))
}

// Gather returns the four texels of level 0 that a linear filter would read in a
// 2D texture or a cube. From the one at (x, y) they are (x, y+1), (x+1, y+1), (x+1, y) and (x, y).
func (t *Texture[S, T]) Gather(at S) [4]T { return texelsOf[T](t.texture.gather(wordsOf(at), nil)) }

// GatherCompare is like Gather, but compares each texel as Compare does.
func (t *Texture[S, T]) GatherCompare(at S, reference float32) [4]float32 {
	return texelsOf[float32](t.texture.gather(wordsOf(at), &reference))
}
