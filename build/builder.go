package build

// The builder's state, and the checks with which every call begins.

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/ssa"
)

// Builder assembles one kernel. [New] makes one. It is not safe for use by several goroutines at once.
type Builder struct {
	module *gokernel.Builder
	entry  *gokernel.Entry // nil in an effect
	exit   ir.Block        // in an effect, where the attributes are stored
	code   ir.Builder
	host   ir.Host
	vars   *ssa.Builder[ir.Value]

	params []param           // parallel to entry.Params
	names  map[string]ir.Pos // where each parameter was declared
	ended  []bool            // by scope
	scope  scope
	loops  []loop // those that are open, the innermost last

	places map[uintptr]ir.Pos
	method string // the call at hand, whose place is code.Source
	err    error
	result *weft.Module
}

// scope numbers a body. Scope 0 is the whole kernel.
type scope uint32

// origin says who made a value, a variable or a buffer, and how long it lasts.
type origin struct {
	builder *Builder
	scope   scope
	place   ir.Pos
}

const defaultWorkgroup = 64

var errNoBuilder = errors.New("the builder was not made by build.New")

// New starts a kernel. The size of its workgroup is one to three counts, for x, y
// and z; without any it is 64. A launch runs exactly the invocations that it asks
// for, so the size matters little unless the kernel uses local or group ids.
func New(name string, workgroup ...int) *Builder {
	b := newBuilder(gokernel.NewBuilder())
	b.begin("New")
	size, valid := workgroupSize(workgroup)
	if !valid {
		b.fail("a workgroup has up to three axes and 1 to %d invocations, not %v", launch.MaxInvocations, workgroup)
		return b
	}
	if !b.checkName(name) {
		return b
	}
	entry, err := b.module.Declare(name, size)
	if err != nil {
		b.fail("%w", err)
		return b
	}
	b.entry = entry
	b.start(entry.Func)
	return b
}

func newBuilder(module *gokernel.Builder) *Builder {
	return &Builder{module: module, names: map[string]ir.Pos{}, places: map[uintptr]ir.Pos{}, ended: []bool{false}}
}

func (b *Builder) start(f *ir.Func) {
	b.code.Func, b.code.At, b.host.Func = f, ir.Entry, f
	b.vars = ssa.NewBuilder(&b.host)
	b.vars.Seal(ir.Entry)
}

func (b *Builder) end() {
	b.code.Return()
	b.vars.Finish()
	b.code.Prune()
	b.code.Sweep()
}

func (b *Builder) checkKernel() bool {
	return b.entry != nil || b.fail("it is for a kernel, and not for an effect")
}

func workgroupSize(counts []int) (size [3]uint32, valid bool) {
	if len(counts) == 0 {
		return [3]uint32{defaultWorkgroup, 1, 1}, true
	}
	size = [3]uint32{1, 1, 1}
	for axis, n := range counts {
		if axis >= len(size) || n < 1 || n > launch.MaxInvocations {
			return size, false
		}
		size[axis] = uint32(n)
	}
	return size, true
}

// Err returns the first mistake so far, or nil. A compiler can ask after each node
// of its own input, so as to tell its user which node is wrong; [errors.Unwrap] gives
// the cause without the call and its place.
func (b *Builder) Err() error {
	if b == nil || b.module == nil {
		return errNoBuilder
	}
	return b.err
}

// Module finishes the kernel and returns it, or the first mistake. Adding to a
// finished kernel is a mistake too, which leaves the module as it is, and which
// [Builder.Err] and any further call of Module report.
func (b *Builder) Module() (*weft.Module, error) {
	if b.Err() == nil && b.result == nil && b.begin("Module") && b.checkKernel() {
		b.finish()
	}
	if err := b.Err(); err != nil {
		return nil, err
	}
	return b.result, nil
}

func (b *Builder) finish() {
	if b.scope != 0 {
		b.fail("a branch or a loop is still open")
		return
	}
	b.end()
	b.entry.Finish()
	if err := ir.Verify(b.module.Code); err != nil {
		b.fail("this is a bug in weft, please report it: %w", err)
		return
	}
	b.result = gokernel.Wrap(&b.module.Module).(*weft.Module)
}

// begin notes the place of a call, checks its operands, and reports whether it may
// go ahead. Only an exported function may call it, since it counts frames.
func (b *Builder) begin(method string, operands ...Value) bool {
	if b.Err() != nil {
		return false
	}
	const ownFrames = 3 // Callers, begin and the method
	var caller [1]uintptr
	runtime.Callers(ownFrames, caller[:])
	b.method = method
	// A method that is itself a body, as in If(done, b.Break), keeps the place of the call that took it.
	if place := b.placeOf(caller[0]); place != 0 {
		b.code.Source.Pos = place
	}
	if b.result != nil {
		return b.fail("the kernel was already finished by Module")
	}
	for _, x := range operands {
		if !b.usable("Value", x.origin) {
			return false
		}
	}
	return true
}

// placeOf returns the file and line of a call, or 0 for one inside this package.
func (b *Builder) placeOf(caller uintptr) ir.Pos {
	place, known := b.places[caller]
	if !known {
		frame, _ := runtime.CallersFrames([]uintptr{caller}).Next()
		if !strings.HasPrefix(frame.Function, reflect.TypeFor[Builder]().PkgPath()+".") {
			place = b.module.Code.AddPosition(ir.Position{File: frame.File, Line: uint32(frame.Line)})
		}
		b.places[caller] = place
	}
	return place
}

func (b *Builder) describe(place ir.Pos) string {
	p := b.module.Code.Position(place)
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// fail records a mistake in the call at hand, unless there was one before. It returns false.
func (b *Builder) fail(format string, args ...any) bool {
	if b.err == nil {
		b.err = fmt.Errorf("%s: %s: %w", b.describe(b.code.Source.Pos), b.method, fmt.Errorf(format, args...))
	}
	return false
}

// here is the origin of what the call at hand makes.
func (b *Builder) here() origin { return origin{b, b.scope, b.code.Source.Pos} }

func (b *Builder) usable(kind string, o origin) bool {
	switch {
	case o.builder == nil:
		return b.fail("the %s is zero: no call made it", kind)
	case o.builder != b:
		return b.fail("the %s belongs to another Builder", kind)
	case b.ended[o.scope]:
		return b.fail("the %s from %s is used outside the branch or loop that made it: set a Var that is made before that", kind, b.describe(o.place))
	}
	return true
}
