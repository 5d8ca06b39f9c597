package interp

import (
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// whereabouts place an invocation in its dispatch.
type whereabouts struct {
	size, groups, group [3]uint32
	index               uint32
}

// builtIn returns the components of a compute built-in.
func builtIn(which spv.BuiltIn, w *whereabouts) (value [4]uint32, known bool) {
	const everyLane = 1<<launch.SubgroupSize - 1
	own := uint32(1) << (w.index % launch.SubgroupSize)
	switch which {
	case spv.BuiltInLocalInvocationId, spv.BuiltInGlobalInvocationId:
		rest := w.index
		for axis, n := range w.size {
			if value[axis], rest = rest%n, rest/n; which == spv.BuiltInGlobalInvocationId {
				value[axis] += w.group[axis] * n
			}
		}
	case spv.BuiltInLocalInvocationIndex:
		value[0] = w.index
	case spv.BuiltInWorkgroupId:
		copy(value[:], w.group[:])
	case spv.BuiltInNumWorkgroups:
		copy(value[:], w.groups[:])
	case spv.BuiltInWorkgroupSize:
		copy(value[:], w.size[:])
	case spv.BuiltInSubgroupSize:
		value[0] = launch.SubgroupSize
	case spv.BuiltInNumSubgroups:
		value[0] = (w.size[0]*w.size[1]*w.size[2] + launch.SubgroupSize - 1) / launch.SubgroupSize
	case spv.BuiltInSubgroupId:
		value[0] = w.index / launch.SubgroupSize
	case spv.BuiltInSubgroupLocalInvocationId:
		value[0] = w.index % launch.SubgroupSize
	case spv.BuiltInSubgroupEqMask:
		value[0] = own
	case spv.BuiltInSubgroupLtMask:
		value[0] = own - 1
	case spv.BuiltInSubgroupLeMask:
		value[0] = 2*own - 1
	case spv.BuiltInSubgroupGeMask:
		value[0] = everyLane &^ (own - 1)
	case spv.BuiltInSubgroupGtMask:
		value[0] = everyLane &^ (2*own - 1)
	case spv.BuiltInDeviceIndex:
	default:
		return value, false
	}
	return value, true
}
