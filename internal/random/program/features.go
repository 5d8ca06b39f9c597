package program

// What a program turned out to have, so that a test can tell that nothing has died out.

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
)

// Features is a set of things that a program has.
type Features uint32

// The features.
const (
	Loops Features = 1 << iota
	NestedLoops
	DivergentLoops
	EarlyExits
	FarExits // out of several constructs at once
	Switches
	FallThrough
	Calls
	Aggregates
	Matrices
	DynamicIndices
	Pointers // that are chosen at run time
	Aliasing
	Barriers
	Subgroups
	Atomics
	Locks
	Checks
	Streams // appends and reductions
	Int8
	Int16
	Int64
	Float16
	Float32
	Float64

	// AllFeatures has each of them.
	AllFeatures Features = 1<<iota - 1
	// Floats has those of any width.
	Floats = Float16 | Float32 | Float64
)

var featureNames = [...]string{
	"loops", "nested loops", "divergent loops", "early exits", "far exits", "switches", "fall through", "calls", "aggregates",
	"matrices", "dynamic indices", "chosen pointers", "aliasing buffers", "barriers", "subgroups", "atomics", "locks", "checks",
	"appends or reductions", "int8", "int16", "int64", "float16", "float32", "float64",
}

// Names lists the features in the set.
func (f Features) Names() (names []string) {
	for ; f != 0; f &= f - 1 {
		names = append(names, featureNames[bits.TrailingZeros32(uint32(f))])
	}
	return names
}

func scalarFeature(t ir.Type) Features {
	switch t {
	case ir.U8, ir.I8:
		return Int8
	case ir.U16, ir.I16:
		return Int16
	case ir.U64, ir.I64:
		return Int64
	case ir.F16:
		return Float16
	case ir.F32:
		return Float32
	case ir.F64:
		return Float64
	}
	return 0
}

// Instructions counts those of all functions, with phis and terminators.
func (p *Program) Instructions() (count int) {
	for f := range p.Module.Funcs() {
		for _, b := range f.Blocks() {
			count += len(b.Phis) + len(b.Insts) + 1
		}
	}
	return count
}
