package irtext

// The parsing of functions.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

type function struct {
	*parser
	ir.Builder
	bodyAt   int
	values   map[string]ir.Value // one that is used but not yet defined is OpNone
	forwards []int               // the tokens of such uses
	blocks   map[string]ir.Block
	phis     []phi
}

// phi waits for the predecessors of its block to be known.
type phi struct {
	value ir.Value
	from  map[ir.Block]ir.Value
	at    int
}

func (p *parser) signature(d *declaration) {
	f := d.function
	f.values, f.blocks = map[string]ir.Value{}, map[string]ir.Block{}
	p.expect("(")
	p.list(")", func() {
		name := p.take(isLocal, "a parameter")
		if f.values[name] != 0 {
			p.failf("%s is defined twice", name)
		}
		p.expect(":")
		v := f.AddParam(p.typ())
		in := f.Inst(v)
		p.instAttributes(&in, ir.Foreign{})
		f.SetInst(v, in)
		f.values[name] = v
	})
	if p.accept("->") {
		f.Result = p.typ()
	}
	f.Annotations = p.annotations(f.Name, func(key string) bool {
		switch key {
		case "control":
			f.Control = spv.FunctionControl(p.mask(spv.KindFunctionControl))
		case "debug":
			f.Debug = p.constant(ir.Void)
		default:
			return false
		}
		return true
	})
	p.expect("{")
	p.skipLines()
	f.bodyAt = p.at
}

func (p *parser) body(d *declaration) {
	f := d.function
	f.noteBlocks()
	p.at, f.At = f.bodyAt, ir.Entry
	for ; !p.accept("}"); p.skipLines() {
		if f.atLabel() {
			f.label()
		} else {
			f.instruction()
		}
		p.endLine()
	}
	f.needTerminator()
	p.endLine()
	for _, at := range f.forwards {
		if name := p.tokens[at].text; f.Op(f.values[name]) == ir.OpNone {
			p.at = at + 1
			p.failf("%s is not defined", name)
		}
	}
	for _, phi := range f.phis {
		f.completePhi(phi)
	}
}

func (f *function) atLabel() bool { return isWord(f.peek()) && f.peekAt(1) == ":" }

// noteBlocks makes the blocks, in the order of the text.
func (f *function) noteBlocks() {
	for f.at = f.bodyAt; f.peek() != "}"; f.skipLines() {
		if f.atLabel() {
			b := ir.Entry
			if f.at != f.bodyAt {
				b = f.NewBlock()
			}
			name := f.next()
			if f.blocks[name] != 0 {
				f.failf("block %s is defined twice", name)
			}
			f.blocks[name] = b
		}
		for f.peek() != endOfLine && f.peek() != "}" {
			f.next()
		}
	}
}

func (f *function) block() ir.Block {
	name := f.take(isWord, "a block")
	if f.blocks[name] == 0 {
		f.failf("there is no block %s", name)
	}
	return f.blocks[name]
}

func (f *function) needTerminator() {
	info := f.Block(f.At)
	if info.Term != 0 {
		return
	}
	last := len(info.Insts) - 1
	if last < 0 || f.Op(info.Insts[last]) != ir.OpForeign {
		f.failf("the block before this has no terminator")
	}
	f.Terminate(f.At, info.Insts[last])
	info.Insts = info.Insts[:last]
}

func (f *function) label() {
	b := f.block()
	if b != ir.Entry {
		f.needTerminator()
	}
	f.At = b
	f.expect(":")
	for h := &f.Block(b).Header; f.peek() != endOfLine; {
		switch word := f.next(); word {
		case "selection", "loop":
			h.Construct = ir.Construct(slices.Index(constructNames, word))
		case "merge":
			h.Merge = f.block()
		case "continue":
			h.Continue = f.block()
		case "control":
			for isNumber(f.peek()) {
				h.Control = append(h.Control, f.word())
			}
		default:
			f.failf("expected selection, loop, merge, continue or control after a label, found %q", word)
		}
	}
}

func (f *function) value() ir.Value {
	name := f.peek()
	if isLocal(name) {
		if f.values[name] == 0 {
			f.values[name], f.forwards = f.New(ir.Inst{}), append(f.forwards, f.at)
		}
		return f.values[f.next()]
	}
	if d := f.labels[name]; isLabel(name) && d != nil && d.global != 0 {
		f.next()
		return f.Global(d.global)
	}
	return f.Const(f.constant(ir.Void))
}

func (f *function) instruction() {
	var in ir.Inst
	name, typed := "", false
	if isLocal(f.peek()) {
		name = f.next()
		if typed = f.accept(":"); typed {
			in.Type = f.typ()
		}
		f.expect("=")
	}
	if in.Op = f.op(); f.Block(f.At).Term != 0 {
		f.failf("a label must follow a terminator")
	}
	if in.Op.Is(ir.Terminator) {
		if name != "" {
			f.failf("%s has no result", in.Op)
		}
		f.terminator(in)
		return
	}
	args, from := f.inputs(&in)
	if !typed {
		var known bool
		if in.Type, known = infer(f.Func, in, args); !known && name != "" {
			f.failf("%s needs a type, as in %s: u32 = %s", name, name, in.Op)
		}
	}
	v := f.Append(f.At, f.define(name, in, args))
	if in.Op == ir.OpPhi {
		f.phis = append(f.phis, phi{v, from, f.at})
	}
}

// inputs takes all that follows an op. For a phi it also says where each argument comes from.
func (f *function) inputs(in *ir.Inst) (args []ir.Value, from map[ir.Block]ir.Value) {
	var foreign ir.Foreign
	argument := func() { args = append(args, f.value()) }
	switch in.Op {
	case ir.OpPhi:
		from = map[ir.Block]ir.Value{}
		f.arguments(in.Op, func() {
			b := f.block()
			f.expect(":")
			argument()
			from[b] = args[len(args)-1]
		})
		if len(from) != len(args) {
			f.failf("the phi names a block twice")
		}
	case ir.OpCall:
		in.Imm = ir.Imm(f.functionNamed().ID)
		f.expect("(")
		f.list(")", argument)
	case ir.OpForeign:
		foreign = f.foreign()
		if f.arguments(in.Op, argument); foreign.Operands == nil {
			foreign.Operands = slices.Repeat([]ir.Operand{{Kind: ir.OperandArg}}, len(args))
		}
	default:
		in.Imm = f.arguments(in.Op, argument)
	}
	f.instAttributes(in, foreign)
	return args, from
}

func (f *function) define(name string, in ir.Inst, args []ir.Value) ir.Value {
	v := f.values[name]
	if v == 0 || name == "" {
		v = f.New(in, args...)
		f.values[name] = v
		return v
	}
	if f.Op(v) != ir.OpNone {
		f.failf("%s is defined twice", name)
	}
	f.SetInst(v, in)
	f.SetArgs(v, args...)
	return v
}

func (f *function) completePhi(phi phi) {
	f.at = phi.at
	preds := f.Preds(f.BlockOf(phi.value))
	if len(preds) != len(phi.from) {
		f.failf("the phi has %d arguments for %d predecessors", len(phi.from), len(preds))
	}
	for i, pred := range preds {
		if phi.from[pred] == 0 {
			f.failf("the phi names a block that is no predecessor")
		}
		f.SetArg(phi.value, i, phi.from[pred])
	}
}

func (f *function) terminator(in ir.Inst) {
	var args []ir.Value
	switch in.Op {
	case ir.OpJump:
		f.Jump(f.block())
	case ir.OpBranch:
		args = append(args, f.value())
		f.expect(",")
		yes := f.block()
		f.expect(",")
		no := f.block()
		if yes == no {
			f.failf("a branch needs two different targets")
		}
		f.Branch(args[0], yes, no)
	case ir.OpSwitch:
		args = append(args, f.value())
		f.cases(args[0])
	default:
		f.arguments(in.Op, func() { args = append(args, f.value()) })
		f.Unreachable()
	}
	f.instAttributes(&in, ir.Foreign{})
	f.SetInst(f.Block(f.At).Term, in)
	f.SetArgs(f.Block(f.At).Term, args...)
}

func (f *function) cases(selector ir.Value) {
	t := f.Type(selector)
	if !t.IsInt() {
		f.failf("the selector must be an integer that is defined above")
	}
	f.expect(",")
	otherwise := f.block()
	var cases []ir.Case
	for f.accept(",") {
		value, _ := f.m.ScalarBits(f.constant(t))
		f.expect(":")
		cases = append(cases, ir.Case{Value: value, Target: f.block()})
	}
	f.Switch(selector, otherwise, cases)
}
