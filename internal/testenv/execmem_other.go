//go:build !linux

package testenv

import "testing"

// WithoutExecutableMemory skips the test.
func WithoutExecutableMemory(t *testing.T) bool {
	t.Helper()
	t.Skip("only Linux can be asked to refuse executable memory")
	return false
}
