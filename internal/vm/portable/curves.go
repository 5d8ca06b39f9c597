package portable

// The kernels of a curve, which compute what vm.Curve.At defines.

import (
	"math"

	"github.com/weft/weft/internal/vm"
)

// clamper returns the kernel that brings times within a curve. Nearly all are, so it branches.
func clamper(c *vm.Curve) kernel {
	first, last := c.Keys[0].Time, c.Keys[len(c.Keys)-1].Time
	return func(d, times, _, _ []float32) { clampTimes(d, times, first, last) }
}

func clampTimes(d, times []float32, first, last float32) {
	for i, time := range times[:len(d)] {
		switch {
		case !(first < time):
			d[i] = first
		case last < time:
			d[i] = last
		default:
			d[i] = time
		}
	}
}

const buckets = 256

// keyIndex cuts a curve into equal buckets, so that a search seldom takes a step.
type keyIndex struct {
	first, scale float32
	before       [buckets]uint8   // a key that no time in the bucket precedes
	next         [buckets]float32 // by key: the time of the one after it
}

// bucket never falls as time rises.
func (x *keyIndex) bucket(time float32) uint8 { return uint8(int32(float32(time-x.first) * x.scale)) }

// keyFinder returns the kernel that gives the last key that is not after a time within the curve.
func keyFinder(c *vm.Curve) kernel {
	last := len(c.Keys) - 1
	x := &keyIndex{first: c.Keys[0].Time, scale: (buckets - 1) / (c.Keys[last].Time - c.Keys[0].Time)}
	if !(x.scale > 0 && x.scale <= math.MaxFloat32) {
		x.scale = 0
	}
	for key, next := range c.Keys[1:] {
		x.next[key] = next.Time
		for b := int(x.bucket(next.Time)) + 1; b < buckets; b++ {
			x.before[b]++
		}
	}
	x.next[last] = float32(math.Inf(1))
	return x.findKeys
}

func (x *keyIndex) findKeys(d, times, _, _ []float32) {
	keys := words(d)
	for i, time := range times[:len(keys)] {
		key := x.before[x.bucket(time)]
		for x.next[key] <= time {
			key++
		}
		keys[i] = uint32(key)
	}
}

// lines are one lane of a curve, by key.
type lines struct{ start, value, slope [vm.MaxKeys]float32 }

// interpolator returns the kernel that gives a lane of a curve, from times within it and their keys.
func interpolator(c *vm.Curve, lane int) kernel {
	l := new(lines)
	for i, key := range c.Keys {
		l.start[i], l.value[i], l.slope[i] = key.Time, key.Value[lane], c.Slope(i, lane)
	}
	return l.interpolate
}

func (l *lines) interpolate(d, times, keys, _ []float32) {
	times = times[:len(d)]
	for i, key := range words(keys)[:len(d)] {
		key %= vm.MaxKeys
		d[i] = l.value[key] + float32((times[i]-l.start[key])*l.slope[key])
	}
}
