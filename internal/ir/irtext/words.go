package irtext

// The vocabulary that the printer and the parser share.

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// The names of the bits of ir.Flags and ir.Effects, lowest first, and of the values of two enumerations.
var (
	flagNames      = []string{"nocontraction", "relaxed", "nonuniform", "inbounds", "nsw", "nuw"}
	effectNames    = []string{"reads", "writes", "volatile", "convergent", "mayfail", "allocates", "debugonly"}
	spaceNames     = []string{"buffer", "constant", "shared", "private"}
	constructNames = []string{"", "selection", "loop"}
)

// builtinNames is indexed by ir.Type.
var builtinNames = []string{"void", "bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "f32", "f64"}

var keywords = []string{"array", "ptr", "struct", "true", "false", "inf", "nan", "zero", "undef", "stride", "type", "_"}

func opNamed(name string) (ir.Op, bool) {
	for op := ir.OpPhi; op < ir.NumOps; op++ {
		if op.String() == name {
			return op, true
		}
	}
	return 0, false
}

// sequenceNamed reads "vec3" or "mat4".
func sequenceNamed(name string) (kind ir.TypeKind, count uint32, found bool) {
	if len(name) != 4 || !isDigit(name[3]) || name[:3] != "vec" && name[:3] != "mat" {
		return 0, 0, false
	}
	if name[0] == 'm' {
		return ir.KindMatrix, uint32(name[3] - '0'), true
	}
	return ir.KindVector, uint32(name[3] - '0'), true
}

// isReserved reports whether a type cannot have the label.
func isReserved(label string) bool {
	_, isOp := opNamed(label)
	_, _, isSequence := sequenceNamed(label)
	return isOp || isSequence || slices.Contains(builtinNames, label) || slices.Contains(keywords, label)
}

// nameOf returns the name that a label implies.
func nameOf(label string) string {
	if strings.Contains(label, ".") {
		return ""
	}
	return strings.TrimPrefix(label, "@")
}

// valuesBeforeImmediate counts the arguments of an op whose immediate is written as numbers after them.
func valuesBeforeImmediate(op ir.Op) (n int, has bool) {
	switch op {
	case ir.OpExtract, ir.OpArrayLength, ir.OpLaunch:
		return 1, true
	case ir.OpInsert, ir.OpShuffle, ir.OpReduce:
		return 2, true
	case ir.OpCheck:
		return 3, true
	}
	return 0, false
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' }
