package cpu

import "github.com/weft/weft/internal/cpu/arm64"

var host native = arm64.Host()
