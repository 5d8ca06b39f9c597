// Orders filters a table that is stored as columns, with a Go kernel that appends
// the rows which pass and sums them in the same run.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"

	"github.com/weft/weft"
	"github.com/weft/weft/lane"
)

//go:generate go run ../../cmd/weft gen

type table struct {
	region   []uint8
	day      []uint16
	quantity []int32
	price    []float32
}

type answer struct {
	matches        []Match
	total, largest float32
}

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal("orders: ", err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	orders := randomOrders(1_000_000)
	q := Query{Region: 3, FirstDay: 90, LastDay: 180, MinAmount: 1500}
	found, err := orders.search(ctx, q, 1000)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d of %d orders match %+v\n", len(found.matches), len(orders.region), q)
	fmt.Fprintf(out, "they add up to %.0f, and the largest is %.2f\n", found.total, found.largest)
	for _, m := range found.matches[:min(5, len(found.matches))] {
		fmt.Fprintf(out, "  row %5d: day %3d, %2d at %5.2f = %.2f\n", m.Row, orders.day[m.Row], orders.quantity[m.Row], orders.price[m.Row], m.Amount)
	}
	return nil
}

// search guesses that there are at most room matches, and runs again if there are more.
func (t table) search(ctx context.Context, q Query, room int) (answer, error) {
	matches := lane.NewAppend(make([]Match, room))
	var total lane.Sum[float32]
	var largest lane.Max[float32]
	err := SelectKernel.Run(ctx, len(t.region), q, t.region, t.day, t.quantity, t.price, matches, &total, &largest)
	if _, full := errors.AsType[*weft.FullError](err); full {
		return t.search(ctx, q, matches.Needed())
	}
	return answer{matches.Records(), total.Value(), largest.Value()}, err
}

func randomOrders(rows int) table {
	random := rand.New(rand.NewPCG(1, 2))
	t := table{make([]uint8, rows), make([]uint16, rows), make([]int32, rows), make([]float32, rows)}
	for row := range rows {
		t.region[row], t.day[row] = uint8(random.IntN(8)), uint16(random.IntN(365))
		t.quantity[row], t.price[row] = 1+random.Int32N(40), float32(100+random.IntN(9900))/100
	}
	return t
}
