package cpu

import "github.com/weft/weft/internal/cpu/amd64"

var host native = amd64.Target{}
