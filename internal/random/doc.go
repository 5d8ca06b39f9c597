// Package random has no code but its tests, which run random programs on every
// path through weft and compare the results.
//
// TestPrograms takes kernels of package program. What the interpreter makes of one,
// unoptimized, must also come of the optimized IR, of machine code at each width and
// with few registers, of the written SPIR-V read back, and of lavapipe.
// TestGoKernels takes those of package gocode, and holds weft to Go's own compiler; with -lavapipe, on lavapipe too.
//
// Each runs a short batch by default. For a longer one:
//
//	go test ./internal/random -run TestPrograms -seed 1000 -programs 50000 -timeout 0
//	go test ./internal/random -run TestGoKernels -seed 1000 -kernels 5000 -timeout 0
//
// A failure is shrunk and printed as a file. One of IR becomes a test in testdata,
// under its dialect; one of Go goes among the kernels in internal/gofront/testdata.
// A stray access by machine code kills the process: -v shows the seed, and -apart
// then runs each attempt in a process of its own, so that it can be shrunk too.
package random
