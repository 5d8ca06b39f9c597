// Package gokernels holds the twelve kernels of ../kernels, written in Go.
//
// Each does the same arithmetic as its GLSL twin. None checks its id, since a
// launch of a Go kernel makes exactly the invocations asked for. A product that
// feeds a sum is written float32(x*y), so that the uncompiled kernel gives the same
// bits on CPUs where Go's compiler would fuse the two.
//
// The tests and the benchmarks are in the directory above, with those of the twins:
//
//	go test ./bench -run - -bench GoKernels -benchtime 5x -cpu 1
//	go test ./bench -run - -bench SmallLaunch
package gokernels

//go:generate go run ../../cmd/weft gen
