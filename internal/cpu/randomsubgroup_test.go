package cpu_test

// Random kernels whose expressions are full of subgroup operations, so that they
// stand in every kind of block, and steer branches, loops and addresses.

import (
	"fmt"
	"testing"
)

func TestRandomSubgroupKernels(t *testing.T) {
	needBackEnd(t)
	for seed := *firstSeed; seed < *firstSeed+*numSeeds/3; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { testGenerator(t, newSubgroupGenerator(seed), seed) })
	}
}

func newSubgroupGenerator(seed uint64) *generator {
	g := seededGenerator(seed)
	g.subgroups, g.cooperates, g.narrow = true, g.oneIn(2), g.oneIn(3)
	return g.generate()
}

// acrossSubgroup is the result of a subgroup operation, half the time one on which the subgroup agrees.
func (g *generator) acrossSubgroup(s scope) *node {
	const convergent = " [effects convergent]"
	call := func(name, operands string) string {
		return "foreign OpGroupNonUniform" + name + " 3u" + operands + convergent
	}
	s.alone = !g.oneIn(4)
	x, cond := g.word(s, g.anyRegularity(), 1), g.condition(s, g.anyRegularity(), 1)
	combine := func(names ...string) string {
		if g.oneIn(3) {
			return call(pick(g, names...)+"(_ 3 _ _)", pick(g, ", $0, 2u", ", $0, 4u"))
		}
		return call(pick(g, names...)+pick(g, "(_ 0 _)", "(_ 0 _)", "(_ 1 _)", "(_ 2 _)"), ", $0")
	}
	switch g.IntN(10) {
	case 0, 1:
		return word("%b#: vec4<u32> = "+call("Ballot", ", $0")+"\nextract %b#, 0", pick(g, cond, truth("true")))
	case 2:
		vote := pick(g, call("All", ", $0"), call("Any", ", $0"), call("Elect", ""), call("AllEqual", ", $1"), combine("LogicalAnd", "LogicalXor"))
		return word("%c#: bool = "+vote+"\nselect %c#, 3u, 0u", cond, x)
	case 3:
		return word(call("BroadcastFirst", ", $0"), x)
	case 4, 5:
		exchange := pick(g, "Shuffle", "Shuffle", "ShuffleXor", "ShuffleUp", "ShuffleDown", "RotateKHR", "QuadBroadcast")
		return word("%n# = urem $1, 9u\n"+call(exchange, ", $0, %n#"), x, g.leaf(s, g.anyRegularity()))
	case 6:
		return bitsOf(float(combine("FAdd", "FMul", "FMin", "FMax"), g.float(s, g.anyRegularity(), 1)))
	case 7:
		return word("barrier 3u, 3u, 0x108u\n$0", x)
	}
	return word(combine("IAdd", "IAdd", "IMul", "SMin", "UMin", "SMax", "UMax", "BitwiseAnd", "BitwiseOr", "BitwiseXor"), x)
}
