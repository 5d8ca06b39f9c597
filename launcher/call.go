package launcher

// One launch. A compiled one allocates nothing.

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/lane"
)

// Call gathers the arguments of a launch, in order, without lane.Thread and
// lane.Shared. [Call.Run] or [Call.RunGo] ends it, and it must not be used afterwards.
type Call struct {
	kernel   *Kernel
	args     []gokernel.Argument
	values   []any    // pointers to args
	uniforms []uint64 // copies, so that the caller's stay on its stack
	state    []lane.State
	size     [3]int
}

var calls = sync.Pool{New: func() any { return new(Call) }}

// Begin starts a launch.
func (k *Kernel) Begin() *Call {
	c := calls.Get().(*Call)
	c.kernel = k
	return c
}

// release lets go of the caller's memory, which the pool would keep alive.
func (c *Call) release() {
	for i := range c.args {
		c.args[i].Data, c.args[i].Needed, c.args[i].Image = nil, nil, nil
	}
	clear(c.state)
	c.kernel, c.args, c.values, c.uniforms, c.state = nil, c.args[:0], c.values[:0], c.uniforms[:0], c.state[:0]
	calls.Put(c)
}

// Slice adds a slice.
func Slice[T any](c *Call, data []T) {
	c.args = append(c.args, gokernel.Argument{Role: gokernel.Slice, Elem: reflect.TypeFor[T](), Data: byteview.Of(data)})
}

// Uniform adds a uniform.
func Uniform[T any](c *Call, value T) {
	from := byteview.At(&value)
	start, words := len(c.uniforms), len(from)/8+1
	c.uniforms = slices.Grow(c.uniforms, words)[:start+words] // earlier arguments keep the old array
	data := byteview.Of(c.uniforms[start:])[:len(from)]
	copy(data, from)
	c.args = append(c.args, gokernel.Argument{Role: gokernel.Uniform, Elem: reflect.TypeFor[T](), Data: data})
}

// State adds an append buffer or a reduction.
func (c *Call) State(s lane.State) {
	arg, found := gokernel.OpenState(s)
	if !found {
		arg.Role = gokernel.Shared
	}
	c.args, c.state = append(c.args, arg), append(c.state, s)
}

// Compiled reports whether [Call.Run] is to end the call. If not, this machine
// runs no generated code, and [Call.RunGo] is.
func (c *Call) Compiled() bool { return c.kernel.Compile() != nil || c.kernel.compiled != nil }

// Run runs the compiled kernel for x by y by z invocations, as [weft.Kernel.Run] does.
func (c *Call) Run(ctx context.Context, x, y, z int) error {
	k := c.kernel
	err := k.Compile()
	if err == nil {
		for i := range c.args {
			c.values = append(c.values, &c.args[i])
		}
		c.size = [3]int{x, y, z}
		err = k.compiled.Run(ctx, weft.Launch{Size: c.size[:], Threads: k.threads}, weft.Args(c.values...))
	}
	c.release()
	return err
}

// RunGo is like [Call.Run], but calls the Go function for each invocation, on one
// thread. The arguments that it passes to lane.Shared parameters follow.
func (c *Call) RunGo(ctx context.Context, x, y, z int, kernel func(lane.Thread), shared ...lane.State) error {
	defer c.release()
	k := c.kernel
	switch err := k.Compile(); {
	case err != nil:
		return err
	case ctx == nil:
		return errors.New("the context is nil")
	case ctx.Err() != nil:
		return ctx.Err()
	}
	params, err := c.checkArgs()
	if err != nil {
		return err
	}
	if min(x, y, z) == 0 {
		x, y, z = 0, 1, 1 // to lane, a y or z of 0 means 1
	}
	group := k.description.Size
	grid := lane.Grid{Size: lane.ID{X: x, Y: y, Z: z}, Group: lane.ID{X: int(group[0]), Y: int(group[1]), Z: int(group[2])}, Barriers: k.wholeGroups}
	err = lane.Run(ctx, grid, kernel, slices.Concat(c.state, shared)...)
	if fault, found := errors.AsType[*launch.Fault](err); found {
		return launch.PublicFault(fault, err)
	} else if err != nil {
		return err
	}
	return c.checkRoom(params)
}

// checkArgs returns the parameter of each argument, and refuses the images and the overlaps that a compiled launch does.
func (c *Call) checkArgs() ([]gokernel.Param, error) {
	params := slices.DeleteFunc(slices.Clone(c.kernel.description.Params), func(p gokernel.Param) bool { return p.Role == gokernel.Shared })
	if len(params) != len(c.args) {
		return nil, fmt.Errorf("%s takes %d arguments, not %d", c.kernel.description.Name, len(params), len(c.args))
	}
	for i := range params {
		if err := checkImage(&params[i], &c.args[i]); err != nil {
			return nil, err
		}
		for j := range i {
			if err := gokernel.CheckApart(&params[i], &params[j], c.args[i].Data, c.args[j].Data); err != nil {
				return nil, err
			}
		}
	}
	return params, nil
}

func (c *Call) checkRoom(params []gokernel.Param) error {
	for i, arg := range c.args {
		if arg.Needed == nil || arg.Elem.Size() == 0 {
			continue
		}
		if room := uint64(len(arg.Data)) / uint64(arg.Elem.Size()); *arg.Needed > room {
			return &weft.FullError{Param: params[i].Name, Needed: int64(*arg.Needed), Room: int64(room)}
		}
	}
	return nil
}
