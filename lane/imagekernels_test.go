package lane_test

import "github.com/weft/weft/lane"

// results is what one invocation saw. Integers are small enough to be floats.
type results [40]float32

type recorder struct {
	into *results
	n    int
}

func (r *recorder) add(numbers ...float32) {
	r.n += copy(r.into[r.n:], numbers)
}

func (r *recorder) vec(v lane.Vec4) { r.add(v.X, v.Y, v.Z, v.W) }
func (r *recorder) id(id lane.ID)   { r.add(float32(id.X), float32(id.Y), float32(id.Z)) }

// within spreads the invocations over the texels.
func within(i int, size lane.ID) lane.ID {
	return lane.ID{X: i % size.X, Y: i / 2 % size.Y, Z: i * 5 % size.Z}
}

// pointOf is a point in and around an image. A GPU needs only 4 bits for its weights.
func pointOf(i int) lane.Vec4 {
	return lane.V4(float32(i%13-2)/8+1./32, float32(i%11-2)/8+3./32, float32(i%7-3)/4+1./16, float32(i%5-1))
}

func look[S lane.Shape](r *recorder, i int, t *lane.Texture[S, lane.Vec4], at S) {
	r.id(t.Size(i % t.Levels()))
	r.vec(t.Sample(at, float32(i%4)/2))
}

func fetch[S lane.Shape](r *recorder, i int, t *lane.Texture[S, lane.Vec4]) {
	level := i % t.Levels()
	r.vec(t.Fetch(within(i, t.Size(level)), level+i%t.Samples()))
}

//weft:kernel
func Plain(t lane.Thread, a *lane.Texture[lane.Dim1, lane.Vec4], b *lane.Texture[lane.Dim2, lane.Vec4], c *lane.Texture[lane.Dim3, lane.Vec4], out []results) {
	i := t.Global.X
	r, p := recorder{into: &out[i]}, pointOf(i)
	look(&r, i, a, lane.Dim1{X: p.X})
	look(&r, i, b, lane.Dim2(p.XYZ().XY()))
	look(&r, i, c, lane.Dim3(p.XYZ()))
	fetch(&r, i, a)
	fetch(&r, i, b)
	fetch(&r, i, c)
}

//weft:kernel
func Layered(t lane.Thread, a *lane.Texture[lane.Dim1Array, lane.Vec4], b *lane.Texture[lane.Dim2Array, lane.Vec4],
	c *lane.Texture[lane.Cube, lane.Vec4], d *lane.Texture[lane.CubeArray, lane.Vec4], out []results,
) {
	i := t.Global.X
	r, p := recorder{into: &out[i]}, pointOf(i)
	look(&r, i, a, lane.Dim1Array{X: p.X, Layer: p.W})
	look(&r, i, b, lane.Dim2Array{X: p.X, Y: p.Y, Layer: p.W})
	look(&r, i, c, lane.Cube{X: p.X / 4, Y: p.Y / 4, Z: float32(i%2*2 - 1)})
	look(&r, i, d, lane.CubeArray{X: float32(i%2*2 - 1), Y: p.Y / 4, Z: p.Z / 4, Layer: p.W})
	fetch(&r, i, a)
	fetch(&r, i, b)
}

//weft:kernel
func Unsampled(t lane.Thread, a *lane.Texture[lane.Multisample, lane.Vec4], b *lane.Texture[lane.MultisampleArray, lane.Vec4],
	c *lane.Texture[lane.TexelBuffer, lane.Vec4], out []results,
) {
	i := t.Global.X
	r := recorder{into: &out[i]}
	fetch(&r, i, a)
	fetch(&r, i, b)
	fetch(&r, i, c)
	r.id(b.Size(0))
	r.id(c.Size(0))
	r.add(float32(a.Samples()), float32(c.Samples()), float32(b.Levels()))
}

//weft:kernel
func Gathers(t lane.Thread, color *lane.Texture[lane.Dim2, lane.Vec4], signed *lane.Texture[lane.Dim2, [4]int32],
	red *lane.Texture[lane.Dim2, uint32], depth *lane.Texture[lane.Dim2, float32], out []results,
) {
	i := t.Global.X
	r, p := recorder{into: &out[i]}, pointOf(i)
	at := lane.Dim2{X: p.X, Y: p.Y}
	for k, texel := range color.Gather(at) {
		r.vec(texel)
		r.add(float32(signed.Gather(at)[k][i%4]), float32(red.Gather(at)[k]), depth.GatherCompare(at, p.Z)[k])
	}
	r.add(depth.Compare(at, 0, p.Z), float32(signed.Sample(at, 0)[1]), float32(red.Sample(at, 0)), depth.Fetch(within(i, depth.Size(0)), 0))
}

// nth returns texel i and its sample, if there is one.
func nth[S lane.Shape, T lane.Texel](im *lane.Image[S, T], i int) (at lane.ID, sample int, found bool) {
	size, n := im.Size(), i/im.Samples()
	return lane.ID{X: n % size.X, Y: n / size.X % size.Y, Z: n / size.X / size.Y}, i % im.Samples(), n < size.X*size.Y*size.Z
}

func turn[S lane.Shape](im *lane.Image[S, lane.Vec4], i int) {
	if at, sample, found := nth(im, i); found {
		c := im.LoadSample(at, sample)
		im.StoreSample(at, sample, lane.V4(c.W, c.X, c.Y, c.Z))
	}
}

//weft:kernel
func Stores(t lane.Thread, a *lane.Image[lane.Dim1, lane.Vec4], b *lane.Image[lane.Dim2, lane.Vec4], c *lane.Image[lane.Dim3, lane.Vec4],
	d *lane.Image[lane.Cube, lane.Vec4], e *lane.Image[lane.Dim1Array, lane.Vec4], f *lane.Image[lane.Dim2Array, lane.Vec4],
	g *lane.Image[lane.CubeArray, lane.Vec4], h *lane.Image[lane.Multisample, lane.Vec4], j *lane.Image[lane.MultisampleArray, lane.Vec4],
	k *lane.Image[lane.TexelBuffer, lane.Vec4],
) {
	i := t.Global.X
	turn(a, i)
	turn(b, i)
	turn(c, i)
	turn(d, i)
	turn(e, i)
	turn(f, i)
	turn(g, i)
	turn(h, i)
	turn(j, i)
	turn(k, i)
}

//weft:kernel
func Texels(t lane.Thread, signed *lane.Image[lane.Dim2, [4]int32], unsigned *lane.Image[lane.Dim2, [4]uint32],
	red *lane.Image[lane.Dim2, float32], count *lane.Image[lane.Dim2, uint32],
) {
	if at, _, found := nth(signed, t.Global.X); found {
		s, u := signed.Load(at), unsigned.Load(at)
		signed.Store(at, [4]int32{s[3], s[0] / 2, -7, int32(u[1] % 100)})
		unsigned.Store(at, [4]uint32{u[2], 9, count.Load(at), u[0]})
		red.Store(at, 1-red.Load(at))
		count.Store(at, u[3]%200)
	}
}

//weft:kernel
func Atomics(t lane.Thread, counts *lane.Image[lane.Dim3, uint32], least *lane.Image[lane.TexelBuffer, int32], own *lane.Image[lane.Dim1, int32], out []results) {
	i := t.Global.X
	lane.AtomicAdd(lane.TexelPointer(counts, within(i, counts.Size())), uint32(i))
	var local int32
	p := &local
	if i%3 != 0 {
		p = lane.TexelPointer(least, within(i, least.Size()))
	}
	lane.AtomicMin(p, int32(50-i))
	mine := lane.TexelPointer(own, t.Global)
	*mine = *mine%100 + 1
	out[i] = results{float32(local), float32(lane.AtomicCompareExchange(mine, *mine, int32(i))), float32(lane.AtomicExchange(mine, -int32(i)))}
}

type pair struct {
	from, to *lane.Image[lane.Dim1, float32]
}

// Swaps chooses its images while it runs, and reads what other invocations wrote.
//
//weft:kernel size=16
func Swaps(t lane.Thread, _ *lane.Image[lane.Dim1, float32], rows [2]*lane.Image[lane.Dim1, float32]) {
	images := pair{rows[t.Group.X%2], rows[1-t.Group.X%2]}
	for range 3 {
		images.to.Store(t.Global, images.from.Load(lane.ID{X: t.Global.X ^ 5})/2)
		t.Barrier()
		images.from, images.to = images.to, images.from
	}
}

// Strays leaves an image in the way that it is told, in invocation 9 and those after it.
//
//weft:kernel
func Strays(t lane.Thread, way, by int, im *lane.Image[lane.Dim2Array, uint32], tex *lane.Texture[lane.Dim2, lane.Vec4], out []results) {
	if t.Global.X < 9 {
		by = 0
	}
	switch way {
	case 0:
		im.Load(lane.ID{X: by})
	case 1:
		im.Store(lane.ID{X: 2 * by, Y: by}, 0)
	case 2:
		lane.AtomicAdd(lane.TexelPointer(im, lane.ID{Z: by}), 0)
	case 3:
		im.StoreSample(lane.ID{}, by, 0)
	case 4:
		out[t.Global.X][0] = tex.Fetch(lane.ID{Z: 99}, by).X
	case 5:
		out[t.Global.X][0] = tex.Fetch(lane.ID{X: by}, 1).X
	case 6:
		tex.Size(by)
	}
}

//weft:kernel size=16
func StraysTogether(t lane.Thread, im *lane.Image[lane.Dim1, float32]) {
	im.Store(t.Global, 1)
	t.Barrier()
}
