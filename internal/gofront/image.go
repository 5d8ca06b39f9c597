package gofront

// The methods of lane.Image and lane.Texture, and lane.TexelPointer.
//
// An image is a root that is only pointed to, so a pointer may choose among several.
// Its texel is its second node, and a pointer to that has the coordinates as its indices.
// Bounds are ordinary checks against the image's size, and so the same on every device.

import (
	"errors"
	"fmt"
	"go/types"
	"slices"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/lanehook"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
)

const (
	channels     = 4
	cubeFaces    = 6
	texelPointer = "TexelPointer"
)

// imageParam describes a lane.Image or a lane.Texture, and returns the shape of its texels.
func (ss *shapes) imageParam(t types.Type) (gokernel.Param, *shape, error) {
	args := types.Unalias(t).(*types.Named).TypeArgs()
	held, err := ss.part(args.At(1))
	if err != nil {
		return gokernel.Param{}, nil, err
	}
	if held.host == nil {
		return gokernel.Param{}, nil, errors.New("a texel holds only numbers")
	}
	p := gokernel.Param{Role: roleOf(t), Type: held.host, Shape: lanehook.ShapeNamed(laneName(args.At(0)))}
	return p, held, p.Validate()
}

func (ss *shapes) image(t types.Type) (*shape, error) {
	p, held, err := ss.imageParam(t)
	if err != nil {
		return nil, err
	}
	return ss.intern(p.String(), &shape{kind: collectorShape, elem: held, nodes: held.nodes}), nil
}

func isImageFunc(fn *types.Func) bool {
	if receiver := fn.Signature().Recv(); receiver != nil {
		pointer, is := receiver.Type().(*types.Pointer)
		return is && roleOf(pointer.Elem()).IsImage()
	}
	return fn.Pkg().Path() == lanePath && fn.Name() == texelPointer
}

// imageAccess lowers one call.
type imageAccess struct {
	*compiler
	image *place
	param gokernel.Param // what all the parameters that it may be have in common
	view  texel.View
}

func (c *compiler) imageCall(name string, args []*place) value {
	a := imageAccess{compiler: c, image: c.indirect(args[0], c.pos)}
	a.param, _, _ = c.shapes.imageParam(a.image.goType) // it has a shape
	a.view = a.param.View()
	arg := func(i int) value { return c.load(args[i]) }
	zero := c.integer(0)
	switch name {
	case "Size":
		if len(args) > 1 {
			return a.size(arg(1)[0])
		}
		return a.size(zero)
	case "Levels":
		return value{a.levels()}
	case "Samples":
		return value{a.samples()}
	case "Load":
		return a.read(spv.OpImageRead, 0, arg(1), zero, zero)
	case "LoadSample":
		return a.read(spv.OpImageRead, 0, arg(1), zero, arg(2)[0])
	case "Fetch":
		if a.view.Multisampled {
			return a.read(spv.OpImageFetch, lanehook.Fetched, arg(1), zero, arg(2)[0])
		}
		return a.read(spv.OpImageFetch, lanehook.Fetched, arg(1), arg(2)[0], zero)
	case "Store":
		a.writeTexel(arg(1), zero, arg(2))
	case "StoreSample":
		a.writeTexel(arg(1), arg(2)[0], arg(3))
	case texelPointer:
		a.checkTexel(arg(1), zero, zero)
		return c.addressOf(&place{selector: c.advance(a.image, 1), indices: arg(1)})
	case "Sample":
		return a.texelFrom(a.parts(a.emit(lanehook.Sampled, gokernel.ImageInstruction{
			Opcode: spv.OpImageSampleExplicitLod, Result: a.color(), Args: []ir.Value{a.point(arg(1)), arg(2)[0]}, Optional: spv.ImageOperandsLod})))
	case "Compare":
		return value{a.emit(lanehook.Compared, gokernel.ImageInstruction{
			Opcode: spv.OpImageSampleDrefExplicitLod, Result: ir.F32, Args: []ir.Value{a.point(arg(1)), arg(3)[0], arg(2)[0]}, Optional: spv.ImageOperandsLod})}
	case "Gather":
		return a.gather(a.point(arg(1)))
	case "GatherCompare":
		results := a.parts(a.emit(lanehook.Compared|lanehook.Gathered, gokernel.ImageInstruction{
			Opcode: spv.OpImageDrefGather, Result: a.color(), Args: []ir.Value{a.point(arg(1)), arg(2)[0]}}))
		return a.four(types.Typ[types.Float32], results)
	default:
		panic(fmt.Sprintf("lane's images have no method %s", name))
	}
	return nil
}

// allow refuses a use that the type of the image rules out.
func (a *imageAccess) allow(use lanehook.Use) {
	if err := use.CheckView(a.view); err != nil {
		panic(a.refusef(a.pos, "%v", err))
	}
}

func (a *imageAccess) emit(use lanehook.Use, in gokernel.ImageInstruction) ir.Value {
	a.allow(use)
	return a.through(a.image, access{result: in.Result, emit: func(r *root, variable ir.Value) ir.Value {
		a.entry.Params[r.param].Uses |= use
		return in.Emit(&a.Builder, variable)
	}})
}

func (a *imageAccess) color() ir.Type { return a.Module.Vector(a.param.Channel(), channels) }

func (c *compiler) vector(parts []ir.Value) ir.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	return c.op(ir.OpConstruct, c.Module.Vector(c.Type(parts[0]), len(parts)), parts...)
}

func (a *imageAccess) point(at value) ir.Value {
	a.allow(lanehook.Sampled) // or else it has no coordinates
	return a.vector(at)
}

// parts returns the scalars of a vector, or a scalar alone.
func (a *imageAccess) parts(vector ir.Value) value {
	if a.Type(vector).IsScalar() {
		return value{vector}
	}
	parts := make(value, a.Module.Lanes(a.Type(vector)))
	for i := range parts {
		parts[i] = a.extract(vector, i)
	}
	return parts
}

// texelFrom returns the Go value that has so many of the channels as it holds.
func (a *imageAccess) texelFrom(color value) value {
	if held := a.image.elem; held.kind == arrayShape {
		return value{a.construct(held, color)}
	}
	return color[:len(a.image.elem.leaves)]
}

func (a *imageAccess) count(opcode spv.Op, mayVary bool) ir.Value {
	if !mayVary {
		return a.integer(1)
	}
	return a.emit(0, gokernel.ImageInstruction{Opcode: opcode, Result: ir.I32})
}

func (a *imageAccess) levels() ir.Value { return a.count(spv.OpImageQueryLevels, a.param.HasSampler()) }
func (a *imageAccess) samples() ir.Value {
	return a.count(spv.OpImageQuerySamples, a.view.Multisampled)
}

func (a *imageAccess) checkBelow(index, length ir.Value) {
	a.check(launch.FaultIndex, a.test(ir.OpULt, index, length), index, length)
}

// size checks a level, and returns its size as a lane.ID.
func (a *imageAccess) size(level ir.Value) value {
	if !a.is(level, 0) {
		a.checkBelow(level, a.levels())
	}
	n := a.view.Dim.Axes()
	if a.view.Arrayed {
		n++
	}
	query := gokernel.ImageInstruction{Opcode: spv.OpImageQuerySize, Result: a.Module.Vector(ir.I32, n)}
	if a.param.HasSampler() {
		query.Opcode, query.Args = spv.OpImageQuerySizeLod, []ir.Value{level}
	}
	size := append(a.parts(a.emit(0, query)), a.integer(1), a.integer(1))[:3]
	if a.view.Dim == texel.DimCube {
		size[2] = a.op2(ir.OpIMul, size[2], a.integer(cubeFaces))
	}
	return size
}

// checkTexel returns the coordinates. Lanes differ in x as a rule, so that is the last of them to be checked.
func (a *imageAccess) checkTexel(at value, level, sample ir.Value) ir.Value {
	size := a.size(level)
	at = at[:a.view.TexelCoordinates()]
	for axis, coordinate := range slices.Backward(at) {
		a.checkBelow(coordinate, size[axis])
	}
	if !a.is(sample, 0) {
		a.checkBelow(sample, a.samples())
	}
	return a.vector(at)
}

// withLevel adds the level or the sample, where the image has several.
func (a *imageAccess) withLevel(in gokernel.ImageInstruction, level, sample ir.Value) gokernel.ImageInstruction {
	switch {
	case a.view.Multisampled:
		in.Args, in.Optional = append(in.Args, sample), spv.ImageOperandsSample
	case a.param.HasSampler():
		in.Args, in.Optional = append(in.Args, level), spv.ImageOperandsLod
	}
	return in
}

func (a *imageAccess) read(opcode spv.Op, use lanehook.Use, at value, level, sample ir.Value) value {
	in := gokernel.ImageInstruction{Opcode: opcode, Result: a.color(), Args: []ir.Value{a.checkTexel(at, level, sample)}}
	return a.texelFrom(a.parts(a.emit(use, a.withLevel(in, level, sample))))
}

func (a *imageAccess) writeTexel(at value, sample ir.Value, held value) {
	color := held
	switch channel := a.param.Channel(); a.image.elem.kind {
	case arrayShape:
		color = value{a.extract(held[0], 0), a.extract(held[0], 1), a.extract(held[0], 2), a.extract(held[0], 3)}
	case scalarShape:
		if color = (value{held[0], a.Splat(channel, 0), a.Splat(channel, 0), a.Splat(channel, 1)}); channel == ir.F32 {
			color[3] = a.Const(a.Module.Float32(1))
		}
	}
	level := a.integer(0)
	in := gokernel.ImageInstruction{Opcode: spv.OpImageWrite, Result: ir.Void, Args: []ir.Value{a.checkTexel(at, level, sample), a.vector(color)}}
	a.emit(lanehook.Written, a.withLevel(in, level, sample))
}

// gather takes one instruction for each channel, and leaves it to the optimizer to drop those that are not used.
func (a *imageAccess) gather(point ir.Value) value {
	var colors [4]value
	for channel := range uint64(max(a.param.Type.NumParts(), 1)) {
		in := gokernel.ImageInstruction{Opcode: spv.OpImageGather, Result: a.color(), Args: []ir.Value{point, a.Splat(ir.U32, channel)}}
		for i, x := range a.parts(a.emit(lanehook.Sampled|lanehook.Gathered, in)) {
			colors[i] = append(colors[i], x)
		}
	}
	texels := make(value, len(colors))
	for i, color := range colors {
		texels[i] = a.pack(a.image.elem, a.texelFrom(color))
	}
	return a.four(types.Unalias(a.image.goType).(*types.Named).TypeArgs().At(1), texels)
}

func (a *imageAccess) four(elem types.Type, parts value) value {
	return value{a.construct(a.shapeOf(types.NewArray(elem, 4), a.pos), parts)}
}

// pointToTexel returns the IR's pointer for one from lane.TexelPointer, which only atomics may use.
func (c *compiler) pointToTexel(r *root, indices []ir.Value) ir.Value {
	p := &c.entry.Params[r.param]
	p.Uses |= lanehook.Pointed | lanehook.Written
	return gokernel.ImageInstruction{
		Opcode: spv.OpImageTexelPointer, Result: c.Module.Pointer(spv.StorageClassImage, p.Channel()),
		Args: []ir.Value{c.vector(indices[:p.View().TexelCoordinates()]), c.integer(0)},
	}.Emit(&c.Builder, r.pointer)
}

// texelAtomic loads or stores through such a pointer.
func (c *compiler) texelAtomic(op ir.Op, result ir.Type, pointer ir.Value, stored ...ir.Value) ir.Value {
	return c.Emit(op, result, append([]ir.Value{pointer, c.Splat(ir.U32, uint64(spv.ScopeDevice)), c.Splat(ir.U32, 0)}, stored...)...)
}
