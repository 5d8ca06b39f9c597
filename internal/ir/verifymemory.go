package ir

// The rules for the ops that touch memory, through pointers or flat.

import (
	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/spv"
)

func (v *verifier) memory(x Value) fault {
	switch op := v.in.Op; op {
	case OpLocal:
		return v.local()
	case OpBarrier:
		return v.barrier(3)
	case OpMemoryBarrier:
		return v.barrier(2)
	case OpLaunch:
		if len(v.args) != 1 || !v.args[0].IsInt() || v.f.Op(v.f.Arg(x, 0)) != OpConst {
			return "it takes one integer constant"
		}
		return v.resultMust(v.in.Type.IsInt(), "a scalar integer")
	case OpAtomicHigh:
		return first(v.takes(U32), v.resultIs(U32))
	case OpNumeric:
		return v.resultMust(v.in.Type.IsScalar(), "a scalar")
	case OpEmit:
		return v.resultIs(Void)
	case OpLoadAt, OpStoreAt, OpAtomicAt:
		return v.flat(v.m.Address(v.in.Imm))
	case OpCheck:
		return v.check()
	case OpAppend, OpReduce:
		return v.contribution(x)
	}
	if len(v.args) == 0 || v.m.Kind(v.args[0]) != KindPointer {
		return "its first argument must be a pointer"
	}
	pointer := v.m.Type(v.args[0])
	switch v.in.Op {
	case OpAccess:
		return v.access(x, pointer)
	case OpArrayLength:
		return v.arrayLength(v.m.Type(pointer.Elem).Members)
	}
	if v.in.Op != OpLoad && v.in.Op != OpAtomicLoad && isReadOnly(pointer.Storage) {
		return faultf("%s storage cannot be written", pointer.Storage)
	}
	if !v.isValueType(pointer.Elem) {
		return faultf("%s cannot be read or written as a whole", v.name(pointer.Elem))
	}
	if v.in.Op.IsAtomic() {
		return v.atomicThrough(pointer.Elem)
	}
	return first(v.transfer(pointer.Elem), v.memoryOperands(v.m.Access(v.in.Imm)))
}

// check lets any immediate pass, since a back end numbers the checks in its own way.
func (v *verifier) check() fault {
	if why := v.count(3); why != "" {
		return why
	}
	return first(v.argIs(0, Bool), v.words(1, 3), v.resultIs(Void))
}

// contribution checks an append or a reduction.
func (v *verifier) contribution(x Value) fault {
	if why := first(v.count(2), v.resultIs(Void)); why != "" {
		return why
	}
	pointer := v.m.Type(v.args[0])
	members := v.m.Type(pointer.Elem).Members
	if v.f.Op(v.f.Arg(x, 0)) != OpGlobal || pointer.Storage != spv.StorageClassStorageBuffer || len(members) != 1 || members[0].Offset != 0 {
		return "its first argument must be a storage buffer variable with one member, at offset 0"
	}
	held := members[0].Type
	if v.in.Op == OpAppend {
		if array := v.m.Type(held); array.Kind != KindRuntimeArray || array.Stride == 0 {
			return faultf("its buffer holds %s, not a runtime array with a stride", v.name(held))
		}
		return v.argIs(1, v.m.Elem(held))
	}
	switch how := collect.Reduction(v.in.Imm); {
	case how < collect.IntSum || how > collect.FloatMax:
		return faultf("there is no reduction %d", how)
	case how >= collect.FloatSum && held != F32, how < collect.FloatSum && !isWord(held):
		return faultf("reduction %d cannot work on %s", how, v.name(held))
	}
	return v.argIs(1, held)
}

func isReadOnly(storage spv.StorageClass) bool {
	return storage == spv.StorageClassPushConstant || storage == spv.StorageClassInput || storage == spv.StorageClassUniformConstant
}

func (v *verifier) local() fault {
	pointer := v.m.Type(v.in.Type)
	if pointer.Kind != KindPointer || pointer.Storage != spv.StorageClassFunction || !v.isValueType(pointer.Elem) {
		return v.resultMust(false, "a pointer to a value in Function storage")
	}
	if len(v.args) == 0 {
		return ""
	}
	return v.takes(pointer.Elem)
}

func (v *verifier) transfer(held Type) fault {
	switch v.in.Op {
	case OpLoad:
		return first(v.count(1), v.resultIs(held))
	case OpStore:
		return first(v.takes(v.args[0], held), v.resultIs(Void))
	}
	if why := v.count(2); why != "" {
		return why
	}
	source := v.m.Type(v.args[1])
	return first(v.argMust(1, source.Kind == KindPointer && source.Elem == held, "a pointer to what the target holds"), v.resultIs(Void))
}

func (v *verifier) memoryOperands(a Access) fault {
	for _, scope := range [...]Const{a.Available, a.Visible, a.Source.Available, a.Source.Visible} {
		if scope != 0 && (!v.m.hasConst(scope) || !isWord(v.m.consts[scope].Type)) {
			return "a scope must be a 32-bit integer constant"
		}
	}
	return ""
}

func (v *verifier) access(x Value, base *TypeInfo) fault {
	m, t := v.m, base.Elem
	for i := 1; i < len(v.args); i++ {
		if !v.args[i].IsInt() {
			return v.argMust(i, false, "a scalar integer")
		}
		if !m.IsComposite(t) {
			return faultf("argument %d is an index into %s, which has no parts", i, v.name(t))
		}
		var member uint64
		if info := m.Type(t); info.Kind == KindStruct {
			var known bool
			if member, known = v.f.ScalarBits(v.f.Arg(x, i)); !known || member >= uint64(len(info.Members)) {
				return faultf("argument %d must be a constant that names a member of %s", i, v.name(t))
			}
		}
		t = m.Part(t, uint32(member))
	}
	if result := m.Type(v.in.Type); result.Kind != KindPointer || result.Storage != base.Storage || result.Elem != t {
		return faultf("the result is %s, not ptr<%s, %s>", v.name(v.in.Type), base.Storage, v.name(t))
	}
	return ""
}

func (v *verifier) arrayLength(members []Member) fault {
	if int(v.in.Imm) >= len(members) || v.m.Kind(members[v.in.Imm].Type) != KindRuntimeArray {
		return faultf("%s points to no struct whose member %d is a runtime array", v.name(v.args[0]), v.in.Imm)
	}
	return first(v.count(1), v.resultMust(isAtomicWidth(v.in.Type) && v.in.Type.IsInt(), "an integer of 32 or 64 bits"))
}

func (v *verifier) barrier(words int) fault {
	if why := v.count(words); why != "" {
		return why
	}
	return first(v.words(0, words), v.resultIs(Void))
}

// words checks the arguments that are scopes or semantics.
func (v *verifier) words(from, to int) fault {
	for i := from; i < to; i++ {
		if !isWord(v.args[i]) {
			return v.argMust(i, false, "a 32-bit integer")
		}
	}
	return ""
}

func isAtomicWidth(t Type) bool { return t.IsScalar() && t.Bits() >= 32 }

func atomicValues(op Op) int {
	switch op {
	case OpAtomicLoad:
		return 0
	case OpAtomicCompareExchange:
		return 2
	}
	return 1
}

func (v *verifier) atomicThrough(held Type) fault {
	valuesAt := 3
	if v.in.Op == OpAtomicCompareExchange {
		valuesAt++
	}
	if why := v.atomic(v.in.Op, held, valuesAt, 1); why != "" {
		return why
	}
	return v.words(1, valuesAt)
}

// atomic checks the values and the result of an atomic op on memory of type held. Each value is some arguments.
func (v *verifier) atomic(op Op, held Type, valuesAt, each int) fault {
	if !isAtomicWidth(held) && held != F16 || held.IsFloat() && op > OpAtomicExchange {
		return faultf("it cannot work on %s", v.name(held))
	}
	why := v.count(valuesAt + each*atomicValues(op))
	for i := valuesAt; why == "" && i < len(v.args); i++ {
		why = v.argIs(i, held)
	}
	if op == OpAtomicStore {
		held = Void
	}
	return first(why, v.resultIs(held))
}

func (v *verifier) flat(at Address) fault {
	if last := len(v.args) - 1; at.Chosen {
		if at.Space != SpaceBuffer || last < 0 || !isWord(v.args[last]) {
			return "only a buffer is chosen, and by a 32-bit integer that comes last"
		}
		v.args = v.args[:last]
	}
	switch op := v.in.Op; {
	case len(v.args) < 2 || !v.args[0].IsInt() || v.args[1] != Bool:
		return "it takes an integer index and a boolean first"
	case at.Space > SpacePrivate:
		return "its space does not exist"
	case at.Narrow > 2 || at.Narrow == 1 && op == OpAtomicAt:
		return "a narrow access has 1 or 2 bytes, and an atomic one 2"
	case at.Wide && (op != OpAtomicAt || at.Narrow != 0):
		return "only an atomic on words is wide"
	case op == OpLoadAt:
		return first(v.count(2), v.resultMust(v.in.Type.IsScalar(), "a scalar"))
	case at.Space == SpaceConstant && (op == OpStoreAt || at.Atomic != OpAtomicLoad):
		return "constant memory cannot be written"
	case op == OpStoreAt:
		last := len(v.args) - 1
		return first(v.count(3), v.argMust(last, v.args[last].IsScalar(), "a scalar"), v.resultIs(Void))
	case !at.Atomic.IsAtomic() && at.Atomic != OpFAdd:
		return "its address names no atomic op"
	}
	held, each := v.in.Type, 1
	if at.Atomic == OpAtomicStore {
		held = v.args[len(v.args)-1]
	}
	if at.Wide {
		each = 2
	}
	return v.atomic(at.Atomic, held, 2, each)
}
