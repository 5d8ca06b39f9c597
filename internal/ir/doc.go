// Package ir is the one intermediate form that every front end writes, every
// pass rewrites and every back end reads.
//
// # Handles
//
// Types, constants, globals and functions belong to a [Module]; values and
// blocks belong to a [Func]. Each is a dense 32-bit index whose zero means
// "none", so a side table is a slice.
//
// # Functions
//
// A function is a graph of blocks in SSA form. A block holds phis, then
// instructions, then one terminator. Constants, globals and parameters are
// values too, but lie in no block and dominate everything. These hold between
// passes, and [Verify] checks them:
//
//   - Every block that [Func.Blocks] yields is reachable, and the entry block
//     has no predecessor.
//   - At most one edge joins two blocks, and a phi has one argument for each
//     predecessor, in order.
//   - Local variables are declared in the entry block.
//
// # Structure
//
// A block may head a [Construct], and then names the block where control merges
// again. A loop names its continue block too. Either is 0 if nothing reaches it.
// Unlike in SPIR-V, a branch may go to the merge of any construct around it, or
// to the continue block of any loop around it.
//
// # Meaning
//
// The op table ([Op.Info]) gives each op's types, effects and evaluation. An op
// that has no effects never traps, so it may run where the source did not run
// it. Wherever SPIR-V leaves a result undefined, the table fixes one; an
// undefined value and an uninitialized variable are zero.
package ir
