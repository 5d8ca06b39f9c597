// Package vm defines the bytecode of particle effects: its instructions, the
// programs made of them, their file and their listing. docs/bytecode.md is the manual.
//
//	Source ── compile ──► Program ──► portable, machine: an Executor
//	                       │  ▲
//	                       lift (back to the IR, to be optimized or made machine code)
//
// A front end makes a [Source], in which [Load], [Random] and their kind say what
// the IR has no op for. A function of a [Program] is straight-line code for one
// particle. An [Executor] runs it on the particles of a [Job].
//
// Everything that takes a Program trusts [Program.Validate]: code that passes it
// cannot name a slot, an attribute or anything else that does not exist.
package vm
