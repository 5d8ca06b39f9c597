package opt

// The passes. Each is in the file of its name.
var (
	Shake     = &Pass{Name: "shake", module: shake}
	Inline    = &Pass{Name: "inline", module: inline}
	Localize  = &Pass{Name: "localize", module: localize}
	Tables    = &Pass{Name: "tables", module: tables}
	Split     = &Pass{Name: "split", function: split}
	Promote   = &Pass{Name: "promote", function: promote}
	Pointers  = &Pass{Name: "pointers", function: pointers}
	Forward   = &Pass{Name: "forward", function: forward}
	Simplify  = &Pass{Name: "simplify", function: simplify}
	Number    = &Pass{Name: "number", function: number}
	DeadCode  = &Pass{Name: "deadcode", function: deadCode}
	Propagate = &Pass{Name: "propagate", function: propagate}
	Flow      = &Pass{Name: "flow", function: flow}
	Selects   = &Pass{Name: "selects", function: selects}
	Hoist     = &Pass{Name: "hoist", function: hoist}
	Unroll    = &Pass{Name: "unroll", function: unroll}
	DeadLoops = &Pass{Name: "deadloops", function: deadLoops}
	Ranges    = &Pass{Name: "ranges", function: ranges}
	Lanes     = &Pass{Name: "lanes", function: lanes}
)

// Passes lists them all, for looking one up by name.
var Passes = []*Pass{
	Shake, Inline, Localize, Tables, Split, Promote, Pointers, Forward, Simplify, Number,
	DeadCode, Propagate, Flow, Selects, Hoist, Unroll, DeadLoops, Ranges, Lanes,
}
