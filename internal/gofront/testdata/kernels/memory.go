package kernels

import (
	"image/color"

	"github.com/weft/weft/lane"
)

// Record has padding, and fields that are stored otherwise than they are computed.
type Record struct {
	On    bool
	Count int
	Tag   uint8
	Parts [2]struct {
		Size uint
		Half int16
	}
	_     [3]byte
	Empty struct{}
	pair
}

//weft:kernel
func Records(t lane.Thread, base Record, scale int, weights [4]int16, records []Record, flags []bool, pixels []color.RGBA) {
	v, i := row(t, records), t.Global.X
	r := v[0]
	r.Count = r.Count*scale + base.Count
	r.Parts[i&1].Size += base.Parts[i>>1&1].Size
	r.Parts[0].Half += weights[i&3]
	r.On = !r.On != base.On
	v[1], v[2] = v[2], r
	v[3].Parts = base.Parts
	v[4].A++
	v[5] = Record{}
	base.Parts[i&1].Half++ // a copy of its own
	v[6] = base
	put(row(t, flags), v[2] == r, v[0] == r, v[3].Parts != base.Parts, v[7].On, flags[i*16] || v[8].On)
	p := &pixels[i]
	p.R, p.A = p.G+p.B, 255
}

type counter struct{ n int32 }

func (c *counter) add(n int32) *counter {
	c.n += n
	return c
}

func (c counter) twice() int32 {
	c.n *= 2
	return c.n
}

type inner struct {
	counter
	cells [3]counter
}

type outer struct {
	*inner
	spare pair
}

type celsius int32

func (c celsius) warmer() celsius { return c + 1 }

//weft:kernel
func Methods(t lane.Thread, ints []int32) {
	v := row(t, ints)
	var in inner
	o := outer{inner: &in}
	o.add(v[0]).add(v[1])
	o.cells[v[2]&1].add(o.twice())
	(*counter).add(&in.cells[2], counter.twice(in.counter))
	copied := in
	copied.cells[1].n++
	fresh := &counter{v[3]}
	put(v, in.n, in.cells[0].n, in.cells[1].n, in.cells[2].n, copied.cells[1].n, fresh.add(2).twice(), int32(celsius(v[4]).warmer()))
}

func choose(first bool, a, b *int) *int {
	if first {
		return a
	}
	return b
}

//weft:kernel
func Pointers(t lane.Thread, ints []int, records []Record) {
	v, r := row(t, ints), &row(t, records)[1]
	a, b := 1, 2
	var grid [2][3]int
	p := &a
	switch v[0] & 3 {
	case 1:
		p = &v[v[1]&7]
	case 2:
		p = &grid[v[1]&1][v[2]&1]
	case 3:
		p = choose(v[1] < 0, &b, &r.Count)
	}
	*p += 50
	pp := &p
	if v[3] < 0 {
		*pp = &b
	}
	**pp *= 3
	var best *int
	for i := range v[:8] {
		if v[i] > 60 && (best == nil || v[i] > *best) {
			best = &v[i]
		}
	}
	if best != nil {
		*best = 0
	}
	local := Record{Count: 4}
	if v[4] < 0 {
		r = &local
	}
	r.Parts[v[5]&1].Half += 3
	all := [...]*int{&a, &b, &v[15]}
	*all[uint8(v[6])%3] -= 7
	put(v[8:], a, b, grid[0][0]+grid[0][1]*2, grid[1][0]+grid[1][1]*2, local.Count, int(local.Parts[1].Half))
}

func total(s []int) (sum int) {
	for len(s) > 0 {
		sum, s = sum*2%1000+s[0], s[1:]
	}
	return
}

func halves(s []int) (left, right []int) { return s[:len(s)/2], s[len(s)/2:] }

type window struct {
	from, to []int
	at       int
}

func (w *window) step() {
	w.to[w.at] += w.from[w.at]
	w.at++
}

//weft:kernel
func Slices(t lane.Thread, ints, others []int) {
	v, w := row(t, ints), row(t, others)
	var local [6]int
	copy(local[1:], v)
	s := local[:]
	switch v[0] & 3 {
	case 0:
		s = v[2:7]
	case 1:
		s = primes[1:]
	case 2:
		s = nil
	}
	left, right := halves(s)
	put(w, total(left), total(right), len(left), cap(left), cap(right), total(left[:cap(left)]), cap(local[1:2:4]))
	a, b := v[8:12], w[8:12]
	for range v[1] & 3 {
		for i := range a {
			b[i] = a[3-i] + 1
		}
		a, b = b, a
	}
	copy(v[v[2]&3:], v[v[3]&3:][:6])
	clear(w[12 : 12+v[4]&3])
	win := window{from: primes[:], to: local[2:]}
	win.step()
	win.step()
	rows := [][]int{v[:3], local[:], {1, 2, v[5]}}
	w[15] = total(rows[uint8(v[6])%3]) + [2]int(local[2:])[v[7]&1]
}

var (
	primes  = [...]int{2, 3, 5, 7, 11, 13}
	sparse  = [40]uint8{3: 1, 2, 39: 'z'}
	ragged  = [][]float32{{1}, {2, 3}, nil, {4, 5, 6}}
	light   = lane.V3(1, 2, 2).Normalize()
	derived = &pair{int32(primes[2]), -1}
	crc     = crcTable()
	turned  = lane.Mat2{{X: 1, Y: 2}, {X: 3, Y: 5}}.Inverse()
	mixed   = mixedRecord(-3)
	steps   = []struct {
		pair
		ok bool
	}{{pair{1, 2}, true}, {ok: false}}
)

func crcTable() (table [256]uint32) {
	for i := range table {
		c := uint32(i)
		for range 8 {
			c = c>>1 ^ 0xedb88320&-(c&1)
		}
		table[i] = c
	}
	return table
}

func mixedRecord(n int) (r Record) {
	for i := range r.Parts {
		r.On, r.Count, r.Parts[i].Half = true, r.Count+n*primes[i], int16(n)
	}
	return r
}

//weft:kernel
func Tables(t lane.Thread, ints []int, floats []float32) {
	i, v, f := t.Global.X, row(t, ints), row(t, floats)
	mine := primes
	mine[i%6] = 0
	put(v, primes[i%len(primes)], int(sparse[i%40]), total(mine[:]), int(derived.A), int(steps[i&1].B+bit(steps[i&1].ok)))
	for j, p := range primes {
		v[5] += j * p
	}
	put(v[6:], int(crc[uint8(v[6])]>>1), mixed.Count, int(mixed.Parts[i&1].Half), int(bit(mixed.On)))
	f[0], f[5] = light.Y, turned[i&1].X
	copy(f[1:], ragged[i&3])
}

//weft:kernel size=4x2
func Ids(t lane.Thread, ids []lane.ID) {
	put(ids[(t.Global.Y*16+t.Global.X)*4:], t.Global, t.Local, t.Group, lane.ID{X: t.Index})
}

type tile struct {
	cells [16]int
	hits  uint32
}

//weft:kernel size=16
func Barriers(t lane.Thread, ints []int, shared *lane.Shared[tile], plain *lane.Shared[int32]) {
	v, cells := row(t, ints), shared.Value.cells[:]
	v[1] = cells[t.Index]
	cells[t.Index] = v[0]
	lane.AtomicAdd(&shared.Value.hits, 2)
	lane.AtomicMax(&plain.Value, int32(v[0]))
	t.Barrier()
	whole := *shared
	put(v[2:], total(cells[t.Index:]), int(whole.Value.hits), int(plain.Value))
}

//weft:kernel
func Atomics(t lane.Thread, signed []int32, unsigned []uint32, in []int32) {
	x := in[t.Global.X]
	lane.AtomicAdd(&signed[0], x)
	lane.AtomicMin(&signed[1], x)
	lane.AtomicMax(&signed[2], x)
	lane.AtomicMin(&unsigned[0], uint32(x))
	lane.AtomicMax(&unsigned[1], uint32(x))
	lane.AtomicAnd(&unsigned[2], uint32(x)|0xffff)
	lane.AtomicOr(&unsigned[3], uint32(x)&0x1111)
	lane.AtomicXor(&unsigned[4], uint32(x))
	v, local := signed[16+t.Global.X*8:], x
	for _, p := range [...]*int32{&v[0], &local} {
		v[1] += lane.AtomicExchange(p, 5)
		v[2] += lane.AtomicCompareExchange(p, x&1+4, 9)
		v[3] += lane.AtomicAdd(p, x)
		v[4] += lane.AtomicLoad(p)
		lane.AtomicStore(p, 3)
	}
	v[5] = local
}

func keep(to *lane.Append[Record], r *Record) { to.Append(*r) }

//weft:kernel
func Collectors(t lane.Thread, records []Record, on, off *lane.Append[Record], sum *lane.Sum[float32], least *lane.Min[int32], most *lane.Max[uint32]) {
	r, to := &records[t.Global.X], on
	if !r.On {
		to = off
	}
	keep(to, r)
	sum.Add(float32(r.Count) / 3)
	least.Add(r.A)
	most.Add(uint32(r.B))
}
