package main

// A table whose columns have types that the translator learns only at run time.

import (
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/build"
)

type table struct {
	rows    int
	columns []column
}

type column struct {
	name string
	typ  build.Type
	arg  weft.Arg
	text func(row int) string
}

func newColumn[T any](name string, typ build.Type, data []T) column {
	return column{name, typ, weft.Bind(name, data), func(row int) string { return fmt.Sprint(data[row]) }}
}

// emptyColumn makes a column of one of the types that an expression can have.
func emptyColumn(name string, typ build.Type, rows int) column {
	switch typ {
	case build.Bool:
		return newColumn(name, typ, make([]bool, rows))
	case build.Int32:
		return newColumn(name, typ, make([]int32, rows))
	}
	return newColumn(name, typ, make([]float32, rows))
}

// orders makes up a table.
func orders(rows int) table {
	price, quantity, discount, express := make([]float32, rows), make([]uint16, rows), make([]uint8, rows), make([]bool, rows)
	for i := range rows {
		price[i] = float32(i%800*173%800+10) / 4
		quantity[i] = uint16(i%12*7%12 + 1)
		discount[i] = uint8(i % 4 * 5)
		express[i] = i%3 == 1
	}
	return table{rows, []column{
		newColumn("price", build.Float32, price),
		newColumn("quantity", build.Uint16, quantity),
		newColumn("discount", build.Uint8, discount),
		newColumn("express", build.Bool, express),
	}}
}
