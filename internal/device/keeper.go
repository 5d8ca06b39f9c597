package device

// What weft's own packages need of a GPU, which they must reach without linking its package.

import (
	"context"

	"github.com/weft/weft/internal/launch"
)

// Keeper is a [Backend] that keeps buffers in memory of its own. Its calls wait for the device, and
// those that run or copy allocate nothing once they are warm.
type Keeper interface {
	// Load takes valid SPIR-V as it is.
	Load(shader []byte) (Program, error)
	// RunAll submits dispatches of its programs at once. Each sees what the earlier ones wrote.
	RunAll(ctx context.Context, runs []Run) error
	// NewStore returns so many bytes of zeros, in whole words.
	NewStore(bytes uint64) (Store, error)
	// MaxStoreBytes is the most that a kernel can be given as one buffer.
	MaxStoreBytes() uint64
}

// Run is one dispatch of several.
type Run struct {
	Program Program
	launch.Dispatch
}

// Store is a buffer on a [Keeper]. What is copied has to lie inside it.
type Store interface {
	// Resident is what a dispatch takes.
	Resident() launch.Resident
	// Public is what the user of the device knows as a buffer of float32.
	Public() interface{ Len() int }
	Upload(ctx context.Context, pieces []Piece) error
	Download(ctx context.Context, pieces []Piece) error
	// Take copies from another store of the same device.
	Take(ctx context.Context, from Store, moves []Move) error
	Close()
}

// Piece is memory of the host, with its place in a [Store].
type Piece struct {
	Offset uint64
	Data   []byte
}

// Move is bytes that go from one [Store] to another. There is at least one.
type Move struct{ From, To, Bytes uint64 }
