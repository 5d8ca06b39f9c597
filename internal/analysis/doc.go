// Package analysis answers questions about a function without changing it: what
// values an instruction can give ([Ranges]), which components of a vector are
// read ([LiveLanes]), and what memory a pointer may touch.
//
// A result describes the function as it was when it was computed. Dominators and
// natural loops are in package cfg, and the tree of constructs is in package ir.
package analysis
