package equiv

// Which variable of one module is which of the other. Handles and names do not
// survive optimizing; storage classes, decorations and order do.

import (
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// realm is a kind of memory, by who can see it.
type realm uint8

const (
	buffers  realm = iota // and all else that the host supplies
	shared                // a workgroup's
	outputs               // a stage's
	incoming              // what a ray-tracing stage hands back to its caller
	outgoing              // and on to those that it calls
	numRealms
)

// variable is memory outside the invocation, in either module or both.
type variable struct {
	number   int    // among those of its pair
	identity uint64 // seeds its content
	name     string
	storage  spv.StorageClass
	realm    realm
	common   bool // to all invocations
	// unmatched: it has no sure counterpart, so it counts only through what is read from it.
	unmatched bool
	builtIn   spv.BuiltIn
	isBuiltIn bool
	volatile  [][2]uint64 // ranges of offsets, by the decoration of that name
	zeroed    bool        // shared memory with an initializer
}

// side is an entry point of one module, ready to run.
type side struct {
	module      *ir.Module
	probe       *interp.Probe
	variables   []*variable // by global; 0 is what buffer device addresses lead to
	size        [3]uint32   // of the workgroup; zero in a stage that has none
	invocations int
}

type pair struct {
	before, after *side
	label         string
}

func newPair(v variant, e *ir.EntryPoint) (p *pair, err error) {
	if v.err != nil {
		return nil, v.err
	}
	p = &pair{label: v.label}
	if p.before, err = newSide(v.before, namesake(v.before, e)); err != nil {
		return nil, err
	}
	if p.after, err = newSide(v.after, namesake(v.after, e)); err != nil {
		return nil, fmt.Errorf("in the second module: %w", err)
	}
	p.matchVariables(e.Model)
	return p, nil
}

func newSide(m *ir.Module, e *ir.EntryPoint) (*side, error) {
	probe, err := interp.NewProbe(m, e)
	s := &side{module: m, probe: probe, variables: make([]*variable, m.NumGlobals()), invocations: maxInvocations}
	if size, known := m.LocalSize(e); known && !slices.Contains(size[:], 0) {
		s.size, s.invocations = size, int(min(min(size[0], maxInvocations)*min(size[1], maxInvocations)*min(size[2], maxInvocations), maxInvocations))
	}
	return s, err
}

// matchVariables pairs the globals that have the same marks. Buffers with the same
// marks are the same memory. Others are told apart by their order, unless one has gone.
func (p *pair) matchVariables(model spv.ExecutionModel) {
	sides := [2]*side{p.before, p.after}
	groups := map[uint64]*[2][]ir.Global{}
	var order []uint64
	for i, s := range sides {
		for _, g := range slices.Sorted(slices.Values(s.probe.Globals())) {
			marks := marksOf(s.module, g)
			if groups[marks] == nil {
				groups[marks], order = new([2][]ir.Global), append(order, marks)
			}
			groups[marks][i] = append(groups[marks][i], g)
		}
	}
	physical := &variable{name: "the memory at a device address", storage: spv.StorageClassPhysicalStorageBuffer, common: true}
	p.before.variables[0], p.after.variables[0] = physical, physical
	count := 1
	for _, marks := range order {
		group := groups[marks]
		intact := len(group[0]) == len(group[1])
		var made []*variable
		for i, s := range sides {
			for ordinal, g := range group[i] {
				if interp.HasExplicitLayout(s.module.Storage(g)) {
					ordinal = 0
				}
				if ordinal == len(made) {
					v := newVariable(s.module, g, model)
					if v.number, v.identity = count, marks; intact {
						v.identity += uint64(ordinal)
					} else if !interp.HasExplicitLayout(v.storage) {
						v.unmatched = len(group[0]) > 1 || v.realm == shared || v.realm == outgoing
					}
					made, count = append(made, v), count+1
				}
				s.variables[g] = made[ordinal]
			}
		}
	}
}

var identifying = [...]spv.Decoration{
	spv.DecorationDescriptorSet, spv.DecorationBinding, spv.DecorationLocation,
	spv.DecorationComponent, spv.DecorationIndex, spv.DecorationBuiltIn,
}

// marksOf hashes what identifies a global.
func marksOf(m *ir.Module, g ir.Global) uint64 {
	info, storage := m.Global(g), m.Storage(g)
	t := m.Elem(info.Type)
	leaves := m.Leaves(t)
	t = m.Innermost(t)
	if storage == spv.StorageClassUniform && m.Type(t).Has(spv.DecorationBufferBlock) {
		storage = spv.StorageClassStorageBuffer
	}
	marks := mixDecorations(uint64(storage), &info.Annotations)
	if interp.HasExplicitLayout(storage) {
		return marks
	}
	if members := m.Type(t).Members; len(members) > 0 { // a block may carry them on its members
		marks = mixDecorations(marks, &members[0].Annotations)
	}
	if storage == spv.StorageClassWorkgroup && info.Init != 0 {
		marks++
	}
	return mix(marks, leaves)
}

func mixDecorations(hash uint64, a *ir.Annotations) uint64 {
	for _, kind := range identifying {
		word, found := a.Word(kind)
		if hash = mix(hash, uint64(word)); found && kind == spv.DecorationBuiltIn { // Position is 0
			hash++
		}
	}
	return hash
}

func newVariable(m *ir.Module, g ir.Global, model spv.ExecutionModel) *variable {
	info := m.Global(g)
	v := &variable{name: describeGlobal(m, g), storage: m.Storage(g), volatile: volatileRanges(m, g)}
	switch v.storage {
	case spv.StorageClassInput:
		word, found := info.Word(spv.DecorationBuiltIn)
		v.builtIn, v.isBuiltIn = spv.BuiltIn(word), found
	case spv.StorageClassOutput:
		v.realm = outputs
		v.common = model == spv.ExecutionModelTessellationControl || model == spv.ExecutionModelMeshEXT || model == spv.ExecutionModelMeshNV
	case spv.StorageClassWorkgroup:
		v.realm, v.common, v.zeroed = shared, true, info.Init != 0
	case spv.StorageClassIncomingRayPayloadKHR, spv.StorageClassIncomingCallableDataKHR:
		v.realm = incoming
	case spv.StorageClassRayPayloadKHR, spv.StorageClassCallableDataKHR, spv.StorageClassHitAttributeKHR:
		v.realm = outgoing
	default:
		v.common = true
	}
	return v
}

// volatileRanges looks at a variable, and at the members of a buffer's block.
func volatileRanges(m *ir.Module, g ir.Global) (ranges [][2]uint64) {
	if m.Storage(g) == spv.StorageClassUniformConstant { // it is the texels that are volatile
		return nil
	}
	if m.Global(g).Has(spv.DecorationVolatile) {
		return [][2]uint64{{0, math.MaxUint64}}
	}
	members := m.Type(m.Elem(m.Global(g).Type)).Members
	for _, member := range members {
		if !member.Has(spv.DecorationVolatile) || !interp.HasExplicitLayout(m.Storage(g)) {
			continue
		}
		end := uint64(math.MaxUint64)
		for _, other := range members {
			if other.Offset > member.Offset {
				end = min(end, uint64(other.Offset))
			}
		}
		ranges = append(ranges, [2]uint64{uint64(member.Offset), end})
	}
	return ranges
}

func describeGlobal(m *ir.Module, g ir.Global) string {
	info := m.Global(g)
	text := m.Storage(g).String() + " variable"
	if info.Name != "" {
		text += " " + info.Name
	}
	if binding, found := info.Word(spv.DecorationBinding); found {
		set, _ := info.Word(spv.DecorationDescriptorSet)
		return fmt.Sprintf("%s at binding %d.%d", text, set, binding)
	}
	if location, found := info.Word(spv.DecorationLocation); found {
		return fmt.Sprintf("%s at location %d", text, location)
	}
	if builtIn, found := info.Word(spv.DecorationBuiltIn); found {
		return fmt.Sprintf("%s (%v)", text, spv.BuiltIn(builtIn))
	}
	return text
}
