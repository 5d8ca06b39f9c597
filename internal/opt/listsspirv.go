// The pass lists whose result is written as SPIR-V.

package opt

import "github.com/weft/weft/internal/ir"

// flatten leaves as few calls, variables and pointers as the options allow.
var flatten = join(
	[]Step{{Pass: Shake}, {Pass: Inline}, {Pass: Localize}, {Pass: Tables}},
	variables,
	[]Step{{Pass: Pointers, Then: join([]Step{{Pass: Localize}}, variables)}},
	tidy,
)

// reuse replaces what was computed or loaded before. Numbering comes first, since
// forwarding knows two places to be one only if their indices are one value.
var reuse = []Step{{Pass: Number}, {Pass: Forward, Then: []Step{{Pass: Number}}}}

// Legalize turns what HLSL compilers make before optimizing into what Vulkan allows.
var Legalize = join(flatten, []Step{{Pass: Shake}})

// Shader is the list for both speed and size. [Options.Size] tells the passes which is wanted.
// The passes in the middle share one tidying at the end, since each more costs a tenth of the time.
var Shader = join(
	flatten,
	[]Step{{Pass: Propagate, Then: tidy}},
	reuse,
	[]Step{
		{Pass: Unroll, Rounds: 4, Then: join(tidy, []Step{{Pass: Tables}, {Pass: Split}, {Pass: Promote, Then: tidy}}, reuse)},
		{Pass: DeadLoops, Then: tidy},
		{Pass: Hoist},
		{Pass: Ranges, Then: []Step{{Pass: Flow}}},
		{Pass: Selects},
	},
	tidy,
	[]Step{{Pass: Number}, {Pass: Lanes, Then: tidy}, {Pass: Shake, Then: []Step{{Pass: DeadCode}, {Pass: DeadLoops, Then: tidy}}}},
)

// Recipe is a pass list with the options that go with it.
type Recipe struct {
	Steps     []Step
	Size      bool
	AfterPass func(pass string, m *ir.Module) error
}
