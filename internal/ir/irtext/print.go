package irtext

// The printer declares a type or a constant when it first meets it, so the text
// does not depend on their handles, and has none that nothing uses.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// Options leave things out of the text.
type Options struct {
	OmitOffsets bool // the word in the SPIR-V that each instruction came from
	OmitPlaces  bool // its line, its column and its scope
	// Handles numbers values and blocks by their handles, which a pass leaves as they are.
	Handles bool
}

// Print returns the text of a module. Its functions need not verify.
func Print(m *ir.Module) string { return Options{}.Print(m) }

// Lines returns what [Options.Print] prints, line by line.
func (o Options) Lines(m *ir.Module) (lines []Line) {
	p := printer{
		Options: o, m: m, taken: map[string]bool{}, serials: map[string]int{}, shared: map[string]string{},
		types: make([]string, m.NumTypes()), consts: make([]string, m.NumConsts()),
		globals: make([]string, m.NumGlobals()), funcs: make([]string, m.NumFuncs()),
	}
	for g, info := range m.Globals() {
		p.globals[g] = p.label("@", info.Name, "g")
	}
	for f := range m.Funcs() {
		p.funcs[f.ID] = p.label("@", f.Name, "f")
	}
	p.specs()
	settings, variables := p.settings(), p.variables()
	var functions []Line
	for f := range m.Funcs() {
		functions = p.function(functions, f)
	}
	for text := range strings.Lines(settings + p.declarations.String() + variables) {
		lines = append(lines, Line{Text: strings.TrimSuffix(text, "\n")})
	}
	if lines = append(lines, functions...); len(lines) > 0 && lines[0].Text == "" {
		return lines[1:]
	}
	return lines
}

type printer struct {
	Options
	m                             *ir.Module
	declarations                  strings.Builder
	types, consts, globals, funcs []string // how each is written, once that is known
	taken                         map[string]bool
	serials                       map[string]int    // how many labels were made from each stem
	shared                        map[string]string // the label of each definition that equal things share
}

// label returns name if that can serve, and otherwise one with a dot.
func (p *printer) label(sigil, name, fallback string) string {
	stem := identifierIn(name)
	if stem != "" && stem == name && !p.taken[sigil+name] && (sigil != "" || !isReserved(name)) {
		p.taken[sigil+name] = true
		return sigil + name
	}
	if stem == "" {
		stem = fallback
	}
	p.serials[sigil+stem]++
	return fmt.Sprintf("%s%s.%d", sigil, stem, p.serials[sigil+stem])
}

// identifierIn returns as much of the start of name as is an identifier.
func identifierIn(name string) string {
	n := 0
	for n < len(name) && (isLetter(name[n]) || n > 0 && isDigit(name[n])) {
		n++
	}
	return name[:n]
}

func (p *printer) settings() string {
	var b strings.Builder
	m, usual := p.m, ir.NewModule()
	if m.Version != usual.Version {
		fmt.Fprintf(&b, "version %d.%d\n", m.Version>>16&0xff, m.Version>>8&0xff)
	}
	if !slices.Equal(m.Capabilities, []spv.Capability{spv.CapabilityShader}) {
		b.WriteString(strings.TrimSpace("capability "+joined(m.Capabilities, spv.Capability.String)) + "\n")
	}
	for _, name := range m.Extensions {
		fmt.Fprintf(&b, "extension %q\n", name)
	}
	if m.Addressing != usual.Addressing || m.MemoryModel != usual.MemoryModel {
		fmt.Fprintf(&b, "memory %s %s\n", m.Addressing, m.MemoryModel)
	}
	if m.DebugImport != "" {
		fmt.Fprintf(&b, "debugimport %q\n", m.DebugImport)
	}
	for i := range m.Preamble {
		fmt.Fprintf(&b, "preamble %s%s\n", p.foreign(&m.Preamble[i], false), bracketed(effects(&m.Preamble[i])))
	}
	return b.String()
}

func (p *printer) variables() string {
	var b strings.Builder
	m := p.m
	for g, info := range m.Globals() {
		fmt.Fprintf(&b, "global %s: %s", p.globals[g], p.typ(info.Type))
		if info.Init != 0 {
			b.WriteString(" = " + p.constant(info.Init, m.Elem(info.Type)))
		}
		b.WriteString(bracketed(p.annotations(&info.Annotations, nameOf(p.globals[g]))) + "\n")
	}
	for _, c := range m.DebugInfo {
		fmt.Fprintf(&b, "debuginfo %s\n", p.constant(c, ir.Void))
	}
	for _, c := range m.Kept {
		fmt.Fprintf(&b, "keep %s\n", p.constant(c, ir.Void))
	}
	if m.WorkgroupSize != 0 {
		fmt.Fprintf(&b, "workgroupsize %s\n", p.constant(m.WorkgroupSize, ir.Void))
	}
	for _, e := range m.EntryPoints {
		b.WriteString(p.entryPoint(e) + "\n")
	}
	return b.String()
}

func (p *printer) entryPoint(e *ir.EntryPoint) string {
	text, function := "entry ", labelAt(p.funcs, e.Func)
	if e.Model != spv.ExecutionModelGLCompute {
		text += e.Model.String() + " "
	}
	if e.Name != nameOf(function) {
		text += strconv.Quote(e.Name) + " "
	}
	if text += function; len(e.Interface) > 0 {
		text += "(" + joined(e.Interface, func(g ir.Global) string { return labelAt(p.globals, g) }) + ")"
	}
	var modes []string
	for _, mode := range e.Modes {
		modes = append(modes, p.enumerant(spv.KindExecutionMode, uint32(mode.Kind), mode.Operands))
	}
	if e.Exact {
		modes = append(modes, "exact")
	}
	return text + bracketed(modes)
}

func labelAt[Handle ~uint32](labels []string, h Handle) string {
	if int(h) >= len(labels) || labels[h] == "" {
		return "removed"
	}
	return labels[h]
}

func joined[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func bracketed(attributes []string) string {
	if len(attributes) == 0 {
		return ""
	}
	return " [" + strings.Join(attributes, ", ") + "]"
}

// annotations lists the decorations, and the name unless it is the implied one.
func (p *printer) annotations(a *ir.Annotations, implied string) (attributes []string) {
	if a.Name != implied {
		attributes = append(attributes, "name "+strconv.Quote(a.Name))
	}
	for _, d := range a.Decorations {
		attributes = append(attributes, p.enumerant(spv.KindDecoration, uint32(d.Kind), d.Operands))
	}
	return attributes
}

// enumerantName avoids the few names, such as 2D, that would be read as numbers.
func enumerantName(kind spv.Kind, value uint32) string {
	if e := kind.Enumerant(value); e != nil && isWord(e.Name) {
		return e.Name
	}
	return fmt.Sprint(value)
}

func maskName(kind spv.Kind, mask uint32) string {
	var names []string
	for ; mask != 0; mask &= mask - 1 {
		names = append(names, enumerantName(kind, mask&-mask))
	}
	return strings.Join(names, "|")
}

func (p *printer) enumerant(kind spv.Kind, value uint32, operands []ir.Operand) string {
	return strings.TrimSpace(enumerantName(kind, value) + " " + p.operands(operands, kind.Enumerant(value)))
}

func (p *printer) operands(operands []ir.Operand, of *spv.Enumerant) string {
	texts := make([]string, len(operands))
	for i, o := range operands {
		switch kind, isEnumerant := enumerationAt(of, i); {
		case o.Kind == ir.OperandArg:
			texts[i] = "_"
		case o.Kind == ir.OperandType:
			texts[i] = "type " + p.typ(ir.Type(o.Word))
		case o.Kind == ir.OperandConst:
			if texts[i] = p.constant(ir.Const(o.Word), ir.Void); !isLabel(texts[i]) {
				texts[i] = "const " + texts[i]
			}
		case o.Kind == ir.OperandGlobal:
			texts[i] = labelAt(p.globals, o.Word)
		case o.Kind == ir.OperandFunc:
			texts[i] = labelAt(p.funcs, o.Word)
		case isEnumerant:
			texts[i] = enumerantName(kind, o.Word)
		default:
			texts[i] = fmt.Sprint(o.Word)
		}
	}
	return strings.Join(texts, " ")
}

// foreign leaves out operands that are all arguments, where arguments follow.
func (p *printer) foreign(f *ir.Foreign, argumentsFollow bool) string {
	text := fmt.Sprint(uint16(f.Opcode))
	if f.Opcode.Grammar() != nil {
		text = f.Opcode.String()
	}
	if f.Set != "" {
		text += fmt.Sprintf(" %q %d", f.Set, f.Number)
	}
	if slices.ContainsFunc(f.Operands, func(o ir.Operand) bool { return o.Kind != ir.OperandArg || !argumentsFollow }) {
		return text + "(" + p.operands(f.Operands, nil) + ")"
	}
	return text
}

func effects(f *ir.Foreign) []string {
	switch f.Effects {
	case ir.Opaque:
		return nil
	case 0:
		return []string{"effects none"}
	}
	return []string{"effects " + strings.Join(bitNames(effectNames, uint8(f.Effects)), " ")}
}

func bitNames(all []string, mask uint8) (names []string) {
	for bit, name := range all {
		if mask>>bit&1 != 0 {
			names = append(names, name)
		}
	}
	return names
}
