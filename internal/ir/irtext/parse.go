package irtext

// The parser first notes where each declaration is. It then reads a type or a
// constant when something first needs it, so that their order is free.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// Parse builds the module that text describes, or returns an [*Error]. It does not verify the module.
func Parse(text string) (m *ir.Module, err error) {
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	defer func() {
		if thrown := recover(); thrown != nil {
			fault, ours := thrown.(*Error)
			if !ours {
				panic(thrown)
			}
			m, err = nil, fault
		}
	}()
	p := parser{cursor: cursor{tokens: tokens}, m: ir.NewModule(), labels: map[string]*declaration{}, forwards: map[string]ir.Type{}}
	p.module()
	return p.m, nil
}

type parser struct {
	cursor
	m            *ir.Module
	declarations []*declaration
	labels       map[string]*declaration
	depth        int // of types and constants within one another
	buffers      uint32

	inTypes    bool               // type declarations are being read, so pointers may form cycles
	forwards   map[string]ir.Type // pointers that may be on a cycle, by their spelling
	incomplete []forward
}

type declaration struct {
	keyword, label string
	at             int // the token after the label, or after the keyword if there is none
	reading, read  bool

	typ      ir.Type
	constant ir.Const
	global   ir.Global
	function *function
}

func (p *parser) module() {
	for p.skipLines(); p.peek() != endOfText; p.skipLines() {
		p.note()
	}
	p.inTypes = true
	p.each(p.resolve, "type")
	p.inTypes = false
	p.completePointers()
	p.each(p.resolve, "spec", "const")
	p.each(p.global, "global", "buffer")
	p.each(p.signature, "func")
	p.each(p.body, "func")
	p.each(p.entryPoint, "entry")
	if !slices.ContainsFunc(p.declarations, func(d *declaration) bool { return d.keyword == "capability" }) {
		p.m.Capabilities = []spv.Capability{spv.CapabilityShader}
	}
	p.each(p.setting, settings...)
}

var settings = []string{"version", "capability", "extension", "memory", "workgroupsize", "preamble", "debuginfo", "debugimport", "keep"}

func (p *parser) each(read func(*declaration), keywords ...string) {
	for _, d := range p.declarations {
		if slices.Contains(keywords, d.keyword) {
			p.at = d.at
			read(d)
		}
	}
}

// note records a declaration and skips it. What may be on a cycle, or must keep its order, gets its handle now.
func (p *parser) note() {
	d := &declaration{keyword: p.take(isWord, "a declaration")}
	switch d.keyword {
	case "type":
		if d.label = p.take(isWord, "a name"); isReserved(d.label) {
			p.failf("a type cannot be called %s", d.label)
		}
	case "spec", "const", "global", "buffer", "func":
		d.label = p.take(isLabel, "a name with @")
	default:
		if d.keyword != "entry" && !slices.Contains(settings, d.keyword) {
			p.failf("no declaration begins with %s", d.keyword)
		}
	}
	if d.label != "" && p.labels[d.label] != nil {
		p.failf("%s is declared twice", d.label)
	}
	d.at, p.labels[d.label], p.declarations = p.at, d, append(p.declarations, d)
	switch isForeign := p.skipDeclaration(); {
	case d.keyword == "spec":
		d.constant = p.m.NewConst(ir.ConstInfo{Kind: ir.ConstSpec})
	case d.keyword == "const" && isForeign:
		d.constant = p.m.NewConst(ir.ConstInfo{Kind: ir.ConstForeign})
	case d.keyword == "global" || d.keyword == "buffer":
		d.global = p.m.AddGlobal(ir.GlobalInfo{})
	case d.keyword == "func":
		d.function = &function{parser: p, Builder: ir.Builder{Func: p.m.NewFunc(nameOf(d.label), ir.Void)}}
	}
}

func (p *parser) skipDeclaration() (isForeign bool) {
	for braces := 0; braces > 0 || p.peek() != endOfLine; {
		if p.peek() == endOfText {
			p.expected("a closing bracket")
		}
		switch p.next() {
		case "{":
			braces++
		case "}":
			braces--
		case "=":
			isForeign = isForeign || p.peek() == "foreign"
		}
	}
	return isForeign
}

func (p *parser) declared(label string) *declaration {
	d := p.labels[label]
	if d == nil {
		p.failf("%s is not declared", label)
	}
	return d
}

// resolve reads the declaration of a type or a constant, once.
func (p *parser) resolve(d *declaration) {
	if d.read {
		return
	}
	if d.reading {
		p.failf("%s is defined by itself", d.label)
	}
	defer p.nest()()
	from := p.at
	p.at, d.reading = d.at, true
	switch d.keyword {
	case "type":
		p.typeDeclaration(d)
	case "spec":
		p.expect("=")
		value := *p.m.Const(p.constant(ir.Void))
		if value.Kind != ir.ConstScalar {
			p.failf("the default of %s must be a scalar", d.label)
		}
		note := p.m.AddNote(p.annotations(nameOf(d.label), nil))
		*p.m.Const(d.constant) = ir.ConstInfo{Kind: ir.ConstSpec, Type: value.Type, Bits: value.Bits, Note: note}
	default:
		p.constDeclaration(d)
	}
	p.endLine()
	p.at, d.read = from, true
}

// nest counts a level of recursion, until the function that it returns is called.
func (p *parser) nest() func() {
	const limit = 10000
	if p.depth++; p.depth > limit {
		p.failf("types or constants are nested more than %d deep", limit)
	}
	return func() { p.depth-- }
}

func (p *parser) global(d *declaration) {
	info := p.m.Global(d.global)
	p.expect(":")
	info.Type = p.typ()
	if d.keyword == "global" && p.accept("=") {
		info.Init = p.constant(p.m.Elem(info.Type))
	}
	info.Annotations = p.annotations(nameOf(d.label), nil)
	if d.keyword == "buffer" {
		p.makeBuffer(info)
	}
	p.endLine()
}

// makeBuffer turns a global of the type of one element into a buffer of them.
func (p *parser) makeBuffer(info *ir.GlobalInfo) {
	m, scalar := p.m, p.m.ScalarOf(info.Type)
	if !scalar.IsScalar() || scalar == ir.Bool || m.Kind(info.Type) == ir.KindMatrix {
		p.failf("a buffer holds numbers or vectors of them; declare any other as a global")
	}
	lanes := m.Lanes(info.Type)
	if lanes == 3 {
		lanes = 4
	}
	array := m.AddType(ir.TypeInfo{Kind: ir.KindRuntimeArray, Elem: info.Type, Stride: uint32(lanes) * uint32(scalar.Bits()/8)})
	info.Type = m.Pointer(spv.StorageClassStorageBuffer, m.AddType(ir.TypeInfo{
		Kind: ir.KindStruct, Members: []ir.Member{{Type: array, HasOffset: true}},
		Annotations: ir.Annotations{Decorations: []ir.Decoration{{Kind: spv.DecorationBlock}}},
	}))
	decorate := func(kind spv.Decoration, word uint32) {
		if !info.Has(kind) {
			info.Decorations = append(info.Decorations, ir.Decoration{Kind: kind, Operands: []ir.Operand{ir.Literal(word)}})
		}
	}
	decorate(spv.DecorationDescriptorSet, 0)
	decorate(spv.DecorationBinding, p.buffers)
	p.buffers++
}

func (p *parser) functionNamed() *ir.Func {
	d := p.declared(p.take(isLabel, "a function"))
	if d.function == nil {
		p.failf("%s is no function", d.label)
	}
	return d.function.Func
}

func (p *parser) entryPoint(*declaration) {
	e := &ir.EntryPoint{Model: spv.ExecutionModelGLCompute}
	if !isString(p.peek()) && !isLabel(p.peek()) {
		e.Model = spv.ExecutionModel(p.enumerant(spv.KindExecutionModel))
	}
	if e.Name = nameOf(p.peek()); isString(p.peek()) {
		e.Name = p.string()
	}
	e.Func = p.functionNamed().ID
	if p.accept("(") {
		p.list(")", func() {
			d := p.declared(p.take(isLabel, "a global"))
			if d.global == 0 {
				p.failf("%s is no global", d.label)
			}
			e.Interface = append(e.Interface, d.global)
		})
	}
	if p.accept("[") {
		p.list("]", func() {
			if p.accept("exact") {
				e.Exact = true
				return
			}
			kind := p.enumerant(spv.KindExecutionMode)
			e.Modes = append(e.Modes, ir.Mode{Kind: spv.ExecutionMode(kind), Operands: p.operands(spv.KindExecutionMode.Enumerant(kind))})
		})
	}
	p.endLine()
	p.m.EntryPoints = append(p.m.EntryPoints, e)
}

func (p *parser) setting(d *declaration) {
	m := p.m
	switch d.keyword {
	case "version":
		major, minor, _ := strings.Cut(p.take(isNumber, "a version"), ".")
		high, badMajor := strconv.ParseUint(major, 10, 8)
		low, badMinor := strconv.ParseUint(minor, 10, 8)
		if badMajor != nil || badMinor != nil {
			p.failf("a version looks like 1.3")
		}
		m.Version = uint32(high<<16 | low<<8)
	case "capability":
		for more := p.peek() != endOfLine; more; more = p.accept(",") {
			m.Capabilities = append(m.Capabilities, spv.Capability(p.enumerant(spv.KindCapability)))
		}
	case "extension":
		m.Extensions = append(m.Extensions, p.string())
	case "memory":
		m.Addressing = spv.AddressingModel(p.enumerant(spv.KindAddressingModel))
		m.MemoryModel = spv.MemoryModel(p.enumerant(spv.KindMemoryModel))
	case "workgroupsize":
		m.WorkgroupSize = p.constant(ir.Void)
	case "preamble":
		foreign := p.foreign()
		p.attributes(func(key string) bool { return p.effects(key, &foreign) })
		m.Preamble = append(m.Preamble, foreign)
	case "debuginfo":
		m.DebugInfo = append(m.DebugInfo, p.constant(ir.Void))
	case "debugimport":
		m.DebugImport = p.string()
	case "keep":
		m.Kept = append(m.Kept, p.constant(ir.Void))
	}
	p.endLine()
}
