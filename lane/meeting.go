package lane

// Subgroup operations, uncompiled. Each invocation hands in a value and waits. Once
// the whole subgroup has, each gets all the values and works out its own result.

import (
	"fmt"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"unsafe"
)

// meeting is one invocation's part in a subgroup operation.
type meeting struct {
	calls []uintptr // by which it came there, innermost first
	value any
	all   []any // by lane
}

func gather[T any](t Thread, x T) []T {
	if t.wait == nil {
		panic("a subgroup operation needs lane.Run with Grid.Barriers set")
	}
	m := &meeting{calls: callers(), value: x}
	t.wait(m)
	all := make([]T, len(m.all))
	for lane, value := range m.all {
		all[lane], _ = value.(T) // one that has panicked gives none
	}
	return all
}

func callers() []uintptr {
	for room := 16; ; room *= 4 {
		calls := make([]uintptr, room)
		if n := runtime.Callers(2, calls); n < room {
			return calls[:n]
		}
	}
}

// runSubgroup runs invocations until each has returned, or waits for the whole workgroup.
func (r *runner) runSubgroup(members []member) {
	for i := range members {
		r.resume(&members[i])
	}
	for patience := roundsAfterFault; ; {
		first := slices.IndexFunc(members, func(m member) bool { return m.meets != nil })
		if first < 0 {
			return
		}
		if r.fault != nil {
			patience--
		} else if r.err == nil {
			r.err = checkTogether(members, &members[first])
		}
		if patience == 0 || r.stopped() {
			stopAll(members)
			return
		}
		r.meet(members)
	}
}

func (r *runner) resume(m *member) {
	if m.busy {
		r.current, m.meets = m.thread.Global, nil
		m.busy, _ = m.resume()
	}
}

func checkTogether(members []member, first *member) error {
	for _, m := range members {
		if m.meets == nil || !slices.Equal(m.meets.calls, first.meets.calls) {
			return fmt.Errorf("invocation %s is at a subgroup operation that invocation %s did not come to, and plain Go cannot tell "+
				"where they meet again: compile the kernel, for weft.Interpreter if there is no machine code",
				spell(first.thread.Global), spell(m.thread.Global))
		}
	}
	return nil
}

func (r *runner) meet(members []member) {
	all := make([]any, len(members))
	for lane, m := range members {
		if m.meets != nil {
			all[lane], m.meets.all = m.meets.value, all
		}
	}
	for i := range members {
		if members[i].meets != nil {
			r.resume(&members[i])
		}
	}
}

// combineAll goes by the tree that compiled code does.
func combineAll[T wordNumber](op Op, values []T) T {
	if op < OpAdd || op > OpXor || op >= OpAnd && isFloat[T]() {
		panic("the operation is none of package lane's for this type")
	}
	switch len(values) {
	case 0:
		return identity[T](op)
	case 1:
		return values[0]
	}
	half := 1 << (bits.Len(uint(len(values)-1)) - 1)
	a, b := combineAll(op, values[:half]), combineAll(op, values[half:])
	switch op {
	case OpAdd:
		return a + b
	case OpMul:
		return a * b
	case OpMin:
		return lesser(a, b)
	case OpMax:
		return greater(a, b)
	case OpAnd:
		return T(uint64(a) & uint64(b))
	case OpOr:
		return T(uint64(a) | uint64(b))
	}
	return T(uint64(a) ^ uint64(b))
}

func isFloat[T wordNumber]() bool { return T(1)/2 != 0 }

func identity[T wordNumber](op Op) T {
	var zero T
	least, greatest := zero, zero-1
	if isFloat[T]() {
		least, greatest = T(math.Inf(-1)), T(math.Inf(1))
	} else if greatest < 0 {
		sign := uint64(1) << (8*unsafe.Sizeof(zero) - 1)
		least, greatest = T(sign), T(sign-1)
	}
	return [...]T{OpMul: 1, OpMin: greatest, OpMax: least, OpAnd: zero - 1, OpXor: 0}[op]
}
