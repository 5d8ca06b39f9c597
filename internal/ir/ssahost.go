package ir

import "github.com/weft/weft/internal/ssa"

// Host lets package ssa put variables of a function into SSA form:
//
//	host := &ir.Host{Func: f}
//	x := host.NewVar(ir.F32)
//	builder := ssa.NewBuilder(host)
//
// The builder replaces phis, so [Func.Sweep] follows its Finish.
type Host struct {
	*Func
	// Undef makes a read that no write reaches undefined. Otherwise it is zero.
	Undef bool

	vars []Inst // the phi of each variable
}

// NewVar adds a variable. They are numbered from 0.
func (h *Host) NewVar(t Type) ssa.Var { return h.NewVarLike(Inst{Type: t}) }

// NewVarLike adds a variable whose phis have the type, the note and the source of
// like, and those of its flags that describe a value and not an operation.
func (h *Host) NewVarLike(like Inst) ssa.Var {
	h.vars = append(h.vars, Inst{Op: OpPhi, Flags: like.Flags & (Relaxed | NonUniform), Type: like.Type, Note: like.Note, Source: like.Source})
	return ssa.Var(len(h.vars) - 1)
}

// VarType returns the type of a variable.
func (h *Host) VarType(x ssa.Var) Type { return h.vars[x].Type }

// NewPhi adds a phi for x that has no arguments yet.
func (h *Host) NewPhi(b Block, x ssa.Var) Value { return h.Append(b, h.New(h.vars[x])) }

// SetPhiArgs gives a phi a copy of args.
func (h *Host) SetPhiArgs(phi Value, args []Value) { h.SetArgs(phi, args...) }

// PhiArgs returns the arguments of a phi.
func (h *Host) PhiArgs(phi Value) []Value { return h.Args(phi) }

// Undefined returns the value of x where no write reaches.
func (h *Host) Undefined(x ssa.Var) Value { return h.Unset(h.VarType(x)) }

// UndefinedLike returns the stand-in for a phi that no value flows into.
func (h *Host) UndefinedLike(phi Value) Value { return h.Unset(h.Type(phi)) }

// Unset returns what a variable of type t holds before its first write.
func (h *Host) Unset(t Type) Value {
	if h.Undef {
		return h.Const(h.Module.Undef(t))
	}
	return h.Const(h.Module.Zero(t))
}

// RemoveRedundantPhis replaces each phi of the function that can only ever hold
// one other value, and reports whether there was one. [Func.Sweep] follows it.
func (h *Host) RemoveRedundantPhis() bool {
	var phis []Value
	for _, info := range h.Blocks() {
		for _, phi := range info.Phis {
			if h.Op(phi) == OpPhi {
				phis = append(phis, phi)
			}
		}
	}
	ssa.RemoveRedundantPhis(h, phis)
	for _, phi := range phis {
		if h.Op(phi) != OpPhi {
			return true
		}
	}
	return false
}
