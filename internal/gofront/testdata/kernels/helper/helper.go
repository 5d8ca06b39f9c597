// Package util is not named as its directory is.
package util

import "strconv"

// Weights is a table in another package.
var Weights = [3]int32{1, -2, 4}

// Stack is a generic type in another package.
type Stack[T any] struct {
	items [4]T
	Len   int
}

// Push adds an item.
func (s *Stack[E]) Push(item E) {
	s.items[s.Len] = item
	s.Len++
}

// Pop removes the last item.
func (s *Stack[T]) Pop() T {
	s.Len--
	return s.items[s.Len]
}

func (s *Stack[T]) String() string { return strconv.Itoa(s.Len) }
