package weft

// The arguments of a run. Making one never fails: Run reports what is wrong with it.

import (
	"reflect"
	"unsafe"

	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/device"
)

// Arg is an argument of [Kernel.Run]. [Bind], [BindImage], [BindSampler], [BindAt], [Push],
// [Set] and [Args] make one. It can be kept, and used for many runs and many kernels.
type Arg struct {
	role                  role
	class                 class // of what is bound
	set, binding, element int
	name                  string
	address               uint64
	data                  []byte
	elem                  reflect.Type // what data is made of
	image                 *Image
	sampler               Sampler
	handle                *device.Handle // in place of data or image
	one                   number         // the value of a scalar uniform, which so needs no allocation
	many                  []number       // that of any other
	values                []any          // of Args; or the one pointer of Set
}

type role uint8

const (
	roleSlot role = iota + 1
	roleName
	roleAddress
	rolePush
	roleUniform
	rolePointer
	roleInOrder
)

// Key picks a binding: by its number in set 0, or by the name of its variable,
// or else of its block, or else of that block's only field. For [Spec] it is a constant's ID or name.
type Key interface{ int | string }

func argAt[K Key](key K, what class) Arg {
	if name, isName := any(key).(string); isName {
		return Arg{role: roleName, class: what, name: name}
	}
	return Arg{role: roleSlot, class: what, binding: any(key).(int)}
}

// InSet returns the argument for the binding of the same number in another descriptor set.
func (a Arg) InSet(set int) Arg {
	a.set = set
	return a
}

// Element returns the argument for element i of an array of descriptors. Each element
// has to be given, from 0 up. Those of an array of arrays are counted row by row.
func (a Arg) Element(i int) Arg {
	a.element = i
	return a
}

// Bind gives data as the buffer at a binding. The kernel reads and
// writes the slice in place, so it has to start at a multiple of 4 bytes. Two
// bindings may be given the same memory.
//
// T is an integer or a float of a stated size, or an array or a struct of
// those. It cannot hold int, uint or bool, which are not what a shader means by
// those names, nor pointers. Where the buffer is an array and T is no single
// number, the size of T has to match the array's stride: pad a vec3 to 16 bytes
// if the shader does. A slice of bytes fits any buffer.
//
// A Go kernel's slices, images, append buffers and reductions are its bindings, in order
// from 0. For one of its slices, T has to be as [Args] says instead.
func Bind[T any, K Key](key K, data []T) Arg {
	arg := argAt(key, classBuffer)
	arg.data, arg.elem = byteview.Of(data), reflect.TypeFor[T]()
	return arg
}

// BindImage gives a storage image, a sampled image or a texel buffer, which the kernel
// uses in place. The image is looked at when the kernel is run.
func BindImage[K Key](key K, image *Image) Arg {
	arg := argAt(key, classImage)
	arg.image = image
	return arg
}

// BindSampler gives a sampler. A combined image sampler takes this and a [BindImage].
func BindSampler[K Key](key K, sampler Sampler) Arg {
	arg := argAt(key, classSampler)
	arg.sampler = sampler
	return arg
}

// BindAt puts data at a buffer device address for one run, so that the kernel reaches it
// through pointers that hold that address, and through no others. The address is of
// the caller's choosing: any multiple of 16 but 0. A GPU chooses its own, and takes no BindAt.
func BindAt[T any](address uint64, data []T) Arg {
	return Arg{role: roleAddress, address: address, data: byteview.Of(data), elem: reflect.TypeFor[T]()}
}

// Push gives all the push constants, as the bytes of *value, or as those of its
// elements if it is a slice. They have to be laid out as the shader's are, and
// are read when the kernel is run. [Bind] says what types they can hold.
func Push[T any](value *T) Arg {
	t := reflect.TypeFor[T]()
	switch {
	case value == nil:
		return Arg{role: rolePush, elem: t}
	case t.Kind() == reflect.Slice:
		slice := reflect.ValueOf(value).Elem()
		data := unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(t.Elem().Size()))
		return Arg{role: rolePush, data: data, elem: t.Elem()}
	}
	return Arg{role: rolePush, data: byteview.At(value), elem: t}
}

// Set gives one push constant, or one field of a uniform buffer, by its name.
// The name may reach inside, as in "lights[2].color", and may begin with the
// name of the block or its variable, as in "Params.gain". Either every field of
// a block is set, or [Push] or [Bind] gives the block and Set overrides a copy.
//
// The value is a number or a boolean. For a vector, a matrix (column by column),
// an array or a struct it is any array, slice or struct with as many numbers,
// without padding. Each is converted to the shader's type. A float is rounded,
// but it is an error if an integer would change or a float would overflow.
//
// For a Go kernel the name begins with that of a parameter, and Set also gives a
// pointer to a lane.Append, lane.Sum, lane.Min, lane.Max, lane.Image or lane.Texture.
func Set[T any](name string, value T) Arg {
	if n := numberOf(reflect.ValueOf(value)); n.kind != KindOpaque {
		return Arg{role: roleUniform, name: name, one: n}
	}
	held := value // so that only this path moves a value to the heap
	if reflect.ValueOf(held).Kind() == reflect.Pointer {
		return Arg{role: rolePointer, name: name, values: []any{held}}
	}
	return Arg{role: roleUniform, name: name, many: appendNumbers(make([]number, 0, 4), reflect.ValueOf(held), 0)}
}

// Args gives all the arguments of a Go kernel in order, as a call of the function
// would, but without its lane.Thread and its lane.Shared parameters.
//
// Types are compared by what they hold and not by name, since a kernel that is
// compiled at run time has types of its own. An array may stand for a struct with
// as many fields. A uniform that is one number is converted as by [Set].
// An *[Image] may stand for a *lane.Image, or with a [BindSampler] for a *lane.Texture.
//
// Each int and uint in a uniform, and the length of each slice, has to fit in 32
// bits. On a 32-bit machine, a slice whose elements are not laid out as on a 64-bit one is refused.
func Args(values ...any) Arg { return Arg{role: roleInOrder, values: values} }
