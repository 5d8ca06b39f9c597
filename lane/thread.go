package lane

// ID is a position, or a size, in up to three dimensions.
type ID struct{ X, Y, Z int }

// Thread tells an invocation which one it is. It is a kernel's first parameter.
type Thread struct {
	Global ID  // the position in the launch
	Local  ID  // the position in the workgroup
	Group  ID  // the position of the workgroup among the others
	Index  int // Local as one number, x fastest

	subgroups int
	wait      func(*meeting) // nil for a barrier of the workgroup
}

// Barrier waits until every invocation of the workgroup has called it. What they
// wrote before, to shared memory or to buffers, they can all read afterwards.
//
// All invocations of a workgroup must reach the same calls of Barrier in the same
// order. A launch of a kernel that has one is rounded up to whole workgroups.
func (t Thread) Barrier() {
	if t.wait == nil {
		panic("Barrier needs lane.Run with Grid.Barriers set")
	}
	t.wait(nil)
}

// Shared is memory that the invocations of a workgroup have in common. A kernel
// asks for it with a parameter of type *Shared[T]. Value starts as zero in each
// workgroup, and the launch is rounded up to whole workgroups.
type Shared[T any] struct{ Value T }
