package kernels

import "github.com/weft/weft/lane"

// Operators counts the cases of Operator.
const Operators = 17

// Operator applies one operator. A result that it gives must be Go's.
func Operator[T int | uint](op int, a, b T) T {
	switch op {
	case 0:
		return a + b
	case 1:
		return a - b
	case 2:
		return a * b
	case 3:
		return a / b
	case 4:
		return a % b
	case 5:
		return -a
	case 6:
		return a << min(b, 32)
	case 7:
		return a >> b
	case 8:
		return a << 3
	case 9:
		return a << 31
	case 10:
		a++
		return a
	case 11:
		a--
		return a
	case 12:
		return a&^b ^ (a | b)
	case 13:
		return T(float32(a))
	case 14:
		return T(uint32(a))
	case 15:
		return T(int32(a))
	}
	return T(int32(a * b))
}

//weft:kernel
func Signed(_ lane.Thread, op int, v []int) { v[0] = Operator(op, v[0], v[1]) }

//weft:kernel
func Unsigned(_ lane.Thread, op int, v []uint) { v[0] = Operator(op, v[0], v[1]) }

func at(s []int, i int) int {
	return s[i] // 3: index
}

// Faults has a comment with the number and the kind of each fault. n is 50000, and big[0] has more than 32 bits.
//
//weft:kernel
func Faults(t lane.Thread, which, n int, v, big []int) {
	var a [4]int
	var p *pair
	zero := n - 50000
	switch which {
	case 0:
		v[n] = 1 // 0: index
	case 1:
		v[0] = a[zero-1] // 1: index
	case 2:
		_ = v[:2][uint8(zero+2)] // 2: index
	case 3:
		at(v[1:], len(v)-1)
	case 4:
		v = v[n:] // 4: slice
	case 5:
		v = a[:zero+5] // 5: slice
	case 6:
		v = v[zero+2 : 1] // 6: slice
	case 7:
		v = v[:1:n] // 7: slice
	case 8:
		a = [4]int(v[:3]) // 8: slice
	case 9:
		v[0] = n % zero // 9: divide
	case 10:
		v[0] = int(uint8(n) / uint8(zero)) // 10: divide
	case 11:
		v[0] = n * n / 7 // 11: overflow
	case 12:
		v[0] = big[0] // 12: overflow
	case 13:
		v[0] = int(uint(zero-1) >> 40) // 13: overflow
	case 14:
		v[0] = 1 << (zero - 1) // 14: shift
	case 15:
		panic("stop") // 15: panic
	case 16:
		v[0] = int(p.A) // 16: panic
	case 17:
		v[0] = lane.Clamp(n, 0, 1) + int(lane.Mat2{}[n].X) // 17: index
	case 18:
		for i := 1<<31 - 3; i <= 1<<31-1; i++ { // 18: overflow
		}
	case 19:
		v[0] = int(float32(n) * 1e6) // 19: overflow
	case 20:
		w := window{from: v, to: primes[:]}
		w.to[t.Global.X] = 0 // 20: panic
		w.step()
	}
}
