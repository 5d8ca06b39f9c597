// Package weft runs data-parallel kernels as SIMD machine code on every core,
// in pure Go.
//
// A kernel is a Go function or a SPIR-V compute shader. Package gosource, package
// build, [Load] or [LoadFile] makes a [Module] of it, [Module.Compile] makes a
// [Kernel] of one entry point, and [Kernel.Run] runs that on Go slices, in place.
// For a kernel that is part of the program, weft gen writes a typed launcher that does all this.
//
// A kernel cannot reach outside the memory that it is given: a load outside a
// buffer gives zero, and a store there is dropped. A Go kernel's run then returns a [FaultError]. With [Exact] math, a kernel
// that has no data race gives the same bits on [CPU] and on [Interpreter], on
// any number of threads.
//
// [Optimize] rewrites a SPIR-V module of any stage into a smaller one.
//
// Bad input is an error, never a panic. Modules and kernels are safe for use by
// many goroutines at once.
//
// Structs in this package may gain fields, so write their literals with field names.
package weft
