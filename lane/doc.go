// Package lane is what a kernel written in Go imports: the id of its invocation,
// vectors and matrices, float32 math, float16, packing, noise, random numbers, shared memory,
// atomics, subgroup operations, images, append buffers and reductions.
//
//	//weft:kernel size=64
//	func Amplify(t lane.Thread, gain float32, in, out []float32) {
//		i := t.Global.X
//		out[i] = lane.Clamp(in[i]*gain, -1, 1)
//	}
//
// Everything here is ordinary Go and gives the same bits as it does compiled, on
// every CPU. [Run] executes a kernel uncompiled, so that a debugger and
// go test -cover work on it.
//
// The manual is docs/go-kernels.md in the repository.
package lane
