//go:build !unix && !windows

package execmem

import (
	"errors"
	"fmt"
	"runtime"
)

func allocate(int) ([]byte, error) {
	return nil, fmt.Errorf("%s has no executable memory: %w", runtime.GOOS, errors.ErrUnsupported)
}

func makeExecutable([]byte, int) error { return errors.ErrUnsupported }

func release([]byte) error { return errors.ErrUnsupported }
