package spirv

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/ir"
)

// UnknownError reports a module that may well be valid, but has an opcode or an
// operand that is newer than weft's grammar, or that the IR cannot carry.
type UnknownError struct {
	Offset uint32 // of the instruction, in words
	What   string // such as "opcode 7001"
}

func (e *UnknownError) Error() string {
	return fmt.Sprintf("word %d: weft does not know %s", e.Offset, e.What)
}

// oneLine blanks line breaks and the other control characters.
func oneLine(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}

// abort is the panic that ends reading or writing at the first error.
type abort struct{ err error }

// catch, when deferred, turns an abort into the error that it carries.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case abort:
		*err = cause.err
	default:
		panic(cause)
	}
}

// fail ends reading with a fault of the current instruction.
func (r *reader) fail(format string, args ...any) {
	panic(abort{&ir.Error{Place: fmt.Sprintf("word %d, %v", r.at, r.op), Cause: fmt.Sprintf(format, args...)}})
}

// failModule ends reading with a fault of no one instruction.
func failModule(offset int, format string, args ...any) {
	panic(abort{&ir.Error{Place: fmt.Sprintf("word %d", offset), Cause: fmt.Sprintf(format, args...)}})
}

// unknown ends reading with an [UnknownError] at the current instruction.
func (r *reader) unknown(format string, args ...any) {
	panic(abort{&UnknownError{r.at, fmt.Sprintf(format, args...)}})
}
