package scratch

import (
	"slices"
	"testing"
)

func fill(table []int, x int) {
	for i := range table {
		table[i] = x
	}
}

func holdsOnly(table []int, x int) bool {
	return !slices.ContainsFunc(table, func(y int) bool { return y != x })
}

func TestTablesAreZeroAndApart(t *testing.T) {
	var arena Arena[int]
	for range 3 {
		var tables [][]int
		for i, n := range []int{3, 0, 1, 2, 40, 7, largestSlab + 1, 5, largestSlab, 9} {
			table := arena.Make(n)
			if len(table) != n || cap(table) != n || !holdsOnly(table, 0) {
				t.Fatalf("table %d is not %d zeros without spare room", i, n)
			}
			fill(table, i+1)
			tables = append(tables, table)
		}
		for i, table := range tables {
			if !holdsOnly(table, i+1) {
				t.Fatalf("table %d was overwritten", i)
			}
		}
		arena.Reset()
	}
}

func TestMemoryIsReused(t *testing.T) {
	var arena Arena[int]
	first := arena.Make(8)
	if arena.Reset(); &arena.Make(4)[0] != &first[0] {
		t.Error("the arena did not reuse its memory")
	}
	fill(first, 1)
	if again := Zeroed(first[:2], 6); len(again) != 6 || &again[0] != &first[0] || !holdsOnly(again, 0) {
		t.Errorf("Zeroed gave %v, and not 6 zeros in the same memory", again)
	}
}
