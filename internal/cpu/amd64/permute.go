package amd64

import (
	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/mir"
)

// PermuteBy moves lanes in a pattern that fits an immediate, as those of reductions
// and quads mostly do. That takes no register, and has less latency than vpermd.
func (Target) PermuteBy(b *mir.Builder, x mir.Value, sources mir.Words) (_ mir.Value, found bool) {
	var inHalves, ofPairs int32
	staysInHalves, movesPairs := true, true
	for i := range mir.Lanes / 2 {
		low, high := sources[i], sources[i+mir.Lanes/2]
		inHalves, staysInHalves = inHalves|low<<(2*i), staysInHalves && high == low+mir.Lanes/2
		even, odd := sources[2*i], sources[2*i+1]
		ofPairs, movesPairs = ofPairs|even/2<<(2*i), movesPairs && even%2 == 0 && odd == even+1
	}
	switch s := (selector{b}); {
	case staysInHalves:
		return s.emit(unaryImm, x86.Vpshufd, inHalves, x), true
	case movesPairs:
		return s.emit(unaryImm, x86.Vpermq, ofPairs, x), true
	}
	return 0, false
}
