package ir

// Builder appends instructions to a block.
type Builder struct {
	*Func
	At     Block
	Source Source // given to each instruction
	With   Flags  // likewise
}

// Emit appends an instruction that has no immediate.
func (b *Builder) Emit(op Op, t Type, args ...Value) Value { return b.EmitImm(op, t, 0, args...) }

// EmitImm appends an instruction.
func (b *Builder) EmitImm(op Op, t Type, imm Imm, args ...Value) Value {
	return b.Append(b.At, b.New(Inst{Op: op, Flags: b.With, Type: t, Imm: imm, Source: b.Source}, args...))
}

// Extract appends the extraction of a part of a composite.
func (b *Builder) Extract(composite Value, path ...uint32) Value {
	t := b.Type(composite)
	for _, i := range path {
		t = b.Module.Part(t, i)
	}
	return b.EmitImm(OpExtract, t, b.Module.AddPath(path...), composite)
}

// Load appends a plain load.
func (b *Builder) Load(pointer Value) Value {
	return b.Emit(OpLoad, b.Module.Elem(b.Type(pointer)), pointer)
}

// Store appends a plain store.
func (b *Builder) Store(pointer, value Value) Value { return b.Emit(OpStore, Void, pointer, value) }

// Jump ends the block with a jump.
func (b *Builder) Jump(target Block) { b.Terminate(b.At, b.terminator(OpJump), target) }

// Branch ends the block with a two-way branch, or with a jump if both ways are one.
func (b *Builder) Branch(cond Value, yes, no Block) {
	if yes == no {
		b.Jump(yes)
		return
	}
	b.Terminate(b.At, b.terminator(OpBranch, cond), yes, no)
}

// Switch ends the block with a switch, and keeps cases.
func (b *Builder) Switch(selector Value, otherwise Block, cases []Case) {
	succs, seen := []Block{otherwise}, map[Block]bool{otherwise: true}
	for _, c := range cases {
		if !seen[c.Target] {
			seen[c.Target], succs = true, append(succs, c.Target)
		}
	}
	b.Terminate(b.At, b.terminator(OpSwitch, selector), succs...)
	b.Block(b.At).Cases = cases
}

// Return ends the block with a return of nothing or of one value.
func (b *Builder) Return(result ...Value) { b.Terminate(b.At, b.terminator(OpReturn, result...)) }

// Unreachable ends a block that should never run. If it does, the invocation ends.
func (b *Builder) Unreachable() { b.Terminate(b.At, b.terminator(OpUnreachable)) }

func (b *Builder) terminator(op Op, args ...Value) Value {
	return b.New(Inst{Op: op, Source: b.Source}, args...)
}
