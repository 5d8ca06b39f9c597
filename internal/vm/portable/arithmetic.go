package portable

// The sums and products that most of an effect consists of. They are unrolled, since
// counting would cost as much as the work, and have forms for an operand that is the
// same in every lane, of which they read only the first.

const unrolled = 8

type block = [unrolled]float32

// add computes a+b.
func add(d, a, b, _ []float32) {
	i := 0
	for ; i <= len(d)-unrolled; i += unrolled {
		d, a, b := (*block)(d[i:i+unrolled]), (*block)(a[i:i+unrolled]), (*block)(b[i:i+unrolled])
		d[0], d[1], d[2], d[3] = a[0]+b[0], a[1]+b[1], a[2]+b[2], a[3]+b[3]
		d[4], d[5], d[6], d[7] = a[4]+b[4], a[5]+b[5], a[6]+b[6], a[7]+b[7]
	}
	for ; i < len(d); i++ {
		d[i] = a[i] + b[i]
	}
}

// addScalar computes a+b.
func addScalar(d, a, b, _ []float32) {
	s, i := b[0], 0
	for ; i <= len(d)-unrolled; i += unrolled {
		d, a := (*block)(d[i:i+unrolled]), (*block)(a[i:i+unrolled])
		d[0], d[1], d[2], d[3] = a[0]+s, a[1]+s, a[2]+s, a[3]+s
		d[4], d[5], d[6], d[7] = a[4]+s, a[5]+s, a[6]+s, a[7]+s
	}
	for ; i < len(d); i++ {
		d[i] = a[i] + s
	}
}

// subtract computes a-b.
func subtract(d, a, b, _ []float32) {
	i := 0
	for ; i <= len(d)-unrolled; i += unrolled {
		d, a, b := (*block)(d[i:i+unrolled]), (*block)(a[i:i+unrolled]), (*block)(b[i:i+unrolled])
		d[0], d[1], d[2], d[3] = a[0]-b[0], a[1]-b[1], a[2]-b[2], a[3]-b[3]
		d[4], d[5], d[6], d[7] = a[4]-b[4], a[5]-b[5], a[6]-b[6], a[7]-b[7]
	}
	for ; i < len(d); i++ {
		d[i] = a[i] - b[i]
	}
}

// subtractScalar computes a-b.
func subtractScalar(d, a, b, _ []float32) {
	s, i := b[0], 0
	for ; i <= len(d)-unrolled; i += unrolled {
		d, a := (*block)(d[i:i+unrolled]), (*block)(a[i:i+unrolled])
		d[0], d[1], d[2], d[3] = a[0]-s, a[1]-s, a[2]-s, a[3]-s
		d[4], d[5], d[6], d[7] = a[4]-s, a[5]-s, a[6]-s, a[7]-s
	}
	for ; i < len(d); i++ {
		d[i] = a[i] - s
	}
}

// subtractFromScalar computes a-b.
func subtractFromScalar(d, a, b, _ []float32) {
	s, i := a[0], 0
	for ; i <= len(d)-unrolled; i += unrolled {
		d, b := (*block)(d[i:i+unrolled]), (*block)(b[i:i+unrolled])
		d[0], d[1], d[2], d[3] = s-b[0], s-b[1], s-b[2], s-b[3]
		d[4], d[5], d[6], d[7] = s-b[4], s-b[5], s-b[6], s-b[7]
	}
	for ; i < len(d); i++ {
		d[i] = s - b[i]
	}
}

// multiply computes a*b.
func multiply(d, a, b, _ []float32) {
	i := 0
	for ; i <= len(d)-unrolled; i += unrolled {
		d, a, b := (*block)(d[i:i+unrolled]), (*block)(a[i:i+unrolled]), (*block)(b[i:i+unrolled])
		d[0], d[1], d[2], d[3] = a[0]*b[0], a[1]*b[1], a[2]*b[2], a[3]*b[3]
		d[4], d[5], d[6], d[7] = a[4]*b[4], a[5]*b[5], a[6]*b[6], a[7]*b[7]
	}
	for ; i < len(d); i++ {
		d[i] = a[i] * b[i]
	}
}

// multiplyScalar computes a*b.
func multiplyScalar(d, a, b, _ []float32) {
	s, i := b[0], 0
	for ; i <= len(d)-unrolled; i += unrolled {
		d, a := (*block)(d[i:i+unrolled]), (*block)(a[i:i+unrolled])
		d[0], d[1], d[2], d[3] = a[0]*s, a[1]*s, a[2]*s, a[3]*s
		d[4], d[5], d[6], d[7] = a[4]*s, a[5]*s, a[6]*s, a[7]*s
	}
	for ; i < len(d); i++ {
		d[i] = a[i] * s
	}
}

// multiplyAdd computes a*b+c, rounded twice.
func multiplyAdd(d, a, b, c []float32) {
	i := 0
	for ; i <= len(d)-unrolled; i += unrolled {
		d, a, b, c := (*block)(d[i:i+unrolled]), (*block)(a[i:i+unrolled]), (*block)(b[i:i+unrolled]), (*block)(c[i:i+unrolled])
		d[0], d[1] = float32(a[0]*b[0])+c[0], float32(a[1]*b[1])+c[1]
		d[2], d[3] = float32(a[2]*b[2])+c[2], float32(a[3]*b[3])+c[3]
		d[4], d[5] = float32(a[4]*b[4])+c[4], float32(a[5]*b[5])+c[5]
		d[6], d[7] = float32(a[6]*b[6])+c[6], float32(a[7]*b[7])+c[7]
	}
	for ; i < len(d); i++ {
		d[i] = float32(a[i]*b[i]) + c[i]
	}
}

// multiplyScalarAdd computes a*b+c, rounded twice.
func multiplyScalarAdd(d, a, b, c []float32) {
	s, i := b[0], 0
	for ; i <= len(d)-unrolled; i += unrolled {
		d, a, c := (*block)(d[i:i+unrolled]), (*block)(a[i:i+unrolled]), (*block)(c[i:i+unrolled])
		d[0], d[1] = float32(a[0]*s)+c[0], float32(a[1]*s)+c[1]
		d[2], d[3] = float32(a[2]*s)+c[2], float32(a[3]*s)+c[3]
		d[4], d[5] = float32(a[4]*s)+c[4], float32(a[5]*s)+c[5]
		d[6], d[7] = float32(a[6]*s)+c[6], float32(a[7]*s)+c[7]
	}
	for ; i < len(d); i++ {
		d[i] = float32(a[i]*s) + c[i]
	}
}
