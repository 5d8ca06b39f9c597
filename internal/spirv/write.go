package spirv

// Writing a module. Each section has a buffer of its own, and whatever is first
// mentioned is declared then and given the next id, so ids are compact and
// nothing unused is written.

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/spirv/structurize"
	"github.com/weft/weft/internal/spv"
)

// Write returns the little-endian SPIR-V of a module that verifies, in the
// module's version. It restructures the module's functions in place, which
// still verify and mean the same afterwards.
func Write(m *ir.Module) ([]byte, error) { return write(m, structurize.Func) }

// KernelSet names the extended instructions of stored kernels, which package stored defines.
const KernelSet = "Weft.Kernel"

// WriteLoose is like [Write], but leaves the flow of control as the IR has it.
// [Read] takes the result, and Vulkan may not.
func WriteLoose(m *ir.Module) ([]byte, error) { return write(m, func(*ir.Func) {}) }

func write(m *ir.Module, restructure func(*ir.Func)) (data []byte, err error) {
	defer catch(&err)
	w := writers.Get()
	defer writers.Put(w)
	w.reset(m)
	for f := range m.Funcs() {
		restructure(f)
	}
	w.declareRoots()
	late := w.debugInfo()
	for f := range m.Funcs() {
		w.function(f)
	}
	w.lateDebugInfo(late)
	w.entryPoints()
	w.preamble()
	return w.link(), nil
}

var writers scratch.Pool[writer]

// reset keeps nothing of the last module but the room that it took.
func (w *writer) reset(m *ir.Module) {
	const fewDeclarations = 256 // a larger map takes too long to clear
	if w.declared == nil || len(w.declared) > fewDeclarations {
		w.declared = make(map[string]id, 64)
	}
	clear(w.declared)
	*w = writer{
		m: m, next: 1, declared: w.declared, typeIDs: w.typeIDs[:0], constIDs: w.constIDs[:0],
		globalIDs: make([]id, m.NumGlobals()), funcs: make([]funcUses, m.NumFuncs()),
		imports: w.imports[:0], entries: w.entries[:0], modes: w.modes[:0], strings: w.strings[:0], sources: w.sources[:0],
		names: w.names[:0], decorations: w.decorations[:0], declarations: w.declarations[:0], code: w.code[:0],
		bodyWriter: bodyWriter{values: w.values, blocks: w.blocks, words: w.words[:0]},
	}
}

// section is a run of instructions.
type section []uint32

const maxInstructionWords = 0xffff

func (s *section) add(op spv.Op, operands ...uint32) { s.addLong(op, operands, nil) }

// addLong adds an instruction whose operands come in two parts.
func (s *section) addLong(op spv.Op, head, tail []uint32) {
	count := 1 + len(head) + len(tail)
	if count > maxInstructionWords {
		panic(abort{fmt.Errorf("an %v of %d words is too long for SPIR-V", op, count)})
	}
	*s = append(append(append(*s, uint32(count)<<16|uint32(op)), head...), tail...)
}

func appendString(words []uint32, text string) []uint32 {
	for ; len(text) >= 4; text = text[4:] {
		words = append(words, binary.LittleEndian.Uint32([]byte(text[:4])))
	}
	var last [4]byte
	copy(last[:], text)
	return append(words, binary.LittleEndian.Uint32(last[:]))
}

func (s *section) addText(op spv.Op, text string, head ...uint32) {
	var room [16]uint32
	s.addLong(op, head, appendString(room[:0], text))
}

type writer struct {
	m    *ir.Module
	next id

	imports, entries, modes, strings, sources, names, processed, decorations, declarations, code section

	declared  map[string]id // by what they say, the declarations that need not be repeated
	typeIDs   []id
	constIDs  []constState
	globalIDs []id
	funcs     []funcUses
	sets      []importedSet

	typeDepth       int        // how many types are being declared
	forwardPointers []ir.Type  // declared forward, and not yet defined
	forwardDebug    []ir.Const // likewise
	afterFunctions  bool
	bodyWriter
}

type importedSet struct {
	name string
	id   id
}

// funcUses is a function's id, and what an entry point that reaches it has to list.
type funcUses struct {
	id        id
	variables []variableUse
	callees   []ir.FuncID
}

type variableUse struct {
	id      id
	storage spv.StorageClass
}

func (w *writer) newID() id {
	w.next++
	return w.next - 1
}

// assigned returns the id in a slot, which gets a new one if it is empty.
func (w *writer) assigned(slot *id) id {
	if *slot == 0 {
		*slot = w.newID()
	}
	return *slot
}

func (w *writer) funcID(f ir.FuncID) id { return w.assigned(&w.funcs[f].id) }

func (w *writer) setID(name string) id {
	if i := slices.IndexFunc(w.sets, func(s importedSet) bool { return s.name == name }); i >= 0 {
		return w.sets[i].id
	}
	x := w.newID()
	w.sets = append(w.sets, importedSet{name, x})
	if name == spv.DebugSet && w.m.DebugImport != "" {
		name = w.m.DebugImport
	}
	w.imports.addText(spv.OpExtInstImport, name, x)
	return x
}

// declareRoots declares what is written whether or not anything uses it.
func (w *writer) declareRoots() {
	for _, c := range w.m.Kept {
		if !w.m.Const(c).IsPlain() {
			w.constID(c)
		}
	}
	if c := w.m.WorkgroupSize; c != 0 {
		w.decorations.add(spv.OpDecorate, w.constID(c), uint32(spv.DecorationBuiltIn), uint32(spv.BuiltInWorkgroupSize))
	}
	for g := range w.m.Globals() {
		w.globalID(g)
	}
}

func (w *writer) entryPoints() {
	hasModes := make([]bool, len(w.funcs))
	for _, e := range w.m.EntryPoints {
		w.entries.addLong(spv.OpEntryPoint, appendString([]uint32{uint32(e.Model), w.funcID(e.Func)}, e.Name), w.interfaceOf(e))
		if hasModes[e.Func] { // modes belong to the function
			continue
		}
		hasModes[e.Func] = true
		for _, mode := range e.Modes {
			op := spv.OpExecutionMode
			if hasIDs(mode.Operands) {
				op = spv.OpExecutionModeId
			}
			w.modes.addLong(op, []uint32{w.funcID(e.Func), uint32(mode.Kind)}, w.appendOperands(nil, mode.Operands))
		}
	}
}

// interfaceOf lists the variables that an entry point names or uses: before
// version 1.4 only the inputs and outputs, and from then on all.
func (w *writer) interfaceOf(e *ir.EntryPoint) (list []id) {
	seen := make([]bool, w.next) // of variables and functions
	add := func(v variableUse) {
		if !seen[v.id] && (w.m.Version >= version1_4 || v.storage == spv.StorageClassInput || v.storage == spv.StorageClassOutput) {
			seen[v.id], list = true, append(list, v.id)
		}
	}
	for _, g := range e.Interface {
		add(variableUse{w.globalID(g), w.m.Storage(g)})
	}
	for stack := []ir.FuncID{e.Func}; len(stack) > 0; {
		f := &w.funcs[stack[len(stack)-1]]
		if stack = stack[:len(stack)-1]; !seen[f.id] {
			seen[f.id], stack = true, append(stack, f.callees...)
			for _, v := range f.variables {
				add(v)
			}
		}
	}
	return list
}

func (w *writer) preamble() {
	for _, in := range w.m.Preamble {
		into := &w.sources
		if in.Opcode == spv.OpModuleProcessed {
			into = &w.processed
		}
		into.add(in.Opcode, w.appendOperands(make([]uint32, 0, len(in.Operands)), in.Operands)...)
	}
}

// link puts the sections in the order that SPIR-V fixes.
func (w *writer) link() []byte {
	head := section{spv.Magic, w.m.Version, 0, w.next, 0}
	if len(w.m.Capabilities) == 0 {
		head.add(spv.OpCapability, uint32(spv.CapabilityShader))
	}
	for _, c := range w.m.Capabilities {
		head.add(spv.OpCapability, uint32(c))
	}
	for _, name := range w.m.Extensions {
		head.addText(spv.OpExtension, name)
	}
	head = append(head, w.imports...)
	head.add(spv.OpMemoryModel, uint32(w.m.Addressing), uint32(w.m.MemoryModel))
	sections := [...]section{head, w.entries, w.modes, w.strings, w.sources, w.names, w.processed, w.decorations, w.declarations, w.code}
	size := 0
	for _, s := range sections {
		size += 4 * len(s)
	}
	data := make([]byte, 0, size)
	for _, s := range sections {
		for _, word := range s {
			data = binary.LittleEndian.AppendUint32(data, word)
		}
	}
	return data
}
