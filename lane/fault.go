package lane

// Panics become the errors that the compiled kernel would return.

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"

	"github.com/weft/weft/internal/launch"
)

// fault is a recovered panic.
type fault struct {
	compiled   launch.Fault
	invocation ID
	value      any
}

func (f *fault) Error() string {
	if f.compiled.Kind == launch.FaultPanic {
		return fmt.Sprintf("%v: %v", &f.compiled, f.value)
	}
	return f.compiled.Error()
}

func (f *fault) Unwrap() error { return &f.compiled }

func spell(id ID) string { return fmt.Sprintf("(%d, %d, %d)", id.X, id.Y, id.Z) }

// catch is deferred around a kernel, and keeps the panic of the lowest invocation.
func (r *runner) catch() {
	value := recover()
	if value == nil || value == (abandoned{}) || r.fault != nil && compareIDs(r.fault.invocation, r.current) <= 0 {
		return
	}
	id, f := r.current, classify(value)
	f.File, f.Line = panicSite()
	f.Invocation = [3]uint32{uint32(id.X), uint32(id.Y), uint32(id.Z)}
	r.fault = &fault{f, id, value}
}

func classify(value any) launch.Fault {
	if outside, is := value.(*outOfRange); is {
		return outside.fault
	}
	err, ok := value.(runtime.Error)
	if !ok {
		return launch.Fault{Kind: launch.FaultPanic}
	}
	message := err.Error()
	if strings.Contains(message, "integer divide by zero") {
		return launch.Fault{Kind: launch.FaultDivide}
	}
	// The message of a negative index leaves out the length, but the error holds it.
	fields := reflect.ValueOf(err)
	if fields.Kind() != reflect.Struct {
		return launch.Fault{Kind: launch.FaultPanic}
	}
	x, y := fields.FieldByName("x"), fields.FieldByName("y")
	if !x.CanInt() || !y.CanInt() {
		return launch.Fault{Kind: launch.FaultPanic}
	}
	f := launch.Fault{Kind: launch.FaultPanic, A: uint32(x.Int()), B: uint32(y.Int())}
	switch index := strings.Contains(message, "index out of range"); {
	case index && x.Int() == int64(int32(f.A)):
		f.Kind = launch.FaultIndex
	case index && x.Int() == int64(f.A):
		f.Kind = launch.FaultUnsignedIndex
	case strings.Contains(message, "slice bounds out of range") && x.Int() == int64(int32(f.A)):
		f.Kind = launch.FaultSlice
	}
	return f
}

// panicSite finds the innermost call of the panicking stack that is the user's.
func panicSite() (file string, line uint32) {
	var stack [32]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(1, stack[:])])
	here := reflect.TypeFor[ID]().PkgPath() + "."
	for {
		frame, more := frames.Next()
		name := frame.Function
		ours := strings.HasPrefix(name, "runtime.") || strings.HasPrefix(name, "internal/") || strings.HasPrefix(name, here)
		if !ours || !more {
			return path.Base(frame.File), uint32(frame.Line)
		}
	}
}
