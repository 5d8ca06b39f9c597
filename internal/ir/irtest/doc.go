// Package irtest runs tests that are text files: some IR, what to do to it, and
// what to expect. A file is a txtar archive:
//
//	A product with one goes. The description is free text.
//
//	passes: simplify deadcode
//	check: store
//	check-not: imul
//	-- input --
//	buffer @data: u32
//	entry @main [LocalSize 1 1 1]
//	func @main() {
//	  %p = access @data, 0, 0
//	  %x = load %p
//	  %y = imul %x, 1u
//	  %q = access @data, 0, 1
//	  store %q, %y
//	  return
//	}
//	-- run --
//	buffer 0: u32 7 0
//	want 0: u32 7 7
//	-- output --
//	written by go test -update
//
// The module must verify before and after, and two transformations of it must
// give the same text.
//
// # Directives
//
// In the description, a line that begins with a lowercase word and a colon is a
// directive. These are the harness's own; the rest go to [Config.Transform].
//
//	check: TEXT       a line of the output has it, after the previous check's match
//	check-not: TEXT   no line has it
//	count: N TEXT     exactly N lines have it
//	expect: unchanged the output equals the input, so the file has no snapshot
//	error: TEXT       reading, verifying or transforming fails, and the message has it
//
// The text matches literally and in whole words, except that {{...}} holds a
// regular expression.
//
// # Sections
//
// The input is "input" in the form of package irtext, "input.spvasm" in SPIR-V
// assembly, or GLSL by its stage: "input.comp", "input.frag". What follows the name
// goes to the tool: a target such as "vulkan1.3" for assembly, flags for glslang.
//
// The snapshot is "output". To rewrite some, run go test with -run and -update. A
// file whose input is not IR has a snapshot only if it has the section, since
// that would depend on the version of a tool.
//
// Each section "run" or "run NAME" is a dispatch of the first entry point. The
// interpreter, and each further [Executor], runs it before and after the
// transformation. All must leave the same bits, though a NaN equals any other.
//
//	groups: 2 1 1             the default is one workgroup
//	size: 5 3                 or invocations, for an exact entry point
//	spec 3: f32 0.5           a specialization constant, by SpecId
//	push: u32 4 f32 1.5       a type holds for the numbers after it
//	buffer 0: f32 1 2.5 nan   a binding in set 0, or SET.BINDING, or a global's name
//	buffer 1: u32 0*64        a number, many times
//	buffer 2: f32 random 64   any bits, with many edge cases; the run is repeated with several seeds
//	buffer 3: i32 random 64 in -5 5
//	alias 4: 2                the same memory as a buffer above
//	want 1: u32 7 _ 0*2       how the buffer begins afterwards; _ is anything
//	holds 1: 2                records in an append buffer beforehand
//	appended 1: 7             and afterwards, with those that did not fit
//	fault: k.go:7: index 9    the run fails, with one fault everywhere, whose message has this
//	tolerance: 1e-5           floats may differ by this share of their size, or of 1
//
// A run that wants nothing must at least change a buffer. After a fault, no buffer is compared.
package irtest
