//go:build !unix && !windows

package bufferfile

import "math"

func canAllocate(size uint64) bool { return size <= math.MaxInt }
