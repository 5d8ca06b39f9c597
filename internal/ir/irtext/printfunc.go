package irtext

// The printing of functions.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// layout is a function's graph with each merge and continue block as a last
// successor of its header, so that reverse postorder keeps each construct together.
type layout struct {
	*ir.Func
	succs [][]ir.Block
}

func (l layout) Succs(b ir.Block) []ir.Block { return l.succs[b] }

func blockOrder(f *ir.Func) []ir.Block {
	l := layout{f, make([][]ir.Block, f.NumBlocks())}
	for b, info := range f.Blocks() {
		succs := slices.Clone(info.Succs)
		if len(info.Cases) > 0 { // the text does not keep the order of a switch's successors
			succs = succs[:min(len(succs), 1)]
			for _, c := range info.Cases {
				succs = append(succs, c.Target)
			}
		}
		l.succs[b] = slices.DeleteFunc(append(succs, info.Continue, info.Merge), func(s ir.Block) bool {
			return int(s) >= f.NumBlocks() || f.Block(s) == nil
		})
	}
	order := cfg.ReversePostorder(l)
	reached := make([]bool, f.NumBlocks())
	for _, b := range order {
		reached[b] = true
	}
	for b := range f.Blocks() {
		if !reached[b] {
			order = append(order, b)
		}
	}
	return order
}

type funcPrinter struct {
	*printer
	f              *ir.Func
	blocks, values []int // the number of each in the text, or 0
}

func (p *printer) function(lines []Line, f *ir.Func) []Line {
	fp := funcPrinter{p, f, make([]int, f.NumBlocks()), make([]int, f.NumValues())}
	order := blockOrder(f)
	fp.number(order)
	head := fmt.Sprintf("func %s(%s)", p.funcs[f.ID], joined(f.Params, func(v ir.Value) string {
		return fp.value(v) + ": " + p.typ(f.Type(v)) + bracketed(fp.attributes(f.Inst(v)))
	}))
	if f.Result != ir.Void {
		head += " -> " + p.typ(f.Result)
	}
	attributes := attributeList(p.annotations(&f.Annotations, nameOf(p.funcs[f.ID])))
	attributes.add(f.Control != 0, "control %s", maskName(spv.KindFunctionControl, uint32(f.Control)))
	p.addConstant(&attributes, "debug", f.Debug)
	lines = append(lines, Line{Func: f}, Line{Text: head + bracketed(attributes) + " {", Func: f})
	for _, b := range order {
		lines = append(lines, Line{fp.block(b) + ":" + fp.header(&f.Block(b).Header), f, b, 0})
		for v := range f.Block(b).All() {
			lines = append(lines, Line{"  " + fp.instruction(v, f.Block(b)), f, b, v})
		}
	}
	return append(lines, Line{Text: "}", Func: f})
}

// number counts the blocks, and the values that have a result or a use.
func (p *funcPrinter) number(order []ir.Block) {
	f, used := p.f, make([]bool, p.f.NumValues())
	all := slices.Clone(f.Params)
	for i, b := range order {
		if p.blocks[b] = i + 1; p.Handles {
			p.blocks[b] = int(b)
		}
		for v := range f.Block(b).All() {
			all = append(all, v)
			for _, arg := range f.Args(v) {
				used[arg] = true
			}
		}
	}
	count := 0
	for _, v := range all {
		if used[v] || f.Type(v) != ir.Void {
			count++
			if p.values[v] = count; p.Handles {
				p.values[v] = int(v)
			}
		}
	}
}

func (p *funcPrinter) block(b ir.Block) string {
	if int(b) >= len(p.blocks) || p.blocks[b] == 0 {
		return fmt.Sprint("missing.", b)
	}
	return fmt.Sprint("b", p.blocks[b])
}

func (p *funcPrinter) value(v ir.Value) string {
	switch {
	case p.f.Op(v) == ir.OpConst:
		return p.constant(p.f.ConstOf(v), ir.Void)
	case p.f.Op(v) == ir.OpGlobal:
		return labelAt(p.globals, p.f.GlobalOf(v))
	case p.values[v] == 0:
		return fmt.Sprint("%missing.", v)
	}
	return fmt.Sprint("%", p.values[v])
}

func (p *funcPrinter) header(h *ir.Header) (text string) {
	if h.Construct != ir.NoConstruct {
		text += " " + constructNames[h.Construct]
	}
	if h.Merge != 0 {
		text += " merge " + p.block(h.Merge)
	}
	if h.Continue != 0 {
		text += " continue " + p.block(h.Continue)
	}
	if len(h.Control) > 0 {
		text += " control " + strings.Trim(fmt.Sprint(h.Control), "[]")
	}
	return text
}

func (p *funcPrinter) instruction(v ir.Value, block *ir.BlockInfo) (text string) {
	in := p.f.Inst(v)
	if p.values[v] != 0 {
		text = p.value(v) + ": " + p.typ(in.Type) + " = "
	}
	return text + strings.TrimSpace(in.Op.String()+" "+p.inputs(v, block)) + bracketed(p.attributes(in))
}

func (p *funcPrinter) inputs(v ir.Value, block *ir.BlockInfo) string {
	in, args := p.f.Inst(v), p.f.Args(v)
	switch in.Op {
	case ir.OpPhi:
		return p.phi(args, block.Preds)
	case ir.OpCall:
		return labelAt(p.funcs, in.Imm) + "(" + joined(args, p.value) + ")"
	case ir.OpForeign:
		foreign := p.m.Foreign(in.Imm)
		text := p.foreign(foreign, true)
		if len(args) > 0 && isString(p.value(args[0])) && !strings.HasSuffix(text, ")") {
			text = p.foreign(foreign, false) // or the string would be read as the name of a set
		}
		return text + " " + joined(args, p.value)
	case ir.OpJump:
		return joined(block.Succs, p.block)
	case ir.OpBranch:
		return joined(args, p.value) + ", " + joined(block.Succs, p.block)
	case ir.OpSwitch:
		return p.cases(args, block)
	}
	return joined(args, p.value) + p.numbers(in.Op, in.Imm)
}

// phi lists the arguments in the order of the text, which is not that of the predecessors.
func (p *funcPrinter) phi(args []ir.Value, preds []ir.Block) string {
	type input struct {
		from  ir.Block
		value ir.Value
	}
	inputs := make([]input, len(args))
	for i, arg := range args {
		if inputs[i].value = arg; i < len(preds) {
			inputs[i].from = preds[i]
		}
	}
	slices.SortStableFunc(inputs, func(a, b input) int { return cmp.Compare(p.blocks[a.from], p.blocks[b.from]) })
	return joined(inputs, func(in input) string { return p.block(in.from) + ": " + p.value(in.value) })
}

func (p *funcPrinter) cases(args []ir.Value, block *ir.BlockInfo) string {
	text, t := joined(args, p.value)+", "+joined(block.Succs[:min(len(block.Succs), 1)], p.block), ir.U64
	if len(block.Cases) == 0 {
		return text
	}
	if len(args) > 0 && p.f.Type(args[0]).IsInt() {
		t = p.f.Type(args[0])
	}
	return text + ", " + joined(block.Cases, func(c ir.Case) string { return FormatScalar(t, c.Value) + ": " + p.block(c.Target) })
}

// attributeList gathers attributes, leaving out those that are zero.
type attributeList []string

func (l *attributeList) add(present bool, format string, args ...any) {
	if present {
		*l = append(*l, fmt.Sprintf(format, args...))
	}
}

func (p *printer) addConstant(l *attributeList, key string, c ir.Const) {
	if c != 0 {
		*l = append(*l, key+" "+p.constant(c, ir.Void))
	}
}

func (p *printer) attributes(in ir.Inst) []string {
	var l attributeList
	switch in.Op.Info().Imm {
	case ir.ImmAccess:
		access := p.m.Access(in.Imm)
		p.memoryOperands(&l, access.MemoryOperands)
		l.add(access.HasSource, "source")
		p.memoryOperands(&l, access.Source)
	case ir.ImmAddress:
		at := p.m.Address(in.Imm)
		numbered := at.Space == ir.SpaceBuffer || at.Buffer != 0
		l.add(numbered, "%s %d", spaceNames[at.Space], at.Buffer)
		l.add(!numbered, "%s", spaceNames[at.Space])
		l.add(at.Chosen, "chosen")
		l.add(at.Scale != 0, "scale %d", at.Scale)
		l.add(at.Offset != 0, "offset %d", at.Offset)
		l.add(at.Narrow != 0, "narrow %d", at.Narrow)
		l.add(at.Wide, "wide")
		l.add(at.Atomic != 0, "atomic %s", at.Atomic)
	case ir.ImmForeign:
		l = effects(p.m.Foreign(in.Imm))
	}
	l = append(append(l, bitNames(flagNames, uint8(in.Flags))...), p.annotations(p.m.Note(in.Note), "")...)
	at := p.m.Position(in.Pos)
	if p.OmitPlaces {
		at = ir.Position{}
	}
	l.add(at.Column == 0 && (at.File != "" || at.Line != 0), "at %q %d", at.File, at.Line)
	l.add(at.Column != 0, "at %q %d %d", at.File, at.Line, at.Column)
	l.add(at.EndLine != 0 || at.EndColumn != 0, "until %d %d", at.EndLine, at.EndColumn)
	p.addConstant(&l, "debugsource", at.DebugSource)
	p.addConstant(&l, "scope", at.Scope)
	p.addConstant(&l, "inlinedat", at.InlinedAt)
	l.add(in.Offset != 0 && !p.OmitOffsets, "word %d", in.Offset)
	return l
}

func (p *printer) memoryOperands(l *attributeList, o ir.MemoryOperands) {
	l.add(o.Mask != 0, "mask %s", maskName(spv.KindMemoryAccess, uint32(o.Mask)))
	l.add(o.Align != 0, "align %d", o.Align)
	p.addConstant(l, "available", o.Available)
	p.addConstant(l, "visible", o.Visible)
}
