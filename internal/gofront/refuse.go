package gofront

// Refusing what a kernel cannot do, and going on to find the rest.

import (
	"fmt"
	"go/token"
)

const (
	noMaps           = "a kernel has no maps: use an array or a slice as the table"
	noChannels       = "a kernel has no channels: use a lane.Append, or lane.Shared with Barrier"
	noFunctionValues = "a kernel has no closures or function values: declare a function and call it by name, or use a type parameter with a method"
	noInterfaces     = "a kernel has no interfaces: use a type parameter, or a switch on a number"
	noStrings        = "a kernel has no strings: use a []byte or an array of bytes"
	noGoroutines     = "a kernel cannot start goroutines: its invocations already run in parallel, so launch more of them"
	noDefer          = "a kernel has no defer: make the call before each return"
	noTableWrite     = "a kernel cannot write to the package-level variable %s: pass a slice, or use a local copy"
	notLiteral       = "%s has slices or pointers, and is no literal of constants: make it an array, or pass it as a parameter"
	noGoto           = "a kernel has no goto: use a labelled break or continue"
)

// refusal is the panic that abandons a statement. Its error has been recorded.
type refusal struct{}

// errorf records an error. Inside a built-in package, that is at the user's call.
func (c *compiler) errorf(at token.Pos, format string, args ...any) {
	if c.builtIn {
		at = c.pos
	}
	c.failed = true
	c.loader.errors = append(c.loader.errors, Error{c.fset.Position(at), fmt.Sprintf(format, args...)})
}

// refusef records an error, and returns what to panic with.
func (c *compiler) refusef(at token.Pos, format string, args ...any) refusal {
	c.errorf(at, format, args...)
	return refusal{}
}

// attempt runs lower, and reports whether it was not refused. After a refusal
// the IR is never used, and has only to take more instructions.
func (c *compiler) attempt(lower func()) (ok bool) {
	frame, targets, loop := c.frame, len(c.targets), c.loop
	defer func() {
		if ok {
			return
		}
		if thrown := recover(); thrown != (refusal{}) {
			panic(thrown)
		}
		c.failed, c.frame, c.loop = true, frame, loop
		c.targets = c.targets[:targets]
		c.start(c.NewBlock())
		c.dead = false
	}()
	lower()
	return true
}
