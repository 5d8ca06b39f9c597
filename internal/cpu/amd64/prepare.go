package amd64

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

// String names the target.
func (Target) String() string { return "AVX2" }

// VectorRegisters is the number of registers that one vector takes.
func (Target) VectorRegisters() int { return 1 }

// Prepare has nothing to change.
func (t Target) Prepare(*mir.Func) [mir.NumClasses]regalloc.Registers { return t.Registers() }
