package build_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/weft/weft"
	"github.com/weft/weft/build"
	"github.com/weft/weft/lane"
)

func Example() {
	// A query engine would learn this type from its catalogue.
	columnType := build.Int16

	b := build.New("scale")
	in, out := b.Input("in", columnType), b.Output("out", build.Float32)
	gain := b.Uniform("gain", build.Float32)
	i := b.GlobalID(0)
	b.Store(out, i, b.Mul(b.Convert(build.Float32, b.Load(in, i)), gain))

	module, err := b.Module()
	if err != nil {
		log.Fatal(err)
	}
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer kernel.Close()

	samples, scaled := []int16{-300, 0, 7}, make([]float32, 3)
	err = kernel.Run(context.Background(), weft.Launch{Size: []int{len(samples)}},
		weft.Bind("in", samples), weft.Bind("out", scaled), weft.Set("gain", 0.5))
	fmt.Println(scaled, err)
	// Output: [-150 0 3.5] <nil>
}

// A filter appends the numbers of the rows that pass, and sums their prices.
func ExampleBuilder_Append() {
	b := build.New("filter")
	prices := b.Input("prices", build.Uint32)
	rows, total := b.List("rows", build.Int32), b.Reduction("total", build.Uint32, build.Sum)
	row := b.GlobalID(0)
	price := b.Load(prices, row)
	b.If(b.Gt(price, b.Const(build.Uint32, 100)), func() {
		b.Append(rows, row)
		b.Reduce(total, price)
	})

	found, sum := lane.NewAppend(make([]int32, 5)), new(lane.Sum[uint32])
	mustRun(b, 5, weft.Bind("prices", []uint32{250, 30, 100, 101, 900}), weft.Set("rows", found), weft.Set("total", sum))
	fmt.Println(found.Records(), sum.Value())
	// Output: [0 3 4] 1251
}

// Each invocation counts the steps that its number takes to reach 1.
func ExampleBuilder_Loop() {
	b := build.New("collatz")
	number := func(x float64) build.Value { return b.Const(build.Int32, x) }
	i := b.GlobalID(0)
	n, steps := b.Var(b.Add(i, number(1))), b.Var(number(0))
	b.Loop(func() {
		x := b.Get(n)
		b.If(b.Eq(x, number(1)), b.Break)
		even := b.Eq(b.Rem(x, number(2)), number(0))
		b.Set(n, b.Select(even, b.Div(x, number(2)), b.Add(b.Mul(x, number(3)), number(1))))
		b.Set(steps, b.Add(b.Get(steps), number(1)))
	})
	b.Store(b.Output("steps", build.Int32), i, b.Get(steps))

	counts := make([]int32, 7)
	mustRun(b, len(counts), weft.Bind("steps", counts))
	fmt.Println(counts)
	// Output: [0 1 7 2 5 8 16]
}

func ExampleBuilder_Module() {
	b := build.New("wrong")
	b.Add(b.GlobalID(0), b.Const(build.Float32, 1))
	_, err := b.Module()
	fmt.Println(filepath.Base(err.Error()))
	// Output: example_test.go:82: Add: mismatched types int32 and float32: convert one of them
}

func mustRun(b *build.Builder, invocations int, args ...weft.Arg) {
	module, err := b.Module()
	if err != nil {
		log.Fatal(err)
	}
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer kernel.Close()
	if err := kernel.Run(context.Background(), weft.Launch{Size: []int{invocations}}, args...); err != nil {
		log.Panic(err)
	}
}
