package cpu

// One thread's memory, and its calls into the code.

import (
	"unsafe"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/launch"
)

const (
	// budget is roughly the instructions between two pauses: some tens of
	// microseconds. That is how long cancellation and the garbage collector wait.
	budget = 1 << 18
	// callCost is charged for each call, since the code charges only for its loops.
	callCost = 256
	// reportCost is charged for each check that fails.
	reportCost = 1024
	// maxDistrust bounds the chunks that go to the general code unasked, after guesses kept failing.
	maxDistrust = 64
)

// worker is the context of generated code.
type worker struct {
	*program
	header    *frame.Header
	memory    []byte
	buffers   [][]byte // keeps those of the run alive and off any stack, since the context has only their addresses
	shares    []share  // by stream
	directory []uint32
	private   bool // it belongs to a runner, and never goes to the pool

	team    *team
	ownTeam team
	claim   uint64 // the first unit of the claim in hand
	strip   strip  // the part of it that is running
	stuck   int    // budgets used at one place since a fault
	stuckAt [3]uint32
	leaving bool // it is past a fault, and makes no further call
}

func view[T any](w *worker, offset int32, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&w.memory[offset])), n)
}

func (p *program) newWorker() *worker {
	var size int32
	for _, v := range p.versions {
		size = max(size, v.frames.WorkerBytes())
	}
	memory := make([]byte, size+frame.Alignment)
	w := &worker{program: p, memory: memory[-uintptr(unsafe.Pointer(&memory[0]))%frame.Alignment:]}
	w.shares = make([]share, len(p.layout.Streams))
	w.buffers, w.ownTeam.workers = make([][]byte, 0, len(p.layout.Buffers)), make([]*worker, 0, 1)
	w.header = &view[frame.Header](w, 0, 1)[0]
	copy(view[uint32](w, p.layout.Constant[frame.TablePart], len(p.layout.Tables)), p.layout.Tables)
	if p.layout.Cooperates {
		w.numberLanes(p.versions[0])
	}
	return w
}

// numberLanes gives each frame the local ids of its invocations.
func (w *worker) numberLanes(v version) {
	index := 0
	for i := range v.frames.Count {
		start := &view[frame.Start](w, v.frames.First+i*v.frames.Bytes, 1)[0]
		for lane := range v.Lanes() {
			for in := frame.LocalX; in <= frame.LocalIndex; in++ {
				start.Lanes[lane/mir.Lanes][in-frame.LocalX][lane%mir.Lanes] = int32(frame.LocalID(w.layout.LocalSize, in, index))
			}
			index++
		}
	}
}

// takeWorker returns a worker that is set up for a dispatch. That is w, if it is one of this program's.
func (p *program) takeWorker(d *launch.Dispatch, w *worker) *worker {
	if w == nil || w.program != p {
		w, _ = p.workers.Get().(*worker)
	}
	if w == nil {
		w = p.newWorker()
	}
	l := p.layout
	spans := view[frame.Span](w, l.Spans, len(l.Buffers))
	for i, buffer := range l.Buffers {
		data := dataOf(d, buffer)
		w.buffers = append(w.buffers, data)
		start := uintptr(unsafe.Pointer(unsafe.SliceData(data)))
		spans[i] = frame.Span{Start: start, End: start + uintptr(len(data))}
	}
	lengths := view[uint32](w, l.Constant[frame.LengthPart], len(l.Lengths))
	for i, of := range l.Lengths {
		bytes := uint64(spans[of.Buffer].End - spans[of.Buffer].Start)
		lengths[i] = uint32((bytes - min(bytes, uint64(of.Offset))) / uint64(of.Stride))
	}
	push := view[byte](w, l.Constant[frame.PushPart], int(l.PushBytes))
	clear(push[copy(push, d.Push):])
	copy(w.header.Inputs[frame.GroupsX:], d.Groups[:])
	w.header.Budget, w.stuck, w.leaving = budget, 0, false
	w.describeSingles(d)
	w.fillDirectory(d)
	w.resetStreams(d)
	return w
}

// dismiss returns a worker to its pool.
func (w *worker) dismiss() {
	clear(w.buffers)
	w.buffers, w.team = w.buffers[:0], nil
	if !w.private {
		w.workers.Put(w)
	}
}

// strip is the positions from begin up to end, in some rows from y.
type strip struct {
	begin, end uint64
	y, z, rows uint32
}

// runStrip gives whole chunks to the first version, and to the last what that abandons or cannot take.
func (w *worker) runStrip(s strip) error {
	first := &w.versions[0]
	width := uint64(first.Width())
	whole := s.begin + (s.end-s.begin)/width*width
	if !first.Guessing || int(s.rows) < first.Height() {
		whole = s.begin
	}
	for distrust := uint64(1); s.begin < whole; {
		status, err := w.call(first, strip{s.begin, whole, s.y, s.z, s.rows})
		if err != nil {
			return err
		}
		if status == frame.Done {
			s.begin = whole
			break
		}
		failed := uint64(w.header.Position)
		if failed > s.begin {
			distrust = 1
		}
		s.begin, distrust = min(failed+distrust*width, whole), min(2*distrust, maxDistrust)
		if err := w.runGeneral(strip{failed, s.begin, s.y, s.z, s.rows}); err != nil {
			return err
		}
	}
	return w.runGeneral(s)
}

func (w *worker) runGeneral(s strip) error {
	for ; s.rows > 0 && s.begin < s.end; s.y, s.rows = s.y+1, s.rows-1 {
		if _, err := w.call(&w.versions[len(w.versions)-1], s); err != nil {
			return err
		}
	}
	return nil
}

// call runs one version until it is done or abandons a chunk.
func (w *worker) call(v *version, s strip) (frame.Status, error) {
	if w.leaving {
		return frame.Paused, errMoot
	}
	h := w.header
	h.Inputs[frame.Begin], h.Inputs[frame.End], h.Inputs[frame.Y], h.Inputs[frame.Z] = uint32(s.begin), uint32(s.end), s.y, s.z
	h.Resume, h.Position = 0, uint32(s.begin)
	h.Budget -= callCost
	for {
		if h.Budget < 0 {
			if err := w.takeStock(); err != nil {
				return frame.Paused, err
			}
		}
		if status := w.enter(v); status != frame.Paused {
			return status, nil
		}
		if w.drain(); h.Report.Site != 0 {
			w.takeReport(v)
			h.Budget -= reportCost
		}
	}
}

// takeStock renews the budget, unless the worker should stop.
func (w *worker) takeStock() error {
	if err := w.team.ctx.Err(); err != nil {
		return err
	}
	if w.isMoot() {
		return errMoot
	}
	if w.team == &w.ownTeam {
		w.team.recruit()
	}
	w.header.Budget = budget
	return nil
}

// enter is never inlined, because its prologue is where the scheduler can stop the goroutine.
//
//go:noinline
func (w *worker) enter(v *version) frame.Status {
	return host.Call(w.code.Addr()+v.entry, w.header)
}
