// Package version1 is what a user committed when the stored format had version 1.
// Its launchers must build and run with every release, so nothing is marked for weft gen.
package version1

import (
	"math/bits"

	"github.com/weft/weft/lane"
)

// Item has a field of each kind of layout.
type Item struct {
	Live   bool
	Tag    uint8
	Delta  int16
	At     lane.Vec3
	Weight int
	Serial uint
}

// Rule is a uniform.
type Rule struct {
	Scale float32
	Limit int
	Steps [3]int8
}

var squares = [...]uint16{0, 1, 4, 9, 16, 25, 36, 49}

// Sift changes the items, and gathers some of them.
//
// Its workgroup is 8.
func Sift(t lane.Thread, rule Rule, items []Item, kept *lane.Append[Item], total *lane.Sum[float32], least *lane.Min[int32], most *lane.Max[uint32]) {
	item := &items[t.Global.X]
	item.At = item.At.Scale(rule.Scale)
	item.At.Z = lane.Sin(item.At.X) + lane.Sqrt(lane.Abs(item.At.Y))
	item.Delta += int16(rule.Steps[t.Global.X%3]) >> 1
	item.Tag = uint8(squares[item.Tag&7]) << (t.Global.X % 11)
	item.Serial = item.Serial*item.Serial + uint(bits.OnesCount8(item.Tag))
search:
	for i := range rule.Limit {
		for j := range i {
			if i*j-item.Weight > 20 {
				item.Weight = (j - i) * item.Weight / 3
				break search
			}
		}
	}
	if item.Live {
		kept.Append(*item)
	}
	total.Add(item.At.X)
	least.Add(int32(item.Delta))
	most.Add(uint32(item.Serial))
}

// Turn reverses each tile of an image, and counts its odd pixels.
//
// Its workgroup is 4 by 2.
func Turn(t lane.Thread, width int, pixels, odd []uint32, tile *lane.Shared[[8]uint32]) {
	at := t.Global.Y*width + t.Global.X
	tile.Value[t.Index] = pixels[at]
	t.Barrier()
	pixels[at] = tile.Value[7-t.Local.Y*4-t.Local.X]
	lane.AtomicAdd(&odd[t.Group.X], pixels[at]&1)
}
