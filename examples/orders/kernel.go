package main

import "github.com/weft/weft/lane"

// Query picks orders.
type Query struct {
	Region            uint8
	FirstDay, LastDay uint16
	MinAmount         float32
}

// Match is an order that a query picked.
type Match struct {
	Row    int32
	Amount float32
}

// Select looks at one row of a table that is stored as columns.
//
//weft:kernel size=64
func Select(t lane.Thread, q Query, region []uint8, day []uint16, quantity []int32, price []float32,
	matches *lane.Append[Match], total *lane.Sum[float32], largest *lane.Max[float32],
) {
	row := t.Global.X
	amount := float32(quantity[row]) * price[row]
	if region[row] == q.Region && day[row] >= q.FirstDay && day[row] <= q.LastDay && amount >= q.MinAmount {
		matches.Append(Match{int32(row), amount})
		total.Add(amount)
		largest.Add(amount)
	}
}
