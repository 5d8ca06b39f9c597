// Package images is like package version1, for a kernel that has images.
package images

import "github.com/weft/weft/lane"

// Shade has each way to reach a texel.
//
// Its workgroup has 4 invocations.
func Shade(t lane.Thread, sky *lane.Texture[lane.Cube, lane.Vec4], depth *lane.Texture[lane.Dim2, float32],
	out *lane.Image[lane.Dim1Array, lane.Vec4], count *lane.Image[lane.TexelBuffer, int32],
) {
	x := float32(t.Global.X) / float32(out.Size().X)
	c := sky.Sample(lane.Cube{X: x, Y: 0.25, Z: -0.5}, 0).Add(sky.Gather(lane.Cube{X: 1, Y: x})[2])
	c.W = depth.Compare(lane.Dim2{X: x}, 0, 0.3) + depth.Fetch(lane.ID{Y: 1}, depth.Levels()-1)
	out.Store(lane.ID{X: t.Global.X, Y: 1}, c.Sub(out.Load(lane.ID{X: t.Global.X})))
	lane.AtomicAdd(lane.TexelPointer(count, lane.ID{X: t.Global.X % 2}), 3)
}
