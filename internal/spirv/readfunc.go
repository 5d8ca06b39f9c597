package spirv

// Reading a function. Its graph is built first, so that blocks can be read in
// reverse postorder: then every value but a phi's argument precedes its uses,
// however the module orders its blocks, and unreachable ones are never read.

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// body is the state of reading one function.
type body struct {
	f           *ir.Func
	first, last uint32 // the offsets of its OpFunction and its OpFunctionEnd
	spans       []span // by block
	block       ir.Block
	position    ir.Position
	pos         ir.Pos // the handle of position, if positionSet
	positionSet bool

	args  []ir.Value // of the current instruction
	types []ir.Type  // likewise
}

// span says where a block's instructions are.
type span struct {
	label, merge, terminator uint32 // offsets; merge may be 0
	count                    uint32 // of the instructions between its label and its terminator
	markedBy                 ir.Block
	markedAs                 int // its index among the predecessors of markedBy
}

func (r *reader) declareFunction() {
	result, d := r.typ(), r.result()
	f := r.m.NewFunc("", result)
	f.Control, f.Annotations = spv.FunctionControl(r.word()), r.annotations(d, nil)
	signature := r.expect(r.word(), roleSignature)
	r.end()
	d.role, d.handle = roleFunc, uint32(f.ID)

	types := r.words[signature.at+2 : signature.at+r.words[signature.at]>>16]
	matches := func(i int, t ir.Type) bool { return i < len(types) && ir.Type(r.lookup(types[i]).handle) == t }
	if !matches(0, result) {
		r.fail("its result is not that of its function type")
	}
	for r.seek(r.next()); r.op != spv.OpLabel && r.op != spv.OpFunctionEnd; r.seek(r.next()) {
		if r.op == spv.OpFunctionParameter {
			r.parameter(f)
			if n := len(f.Params); !matches(n, f.Type(f.Params[n-1])) {
				r.fail("the function's type has no such parameter")
			}
		} else if !r.mayStandAnywhere() {
			r.fail("it stands before the function's first block")
		}
	}
	if len(f.Params) != len(types)-1 {
		r.fail("the function has %d parameters, and its type %d", len(f.Params), len(types)-1)
	}
	if r.op == spv.OpFunctionEnd {
		r.fail("the function has no body: link the module first")
	}
}

// mayStandAnywhere reports whether the instruction means nothing outside a block.
func (r *reader) mayStandAnywhere() bool {
	if r.op == spv.OpExtInst {
		r.take(2)
		return isNonSemantic(r.set())
	}
	return r.op == spv.OpLine || r.op == spv.OpNoLine || r.op == spv.OpNop
}

func (r *reader) parameter(f *ir.Func) {
	v, d := f.AddParam(r.valueType()), r.result()
	r.end()
	in := f.Inst(v)
	in.Offset = r.at
	r.annotate(&in, d)
	f.SetInst(v, in)
	d.role, d.handle = roleValue, uint32(v)
}

func (r *reader) function() {
	r.word()
	r.f, r.first = r.m.Func(ir.FuncID(r.result().handle)), r.at
	r.findBlocks()
	for b := range r.f.Blocks() {
		r.findSuccessors(b)
	}
	order := cfg.ReversePostorder(r.f)
	r.connect(order)
	for _, b := range order {
		r.readBlock(b)
	}
	for _, b := range order {
		r.fillPhis(b)
	}
}

func endsBlock(op spv.Op) bool {
	switch op {
	case spv.OpBranch, spv.OpBranchConditional, spv.OpSwitch, spv.OpReturn, spv.OpReturnValue, spv.OpUnreachable,
		spv.OpKill, spv.OpTerminateInvocation, spv.OpAbortKHR,
		spv.OpIgnoreIntersectionKHR, spv.OpTerminateRayKHR, spv.OpEmitMeshTasksEXT:
		return true
	}
	return false
}

// findBlocks makes a block for each label, and finds its merge instruction and its terminator.
func (r *reader) findBlocks() {
	r.spans = append(r.spans[:0], span{})
	for r.op != spv.OpLabel {
		r.seek(r.next())
	}
	count := 0
	for ; r.op != spv.OpFunctionEnd; r.seek(r.next()) {
		if r.op == spv.OpLabel {
			count += r.findBlock()
		} else if !r.mayStandAnywhere() {
			r.fail("it follows a terminator, and is in no block")
		}
	}
	r.last = r.at
	r.f.Grow(count + count/4)
	r.makeLists(count)
}

// makeLists gives the blocks room for count instructions in all, and for two edges each way, in two allocations.
func (r *reader) makeLists(count int) {
	insts, edges := make([]ir.Value, count), make([]ir.Block, 4*len(r.spans))
	for b, info := range r.f.Blocks() {
		n := r.spans[b].count
		info.Insts, insts = insts[:0:n], insts[n:]
		info.Preds, info.Succs, edges = edges[:0:2], edges[2:2:4], edges[4:]
	}
}

// findBlock moves from a label to its terminator, and counts the instructions.
func (r *reader) findBlock() int {
	d, s := r.result(), span{label: r.at}
	r.end()
	d.role, d.handle = roleLabel, uint32(ir.Entry)
	if len(r.spans) > 1 {
		d.handle = uint32(r.f.NewBlock())
	}
	for r.seek(r.next()); !endsBlock(r.op); r.seek(r.next()) {
		switch {
		case r.op == spv.OpLabel || r.op == spv.OpFunctionEnd:
			r.fail("the block before it, %%%d, has no terminator", d.id)
		case s.merge != 0 && !r.mayStandAnywhere():
			r.fail("it stands between a merge instruction and its branch")
		case r.op == spv.OpSelectionMerge || r.op == spv.OpLoopMerge:
			s.merge = r.at
		}
		s.count++
	}
	s.terminator = r.at
	r.spans = append(r.spans, s)
	return int(s.count) + 1
}

// local returns the definition of an id that must belong to this function.
func (r *reader) local(x id, want role) *definition {
	d := r.expect(x, want)
	if d.at < r.first || d.at > r.last {
		r.fail("%%%d belongs to another function", x)
	}
	return d
}

func (r *reader) label() ir.Block { return ir.Block(r.local(r.word(), roleLabel).handle) }

func (r *reader) findSuccessors(b ir.Block) {
	info := r.f.Block(b)
	edge := func() ir.Block {
		target := r.label()
		if target == ir.Entry {
			r.fail("it branches to the function's first block")
		}
		if s := &r.spans[target]; s.markedBy != b {
			s.markedBy, info.Succs = b, append(info.Succs, target)
		}
		return target
	}
	switch r.seek(r.spans[b].terminator); r.op {
	case spv.OpBranch:
		edge()
		r.end()
	case spv.OpBranchConditional:
		r.word()
		edge()
		edge()
		if len(r.rest) != 2 { // the weights
			r.end()
		}
	case spv.OpSwitch:
		t := r.selectorType(r.lookup(r.word()))
		for edge(); len(r.rest) > 0; {
			info.Cases = append(info.Cases, ir.Case{Value: r.number(t), Target: edge()})
		}
	}
}

// selectorType returns the type of a switch's selector, which has not been read yet.
func (r *reader) selectorType(d *definition) ir.Type {
	if r.opcodeOf(d).Grammar().HasType() {
		if t := ir.Type(r.expect(r.words[d.at+1], roleType).handle); t.IsInt() {
			return t
		}
	}
	r.fail("its selector %%%d is no integer", d.id)
	return ir.Void
}

// connect gives the reachable blocks their predecessors, and drops the others.
func (r *reader) connect(reachable []ir.Block) {
	for _, b := range reachable {
		for _, s := range r.f.Succs(b) {
			info := r.f.Block(s)
			info.Preds = append(info.Preds, b)
		}
	}
	for b, info := range r.f.Blocks() {
		r.spans[b].markedBy = 0
		if b != ir.Entry && len(info.Preds) == 0 {
			r.f.RemoveBlock(b)
		}
	}
}

// reachableLabel reads a label, and returns 0 if its block was dropped.
func (r *reader) reachableLabel() ir.Block {
	if b := r.label(); r.f.Block(b) != nil {
		return b
	}
	return 0
}

func (r *reader) readBlock(b ir.Block) {
	r.block, r.position, r.pos, r.positionSet = b, ir.Position{}, 0, true
	s, info := r.spans[b], r.f.Block(b)
	r.seek(s.label)
	for r.seek(r.next()); r.at != s.terminator; r.seek(r.next()) {
		r.args = r.args[:0]
		switch r.op {
		case spv.OpSelectionMerge:
			info.Header = ir.Header{Construct: ir.Selection, Merge: r.reachableLabel(), Control: r.control(spv.KindSelectionControl)}
		case spv.OpLoopMerge:
			info.Header = ir.Header{Construct: ir.Loop, Merge: r.reachableLabel(), Continue: r.reachableLabel(), Control: r.control(spv.KindLoopControl)}
		default:
			r.instruction()
		}
	}
	r.args = r.args[:0]
	in := r.terminator(info)
	in.Source = r.source()
	info.Term = r.f.New(in, r.args...)
	r.f.SetBlockOf(info.Term, b)
}

// terminator reads what findSuccessors left of a block's last instruction.
func (r *reader) terminator(info *ir.BlockInfo) ir.Inst {
	switch r.op {
	case spv.OpBranch:
		return ir.Inst{Op: ir.OpJump}
	case spv.OpBranchConditional:
		if cond := r.value(r.word()); len(info.Succs) == 2 {
			r.args = append(r.args, cond)
			return ir.Inst{Op: ir.OpBranch}
		}
		return ir.Inst{Op: ir.OpJump}
	case spv.OpSwitch:
		r.args = append(r.args, r.value(r.word()))
		return ir.Inst{Op: ir.OpSwitch}
	case spv.OpReturn, spv.OpReturnValue:
		r.values(r.leadingIDs(r.op))
		r.end()
		return ir.Inst{Op: ir.OpReturn}
	case spv.OpUnreachable:
		r.end()
		return ir.Inst{Op: ir.OpUnreachable}
	}
	return r.foreign(ir.Void, ir.Foreign{Opcode: r.op}, afterResult(r.op))
}

// fillPhis gives the phis of b their arguments, in the order of its predecessors.
func (r *reader) fillPhis(b ir.Block) {
	info := r.f.Block(b)
	if len(info.Phis) == 0 {
		return
	}
	for i, p := range info.Preds {
		r.spans[p].markedBy, r.spans[p].markedAs = b, i
	}
	for _, phi := range info.Phis {
		r.seek(r.f.Inst(phi).Offset)
		r.take(2)
		r.args = append(r.args[:0], make([]ir.Value, len(info.Preds))...)
		for len(r.rest) > 0 {
			x, parent := r.word(), r.reachableLabel()
			if parent == 0 {
				continue
			}
			if r.spans[parent].markedBy != b {
				r.fail("it names a block that does not branch to its own")
			}
			v, arg := r.value(x), &r.args[r.spans[parent].markedAs]
			if *arg != 0 && *arg != v {
				r.fail("it has two values for one predecessor")
			}
			*arg = v
		}
		if i := slices.Index(r.args, 0); i >= 0 {
			r.fail("it has no value for the predecessor %%%d", r.words[r.spans[info.Preds[i]].label+1])
		}
		r.f.SetArgs(phi, r.args...)
	}
}
