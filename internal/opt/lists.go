package opt

// tidy clears away what another pass has exposed.
var tidy = []Step{{Pass: Simplify}, {Pass: Flow}, {Pass: DeadCode}}

// variables turns local memory into values.
var variables = []Step{{Pass: Split}, {Pass: Promote}}

func join(lists ...[]Step) (all []Step) {
	for _, list := range lists {
		all = append(all, list...)
	}
	return all
}

// BeforeLowering prepares a specialized module with one entry point for a CPU. It
// leaves one function, in which every pointer is a chain of accesses from a variable.
var BeforeLowering = join(
	[]Step{{Pass: Shake}, {Pass: Inline}, {Pass: Localize}, {Pass: Tables}},
	variables,
	[]Step{{Pass: Pointers, Then: join([]Step{{Pass: Localize}}, variables)}},
	tidy,
	[]Step{{Pass: Tables, Then: tidy}, {Pass: DeadLoops, Then: tidy}, {Pass: Unroll, Rounds: 4, Then: join(tidy, variables)}},
)

// AfterLowering optimizes a kernel that has only scalars and flat memory.
var AfterLowering = join(
	tidy,
	[]Step{{Pass: Selects, Then: tidy}, {Pass: Ranges, Then: tidy}, {Pass: Number}},
	[]Step{{Pass: Forward, Then: []Step{{Pass: Simplify}, {Pass: Number}}}, {Pass: DeadCode}},
)
