//go:build unix && !darwin

package execmem

// permitted has nothing to foresee: a system that forbids generated code fails the call to protect it.
func permitted() error { return nil }
