package spirv

// Reading what lies outside function bodies, in the order that forward references ask for.

import (
	"errors"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/spv"
)

// Read turns a module of either byte order into IR that verifies. The error is
// an [*UnknownError] if the module may be valid but is beyond weft's grammar.
func Read(data []byte) (*ir.Module, error) {
	m, err := translate(data)
	if err == nil {
		err = ir.Verify(m)
	}
	if err == nil {
		err = m.CheckNesting()
	}
	if fault, found := errors.AsType[*ir.Error](err); found { // it may quote the module's names
		fault.Place, fault.Cause = oneLine(fault.Place), oneLine(fault.Cause)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func translate(data []byte) (m *ir.Module, err error) {
	defer catch(&err)
	r := readers.Get()
	defer readers.Put(r)
	r.reset()
	if r.words, r.bytes, err = decodeWords(data, r.words); err != nil {
		return nil, err
	}
	r.scan()
	r.m.Version = r.words[1]
	parts := r.sections()
	r.linkAnnotations(parts.annotations)
	r.each(parts.declarations, r.declaration)
	r.each(parts.forwardPointers, r.checkForwardPointer)
	r.each(parts.functions, r.declareFunction)
	r.each(r.unfinished, r.finishDeclaration)
	r.each(parts.entryPoints, r.entryPoint)
	r.each(parts.modes, r.executionMode)
	r.each(parts.preamble, r.preamble)
	r.each(parts.functions, r.function)
	return r.m, nil
}

var readers scratch.Pool[reader]

// reset keeps nothing of the last module but the room that it took.
func (r *reader) reset() {
	*r = reader{
		m: ir.NewModule(), words: r.words, defs: r.defs[:0], slots: r.slots[:0], links: scratch.Zeroed(r.links, 1),
		body: body{spans: r.spans[:0], args: r.args[:0], types: r.types[:0]},
	}
}

// reader is used again for other modules, so the IR must keep no part of its slices.
type reader struct {
	cursor
	words []uint32
	bytes []byte // the same, for strings to be cut from
	defs  []definition
	slots []uint32 // by id, one more than its index in defs; empty if defs is sorted
	links []link
	m     *ir.Module

	sets           []string // the imported instruction sets
	unfinished     []uint32 // declarations with operands that may come later
	coherentImages bool     // some image is decorated Coherent or Volatile
	body
}

// sections holds the offsets of the module-level instructions, by kind.
type sections struct {
	entryPoints, modes, preamble, annotations, forwardPointers, declarations, functions []uint32
}

func (r *reader) each(offsets []uint32, read func()) {
	for _, at := range offsets {
		r.seek(at)
		read()
	}
}

// sections sorts the module-level instructions, and reads those that name no id.
func (r *reader) sections() (s sections) {
	s.annotations, s.declarations = make([]uint32, 0, 64), make([]uint32, 0, 64)
	hasModel := false
	for at := uint32(headerWords); int(at) < len(r.words); at = r.next() {
		switch r.seek(at); r.op {
		case spv.OpNop, spv.OpLine, spv.OpNoLine:
		case spv.OpCapability, spv.OpExtension, spv.OpExtInstImport, spv.OpString, spv.OpMemoryModel:
			hasModel = hasModel || r.op == spv.OpMemoryModel
			r.setting()
		case spv.OpEntryPoint:
			s.entryPoints = append(s.entryPoints, at)
		case spv.OpExecutionMode, spv.OpExecutionModeId:
			s.modes = append(s.modes, at)
		case spv.OpSource, spv.OpSourceContinued, spv.OpSourceExtension, spv.OpModuleProcessed:
			s.preamble = append(s.preamble, at)
		case spv.OpDecorationGroup:
			r.result().role = roleGroup
		case spv.OpTypeForwardPointer:
			s.forwardPointers, s.declarations = append(s.forwardPointers, at), append(s.declarations, at)
		case spv.OpFunction:
			s.functions = append(s.functions, at)
			r.skipFunction()
		default:
			if r.op == spv.OpName || r.op == spv.OpMemberName || r.op.Grammar().Class == spv.ClassAnnotation {
				s.annotations = append(s.annotations, at)
			} else {
				s.declarations = append(s.declarations, at)
			}
		}
	}
	if !hasModel {
		failModule(len(r.words), "the module ends without an OpMemoryModel")
	}
	if len(s.entryPoints) == 0 && !r.m.Has(spv.CapabilityLinkage) {
		failModule(len(r.words), "the module ends without an OpEntryPoint")
	}
	return s
}

// skipFunction moves from an OpFunction to its OpFunctionEnd.
func (r *reader) skipFunction() {
	for at := r.next(); int(at) < len(r.words) && spv.Op(r.words[at]) != spv.OpFunction; at += r.words[at] >> 16 {
		if spv.Op(r.words[at]) == spv.OpFunctionEnd {
			r.seek(at)
			r.end()
			return
		}
	}
	r.fail("the function has no OpFunctionEnd: the module may be truncated")
}

func (r *reader) setting() {
	switch m := r.m; r.op {
	case spv.OpCapability:
		c := spv.Capability(r.enumerant(spv.KindCapability).Value)
		if c == spv.CapabilityKernel {
			r.fail("this is an OpenCL module, and weft reads only Vulkan's")
		}
		if !m.Has(c) {
			m.Capabilities = append(m.Capabilities, c)
		}
	case spv.OpExtension:
		m.Extensions = append(m.Extensions, r.text())
	case spv.OpExtInstImport:
		d, name := r.result(), r.text()
		if !takesOnlyIDs(name) {
			r.unknown("the instruction set %q", name)
		}
		if strings.HasPrefix(name, debugSetFamily) && name != spv.DebugSet {
			m.DebugImport, name = name, spv.DebugSet
		}
		d.role, d.handle, r.sets = roleSet, uint32(len(r.sets)), append(r.sets, name)
	case spv.OpString:
		d := r.result()
		d.role, d.handle = roleConst, uint32(m.Text(r.text()))
	case spv.OpMemoryModel:
		m.Addressing = spv.AddressingModel(r.enumerant(spv.KindAddressingModel).Value)
		m.MemoryModel = spv.MemoryModel(r.enumerant(spv.KindMemoryModel).Value)
	}
	r.end()
}

// debugSetFamily begins the name of each revision of the debug information. A later one only adds to the earlier.
const debugSetFamily = "NonSemantic.Shader.DebugInfo."

func isNonSemantic(set string) bool { return strings.HasPrefix(set, "NonSemantic.") }

// takesOnlyIDs reports whether a set's instructions can be carried without its grammar.
func takesOnlyIDs(set string) bool {
	return set == spv.GLSLSet || set == KernelSet || isNonSemantic(set) || strings.HasPrefix(set, "SPV_AMD_")
}

func (r *reader) preamble() {
	r.m.Preamble = append(r.m.Preamble, ir.Foreign{Opcode: r.op, Operands: r.operands(afterResult(r.op), false)})
}

func (r *reader) entryPoint() {
	e := &ir.EntryPoint{Model: spv.ExecutionModel(r.enumerant(spv.KindExecutionModel).Value)}
	e.Func = ir.FuncID(r.expect(r.word(), roleFunc).handle)
	e.Name = r.text()
	e.Interface = make([]ir.Global, 0, len(r.rest))
	for _, x := range r.takeRest() {
		if r.opcodeOf(r.lookup(x)) != spv.OpUntypedVariableKHR { // the writer lists those that are used
			e.Interface = append(e.Interface, ir.Global(r.expect(x, roleGlobal).handle))
		}
	}
	r.m.EntryPoints = append(r.m.EntryPoints, e)
}

func (r *reader) executionMode() {
	f := ir.FuncID(r.expect(r.word(), roleFunc).handle)
	if !slices.ContainsFunc(r.m.EntryPoints, func(e *ir.EntryPoint) bool { return e.Func == f }) {
		r.fail("its function is no entry point")
	}
	kind := r.enumerant(spv.KindExecutionMode)
	mode := ir.Mode{Kind: spv.ExecutionMode(kind.Value), Operands: r.operands(kind.Parameters, false)}
	for _, e := range r.m.EntryPoints {
		if e.Func == f {
			e.Modes = append(e.Modes, mode)
		}
	}
}

func (r *reader) declaration() {
	switch grammar := r.op.Grammar(); {
	case r.op == spv.OpVariable:
		r.globalVariable()
	case r.op == spv.OpExtInst || r.op == spv.OpExtInstWithForwardRefsKHR:
		t, d := r.typ(), r.result()
		c := r.m.NewConst(ir.ConstInfo{Kind: ir.ConstForeign, Type: t})
		d.role, d.handle = roleConst, uint32(c)
		r.m.DebugInfo, r.unfinished = append(r.m.DebugInfo, c), append(r.unfinished, r.at)
	case r.op == spv.OpUntypedVariableKHR: // only foreign instructions can use it, and to them it is a constant address
		r.constantDeclaration()
	case r.op == spv.OpSamplerImageAddressingModeNV, grammar.Class == spv.ClassGraph:
		r.unknown("how to carry %v", r.op)
	case r.op == spv.OpTypeForwardPointer:
		r.forwardPointer()
	case grammar.Class == spv.ClassTypeDeclaration && grammar.HasResult():
		r.typeDeclaration()
	case r.op == spv.OpUndef || grammar.Class == spv.ClassConstantCreation && grammar.HasType():
		r.constantDeclaration()
	case grammar.Class == spv.ClassReserved || grammar.Class == spv.ClassExclude:
		r.unknown("%v outside a function", r.op)
	default:
		r.fail("it belongs inside a function")
	}
}

func (r *reader) globalVariable() {
	t, d := r.typ(), r.result()
	if r.variableStorage(t) == spv.StorageClassFunction {
		r.fail("a variable of Function storage belongs inside a function")
	}
	info := ir.GlobalInfo{Type: t}
	if len(r.rest) > 0 {
		if r.lookup(r.rest[0]).role == roleGlobal {
			r.unknown("how to carry a variable that starts as a pointer to another")
		}
		info.Init = r.constant(r.word())
	}
	r.end()
	d.role, d.handle = roleGlobal, uint32(r.m.AddGlobal(info))
	r.unfinished = append(r.unfinished, r.at)
}

// variableStorage reads the storage class of a variable, which its type repeats.
func (r *reader) variableStorage(t ir.Type) spv.StorageClass {
	storage := spv.StorageClass(r.enumerant(spv.KindStorageClass).Value)
	if info := r.m.Type(t); info.Kind != ir.KindPointer || info.Storage != storage {
		r.fail("its type is not a pointer to %v storage", storage)
	}
	return storage
}

// finishDeclaration reads the decorations of a variable, or the operands of a non-semantic instruction.
func (r *reader) finishDeclaration() {
	r.word()
	d := r.result()
	if d.role == roleGlobal {
		g := r.m.Global(ir.Global(d.handle))
		g.Annotations = r.annotations(d, nil)
		if r.m.Type(g.Type).Storage == spv.StorageClassUniformConstant && (g.Has(spv.DecorationCoherent) || g.Has(spv.DecorationVolatile)) {
			r.coherentImages = true
		}
		return
	}
	foreign := ir.Foreign{Opcode: r.op, Set: r.set(), Number: r.word(), Effects: ir.DebugOnly}
	if !isNonSemantic(foreign.Set) {
		r.fail("an instruction of %q belongs inside a function", foreign.Set)
	}
	foreign.Operands = r.operands(anyIDs, false)
	r.m.Const(ir.Const(d.handle)).Imm = r.m.AddForeign(foreign)
}

var anyIDs = []spv.Operand{{Kind: spv.KindIDRef, Quantifier: spv.Repeated}}

func (r *reader) set() string { return r.sets[r.expect(r.word(), roleSet).handle] }
