package kernels

import (
	"fmt"

	"github.com/weft/weft/internal/gofront/testdata/kernels/helper"
	"github.com/weft/weft/lane"
)

type stage interface{ apply(int32) int32 }

type offset int32

func (o offset) apply(x int32) int32 { return x + int32(o) }

type chain[A, B stage] struct {
	first A
	then  B
}

func (c chain[A, B]) apply(x int32) int32 { return c.then.apply(c.first.apply(x)) }

func (c *counter) apply(x int32) int32 { return c.add(x).n }

func mean[S ~[]T, T ~int32 | ~float32](s S) T {
	type running struct{ sum, n T }
	var r running
	for _, x := range s {
		r = running{r.sum + x, r.n + 1}
	}
	return r.sum / r.n * T(2)
}

func third[A ~[3]int32](a A) int32 { return a[len(a)-1] }

type (
	floats        []float32
	pairOf[T any] = [2]T
)

const (
	small = iota * 3
	medium
	large
)

//weft:kernel
func Generics(t lane.Thread, ints []int32, f floats) {
	v := row(t, ints)
	var c counter
	nested := chain[chain[offset, *counter], offset]{chain[offset, *counter]{1, &c}, offset(v[0])}
	var stack util.Stack[pairOf[int32]]
	for i := range v[1]&3 + 1 {
		stack.Push(pairOf[int32]{v[i], util.Weights[i%3]})
	}
	if stack.Len > 4 {
		panic(fmt.Sprintf("%s items", &stack))
	}
	put(v, nested.apply(v[2]), nested.apply(v[3]), mean(v[:3]), stack.Pop()[v[4]&1], third(util.Weights), large)
	row(t, f)[0] = mean(floats(row(t, f)[:2]))
}
