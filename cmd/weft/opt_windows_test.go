package main

import "testing"

func TestOptRefusesOutputsThatDifferInCase(t *testing.T) {
	inScratch(t)
	fail(t, `opt -O saxpy.spv sub\SAXPY.spv --out-dir d`, exitUsage, "would both be written")
}
