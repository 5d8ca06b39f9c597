package kernels

import (
	"math"

	"github.com/weft/weft/lane"
)

//weft:kernel
func LeavingLoops(t lane.Thread, ints []int) {
	v := row(t, ints)
	limit := v[0]&7 + 1
	for x := 1; ; {
		old := x
		x++
		v[0] = old
		if x > limit {
			break
		}
	}
	x, y := 1, 2
	for range limit {
		x, y = y, x
	}
	v[1], v[2], v[3] = x, y, 0
	for k := limit; k > 0; k-- {
		var inner int
		var fresh [3]int
		for inner < 2 {
			inner++
			fresh[k%3] += inner
			v[3] += fresh[0] + fresh[1] + fresh[2]
		}
	}
	for {
		v[4]++
		break
	}
	for i := 0; i < limit; i++ {
		i += v[5] & 1
		v[6] += i
	}
	for i, j := 0, limit; i < j && v[i] != v[j]; i, j = i+1, next(j) {
		v[7] += j
	}
}

func next(j int) int {
	for k := range 3 {
		if k == j%4 {
			return j - k
		}
	}
	return j - 1
}

//weft:kernel
func Ranges(t lane.Thread, ints []int) {
	v := row(t, ints)
	sum := 0
	for i := range v[0] % 9 {
		sum += i
		i += 5
	}
	for i := range uint8(v[1]) {
		sum += int(i)
	}
	a := [4]int{v[0], v[1], v[2], v[3]}
	for i, x := range a {
		a[3-i] += x // the loop reads a copy
	}
	for i, x := range &a {
		a[3-i] += x
	}
	s := v[4:8]
	for i, x := range s {
		s[3-i] += x
	}
	for range s {
		s = s[1:]
		sum++
	}
	var key, last int
	for key, last = range v[:v[2]&3] {
	}
	for v[8], a[key&1] = range [...]int{5, 6, 7} {
	}
	var narrow uint8
	for narrow = range 3 {
	}
	put(v[9:], sum, a[0], a[1], a[2], a[3], key+int(narrow), last)
}

//weft:kernel
func Labels(t lane.Thread, ints []int) {
	v := row(t, ints)
	sum := 0
outer:
	for i := range 6 {
	middle:
		for j := 0; j < 5; j++ {
			for k := range 4 {
			choice:
				switch (v[i] + v[j+6] + k) & 15 {
				case 0:
					continue outer
				case 1:
					break middle
				case 2:
					continue middle
				case 3:
					if k == 2 {
						break outer
					}
					for range 3 {
						if sum++; sum&1 == 0 {
							break choice
						}
					}
					sum += 3
				case 4, 5:
					continue
				case 6:
					if i == 4 {
						return
					}
					break
				}
				sum += i*j + k
			}
			sum += 100
		}
		v[15] = sum
	}
	v[14] = sum
}

// trace records the order of calls.
type trace struct{ log int32 }

func (r *trace) note(n int32) int32 {
	r.log = r.log*7 + n
	return n
}

func (r *trace) test(n int32, b bool) bool { return r.note(n) > 0 && b }

type pair struct{ A, B int32 }

//weft:kernel
func Switches(t lane.Thread, ints []int32) {
	v := row(t, ints)
	var r trace
	switch x := v[0] & 7; x {
	case 0:
		r.note(1)
		fallthrough
	default:
		if r.note(2); v[1] < 0 {
			break
		}
		fallthrough
	case r.note(3), r.note(4):
		r.note(5)
	case 6:
		fallthrough
	case 7:
	}
	switch {
	case v[2] < 0, r.test(6, v[3] < 0):
		v[4] = 1
	case v[2] == 0:
	default:
		v[4] = 2
	}
	switch (pair{v[5] & 1, v[6] & 1}) {
	case pair{0, 1}, pair{1, 0}:
		v[5] = 9
	}
	switch int8(v[7]) {
	case -1, -128:
		v[7] = 1
	default:
		v[7] = 2
	case 127:
		v[7] = 3
	}
	switch r.note(2); 3 {
	}
	v[0] = r.log
}

func bump(p *int32) int32 {
	*p += 10
	return *p & 3
}

func divide(a, b int32) (quo, rem int32) {
	if b == 0 {
		return
	}
	quo = a / b
	bump(&rem)
	return rem, quo
}

func both(a, b int32) int32 { return a*3 + b }

//weft:kernel
func Order(t lane.Thread, ints []int32) {
	v := row(t, ints)
	var r trace
	if r.test(1, v[0] < 0) && r.test(2, v[1] < 0) || !r.test(3, v[2] < 0) {
		r.note(4)
	}
	v[r.note(1)], v[r.note(2)] = r.note(3), r.note(4)
	v[r.note(3)] += r.note(5)
	i := v[4] & 3
	i, v[i+4] = 1, i
	v[8], v[8] = 1, 2
	x := v[9] & 255
	v[9] = x + bump(&x)
	x += bump(&x)
	rest, f := v[1:], float32(x)
	v[0] = min(x, 1000) + bump(&x) + int32(len(rest)+shrink(&rest)+cap(rest)-cap(v)+shrink(&rest))
	v[0] += rest[1:][shrink(&rest)] + rest[shrink(&rest)]
	v[0] += int32(math.Float32bits(f)>>16) + grow(&f) + int32(math.Floor(float64(f))) + grow(&f)
	v[10] = both(divide(v[10], v[11]%5))
	v[3] = min(divide(v[3], 7))
	_, v[11] = divide(x, i)
	if j := int(v[12] % 32); j >= 0 && j < len(v) && v[j] > 0 {
		v[12] = 0
	}
	a, b := x, i
	b, c := a, b
	put(v[13:], a+2*b+3*c, r.log, pair{B: r.note(1), A: r.note(2)}.A)
	v[0] = r.log
}

func spin() int {
	for {
	}
}

func fail() (int, bool) { panic("never") }

func sign(x int) int {
	switch {
	case x < 0:
		return -1
	default:
		return min(x, 1)
	}
}

// DeadEnds has code that nothing reaches, and calls that never return, none of which run.
//
//weft:kernel
func DeadEnds(t lane.Thread, ints []int) {
	v := row(t, ints)
	s := v[:4]
	for never := v[0] > 1000; never; v[0] = spin() {
		s = v[1:]
	}
	for i := 0; v[1] > 1000 && spin() > 0; i++ {
		s[i]++
	}
	switch v[2] {
	case 1000:
		v[0] = spin() + sign(s[spin()])
	case 1001:
		if n, ok := fail(); ok {
			s = v[n:]
		}
	case 1002:
		for range spin() {
			s = s[1:]
		}
	case 1003:
		switch spin() {
		case 1:
			fallthrough
		case 2:
		}
	}
	for false {
		s = nil
	}
	for range 0 {
		return
	}
	for _, x := range s {
		if v[8] += sign(x); true {
			continue
		}
		s[0] = 0
	}
	for s[1] < 0 {
		return
	}
	s[2] = 7
}

func shrink(s *[]int32) int {
	*s = (*s)[1:]
	return 0
}

func grow(f *float32) int32 {
	*f += 100
	return 0
}
