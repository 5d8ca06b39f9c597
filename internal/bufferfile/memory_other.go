//go:build !unix

package bufferfile

import "math"

func canAllocate(size uint64) bool { return size <= math.MaxInt }
