//go:build unix && !darwin

package execmem

// synchronize makes every core fetch the code that this one has written.
func synchronize(code []byte) {
	// The cache type register gives the shortest lines, and whether either step can be left out.
	const dataIsCoherent, fetchIsCoherent = 1 << 28, 1 << 29
	caches, start, end := cacheType(), address(code), address(code)+uintptr(len(code))
	for at := start; at < end && caches&dataIsCoherent == 0; at += 4 << (caches >> 16 & 15) {
		cleanDataLine(at)
	}
	finishMaintenance()
	for at := start; at < end && caches&fetchIsCoherent == 0; at += 4 << (caches & 15) {
		invalidateInstructionLine(at)
	}
	finishMaintenance()
}

func cacheType() uint64
func cleanDataLine(at uintptr)
func invalidateInstructionLine(at uintptr)
func finishMaintenance()
