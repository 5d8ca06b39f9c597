package cpu

import "github.com/weft/weft/internal/cpu/amd64"

var host target = amd64.Target{}
