//go:build unix && !darwin && !arm64

package execmem

// synchronize has nothing to do on x86, which fetches what was written.
func synchronize([]byte) {}
