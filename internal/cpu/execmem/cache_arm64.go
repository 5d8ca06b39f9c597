//go:build unix && !darwin

package execmem

// synchronize makes every core fetch the code that this one has written.
func synchronize(code []byte) {
	// The cache type register gives the shortest lines, and whether either step can be left out.
	const dataIsCoherent, fetchIsCoherent = 1 << 28, 1 << 29
	caches := cacheType()
	var dataLine, instructionLine uintptr
	if caches&dataIsCoherent == 0 {
		dataLine = 4 << (caches >> 16 & 15)
	}
	if caches&fetchIsCoherent == 0 {
		instructionLine = 4 << (caches & 15)
	}
	maintainCaches(address(code), address(code)+uintptr(len(code)), dataLine, instructionLine)
}

func cacheType() uint64

// maintainCaches cleans the data cache, and then invalidates the instruction cache. It leaves out
// one whose line size is 0. The range must start a line, and must not be empty.
func maintainCaches(start, end, dataLine, instructionLine uintptr)
