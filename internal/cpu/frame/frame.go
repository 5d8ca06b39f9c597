// Package frame is the contract between generated code and the Go that runs it:
// how invocations are laid over lanes, and what is where in a worker's memory.
//
// # Chunks
//
// Code runs a chunk at a time: 1, 2, 4 or 8 vectors of 8 invocations, interleaved
// instruction by instruction. One call walks the positions from Begin to End along
// x. If a kernel's invocations do not cooperate, positions are global ids and
// chunks ignore workgroups. Otherwise positions are workgroups, and each chunk of a
// workgroup is a coroutine with a frame of its own, which passes control to the
// next at a barrier.
//
// # Leaving the code
//
// Code uses no stack. It returns a [Status] when it is done, when its budget is
// spent, and when a guess turns out wrong. Pausing saves the registers in the
// context, so Go can check for cancellation, let the garbage collector stop the
// thread, and call again.
package frame

import (
	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/launch"
)

// The most vectors in a chunk. One that waits at barriers keeps its values in memory
// anyway, so it can be wider, and then passes control less often.
const (
	MaxVectors    = 8
	MaxRowVectors = 4 // where invocations do not cooperate
)

// Status is why generated code returned.
type Status uint32

// The statuses.
const (
	Done      Status = iota
	Paused           // call it again at Header.Resume
	Abandoned        // the chunk at Header.Position has had no effect, and needs code that does not guess
)

// Header is the start of a worker's memory, which the code calls its context.
type Header struct {
	Inputs        [NumDispatchInputs]uint32
	Position      uint32 // of the running chunk
	Budget        int32  // roughly, the instructions left before a pause
	Arrived       uint32 // counts the chunks that reach a join
	Resume        uintptr
	Directory     uintptr
	DirectoryMask uint32
	_             [4]byte
	Report        Report
	Scratch       [5]mir.Words // for instructions that go lane by lane, and for stores that are out of bounds
	Highs         [2]mir.Words // of an action on pairs: the values, which it replaces by its results, and the comparators
	Zeros         [4]mir.Words // for loads that are out of bounds
}

// Report is what code leaves before it pauses for a check that failed.
type Report struct {
	Site    uint32 // the check, or 0 if there is nothing to report
	First   uint32 // the local index of the chunk's first lane, if invocations cooperate
	_       [24]byte
	Vectors [MaxVectors]struct{ Failed, A, B mir.Words }
}

// Start is the start of each frame.
type Start struct {
	Resume uintptr // where the chunk goes on when its turn comes
	Awaits uint32  // the value of Header.Arrived that ends its join
	_      [20]byte
	Lanes  [MaxVectors][NumLaneInputs]mir.Words
}

// Input is the immediate of an OpLaunch.
type Input uint32

// The inputs that Go sets for each call, in Header.Inputs.
const (
	Begin Input = iota
	End
	Y // a global id, or a workgroup's if invocations cooperate
	Z
	GroupsX
	GroupsY
	GroupsZ
	NumDispatchInputs = iota
)

// The inputs that Go sets in each frame, in Start.Lanes, if invocations cooperate.
const (
	LocalX Input = NumDispatchInputs + iota
	LocalY
	LocalZ
	LocalIndex
	NumLaneInputs = iota
)

// The inputs that follow from the shape of a chunk.
const (
	Step    Input = LocalIndex + 1 + iota // from one position to the next
	Lane                                  // within its vector
	VectorX                               // from the position to the first lane of the vector
	VectorY                               // from Y to the row of the vector
)

// The parts of constant space, as ir.Address.Buffer names them.
const (
	PushPart      = iota // push constants
	TablePart            // Needs.Tables
	LengthPart           // one word for each of Needs.Lengths
	DirectoryPart        // the directory, which is not in the context
)

// Buffer is a binding that a kernel uses.
type Buffer struct {
	Slot launch.Slot
	// MinBytes covers every access outside its runtime array.
	MinBytes uint64
	Narrow   bool // it has accesses of 8 or 16 bits
	// WideAtomics, those of 64 bits, need it to start at a multiple of 8 bytes.
	WideAtomics bool
	Texels      bool // it is the data of one of Needs.Images
}

// Stream is an append buffer or a reduction. Its records gather in the context, one
// column for each word, until the code pauses. A reduction whose steps commute
// to the bit has one vector of running results there instead.
type Stream struct {
	Buffer    uint32
	Offset    uint32            // of the first record in the buffer
	Reduction collect.Reduction // or 0 for an append buffer
	Bytes     uint32            // of a record
	// Keyed records are followed by their global id, because they do not come in its order.
	Keyed bool
}

// Accumulates reports whether the stream keeps running results and no records.
func (s Stream) Accumulates() bool { return s.Reduction != 0 && s.Reduction != collect.FloatSum }

// Columns counts the words of a record with its key.
func (s Stream) Columns() int {
	if s.Keyed {
		return int(s.Bytes+3)/4 + 3
	}
	return int(s.Bytes+3) / 4
}

// Accumulator returns the reduction of integers that stands for the stream's.
// Floats go through [OrderedBits] first.
func (s Stream) Accumulator() (r collect.Reduction, floats bool) {
	switch s.Reduction {
	case collect.FloatMin:
		return collect.SMin, true
	case collect.FloatMax:
		return collect.SMax, true
	}
	return s.Reduction, false
}

// OrderedBits turns the bits of a float into a signed integer of the same order, and back.
// The least and the greatest integer both stand for a NaN.
func OrderedBits(x uint32) uint32 { return x ^ uint32(int32(x)>>31)>>1 }

// Length asks for the number of whole elements in a buffer.
type Length struct{ Buffer, Offset, Stride uint32 }

// RegionNeeds is what the accesses through device addresses ask of every region.
type RegionNeeds struct {
	Narrow    bool   // some have 8 or 16 bits
	Alignment uint32 // of its data, for atomics; or 0
}

// Needs is what a lowered kernel asks of the runtime.
type Needs struct {
	LocalSize    [3]uint32
	Cooperates   bool // it uses barriers, shared memory or subgroups
	Exact        bool // it runs only the invocations asked for
	Checks       bool // it may report a fault
	Streams      []Stream
	Buffers      []Buffer
	Images       []Images
	Samplers     []Samplers
	Lengths      []Length
	Lists        []List   // a RegionList precedes every PushedRegion
	Arrays       []Buffer // what is asked of each element of a BufferList
	Regions      RegionNeeds
	Tables       []uint32
	PushBytes    uint32
	SharedBytes  uint32
	PrivateWords uint32 // of each invocation
}

// Invocations is the size of a workgroup.
func (n *Needs) Invocations() int { return int(n.LocalSize[0] * n.LocalSize[1] * n.LocalSize[2]) }

// Geometry is how one version of a kernel lays invocations over lanes.
type Geometry struct {
	Vectors int
	Stacked bool // the vectors lie in successive rows, not side by side
	// Guessing code runs only whole chunks, and may abandon one before its first effect.
	Guessing bool
}

// Lanes counts the invocations of a whole chunk.
func (g Geometry) Lanes() int { return g.Vectors * mir.Lanes }

// Width and Height give the extent of a chunk of invocations that do not cooperate.
func (g Geometry) Width() int { return g.Lanes() / g.Height() }

// Height is described with [Geometry.Width].
func (g Geometry) Height() int {
	if g.Stacked {
		return g.Vectors
	}
	return 1
}

// LocalID returns a lane input of the invocation with the given local index.
func LocalID(size [3]uint32, in Input, index int) uint32 {
	switch i := uint32(index); in {
	case LocalX:
		return i % size[0]
	case LocalY:
		return i / size[0] % size[1]
	case LocalZ:
		return i / (size[0] * size[1])
	default:
		return i
	}
}
