package lower

// The orders of memory that a kernel asks for.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// barrier keeps who meets, and orders all memory.
func (l *lowering) barrier(op ir.Op, args []ir.Value) {
	scope, _ := l.source.ScalarBits(args[0])
	if op == ir.OpBarrier && spv.Scope(scope) != spv.ScopeInvocation {
		if spv.Scope(scope) != spv.ScopeSubgroup {
			scope = uint64(spv.ScopeWorkgroup)
		}
		l.Emit(ir.OpBarrier, ir.Void, l.word(uint32(scope)), l.word(uint32(l.reachOf(args))), l.word(everyMemory))
		return
	}
	l.Emit(ir.OpMemoryBarrier, ir.Void, l.word(uint32(l.reachOf(args))), l.word(everyMemory))
}

// reachOf says whether a barrier orders anything for other workgroups, or only for its own.
func (l *lowering) reachOf(args []ir.Value) spv.Scope {
	const common = spv.MemorySemanticsUniformMemory | spv.MemorySemanticsCrossWorkgroupMemory | spv.MemorySemanticsImageMemory
	scope, scopeKnown := l.source.ScalarBits(args[len(args)-2])
	semantics, known := l.source.ScalarBits(args[len(args)-1])
	within := spv.Scope(scope) == spv.ScopeWorkgroup || spv.Scope(scope) == spv.ScopeSubgroup || spv.Scope(scope) == spv.ScopeInvocation
	if scopeKnown && within || known && spv.MemorySemantics(semantics)&common == 0 {
		return spv.ScopeWorkgroup
	}
	return spv.ScopeDevice
}

const everyMemory = uint32(spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsUniformMemory | spv.MemorySemanticsWorkgroupMemory)

// releasesAcross reports whether an instruction may release earlier writes to other workgroups.
func (l *lowering) releasesAcross(v ir.Value) bool {
	const release = spv.MemorySemanticsRelease | spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsSequentiallyConsistent
	var order []ir.Value // the scope and the semantics
	switch op, args := l.source.Op(v), l.source.Args(v); {
	case op == ir.OpBarrier, op == ir.OpMemoryBarrier:
		order = args[len(args)-2:]
	case op.IsAtomic(), op == ir.OpForeign && len(args) == 4 && ir.FloatCombiner(l.source.Module.Foreign(l.source.Imm(v)).Opcode) != ir.OpNone:
		order = args[1:3]
	default:
		return false
	}
	semantics, known := l.source.ScalarBits(order[1])
	return l.reachOf(order) == spv.ScopeDevice && (!known || spv.MemorySemantics(semantics)&release != 0)
}

// mustWrite reports whether an atomic has to write even when it changes nothing.
// A load releases nothing, and earlier stores may pass it, on x86 too.
func (l *lowering) mustWrite(at place) bool { return l.releases && at.Space == ir.SpaceBuffer }
