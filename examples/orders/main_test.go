package main

import (
	"slices"
	"strings"
	"testing"
)

func TestSearchAgreesWithALoop(t *testing.T) {
	orders, q := randomOrders(50_003), Query{Region: 5, FirstDay: 10, LastDay: 300, MinAmount: 200}
	var want []Match
	var total float64 // exact for these amounts
	var largest float32
	for row, day := range orders.day {
		if amount := float32(orders.quantity[row]) * orders.price[row]; orders.region[row] == 5 && day >= 10 && day <= 300 && amount >= 200 {
			want = append(want, Match{int32(row), amount})
			total, largest = total+float64(amount), max(largest, amount)
		}
	}
	for _, room := range []int{0, len(want) - 1, len(want), 2 * len(want)} {
		got, err := orders.search(t.Context(), q, room)
		if err != nil || !slices.Equal(got.matches, want) || got.total != float32(total) || got.largest != largest {
			t.Errorf("with room for %d: %d matches, total %g, largest %g, %v; want %d, %g, %g",
				room, len(got.matches), got.total, got.largest, err, len(want), total, largest)
		}
	}
}

func TestPrintsTheAnswer(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil || !strings.HasPrefix(out.String(), "8291 of 1000000 orders match") {
		t.Errorf("got %q, %v", &out, err)
	}
}
