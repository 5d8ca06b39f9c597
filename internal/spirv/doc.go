// Package spirv reads Vulkan SPIR-V modules into the IR, and writes them back.
//
// # Reading
//
// [Read] takes versions 1.0 to 1.6, of any stage. What the IR has no op for, and
// an op on a type that the IR does not know, becomes a foreign instruction with
// the effects of its kind. On the way:
//
//   - Greater-than comparisons swap their operands, logical ops become the
//     bitwise ones, and an atomic increment becomes an add.
//   - Modf and Frexp with a pointer become the struct form and a store.
//   - Decoration groups are flattened, and unreachable blocks dropped.
//   - OpLine, DebugLine and DebugScope become positions, and
//     DebugFunctionDefinition becomes a field of its function.
//
// Lost are branch weights, the names of labels and of plain constants, and lines
// outside function bodies.
//
// # Writing
//
// [Write] emits every function and global, and of the types, constants, strings
// and imports those that something refers to. Where the IR allows more than
// SPIR-V, the writer makes up the difference: it restructures branches that leave
// several constructs, casts operands whose signedness SPIR-V fixes, and repeats
// OpSampledImage in the block of each user.
package spirv
