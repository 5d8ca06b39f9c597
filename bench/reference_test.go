package bench

// What each kernel computes, in plain Go and with float64. The push constants are p and the buffers b.

import (
	"math"
	"math/bits"
)

func saxpy(p words, b []words) {
	for i := range int(p[0]) {
		b[1].setFloat(i, p.float(1)*b[0].float(i)+b[1].float(i))
	}
}

// mandelbrot alone works in float32, since an orbit magnifies any difference.
func mandelbrot(p words, b []words) {
	width, height, limit := p[0], p[1], p[2]
	for y := range height {
		for x := range width {
			cr, ci := -2+float32(float32(x)*(3/float32(width))), -1.25+float32(float32(y)*(2.5/float32(height)))
			zr, zi, steps := cr, ci, uint32(0)
			for ; steps < limit && float32(zr*zr)+float32(zi*zi) <= 4; steps++ {
				zr, zi = float32(zr*zr)-float32(zi*zi)+cr, float32(2*zr*zi)+ci
			}
			b[0][y*width+x] = steps
		}
	}
}

func options(p words, b []words) {
	normalCDF := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	rate, vol := p.float(1), p.float(2)
	for i := range int(p[0]) {
		spot, strike, years := b[0].float(i), b[1].float(i), b[2].float(i)
		spread := vol * math.Sqrt(years)
		d1 := (math.Log(spot/strike) + (rate+vol*vol/2)*years) / spread
		b[3].setFloat(i, spot*normalCDF(d1)-strike*math.Exp(-rate*years)*normalCDF(d1-spread))
	}
}

type vec [3]float64

func (w words) vec(i int) vec { return vec{w.float(i), w.float(i + 1), w.float(i + 2)} }

func (w words) setVec(i int, v vec) {
	for axis, x := range v {
		w.setFloat(i+axis, x)
	}
}

// plus returns a + scale*b.
func (a vec) plus(scale float64, b vec) vec {
	return vec{a[0] + scale*b[0], a[1] + scale*b[1], a[2] + scale*b[2]}
}

func (a vec) dot(b vec) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func (a vec) length() float64   { return math.Sqrt(a.dot(a)) }
func (a vec) unit() vec         { return vec{}.plus(1/a.length(), a) }

func nbody(p words, b []words) {
	for i := range int(p[0]) {
		var force vec
		for j := range int(p[0]) {
			d := b[0].vec(4*j).plus(-1, b[0].vec(4*i))
			force = force.plus(b[0].float(4*j+3)*math.Pow(d.dot(d)+p.float(1), -1.5), d)
		}
		b[1].setVec(4*i, force)
		b[1][4*i+3] = 0
	}
}

func particles(p words, b []words) {
	dt, drag := p.float(1), p.float(2)
	for i := range int(p[0]) {
		particle := b[0][8*i:]
		position, velocity := particle.vec(0), particle.vec(4)
		pull := vec{0, -9.8, 0}.plus(4/(1+position.dot(position)), vec{position[2], 0, -position[0]})
		velocity = velocity.plus(dt, pull.plus(-drag*velocity.length(), velocity))
		if position = position.plus(dt, velocity); position[1] < 0 {
			position[1], velocity = -position[1], vec{0.8 * velocity[0], -0.6 * velocity[1], 0.8 * velocity[2]}
		}
		particle.setVec(0, position)
		particle.setFloat(3, particle.float(3)+dt)
		particle.setVec(4, velocity)
	}
}

func gradientNoise(at vec) (sum float64) {
	for corner := range 8 {
		var cell [3]uint32
		var from, gradient vec
		weight := 1.0
		for axis := range 3 {
			whole := math.Floor(at[axis]) + float64(corner>>axis&1)
			cell[axis], from[axis] = uint32(whole), at[axis]-whole
			f := 1 - math.Abs(from[axis])
			weight *= f * f * f * (f*(f*6-15) + 10)
		}
		h := cell[0]*0x8da6b343 ^ cell[1]*0xd8163841 ^ cell[2]*0xcb1ab31f
		h = (h ^ h>>15) * 0x2c1b3c6d
		for axis := range 3 {
			gradient[axis] = float64(h>>(2+10*axis)&1023)*2/1023 - 1
		}
		sum += weight * gradient.dot(from)
	}
	return sum
}

func noise(p words, b []words) {
	width := int(p[0])
	for y := range int(p[1]) {
		for x := range width {
			sum := 0.0
			for octave := range 6 {
				scale := float64(int(1) << octave)
				sum += gradientNoise(vec{}.plus(scale*p.float(2), vec{float64(x), float64(y), float64(x + y)})) / (2 * scale)
			}
			b[0].setFloat(y*width+x, sum)
		}
	}
}

func scene(at vec) float64 {
	repeat := func(x float64) float64 { return x - 3*math.Floor(x/3) - 1.5 }
	q := vec{repeat(at[0]), at[1] - 0.6, repeat(at[2])}
	var outside vec
	for axis := range q {
		outside[axis] = max(math.Abs(q[axis])-0.45, 0)
	}
	return min(at[1], outside.length()-0.08, math.Hypot(math.Hypot(q[0], q[2])-0.9, q[1])-0.12)
}

func march(origin, direction vec, far float64) (distance float64, hit bool) {
	distance = 0.02
	for step := 0; step < 96 && distance <= far; step++ {
		gap := scene(origin.plus(distance, direction))
		if gap < 0.002 {
			return distance, true
		}
		distance += gap
	}
	return distance, false
}

func shade(direction vec) float64 {
	eye, sun := vec{0.2, 2, 0}, vec{0.48, 0.8, -0.36}
	distance, hit := march(eye, direction, 30)
	if !hit {
		return 0.8
	}
	at, slope := eye.plus(distance, direction), vec{}
	for axis := range 3 {
		var step vec
		step[axis] = 0.01
		slope[axis] = scene(at.plus(1, step)) - scene(at.plus(-1, step))
	}
	direct := max(slope.unit().dot(sun), 0)
	if _, shadowed := march(at.plus(0.01, slope.unit()), sun, 4); shadowed {
		direct = 0
	}
	return 0.8 + (0.1+0.9*direct-0.8)*math.Exp(-0.05*distance)
}

func raymarch(p words, b []words) {
	width, height := int(p[0]), int(p[1])
	for y := range height {
		for x := range width {
			u, v := float64(2*x-width)/float64(height), float64(2*y-height)/float64(height)
			b[0].setFloat(y*width+x, shade(vec{u, -v - 0.4, 1.5}.unit()))
		}
	}
}

func blur(p words, b []words) {
	width, height, taps := int(p[0]), int(p[1]), [5]float64{1, 4, 6, 4, 1}
	for y := range height {
		for x := range width {
			sum := 0.0
			for dy, down := range taps {
				for dx, across := range taps {
					sum += down * across * b[0].float(min(max(y+dy-2, 0), height-1)*width+min(max(x+dx-2, 0), width-1))
				}
			}
			b[1].setFloat(y*width+x, sum/256)
		}
	}
}

func chacha(p words, b []words) {
	quarters := [8][4]int{{0, 4, 8, 12}, {1, 5, 9, 13}, {2, 6, 10, 14}, {3, 7, 11, 15}, {0, 5, 10, 15}, {1, 6, 11, 12}, {2, 7, 8, 13}, {3, 4, 9, 14}}
	for block := range p[0] {
		start := [16]uint32(b[0])
		start[12] = block
		s := start
		for round := range 10 * len(quarters) {
			q := quarters[round%len(quarters)]
			for step, by := range [4]int{16, 12, 8, 7} {
				sum, addend, rotated := q[step%2*2], q[step%2*2+1], q[3-step%2*2]
				s[sum] += s[addend]
				s[rotated] = bits.RotateLeft32(s[rotated]^s[sum], by)
			}
		}
		for i := range s {
			b[1][16*int(block)+i] = s[i] + start[i]
		}
	}
}

func matmul(p words, b []words) {
	n := int(p[0])
	for row := range n {
		for column := range n {
			sum := 0.0
			for k := range n {
				sum += b[0].float(row*n+k) * b[1].float(k*n+column)
			}
			b[2].setFloat(row*n+column, sum)
		}
	}
}

func scan(_ words, b []words) {
	for i, value := range b[0] {
		if b[1][i] = value; i%256 != 0 {
			b[1][i] += b[1][i-1]
		}
	}
}

// histogram reads 4096 pixels for each workgroup, and those past the end as black.
func histogram(_ words, b []words) {
	for _, rgba := range b[0] {
		b[1][(77*(rgba&255)+150*(rgba>>8&255)+29*(rgba>>16&255))>>8]++
	}
	b[1][0] += uint32(-len(b[0]) & 4095)
}
