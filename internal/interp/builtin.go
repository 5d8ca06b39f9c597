package interp

import (
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// Whereabouts place an invocation in its dispatch.
type Whereabouts struct {
	Size, Groups, Group [3]uint32
	Index               uint32 // in the workgroup
}

// BuiltIn returns the components of a compute built-in.
func (w *Whereabouts) BuiltIn(which spv.BuiltIn) (value [4]uint32, known bool) {
	const everyLane = 1<<launch.SubgroupSize - 1
	own := uint32(1) << (w.Index % launch.SubgroupSize)
	switch which {
	case spv.BuiltInLocalInvocationId, spv.BuiltInGlobalInvocationId:
		rest := w.Index
		for axis, n := range w.Size {
			if value[axis], rest = rest%n, rest/n; which == spv.BuiltInGlobalInvocationId {
				value[axis] += w.Group[axis] * n
			}
		}
	case spv.BuiltInLocalInvocationIndex:
		value[0] = w.Index
	case spv.BuiltInWorkgroupId:
		copy(value[:], w.Group[:])
	case spv.BuiltInNumWorkgroups:
		copy(value[:], w.Groups[:])
	case spv.BuiltInWorkgroupSize:
		copy(value[:], w.Size[:])
	case spv.BuiltInSubgroupSize:
		value[0] = launch.SubgroupSize
	case spv.BuiltInNumSubgroups:
		value[0] = (w.Size[0]*w.Size[1]*w.Size[2] + launch.SubgroupSize - 1) / launch.SubgroupSize
	case spv.BuiltInSubgroupId:
		value[0] = w.Index / launch.SubgroupSize
	case spv.BuiltInSubgroupLocalInvocationId:
		value[0] = w.Index % launch.SubgroupSize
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
