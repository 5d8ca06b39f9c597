package frame

import (
	"unsafe"

	"github.com/weft/weft/internal/cpu/mir"
)

// Offsets in the context.
const (
	PositionAt      = int32(unsafe.Offsetof(Header{}.Position))
	BudgetAt        = int32(unsafe.Offsetof(Header{}.Budget))
	ArrivedAt       = int32(unsafe.Offsetof(Header{}.Arrived))
	ResumeAt        = int32(unsafe.Offsetof(Header{}.Resume))
	ScratchAt       = int32(unsafe.Offsetof(Header{}.Scratch))
	ReportSiteAt    = int32(unsafe.Offsetof(Header{}.Report) + unsafe.Offsetof(Report{}.Site))
	ReportFirstAt   = int32(unsafe.Offsetof(Header{}.Report) + unsafe.Offsetof(Report{}.First))
	ReportVectorsAt = int32(unsafe.Offsetof(Header{}.Report) + unsafe.Offsetof(Report{}.Vectors))
	HighsAt         = int32(unsafe.Offsetof(Header{}.Highs))
	ZerosAt         = int32(unsafe.Offsetof(Header{}.Zeros))
)

// Offsets in a frame.
const (
	FrameResumeAt = int32(unsafe.Offsetof(Start{}.Resume))
	FrameAwaitsAt = int32(unsafe.Offsetof(Start{}.Awaits))
)

// Alignment is that of a worker's memory and of its larger parts: a cache line.
const Alignment = 64

// Span is the memory of a buffer, as the code sees it.
type Span struct{ Start, End uintptr }

// InputAt is the offset of a dispatch input in the context.
func InputAt(in Input) int32 { return 4 * int32(in) }

// LaneInputAt is the offset in a frame of a lane input of one vector.
func LaneInputAt(in Input, vector int) int32 {
	return int32(unsafe.Offsetof(Start{}.Lanes)) + (int32(vector)*NumLaneInputs+int32(in-LocalX))*mir.VectorBytes
}

// Layout places what a kernel needs in the context. All its versions share one.
type Layout struct {
	*Needs
	Spans    int32
	Constant [LengthPart + 1]int32
	Staged   []int32 // for each stream: a vector that starts with its count of records, or that holds its results
	Shared   int32
	Frames   int32
}

// NewLayout lays out a context.
func NewLayout(needs *Needs) *Layout {
	l := &Layout{Needs: needs, Spans: align(int32(unsafe.Sizeof(Header{})))}
	l.Constant[LengthPart] = l.SpanAt(uint32(len(needs.Buffers)))
	l.Constant[PushPart] = l.Constant[LengthPart] + 4*int32(len(needs.Lengths))
	l.Constant[TablePart] = l.Constant[PushPart] + int32(needs.PushBytes)
	l.Shared = align(l.ConstantEnd())
	for _, s := range needs.Streams {
		l.Staged = append(l.Staged, l.Shared)
		if l.Shared += Alignment; !s.Accumulates() {
			l.Shared += int32(s.Columns()) * ColumnBytes
		}
	}
	l.Frames = l.Shared + align(int32(needs.SharedBytes))
	return l
}

// ConstantEnd is the offset after constant space.
func (l *Layout) ConstantEnd() int32 { return l.Constant[TablePart] + 4*int32(len(l.Tables)) }

// A stream is drained once it has StagedRecords. Its columns have room for one more
// chunk, and for the whole vector that the last store writes.
const (
	StagedRecords = 1024
	ColumnBytes   = 4*StagedRecords + (MaxVectors+2)*mir.VectorBytes
)

// ColumnAt is the offset in the context of one word of a stream's first record.
func (l *Layout) ColumnAt(stream, column int) int32 {
	return l.Staged[stream] + Alignment + int32(column)*ColumnBytes
}

// SpanAt is the offset of a buffer's [Span] in the context.
func (l *Layout) SpanAt(buffer uint32) int32 {
	return l.Spans + int32(buffer)*int32(unsafe.Sizeof(Span{}))
}

// Chunks counts the frames: the chunks of a workgroup, if invocations cooperate.
func (l *Layout) Chunks(g Geometry) int {
	if !l.Cooperates {
		return 1
	}
	return (l.Invocations() + g.Lanes() - 1) / g.Lanes()
}

// PrivateAt is the offset of private space in a frame. Each of its words takes
// one vector for each vector of the chunk.
func (l *Layout) PrivateAt() int32 {
	if !l.Cooperates {
		return 0
	}
	return align(int32(unsafe.Sizeof(Start{})))
}

// MaxWorkerBytes bounds the memory of one worker.
const MaxWorkerBytes = 1 << 30

// Frames places the frames of one version of a kernel.
type Frames struct {
	First int32 // in the context
	Count int32
	Bytes int32 // from one to the next
	Slots int32 // where the spill slots start in each
	// SavedBytes follow the last frame. They hold the registers during a pause.
	SavedBytes int32
}

// End is the offset in the context after the last frame.
func (f Frames) End() int32 { return f.First + f.Count*f.Bytes }

// WorkerBytes is the size of a context that can run the version.
func (f Frames) WorkerBytes() int32 { return f.End() + f.SavedBytes }

// PlaceFrames fails if a worker would need more than [MaxWorkerBytes].
func (l *Layout) PlaceFrames(g Geometry, slotBytes, savedBytes int32) (frames Frames, fits bool) {
	slots := l.PrivateAt() + int32(l.PrivateWords)*int32(g.Vectors)*mir.VectorBytes
	frames = Frames{First: l.Frames, Count: int32(l.Chunks(g)), Bytes: align(slots + slotBytes + 1), Slots: slots, SavedBytes: savedBytes}
	return frames, int64(frames.First)+int64(frames.Count)*int64(frames.Bytes)+int64(savedBytes) <= MaxWorkerBytes
}

func align(n int32) int32 { return (n + Alignment - 1) &^ (Alignment - 1) }
