package main

// On Windows, time.Now moves only with the timer interrupt, and many kernels take less than one tick.

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32       = windows.NewLazySystemDLL("kernel32.dll")
	queryCounter   = kernel32.NewProc("QueryPerformanceCounter")
	queryFrequency = kernel32.NewProc("QueryPerformanceFrequency")
)

type stopwatch struct{ start int64 }

func startStopwatch() stopwatch { return stopwatch{query(queryCounter)} }

func (s stopwatch) elapsed() time.Duration {
	counts := query(queryCounter) - s.start
	return time.Duration(float64(counts) / float64(query(queryFrequency)) * float64(time.Second))
}

// query calls either function. Neither can fail since Windows XP.
func query(function *windows.LazyProc) (value int64) {
	_, _, _ = function.Call(uintptr(unsafe.Pointer(&value)))
	return value
}
