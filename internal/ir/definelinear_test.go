package ir_test

// The ops of linear algebra against other algorithms, and against the laws that they serve.

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/ir"
)

var linearOps = []ir.Op{
	ir.OpVectorTimesMatrix, ir.OpMatrixTimesVector, ir.OpMatrixTimesMatrix, ir.OpOuterProduct,
	ir.OpTranspose, ir.OpDeterminant, ir.OpMatrixInverse,
}

// matrix is a list of rows, unlike the IR's. A vector is one column.
type matrix [][]float64

func tabulate(rows, columns int, at func(row, column int) float64) matrix {
	a := make(matrix, rows)
	for row := range a {
		for column := range columns {
			a[row] = append(a[row], at(row, column))
		}
	}
	return a
}

func randomMatrix(random *rand.Rand, rows, columns int) matrix {
	return tabulate(rows, columns, func(_, _ int) float64 { return random.NormFloat64() })
}

func scalar(x float64) matrix { return matrix{{x}} }

func (a matrix) transposed() matrix {
	return tabulate(len(a[0]), len(a), func(row, column int) float64 { return a[column][row] })
}

func (a matrix) times(b matrix) matrix {
	return tabulate(len(a), len(b[0]), func(row, column int) (sum float64) {
		for k := range b {
			sum += a[row][k] * b[k][column]
		}
		return sum
	})
}

func (a matrix) dot(b matrix) float64 { return a.transposed().times(b)[0][0] }
func (a matrix) unit() matrix         { return a.times(scalar(1 / math.Sqrt(a.dot(a)))) }

// blend gives x*a + y*b.
func blend(x float64, a matrix, y float64, b matrix) matrix {
	return tabulate(len(a), len(a[0]), func(row, column int) float64 { return x*a[row][column] + y*b[row][column] })
}

// eliminated gives the determinant and the inverse by Gauss-Jordan elimination.
func (a matrix) eliminated() (determinant float64, inverse matrix) {
	n := len(a)
	work := make(matrix, n)
	for row := range work {
		work[row] = slices.Concat(a[row], make([]float64, n))
		work[row][n+row] = 1
	}
	determinant = 1
	for k := range n {
		for row := k + 1; row < n; row++ {
			if math.Abs(work[row][k]) > math.Abs(work[k][k]) {
				work[k], work[row], determinant = work[row], work[k], -determinant
			}
		}
		determinant *= work[k][k]
		work[k] = blend(1/work[k][k], work[k:k+1], 0, work[k:k+1])[0]
		for row := range n {
			if row != k {
				work[row] = blend(1, work[row:row+1], -work[row][k], work[k:k+1])[0]
			}
		}
	}
	return determinant, tabulate(n, n, func(row, column int) float64 { return work[row][n+column] })
}

func (a matrix) argument(m *ir.Module) ir.Argument {
	arg := ir.Argument{Type: m.Vector(ir.F64, len(a))}
	if len(a[0]) > 1 {
		arg.Type = m.AddType(ir.TypeInfo{Kind: ir.KindMatrix, Elem: arg.Type, Count: uint32(len(a[0]))})
	}
	for _, x := range slices.Concat(a.transposed()...) {
		arg.Leaves = append(arg.Leaves, ir.Leaf{Type: ir.F64, Word: math.Float64bits(x)})
	}
	return arg
}

func expect(t *testing.T, op ir.Op, want matrix, inputs ...matrix) {
	t.Helper()
	m := ir.NewModule()
	var args []ir.Argument
	var types []ir.Type
	for _, input := range inputs {
		args, types = append(args, input.argument(m)), append(types, input.argument(m).Type)
	}
	result := want.argument(m)
	in := ir.Inst{Op: op, Type: result.Type}
	if err := newOneInst(m).verify(in, types); err != nil {
		t.Fatal(err)
	}
	ev := ir.Evaluator{Module: m, Machine: ir.Direct{}}
	if !slices.EqualFunc(ev.Run(nil, in, args), result.Leaves, func(got, want ir.Leaf) bool {
		x, y := ir.F64.Float(got.Word), ir.F64.Float(want.Word)
		return math.Abs(x-y) <= 1e-9*max(math.Abs(y), 1)
	}) {
		t.Fatalf("%s of %v is not %v", op, inputs, want)
	}
}

func TestMatrices(t *testing.T) {
	random := newRandom()
	for shape := range 27 {
		rows, inner, columns := 2+shape%3, 2+shape/3%3, 2+shape/9
		a, b := randomMatrix(random, rows, inner), randomMatrix(random, inner, columns)
		u, v, square := randomMatrix(random, rows, 1), randomMatrix(random, inner, 1), randomMatrix(random, rows, rows)
		expect(t, ir.OpMatrixTimesMatrix, a.times(b), a, b)
		expect(t, ir.OpMatrixTimesVector, a.times(v), a, v)
		expect(t, ir.OpVectorTimesMatrix, a.transposed().times(u), u, a)
		expect(t, ir.OpOuterProduct, u.times(v.transposed()), u, v)
		expect(t, ir.OpTranspose, a.transposed(), a)
		determinant, inverse := square.eliminated()
		expect(t, ir.OpDeterminant, scalar(determinant), square)
		expect(t, ir.OpMatrixInverse, inverse, square)
	}
}

func TestGeometry(t *testing.T) {
	random := newRandom()
	for i := range 90 {
		a, b := randomMatrix(random, 2+i%3, 1), randomMatrix(random, 2+i%3, 1)
		expect(t, ir.OpDot, scalar(a.dot(b)), a, b)
		expect(t, ir.OpLength, scalar(math.Sqrt(a.dot(a))), a)
		expect(t, ir.OpDistance, scalar(math.Sqrt(a.dot(a)-2*a.dot(b)+b.dot(b))), a, b)
		expect(t, ir.OpNormalize, a.unit(), a)

		normal := a.unit()
		tangent := blend(1, b, -b.dot(normal), normal).unit()
		ray := func(angle float64) matrix { return blend(math.Sin(angle), tangent, -math.Cos(angle), normal) }
		angle, eta := random.Float64()*math.Pi/2, random.Float64()*2
		expect(t, ir.OpReflect, ray(math.Pi-angle), ray(angle), normal)
		refracted := ray(math.Asin(eta * math.Sin(angle))) // Snell's law
		if eta*math.Sin(angle) > 1 {
			refracted = blend(0, a, 0, a)
		}
		expect(t, ir.OpRefract, refracted, ray(angle), normal, scalar(eta))
	}
}
