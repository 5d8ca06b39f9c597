package ir

// The verifier is the gate for untrusted input as well as a check on the passes.
// Each stage relies only on what the stages before it have established: types,
// constants and globals, then for each function its edges, its structure and its
// instructions, and last the call graph.

import (
	"fmt"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/scratch"
)

// Verify returns an [Error] for the first rule of the IR that the module breaks.
func Verify(m *Module) error {
	v := newVerifier(m)
	defer verifiers.Put(v)
	if err := v.declarations(); err != nil {
		return err
	}
	for f := range m.Funcs() {
		if err := v.function(f); err != nil {
			return err
		}
	}
	if err := v.entryPoints(); err != nil {
		return err
	}
	return v.callGraph()
}

// VerifyFunc is [Verify] for one function of a module whose other parts are sound.
func VerifyFunc(f *Func) error {
	v := newVerifier(f.Module)
	defer verifiers.Put(v)
	return v.function(f)
}

type verifier struct {
	typeRules
	f       *Func
	dom     cfg.DomTree
	tree    Structure
	defined []bool // by value: the walk has passed it
	calls   []callSite
}

var verifiers scratch.Pool[verifier]

func newVerifier(m *Module) *verifier {
	v := verifiers.Get()
	v.typeRules, v.f, v.calls = typeRules{m: m}, nil, nil
	return v
}

type callSite struct {
	caller *Func
	call   Value
}

// fault says what is wrong, and is empty if nothing is.
type fault string

func faultf(format string, args ...any) fault { return fault(fmt.Sprintf(format, args...)) }

func (v *verifier) function(f *Func) error {
	v.f, v.defined = f, scratch.Zeroed(v.defined, len(f.nodes))
	if why := v.signature(); why != "" {
		return f.Errorf(0, "%s", why)
	}
	if err := v.edges(); err != nil {
		return err
	}
	v.dom.Compute(f)
	if err := v.flow(); err != nil {
		return err
	}
	for _, b := range v.dom.ReversePostorder() {
		if err := v.block(b); err != nil {
			return err
		}
	}
	for _, info := range f.Blocks() {
		for _, phi := range info.Phis {
			if why := v.phi(phi, info.Preds); why != "" {
				return f.Errorf(phi, "phi: %s", why)
			}
		}
	}
	return nil
}

func (v *verifier) signature() fault {
	f := v.f
	if f.Result != Void && !v.isValueType(f.Result) {
		return faultf("it cannot return %s", v.name(f.Result))
	}
	if f.Debug != 0 && !v.m.hasConst(f.Debug) {
		return "its debug information does not exist"
	}
	for i, p := range f.Params {
		if int(p) >= len(f.nodes) || f.Op(p) != OpParam || int(f.Imm(p)) != i {
			return faultf("parameter %d is not a parameter of that number", i)
		}
		if !v.isValueType(f.Type(p)) {
			return faultf("parameter %d cannot be %s", i, v.name(f.Type(p)))
		}
		v.defined[p] = true
	}
	return ""
}

// role is the place of an instruction in its block.
type role uint8

const (
	asPhi role = iota
	asInst
	asTerminator
)

func (v *verifier) block(b Block) error {
	info := v.f.blocks[b]
	for _, x := range info.Phis {
		if err := v.instruction(b, x, asPhi); err != nil {
			return err
		}
	}
	for _, x := range info.Insts {
		if err := v.instruction(b, x, asInst); err != nil {
			return err
		}
	}
	return v.instruction(b, info.Term, asTerminator)
}

func (v *verifier) instruction(b Block, x Value, as role) error {
	f := v.f
	if int(x) >= len(f.nodes) || f.Op(x) >= NumOps || int(f.nodes[x].Pos) >= len(v.m.positions.items) {
		return f.Errorf(0, "block %d lists value %d, which is no instruction", b, x)
	}
	if f.Op(x) == OpNone {
		return f.Errorf(x, "block %d still lists a removed instruction", b)
	}
	why := v.placement(b, x, as)
	if why == "" && as != asPhi {
		why = v.operation(b, x)
	}
	if why != "" {
		return f.Errorf(x, "%s: %s", f.Op(x), why)
	}
	v.defined[x] = true
	return nil
}

func (v *verifier) placement(b Block, x Value, as role) fault {
	n := &v.f.nodes[x]
	switch {
	case n.Op <= OpParam:
		return "it belongs in no block"
	case v.defined[x]:
		return "it is listed twice"
	case n.block != b:
		return faultf("it is listed in block %d, but records block %d", b, n.block)
	case (n.Op == OpPhi) != (as == asPhi):
		return "phis, and only phis, come first in a block"
	case n.Op.Is(Terminator) && as != asTerminator:
		return "a terminator comes last in a block"
	case n.Op == OpLocal && b != Entry:
		return "a variable is declared in the entry block"
	case int(n.Note) >= len(v.m.notes):
		return "its annotations do not exist"
	case n.Type != Void && !v.isValueType(n.Type):
		return faultf("no value can be %s", v.name(n.Type))
	}
	return ""
}

// rawArgs are the arguments of x before replacements, which may be out of range.
func (v *verifier) rawArgs(x Value) []Value {
	n := &v.f.nodes[x]
	return v.f.args[n.first : n.first+n.count]
}

func (v *verifier) operation(b Block, x Value) fault {
	f := v.f
	v.in, v.args = f.Inst(x), v.args[:0]
	for i, arg := range v.rawArgs(x) {
		if why := v.use(arg, b); why != "" {
			return faultf("argument %d %s", i, why)
		}
		v.args = append(v.args, f.Type(f.Resolve(arg)))
	}
	switch op := v.in.Op; {
	case !v.hasImmediate():
		return "its immediate does not exist"
	case op.Computes():
		return v.computation()
	case op.Info().Signature != nil:
		return v.patterns(op.Info().Signature)
	case op == OpForeign:
		return v.foreign(v.m.Foreign(v.in.Imm))
	case op == OpCall:
		return v.call(x)
	case op.Is(Terminator):
		return v.terminator(b)
	}
	return v.memory(x)
}

// use checks that arg is available at the point that the walk has reached in b.
func (v *verifier) use(arg Value, b Block) fault {
	f := v.f
	if arg == 0 || int(arg) >= len(f.nodes) {
		return "does not exist"
	}
	arg = f.Resolve(arg)
	n := &f.nodes[arg]
	if v.defined[arg] && (n.Op <= OpParam || n.block == b || v.dom.Dominates(n.block, b)) {
		return ""
	}
	switch n.Op {
	case OpNone:
		return "was removed"
	case OpParam:
		return "is no parameter of this function"
	case OpConst:
		if !v.m.hasConst(Const(n.Imm)) || v.m.consts[n.Imm].Type != n.Type {
			return "is not the constant that it claims to be"
		}
		if n.Type != Void && !v.isValueType(n.Type) {
			return faultf("is a constant, which cannot be %s", v.name(n.Type))
		}
	case OpGlobal:
		if !v.m.hasGlobal(Global(n.Imm)) {
			return "is a global that was removed"
		}
		if v.m.globals[n.Imm].Type != n.Type {
			return "does not have the type of its global"
		}
	default:
		return "has a definition that does not dominate this use"
	}
	v.defined[arg] = true
	return ""
}

func (v *verifier) phi(phi Value, preds []Block) fault {
	f, args := v.f, v.rawArgs(phi)
	if len(args) != len(preds) {
		return faultf("it has %d arguments for %d predecessors", len(args), len(preds))
	}
	if len(preds) == 0 || f.Type(phi) == Void {
		return "it has no value"
	}
	for i, arg := range args {
		if why := v.use(arg, preds[i]); why != "" {
			return faultf("argument %d %s", i, why)
		}
		if t := f.Type(f.Resolve(arg)); t != f.Type(phi) {
			return faultf("argument %d is %s, not %s", i, v.name(t), v.name(f.Type(phi)))
		}
	}
	return ""
}

func (v *verifier) call(x Value) fault {
	if !v.m.hasFunc(FuncID(v.in.Imm)) {
		return "the function does not exist"
	}
	callee := v.f.Callee(x)
	if len(v.args) != len(callee.Params) {
		return v.count(len(callee.Params))
	}
	for i, p := range callee.Params {
		if int(p) >= len(callee.nodes) {
			return faultf("the function has no parameter %d", i)
		}
		if why := v.argIs(i, callee.Type(p)); why != "" {
			return why
		}
	}
	v.calls = append(v.calls, callSite{v.f, x})
	return v.resultIs(callee.Result)
}

// callGraph looks for recursion by a depth-first search. The calls are in the order of their callers.
func (v *verifier) callGraph() error {
	if len(v.calls) == 0 {
		return nil
	}
	type visit struct {
		next, end  int // the calls still to follow
		from       FuncID
		open, seen bool
	}
	visits := make([]visit, len(v.m.funcs))
	for i, site := range v.calls {
		at := &visits[site.caller.ID]
		if at.end == 0 {
			at.next = i
		}
		at.end = i + 1
	}
	for root := range FuncID(len(visits)) {
		for id := root; id != 0; {
			at := &visits[id]
			at.seen, at.open = true, at.next < at.end
			if !at.open {
				id, at.from = at.from, 0
				continue
			}
			site := v.calls[at.next]
			at.next++
			if callee := FuncID(site.caller.Imm(site.call)); visits[callee].open {
				return site.caller.Errorf(site.call, "call: recursion is not allowed")
			} else if !visits[callee].seen {
				visits[callee].from, id = id, callee
			}
		}
	}
	return nil
}
