package weft

// What happens to an error or a panic on its way out of the package.

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/weft/weft/internal/shaderfile"
)

// catch is deferred by every call that can fail. It turns a panic into an
// error, and makes any error name the module's file.
func catch(file string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("this is a bug in weft, please report it: %v, at %s", cause, panicSite())
	}
	*err = shaderfile.Blame(file, *err)
}

// panicSite names the line that panicked, which is the first outside the runtime below catch.
func panicSite() string {
	const ownFrames = 3 // Callers, panicSite and catch
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers[:])])
	for {
		frame, more := frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") || !more {
			return fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line)
		}
	}
}
