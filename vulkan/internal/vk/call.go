// Package vk binds the part of Vulkan that weft uses, without cgo.
//
// Names are those of the C headers without their prefixes, which is how the tests
// compare the two. Only 64-bit machines load the library, so every handle fits
// a uintptr. Each function that takes a struct fills in its SType.
package vk

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Result is a VkResult.
type Result int32

// The results that have a meaning of their own here.
const (
	Success                   Result = 0
	Timeout                   Result = 2
	Incomplete                Result = 5
	ErrorOutOfHostMemory      Result = -1
	ErrorOutOfDeviceMemory    Result = -2
	ErrorInitializationFailed Result = -3
	ErrorDeviceLost           Result = -4
	ErrorMemoryMapFailed      Result = -5
	ErrorLayerNotPresent      Result = -6
	ErrorExtensionNotPresent  Result = -7
	ErrorFeatureNotPresent    Result = -8
	ErrorIncompatibleDriver   Result = -9
	ErrorTooManyObjects       Result = -10
	ErrorFormatNotSupported   Result = -11
	ErrorUnknown              Result = -13
)

var meanings = [...]string{
	-ErrorOutOfHostMemory:      "the host is out of memory",
	-ErrorOutOfDeviceMemory:    "the device is out of memory",
	-ErrorInitializationFailed: "the driver could not initialize",
	-ErrorDeviceLost:           "the device is lost",
	-ErrorMemoryMapFailed:      "the memory could not be mapped",
	-ErrorLayerNotPresent:      "a layer could not be loaded",
	-ErrorExtensionNotPresent:  "an extension is missing",
	-ErrorFeatureNotPresent:    "a feature is missing",
	-ErrorIncompatibleDriver:   "no driver is installed",
	-ErrorTooManyObjects:       "the device has as many such objects as it allows",
	-ErrorFormatNotSupported:   "the format is not supported",
	-ErrorUnknown:              "the driver failed, and does not say why",
}

func (r Result) Error() string {
	if r < 0 && -int64(r) < int64(len(meanings)) && meanings[-r] != "" {
		return meanings[-r]
	}
	return fmt.Sprintf("VkResult %d", int32(r))
}

// Interceptor stands between this package and the library. It may make the call or not.
type Interceptor func(command string, call func() Result) Result

// Intercept lets tests play a driver that fails.
var Intercept atomic.Pointer[Interceptor]

// argument is a number or a pointer. A pointer stays one until the call is made,
// which keeps what it points to alive, and off the stack, where it could move.
type argument struct {
	word    uintptr
	pointer unsafe.Pointer
}

var null argument

func word[T ~uintptr | ~uint32 | ~uint64 | ~int](n T) argument { return argument{word: uintptr(n)} }
func pointer[T any](p *T) argument                             { return argument{pointer: unsafe.Pointer(p)} }

func first[T any](list []T) *T {
	if len(list) == 0 {
		return nil
	}
	return &list[0]
}

const maxArguments = 10

// frame is reused, so that a call allocates nothing.
type frame struct {
	words    [maxArguments]uintptr
	pointers [maxArguments]unsafe.Pointer
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func invoke(function uintptr, args ...argument) uintptr {
	f := frames.Get().(*frame)
	for i, arg := range args {
		f.words[i], f.pointers[i] = arg.word+uintptr(arg.pointer), arg.pointer
	}
	result := callC(function, f.words[:len(args)])
	clear(f.pointers[:])
	frames.Put(f)
	return result
}

// commands finds the functions of an instance or a device as they are first needed.
type commands struct {
	lookUp, handle uintptr // vkGetInstanceProcAddr or vkGetDeviceProcAddr, and its first argument
	mu             sync.RWMutex
	found          map[string]uintptr
}

func (c *commands) address(name string) uintptr {
	c.mu.RLock()
	function, known := c.found[name]
	c.mu.RUnlock()
	if known {
		return function
	}
	function = invoke(c.lookUp, word(c.handle), pointer(cString(name)))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.found == nil {
		c.found = map[string]uintptr{}
	}
	c.found[name] = function
	return function
}

// do calls a command that cannot fail.
func (c *commands) do(name string, args ...argument) uintptr { return invoke(c.address(name), args...) }

func (c *commands) result(name string, args ...argument) Result {
	function := c.address(name)
	if function == 0 {
		return ErrorExtensionNotPresent
	}
	if intercept := Intercept.Load(); intercept != nil {
		held := append([]argument(nil), args...)
		return (*intercept)(name, func() Result { return Result(invoke(function, held...)) })
	}
	return Result(invoke(function, args...))
}

// try calls a command that returns a VkResult.
func (c *commands) try(name string, args ...argument) error {
	return c.result(name, args...).of(name)
}

func (r Result) of(command string) error {
	if r == Success {
		return nil
	}
	return fmt.Errorf("%s: %w", command, r)
}

// enumerate asks for the length of a list and then for the list, which may have grown meanwhile.
func enumerate[T any](c *commands, name string, args ...argument) ([]T, error) {
	for {
		var count uint32
		if err := c.try(name, append(args, pointer(&count), null)...); err != nil || count == 0 {
			return nil, err
		}
		list := make([]T, count)
		if r := c.result(name, append(args, pointer(&count), pointer(&list[0]))...); r != Incomplete {
			return list[:count], r.of(name)
		}
	}
}

func cString(text string) *byte { return &append([]byte(text), 0)[0] }

func cStrings(texts []string) (count uint32, list **byte) {
	pointers := make([]*byte, len(texts))
	for i, text := range texts {
		pointers[i] = cString(text)
	}
	return uint32(len(texts)), first(pointers)
}

func goString(text *byte) string {
	length := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(text, length))
}

// Name is a string in a struct.
type Name [256]byte

func (n *Name) String() string {
	ended := *n
	ended[len(ended)-1] = 0
	return goString(&ended[0])
}
