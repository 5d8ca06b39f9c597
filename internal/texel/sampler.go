package texel

// Filter says how neighbouring texels or levels are combined. Its numbers are those of VkFilter.
type Filter uint8

// The filters.
const (
	Nearest Filter = iota
	Linear
)

// Wrap says what lies beyond an edge. Its numbers are those of VkSamplerAddressMode.
type Wrap uint8

// The address modes.
const (
	Repeat Wrap = iota
	MirroredRepeat
	ClampToEdge
	ClampToBorder
	MirrorClampToEdge
)

// Border is the colour beyond an edge for [ClampToBorder], as floats or as integers to suit the image.
type Border uint8

// The borders.
const (
	TransparentBlack Border = iota
	OpaqueBlack
	OpaqueWhite
)

// Compare tests a reference against a texel. Its numbers are one more than those of VkCompareOp.
type Compare uint8

// The comparisons.
const (
	NoCompare Compare = iota
	Never
	Less
	Equal
	LessOrEqual
	Greater
	NotEqual
	GreaterOrEqual
	Always
)

// Sampler is the state of a VkSampler.
type Sampler struct {
	Mag, Min, Mip           Filter
	Wrap                    [3]Wrap
	Border                  Border
	Compare                 Compare
	Unnormalized            bool // coordinates count texels
	LODBias, MinLOD, MaxLOD float32
}
