package gokernel

// An array of slices or of images is as many parameters, in order, which only their names tie together.

import (
	"fmt"
	"strings"
)

// ElementName returns the name of the parameter for one slice of an array.
func ElementName(array string, i int) string { return fmt.Sprintf("%s[%d]", array, i) }

// IsElement reports whether p is one slice of an array.
func (p Param) IsElement() bool { return strings.HasSuffix(p.Name, "]") }

// IsLaterElement is like [Param.IsElement], but false for the first.
func (p Param) IsLaterElement() bool { return p.IsElement() && !strings.HasSuffix(p.Name, "[0]") }
