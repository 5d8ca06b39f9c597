package ir

// The definitions of the ops of linear algebra. A sum runs from its first term to
// its last, and nothing is fused. A matrix is flattened column by column.

// sumOfProducts adds a[i*step] * b[i] over b.
func sumOfProducts(e expr, a []Leaf, step int, b []Leaf) Leaf {
	sum := e.mul(a[0], b[0])
	for i := 1; i < len(b); i++ {
		sum = e.add(sum, e.mul(a[i*step], b[i]))
	}
	return sum
}

func lengthOf(e expr, x []Leaf) Leaf {
	if len(x) == 1 {
		return e.op1(OpFAbs, x[0])
	}
	return e.op1(OpSqrt, sumOfProducts(e, x, 1, x))
}

func dot(e expr, c *call)    { c.out[0] = sumOfProducts(e, c.args[0].Leaves, 1, c.args[1].Leaves) }
func length(e expr, c *call) { c.out[0] = lengthOf(e, c.args[0].Leaves) }

func distance(e expr, c *call) {
	difference := make([]Leaf, 0, 4)
	for i, a := range c.args[0].Leaves {
		difference = append(difference, e.sub(a, c.args[1].Leaves[i]))
	}
	c.out[0] = lengthOf(e, difference)
}

func normalize(e expr, c *call) {
	x := c.args[0].Leaves
	if len(x) == 1 {
		c.out[0] = e.div(x[0], lengthOf(e, x))
		return
	}
	factor := e.div(e.float(x[0], 1), lengthOf(e, x))
	for i := range x {
		c.out[i] = e.mul(x[i], factor)
	}
}

func cross(e expr, c *call) {
	a, b := c.args[0].Leaves, c.args[1].Leaves
	for i := range c.out {
		j, k := (i+1)%3, (i+2)%3
		c.out[i] = e.sub(e.mul(a[j], b[k]), e.mul(b[j], a[k]))
	}
}

func faceForward(e expr, c *call) {
	facing := sumOfProducts(e, c.args[2].Leaves, 1, c.args[1].Leaves)
	keep := e.test(OpFLt, facing, e.float(facing, 0))
	for i, n := range c.args[0].Leaves {
		c.out[i] = e.pick(keep, n, e.op1(OpFNeg, n))
	}
}

func reflect(e expr, c *call) {
	incident, normal := c.args[0].Leaves, c.args[1].Leaves
	twice := e.mul(e.float(normal[0], 2), sumOfProducts(e, normal, 1, incident))
	for i := range c.out {
		c.out[i] = e.sub(incident[i], e.mul(twice, normal[i]))
	}
}

func refract(e expr, c *call) {
	incident, normal, eta := c.args[0].Leaves, c.args[1].Leaves, c.args[2].Leaves[0]
	zero, one, cosine := e.float(eta, 0), e.float(eta, 1), sumOfProducts(e, normal, 1, incident)
	k := e.sub(one, e.mul(e.mul(eta, eta), e.sub(one, e.mul(cosine, cosine))))
	reflected, bend := e.test(OpFLt, k, zero), e.add(e.mul(eta, cosine), e.op1(OpSqrt, k))
	for i := range c.out {
		c.out[i] = e.pick(reflected, zero, e.sub(e.mul(eta, incident[i]), e.mul(bend, normal[i])))
	}
}

// rows counts the rows of the first argument, reading a vector as one column.
func (c *call) rows() int {
	t := c.args[0].Type
	if c.module.Kind(t) == KindMatrix {
		t = c.module.Elem(t)
	}
	return c.module.Lanes(t)
}

func product(e expr, out, left, right []Leaf, rows int) {
	inner := len(left) / rows
	for i := range out {
		out[i] = sumOfProducts(e, left[i%rows:], rows, right[i/rows*inner:][:inner])
	}
}

func matrixProduct(e expr, c *call)     { product(e, c.out, c.args[0].Leaves, c.args[1].Leaves, c.rows()) }
func vectorTimesMatrix(e expr, c *call) { product(e, c.out, c.args[0].Leaves, c.args[1].Leaves, 1) }

func transpose(_ expr, c *call) {
	rows := c.rows()
	for i, x := range c.args[0].Leaves {
		c.out[i%rows*(len(c.out)/rows)+i/rows] = x
	}
}

// minor is the determinant of the square matrix m of order n, without one column and one row.
func minor(e expr, m []Leaf, n, column, row int) Leaf {
	rest := make([]Leaf, 0, 9)
	for i, x := range m {
		if i/n != column && i%n != row {
			rest = append(rest, x)
		}
	}
	return determinantOf(e, rest, n-1)
}

// determinantOf expands along the first column.
func determinantOf(e expr, m []Leaf, n int) Leaf {
	if n == 1 {
		return m[0]
	}
	sum := e.mul(m[0], minor(e, m, n, 0, 0))
	for row := 1; row < n; row++ {
		sum = e.op2([2]Op{OpFAdd, OpFSub}[row%2], sum, e.mul(m[row], minor(e, m, n, 0, row)))
	}
	return sum
}

func determinant(e expr, c *call) { c.out[0] = determinantOf(e, c.args[0].Leaves, c.rows()) }

func matrixInverse(e expr, c *call) {
	m, n := c.args[0].Leaves, c.rows()
	factor := e.div(e.float(m[0], 1), determinantOf(e, m, n))
	for i := range c.out {
		column, row := i/n, i%n
		cofactor := minor(e, m, n, row, column)
		if (column+row)%2 == 1 {
			cofactor = e.op1(OpFNeg, cofactor)
		}
		c.out[i] = e.mul(cofactor, factor)
	}
}
