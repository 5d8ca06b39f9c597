//go:build unix

package outfile

import "syscall"

// quickOpen means nothing to a regular file. It saves os the four system calls that set it and clear it again.
const quickOpen = syscall.O_NONBLOCK
