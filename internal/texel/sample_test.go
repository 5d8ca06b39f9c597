package texel

// The values here are worked out from the formulas of Vulkan's chapter on sampling.

import (
	"math"
	"testing"
)

func bitsOf(x float32) Word  { return Word(math.Float32bits(x)) }
func floatOf(w Word) float32 { return math.Float32frombits(uint32(w)) }

func point(at ...float32) (l Lookup) {
	for i, x := range at {
		l.At[i] = bitsOf(x)
	}
	return l
}

// counting returns an R32F image whose texels are 10, 20, 30 and so on through its data.
func counting(s Shape) Image {
	s.Format = R32F
	im := Allocate(s)
	for cursor, i := NewCursor(im), uint32(0); uint64(i) < s.LevelStart(s.Levels); i++ {
		cursor.Set(i, [4]float64{10 * float64(i+1)})
	}
	return im
}

func sampleRed(im Image, view View, s Sampler, l Lookup) float32 {
	u := (&Direct{Image: im, Sampler: s}).Unit(view)
	return floatOf(u.Sample(&l)[0])
}

func TestAddressModes(t *testing.T) {
	im := counting(shapeOf(0, 4, 1))
	for wrap, texels := range map[Wrap][]float32{ // from -6 to 9
		Repeat:            {30, 40, 10, 20, 30, 40, 10, 20, 30, 40, 10, 20, 30, 40, 10, 20},
		MirroredRepeat:    {30, 40, 40, 30, 20, 10, 10, 20, 30, 40, 40, 30, 20, 10, 10, 20},
		ClampToEdge:       {10, 10, 10, 10, 10, 10, 10, 20, 30, 40, 40, 40, 40, 40, 40, 40},
		ClampToBorder:     {1, 1, 1, 1, 1, 1, 10, 20, 30, 40, 1, 1, 1, 1, 1, 1},
		MirrorClampToEdge: {40, 40, 40, 30, 20, 10, 10, 20, 30, 40, 40, 40, 40, 40, 40, 40},
	} {
		nearest := Sampler{Wrap: [3]Wrap{wrap}, Border: OpaqueWhite}
		linear := nearest
		linear.Mag, linear.Min = Linear, Linear
		for i := range len(texels) - 1 {
			direct, moved := point((float32(i-6)+0.75)/4), point(0.75/4)
			moved.Offsets[0][0], moved.NumOffsets = Word(uint32(i-6)), 1
			for _, l := range []Lookup{direct, moved} {
				if got := sampleRed(im, View{}, nearest, l); got != texels[i] {
					t.Errorf("mode %d: texel %d is %v, want %v", wrap, i-6, got, texels[i])
				}
				if got, want := sampleRed(im, View{}, linear, l), (3*texels[i]+texels[i+1])/4; got != want {
					t.Errorf("mode %d: a quarter past texel %d is %v, want %v", wrap, i-6, got, want)
				}
			}
		}
	}
	if got := sampleRed(im, View{}, Sampler{}, point(-1e-10)); got != 40 {
		t.Errorf("just below 0 is %v, want the last texel", got)
	}
}

func TestLevelsOfDetail(t *testing.T) {
	im := counting(Shape{0, 4, 1, 1, 1, 3, 1}) // 10 20 30 40, 50 60, 70
	at := func(lod float32) Lookup {
		l := point(0.3125)
		l.LOD = bitsOf(lod)
		return l
	}
	gradient := point(0.3125)
	gradient.Gradients, gradient.HasGradients = [2][3]Word{{bitsOf(0.1)}, {bitsOf(-0.5)}}, true
	for name, c := range map[string]struct {
		Sampler
		Lookup
		want float32
	}{
		"a half rounds down":  {Sampler{MaxLOD: 9}, at(0.5), 20},
		"more rounds up":      {Sampler{MaxLOD: 9}, at(0.51), 50},
		"past the last":       {Sampler{MaxLOD: 9}, at(8), 70},
		"between two":         {Sampler{Mip: Linear, MaxLOD: 9}, at(1.25), 55},
		"biased":              {Sampler{LODBias: 2, MaxLOD: 9}, at(-1), 50},
		"clamped above":       {Sampler{MaxLOD: 1}, at(2), 50},
		"clamped below":       {Sampler{MinLOD: 2, MaxLOD: 9}, at(0), 70},
		"0 magnifies":         {Sampler{Mag: Linear, MaxLOD: 9}, at(0), 17.5},
		"more minifies":       {Sampler{Mag: Linear, MaxLOD: 9}, at(0.1), 20},
		"the clamp magnifies": {Sampler{Min: Linear}, at(1), 20},
		"linear minifying":    {Sampler{Min: Linear, MaxLOD: 9}, at(1), 51.25},
		"two texels a step":   {Sampler{Mip: Linear, MaxLOD: 9}, gradient, 50},
	} {
		if got := sampleRed(im, View{}, c.Sampler, c.Lookup); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCubes(t *testing.T) {
	im := counting(Shape{0, 2, 2, 1, 6, 1, 1}) // face f has 40f + 10, 20 above 30, 40
	linear := Sampler{Mag: Linear, Min: Linear}
	for name, c := range map[string]struct {
		Sampler
		Lookup
		want float32
	}{
		"+X":                 {Sampler{}, point(1, 0.5, -0.5), 20},
		"-X":                 {Sampler{}, point(-1, 0.5, -0.5), 50},
		"+Y":                 {Sampler{}, point(0.5, 1, -0.5), 100},
		"-Y":                 {Sampler{}, point(0.5, -1, -0.5), 160},
		"+Z":                 {Sampler{}, point(0.5, -0.5, 1), 200},
		"-Z":                 {Sampler{}, point(0.5, -0.5, -1), 230},
		"z wins a tie":       {Sampler{}, point(1, 1, 1), 180},
		"between +X and +Z":  {linear, point(1, 0.5, 1), (10 + 180) / 2},
		"between -X and -Y":  {linear, point(-1, -1, 0.5), (80 + 130) / 2},
		"between +Y and -Z":  {linear, point(0.5, 1, -1), (100 + 210) / 2},
		"a corner of 3 each": {linear, point(1, 1, 1), (10 + 120 + 180) / 3.},
	} {
		if got := sampleRed(im, View{Dim: DimCube}, c.Sampler, c.Lookup); math.Abs(float64(got-c.want)) > 1e-4 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestGatherAndCompare(t *testing.T) {
	d := &Direct{Image: counting(shapeOf(0, 2, 2)), Sampler: Sampler{Mag: Linear, Min: Linear, Compare: Less}}
	u, l := d.Unit(View{Dim: Dim2D}), point(0.5, 0.5)
	for i, texel := range u.Gather(&l) {
		if got, want := floatOf(texel[0]), [...]float32{30, 40, 20, 10}[i]; got != want {
			t.Errorf("gathered %v as %d, want %v", got, i, want)
		}
	}
	l = point(1, 1, 2)
	l.Projective, l.Shadow, l.Reference = true, true, bitsOf(30)
	if got := floatOf(u.Sample(&l)[0]); got != 0.75 || d.Misuse != 0 {
		t.Errorf("15 is less than %v of the texels, want 0.75 (misuse %d)", got, d.Misuse)
	}
}

func TestLevelsAreMeansOfAreas(t *testing.T) {
	im := counting(Shape{0, 5, 2, 1, 1, 3, 1})
	im.ComputeLevels()
	for i, want := range []float64{(35 + 45 + 55/2.) / 2.5, (55/2. + 65 + 75) / 2.5, 55} {
		if got := NewCursor(im).Get(uint32(10 + i))[0]; math.Abs(got-want) > 1e-5 {
			t.Errorf("texel %d past level 0 is %v, want %v", i, got, want)
		}
	}
}
