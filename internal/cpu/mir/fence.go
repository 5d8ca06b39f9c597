package mir

// The Aux of a [Fence] says what other threads must see in order.
const (
	FenceNothing int32 = iota // it only keeps the compiler from moving accesses
	FenceLoads                // the loads before it, and every access after it
	FenceAll
)
