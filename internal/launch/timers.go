package launch

import "runtime"

// LetTimersRun is for a long computation that looks at a context. On wasm Go has one
// thread and no preemption, so a deadline passes unseen until the goroutine yields.
func LetTimersRun() {
	if runtime.GOARCH == "wasm" {
		runtime.Gosched()
	}
}
