//go:build !linux

package main

// warmHeap has nothing to ask of this system.
func warmHeap() {}
