package main

import (
	"io"
	"strings"
	"testing"
)

func TestResults(t *testing.T) {
	// The rows are (2.5, 1, 0, false), (45.75, 8, 5, true), (89, 3, 10, false) and (132.25, 10, 15, false).
	for _, c := range []struct{ source, column, sum string }{
		{"price * quantity - discount", "float32 2.5 361 257 1307.5", "1928"},
		{"-quantity / 3 + discount % 4", "int32 0 -1 1 0", "0"},
		{"express || Sqrt(price) > 11", "bool false true false true", "2"},
		{"discount != 0 && 40 / discount < 5", "bool false false true true", "2"},
		{"Pow(2, quantity) * (1 - 0.5)", "float32 1 128 4 512", "645"},
	} {
		var out strings.Builder
		if err := run(&out, c.source, orders(4)); err != nil {
			t.Errorf("%s: %v", c.source, err)
			continue
		}
		lines := strings.Split(out.String(), "\n")
		var column []string
		for _, line := range lines[3:8] {
			column = append(column, strings.Fields(line)[4])
		}
		if strings.Join(column, " ") != c.column || lines[9] != "sum over 4 rows: "+c.sum {
			t.Errorf("want the column %s and the sum %s, got:\n%s", c.column, c.sum, &out)
		}
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"price +":               "expected operand",
		"1 + cost":              "at byte 5: there is no column cost",
		"2 * (price % 2) + 1":   "at byte 6: it is not defined on float32",
		"express + 1":           "at byte 1: mismatched types bool and int32",
		"quantity && express":   "at byte 1: the condition has type int32, not bool",
		"1 + sqrt(price)":       "at byte 5: the name is spelled Sqrt",
		"quantity + 3000000000": "at byte 12: 3e+09 does not fit in int32",
		"price[0]":              "at byte 1: there can only be",
		"quantity / discount":   "integer division by zero, in invocation (0, 0, 0)",
	} {
		if err := run(io.Discard, source, orders(4)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}
