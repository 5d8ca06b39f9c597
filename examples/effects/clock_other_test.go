//go:build !unix

package effects

import "time"

func processorTime() time.Duration { return time.Duration(time.Now().UnixNano()) }
