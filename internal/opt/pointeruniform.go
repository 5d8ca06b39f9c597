// Which choices between pointers all invocations provably make alike, for the pointers pass.
//
// A choice is uniform if all that it depends on leads back to constants, push constants and
// uniform buffers. A phi depends on every branch between its block and that block's immediate
// dominator. For a loop's header those include the exits, so a value that invocations carry
// out of a loop at different times is not taken for uniform.

package opt

import (
	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// uniformMaxSteps bounds the values and blocks that one proof looks at.
const uniformMaxSteps = 1 << 10

type uniformProver struct {
	*pointerShapes
	proof            uint32   // the number of the one at hand
	choiceSeen       []uint32 // by value: the last proof that met it as a choice
	valueSeen        []uint32 // and as a value
	choices, values  []ir.Value
	blocks           []ir.Block
	walk             uint32   // the number of the search for branches at hand
	blockSeen, joins []uint32 // by block: the last search that met it, and the last proof that began one there
	steps            int
}

// uniformChoices marks the merged pointers whose choice is uniform. Their indices need not be.
func (s *pointerShapes) uniformChoices() []bool {
	p := uniformProver{
		pointerShapes: s, choiceSeen: make([]uint32, s.NumValues()), valueSeen: make([]uint32, s.NumValues()),
		blockSeen: make([]uint32, s.NumBlocks()), joins: make([]uint32, s.NumBlocks()),
	}
	uniform := make([]bool, s.NumValues())
	for v := range ir.Value(s.NumValues()) {
		uniform[v] = s.Target == TargetSPIRV && s.isMerged(v) && p.prove(v)
	}
	return uniform
}

func (p *uniformProver) prove(pointer ir.Value) bool {
	p.proof, p.steps, p.choices, p.values = p.proof+1, 0, append(p.choices[:0], pointer), p.values[:0]
	for i := 0; i < len(p.choices) && p.steps <= uniformMaxSteps; i++ {
		v := p.choices[i]
		switch p.Op(v) {
		case ir.OpPhi:
			p.needBranchesTo(p.BlockOf(v))
		case ir.OpSelect:
			p.values = p.add(p.values, p.valueSeen, p.Arg(v, 0))
		}
		p.choices = p.add(p.choices, p.choiceSeen, p.sources(v)...)
	}
	for i := 0; i < len(p.values) && p.steps <= uniformMaxSteps; i++ {
		v := p.values[i]
		if !p.keepsUniform(v) {
			return false
		}
		if p.Op(v) == ir.OpPhi {
			p.needBranchesTo(p.BlockOf(v))
		}
		p.values = p.add(p.values, p.valueSeen, p.Args(v)...)
	}
	return p.steps <= uniformMaxSteps
}

func (p *uniformProver) add(list []ir.Value, seen []uint32, values ...ir.Value) []ir.Value {
	if p.steps += len(values); p.steps > uniformMaxSteps {
		return list
	}
	for _, v := range values {
		if seen[v] != p.proof {
			seen[v], list = p.proof, append(list, v)
		}
	}
	return list
}

// keepsUniform reports whether v is uniform if its arguments are.
func (p *uniformProver) keepsUniform(v ir.Value) bool {
	switch p.Op(v) {
	case ir.OpParam, ir.OpLocal, ir.OpCall, ir.OpForeign:
		return false
	case ir.OpLoad:
		storage := p.Module.Type(p.Type(p.Arg(v, 0))).Storage
		return (storage == spv.StorageClassUniform || storage == spv.StorageClassPushConstant) && analysis.IsReadOnly(p.Func, p.Arg(v, 0))
	}
	return p.Effects(v) == 0
}

// needBranchesTo adds the conditions that decide by which edge join is reached.
func (p *uniformProver) needBranchesTo(join ir.Block) {
	if p.joins[join] == p.proof {
		return
	}
	p.joins[join], p.walk, p.blocks = p.proof, p.walk+1, append(p.blocks[:0], join)
	top := p.Dominators().Idom(join)
	for i := 0; i < len(p.blocks); i++ {
		preds := p.Preds(p.blocks[i])
		if p.steps += len(preds); p.steps > uniformMaxSteps {
			return
		}
		for _, b := range preds {
			if p.blockSeen[b] == p.walk {
				continue
			}
			if p.blockSeen[b] = p.walk; len(p.Succs(b)) > 1 {
				p.values = p.add(p.values, p.valueSeen, p.Args(p.Block(b).Term)...)
			}
			if b != top {
				p.blocks = append(p.blocks, b)
			}
		}
	}
}
