package gofront

// Kernels: their directive, their parameters and their entry point.

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/spv"
)

const directive = "//weft:kernel"

// SumDirective starts the line on which a file of launchers records its hash.
const SumDirective = "//weft:sum"

// defaultSize is the workgroup of a kernel whose directive names none.
var defaultSize = [3]uint32{64, 1, 1}

type kernelDecl struct {
	*decl
	size [3]uint32
}

func (l *loader) findKernels(f *file) (kernels []kernelDecl) {
	documented := map[*ast.CommentGroup]*decl{}
	for _, d := range f.decls {
		if fn, isFunc := d.node.(*ast.FuncDecl); isFunc {
			documented[fn.Doc] = d
		}
	}
	for _, group := range f.Comments {
		for _, comment := range group.List {
			words := strings.Fields(comment.Text)
			if !strings.HasPrefix(words[0], "//weft:") || words[0] == SumDirective {
				continue
			}
			size, err := parseDirective(words)
			switch d := documented[group]; {
			case err != nil:
				l.errorf(comment.Pos(), "%v", err)
			case d == nil:
				l.errorf(comment.Pos(), "%s must stand right above a function", directive)
			case len(kernels) > 0 && kernels[len(kernels)-1].decl == d:
				l.errorf(comment.Pos(), "a function takes one %s line", directive)
			default:
				kernels = append(kernels, kernelDecl{d, size})
			}
		}
	}
	return kernels
}

func parseDirective(words []string) (size [3]uint32, err error) {
	if words[0] != directive {
		return size, fmt.Errorf("there is no directive %s: write %s", words[0], directive)
	}
	if len(words) == 1 || strings.HasPrefix(words[1], "//") {
		return defaultSize, nil
	}
	option, _, _ := strings.Cut(strings.Join(words[1:], " "), "//")
	list, isSize := strings.CutPrefix(option, "size=")
	axes := strings.Split(strings.ReplaceAll(list, "x", ","), ",")
	size, ok := [3]uint32{1, 1, 1}, isSize && len(axes) <= len(size)
	for i := 0; ok && i < len(axes); i++ {
		n, err := strconv.ParseUint(strings.TrimSpace(axes[i]), 10, 32)
		size[i], ok = uint32(n), err == nil && n > 0
	}
	if !ok {
		return size, fmt.Errorf("cannot read %q: give the workgroup as size=64, size=8x8 or size=4x4x4", strings.TrimSpace(option))
	}
	return size, nil
}

// compileKernel adds an entry point, or else errors.
func compileKernel(l *loader, ss *shapes, k kernelDecl) *types.Func {
	name := k.node.(*ast.FuncDecl).Name
	fn := l.info.Defs[name].(*types.Func)
	params, ok := kernelParams(l, ss, fn)
	if !ok {
		return nil
	}
	entry, err := ss.module.Declare(name.Name, k.size, params...)
	if err != nil {
		l.errorf(name.Pos(), "%v", err)
		return nil
	}
	c := newCompiler(l, ss, entry, name.Pos())
	c.run(func() { c.expand(c.newFrame(fn, nil, name.Pos()), c.arguments(fn.Signature())) })
	if !c.failed {
		entry.Finish()
	}
	return fn
}

func kernelParams(l *loader, ss *shapes, fn *types.Func) (params []gokernel.Param, ok bool) {
	before, signature := len(l.errors), fn.Signature()
	switch {
	case signature.Recv() != nil:
		l.errorf(fn.Pos(), "a method cannot be a kernel: write a function that takes the receiver after the lane.Thread")
	case signature.TypeParams().Len() > 0:
		l.errorf(fn.Pos(), "a kernel cannot be generic: call the generic function from one kernel for each type")
		return nil, false
	case signature.Results().Len() > 0:
		l.errorf(fn.Pos(), "a kernel has no results: store them in a slice, or use a lane.Sum or a lane.Append")
	case signature.Variadic():
		l.errorf(fn.Pos(), "a kernel cannot be variadic: take a slice")
	case signature.Params().Len() == 0 || laneName(signature.Params().At(0).Type()) != "Thread":
		l.errorf(fn.Pos(), "the first parameter of a kernel must be a lane.Thread")
	}
	for i := 1; i < signature.Params().Len(); i++ {
		v := signature.Params().At(i)
		for _, part := range spread(v) {
			param, err := kernelParam(ss, part)
			if err != nil {
				l.errorf(v.Pos(), "parameter %s: %v", v.Name(), err)
				break
			}
			params = append(params, param)
		}
	}
	return params, len(l.errors) == before
}

// maxSlices bounds an array of slices or of images, since an access through it is a branch for each.
const maxSlices = 64

// spread returns a parameter, or for an array of slices or of images one for each element.
func spread(v *types.Var) []*types.Var {
	array, is := v.Type().Underlying().(*types.Array)
	if !is || array.Len() < 1 || array.Len() > maxSlices {
		return []*types.Var{v}
	}
	if role, _ := paramRole(array.Elem()); role != gokernel.Slice && !role.IsImage() {
		return []*types.Var{v}
	}
	parts := make([]*types.Var, array.Len())
	for i := range parts {
		parts[i] = types.NewParam(v.Pos(), v.Pkg(), gokernel.ElementName(v.Name(), i), array.Elem())
	}
	return parts
}

func (c *compiler) arrayOfSlices(first int, v *types.Var, parts []*types.Var) *place {
	elements := make([]value, len(parts))
	for i, part := range parts {
		elements[i] = c.argument(first+i, part).value
	}
	return c.valuePlace(v.Type(), v.Pos(), c.arrayOf(c.shapeOf(v.Type(), v.Pos()), elements))
}

func kernelParam(ss *shapes, v *types.Var) (gokernel.Param, error) {
	role, held := paramRole(v.Type())
	if role == 0 {
		return gokernel.Param{}, errors.New("a kernel takes no pointers, except to a lane.Shared, Append, Sum, Min, Max, Image or Texture: pass the value, or a slice to write to")
	}
	if role.IsImage() {
		param, _, err := ss.imageParam(held)
		param.Name = v.Name()
		return param, err
	}
	s, err := ss.part(held)
	if err != nil {
		return gokernel.Param{}, err
	}
	if s.host == nil {
		return gokernel.Param{}, fmt.Errorf("%s holds more than numbers: make each slice or image a parameter of its own, or one of an array of up to %d, "+
			"and use indices for pointers", typeName(held), maxSlices)
	}
	param := gokernel.Param{Name: v.Name(), Role: role, Type: s.host}
	return param, param.Validate()
}

// paramRole returns the role of a parameter of type t, or 0, and what the parameter holds.
func paramRole(t types.Type) (gokernel.Role, types.Type) {
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return gokernel.Slice, t.Elem()
	case *types.Pointer:
		if role := roleOf(t.Elem()); role.IsImage() {
			return role, t.Elem()
		} else if role != 0 {
			return role, types.Unalias(t.Elem()).(*types.Named).TypeArgs().At(0)
		}
		return 0, nil
	}
	return gokernel.Uniform, t
}

// arguments returns what the launch passes to a kernel.
func (c *compiler) arguments(signature *types.Signature) []*place {
	var thread value
	for _, id := range [...]gokernel.ID{gokernel.GlobalID, gokernel.LocalID, gokernel.GroupID} {
		for axis := range 3 {
			thread = append(thread, c.entry.ID(&c.Builder, id, axis))
		}
	}
	thread = append(thread, c.entry.ID(&c.Builder, gokernel.LocalIndex, 0))
	args := []*place{c.valuePlace(signature.Params().At(0).Type(), c.pos, thread)}
	next := 0
	for i := 1; i < signature.Params().Len(); i++ {
		v := signature.Params().At(i)
		parts := spread(v)
		if parts[0] == v {
			args = append(args, c.argument(next, v))
		} else {
			args = append(args, c.arrayOfSlices(next, v, parts))
		}
		next += len(parts)
	}
	return args
}

func (c *compiler) argument(param int, v *types.Var) *place {
	role, held := paramRole(v.Type())
	r := &root{name: v.Name(), storage: spv.StorageClassStorageBuffer, role: role, param: param}
	r.shape, _ = c.shapes.of(held) // kernelParam has seen to it
	switch role {
	case gokernel.Image, gokernel.Texture:
		r.storage, r.pointer = spv.StorageClassUniformConstant, c.Global(c.entry.Global(param))
	case gokernel.Uniform:
		r.storage, r.readOnly, r.pointer = spv.StorageClassPushConstant, true, c.entry.Uniform(&c.Builder, param)
		return c.addRoot(r, held)
	case gokernel.Slice:
		r.pointer = c.Global(c.entry.Global(param))
		length := c.entry.Length(&c.Builder, param)
		return c.valuePlace(v.Type(), v.Pos(), append(c.addressOf(c.addRoot(r, held)), length, length))
	}
	pointee := v.Type().Underlying().(*types.Pointer).Elem()
	r.shape, _ = c.shapes.of(pointee) // what it holds has a shape
	if role == gokernel.Shared {
		r.storage, r.pointer = spv.StorageClassWorkgroup, c.entry.Shared(&c.Builder, param)
	}
	return c.valuePlace(v.Type(), v.Pos(), c.addressOf(c.addRoot(r, pointee)))
}
