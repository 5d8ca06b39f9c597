package cpu_test

// Random kernels whose expressions are full of subgroup operations, so that they
// stand in every kind of block, and steer branches, loops and addresses.

import (
	"fmt"
	"testing"
)

func TestRandomSubgroupKernels(t *testing.T) {
	needBackEnd(t)
	for seed := *firstSeed; seed < *firstSeed+*numSeeds/4; seed++ {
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

// parting leans towards what decides who is active: loops that lanes leave in
// different rounds, and ballots on the ways out.
func (g *generator) parting(s scope) *node {
	who := g.mixIn(word("%b#: vec4<u32> = foreign OpGroupNonUniformBallot 3u, true [effects convergent]\nextract %b#, 0"))
	ways := []string{"return"}
	for _, e := range s.exits {
		if !e.lockstep {
			ways = append(ways, "jump "+e.label, "jump "+e.label)
		}
	}
	switch {
	case s.depth > 0 && (len(s.counters) == 0 || g.oneIn(3)):
		s.lockstep = s.lockstep && g.oneIn(2)
		loop := g.loop(s)
		loop.children[1] = word("%a# = and %nx, 1u\nor %a#, 6u") // several rounds, which cannot be unrolled
		return loop
	case len(s.counters) == 0 || g.oneIn(4):
		return who
	}
	cond := truth("%k# = load " + pick(g, s.counters...).name + "\n%h# = imul %linear, 0x9e3779b1u\n%s# = xor %h#, %k#\n" +
		"%m# = imul %s#, 0x85ebca6bu\nult %m#, 0x60000000u")
	s.lockstep, s.depth = false, s.depth-1
	way, last := pick(g, ways...), statement("", pick(g, statement(""), g.statements(s, 2)), who)
	if way == "return" {
		last.children = append(last.children, g.showVariables())
	}
	return statement("%c# = copy $0\njump if#\nif#: selection merge stay#\nbranch %c#, leave#, stay#\nleave#:\n$1\n"+way+"\nstay#:", cond, last)
}
