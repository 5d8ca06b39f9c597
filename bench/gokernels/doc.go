// Package gokernels holds the twelve kernels of ../kernels, written in Go.
//
// Each does the same arithmetic as its GLSL twin. None checks its id, since a
// launch of a Go kernel makes exactly the invocations asked for. A product that
// feeds a sum is written float32(x*y), so that the uncompiled kernel gives the same
// bits on CPUs where Go's compiler would fuse the two.
package gokernels
