// Package build assembles kernels by calls, for programs that learn what to compute
// only while they run, such as a query engine or a node graph.
//
// A [Builder] is one kernel: scalar code for one invocation. Declare its parameters,
// add its operations in the order in which they are to run, and take the result
// with [Builder.Module]. That is compiled and run like a kernel written in Go.
//
// An [Effect] is a particle effect, whose two functions are assembled in the same way.
//
// # Types
//
// Each [Value] has a [Type], which is data, so one piece of code serves columns of
// any type. The rules are Go's: the operands of an operation have the same type,
// and nothing is converted unless [Builder.Convert] says so.
//
// # Meaning
//
// The operations are Go's too. Integers wrap, division rounds toward zero, and each
// float operation is rounded by itself. An index out of range, an integer division
// by zero or a negative shift count is an error from the run, which names the file
// and line of the call that added the operation. That holds even if nothing uses
// the result: only [Builder.If] keeps an operation from running.
//
// # Scope
//
// A value or a variable that is made in the body of a branch or a loop ends with
// that body. To bring a result out, set a [Var] that was made before it.
// Parameters, constants, ids and lengths can be used anywhere, wherever they were made.
//
// # Misuse
//
// No call panics, and none needs checking. The builder keeps the first mistake, with
// the file and line of the call that made it, and [Builder.Module] returns it.
// After a mistake, calls return zero values, and bodies are still called.
package build
