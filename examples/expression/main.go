// Expression compiles an expression from the command line to machine code, and
// evaluates it over the columns of a table of orders:
//
//	go run ./examples/expression 'price * quantity * (1 - discount/100.0)'
//	go run ./examples/expression 'express && Sqrt(price) > 9'
//
// The syntax is Go's, and the functions are those of package lane.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"text/tabwriter"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lane"
)

func main() {
	log.SetFlags(0)
	rows := flag.Uint("rows", 1_000_000, "the `number` of rows in the table")
	flag.Parse()
	const mostRows = 100_000_000
	if flag.NArg() > 1 || *rows > mostRows {
		log.Printf("usage: expression [-rows N] ['EXPRESSION'], with at most %d rows", mostRows)
		os.Exit(2)
	}
	source := "price * quantity * (1 - discount/100.0)"
	if flag.NArg() == 1 {
		source = flag.Arg(0)
	}
	if err := run(os.Stdout, source, orders(int(*rows))); err != nil {
		log.Fatal("expression: ", err)
	}
}

func run(w io.Writer, source string, t table) error {
	start := time.Now()
	module, resultType, err := translate(source, t)
	if err != nil {
		return err
	}
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		return err
	}
	defer kernel.Close()
	compiling := time.Since(start)

	result, total := emptyColumn("result", resultType, t.rows), new(lane.Sum[float32])
	args := []weft.Arg{result.arg, weft.Set("total", total)}
	for _, c := range t.columns {
		args = append(args, c.arg)
	}
	start = time.Now()
	if err := kernel.Run(context.Background(), weft.Launch{Size: []int{t.rows}}, args...); err != nil {
		return err
	}
	running := time.Since(start)

	fmt.Fprintf(w, "result = %s\n\n", source)
	if err := printHead(w, append(t.columns, result), min(t.rows, 5)); err != nil {
		return err
	}
	fmt.Fprintf(w, "\nsum over %d rows: %g\n", t.rows, total.Value())
	fmt.Fprintf(w, "compiled for %v in %v, ran in %v\n", kernel.Device(), compiling.Round(time.Microsecond), running.Round(time.Microsecond))
	return nil
}

func printHead(w io.Writer, columns []column, rows int) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	line := func(cell func(column) string) {
		for _, c := range columns {
			fmt.Fprint(aligned, cell(c), "\t")
		}
		fmt.Fprintln(aligned)
	}
	line(func(c column) string { return c.name })
	line(func(c column) string { return c.typ.String() })
	for row := range rows {
		line(func(c column) string { return c.text(row) })
	}
	return aligned.Flush()
}
