package gofront

// Errors in the source.

import (
	"cmp"
	"go/token"
	"slices"
	"strings"
)

// Error is something wrong at one place in the source.
type Error struct {
	Pos   token.Position
	Cause string
}

func (e Error) Error() string { return e.Pos.String() + ": " + e.Cause }

// Errors is all that is wrong with the source, in its order. Its text has a line for each.
type Errors []Error

func (list Errors) Error() string {
	lines := make([]string, len(list))
	for i, e := range list {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// sorted also drops the repeats that come from a helper which is called more than once.
func (list Errors) sorted() Errors {
	slices.SortStableFunc(list, func(a, b Error) int {
		return cmp.Or(cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	return slices.CompactFunc(list, func(a, b Error) bool { return a.Pos == b.Pos })
}
