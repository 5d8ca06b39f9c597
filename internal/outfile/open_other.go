//go:build !unix

package outfile

const quickOpen = 0
