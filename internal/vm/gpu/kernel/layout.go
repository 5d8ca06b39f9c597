// Package kernel is the Go source of the GPU's particle kernels, and the layout of what they
// are given. Package gpu embeds them as SPIR-V, so run go generate there after a change.
//
// A step of any number of pools is the same eight dispatches:
//
//	Conceive                        the emitters' batches become unborn particles
//	Interpret, Count, Fill          spawn runs on the unborn, and those that it kills leave
//	Interpret, Count                update runs on all
//	Bequeath                        the dead give unborn particles to sub-emitters
//	Fill                            the dead leave
//
// A workgroup works on one pool, so all its invocations take the same way through the
// interpreter. Nothing depends on the order in which invocations run.
package kernel

import (
	"math"

	"github.com/weft/weft/internal/birth"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// GroupSize is the size that each kernel declares.
const GroupSize = 64

// Work is what the invocations of a dispatch stand for.
type Work uint32

// The kinds of work. The first two have the numbers of their vm.Function.
const (
	Newborn  = Work(vm.Spawn)  // the particles that spawn runs on
	Everyone = Work(vm.Update) // those that update runs on
	Heirs    = Everyone + 1    // those that the deaths of this step may bring about
	NumWorks = Heirs + 1
)

// Pass is the uniform of every kernel.
type Pass struct {
	Work      Work
	Across    uint32 // workgroups along x, since a device allows too few there for all of them
	Seed      uint32
	DeltaTime float32
}

// The columns of a pool. The unborn have their own, so that adding them disturbs no one who is dying.
const (
	BirthColumn      = 0 // the first of vm.BirthWords
	UnbornIDColumn   = BirthColumn + vm.BirthWords
	UnbornRowColumn  = UnbornIDColumn + 1
	IDColumn         = UnbornRowColumn + 1
	RowColumn        = IDColumn + 1
	AgeColumn        = RowColumn + 1
	AttributesColumn = AgeColumn + 1 // the first of the program's
)

// NoColumn stands for an attribute that an effect lacks.
const NoColumn = math.MaxUint32

// Range is some elements of a buffer.
type Range struct{ From, To uint32 }

// Pool describes a pool for one step.
type Pool struct {
	FirstGroup [NumWorks]uint32 // rises from pool to pool

	// Places in the memory that stays on the device, which they count from Base.
	Base              uint32
	Code              [vm.NumFunctions]Range
	Constants, Curves uint32
	Marks             uint32 // a bit for each particle that is killed; zero between steps
	Ranks             uint32 // for each word of marks, what it was, and the dead before it
	Particles         uint32

	Capacity, Stride, Columns uint32
	Position, Velocity        uint32 // columns

	Live    uint32
	Carried uint32 // the unborn from the last step
	Unborn  uint32 // those, and the ones of the batches
	Keys    [vm.NumFunctions]uint32

	Rows, RowWords, RowCount uint32
	Population               uint32 // where the counts of its rows start
	Batches, Links           Range
	Emission                 fx.Emission // as a sub-emitter
}

// Deaths counts those whom each function killed in a pool.
type Deaths [vm.NumFunctions]uint32

// Batch is the particles of one emitter that are born in one step.
type Batch struct {
	Emission     fx.Emission
	Origin       birth.Origin
	Row, FirstID uint32
	Count        uint32
	First        uint32 // among the unborn
}

// Link is a sub-emitter, seen from the pool that it fills. Those of one parent are together.
type Link struct {
	Parent, Way uint32
	// Each death gives the pool PerDeath particles, of which Count from First on are this link's.
	PerDeath, First, Count uint32
	Inherited              [vm.MaxLanes]uint32 // columns of the parent
}

func (pass Pass) group(t lane.Thread) uint32 {
	return uint32(t.Group.Y)*pass.Across + uint32(t.Group.X)
}

// locate returns the pool of an invocation, and its number among those of that pool, which may be more than the pool needs.
func (pass Pass) locate(t lane.Thread, pools []Pool) (pool, number uint32) {
	group := pass.group(t)
	for end := uint32(len(pools)); end-pool > 1; {
		if middle := (pool + end) / 2; pools[middle].FirstGroup[pass.Work] <= group {
			pool = middle
		} else {
			end = middle
		}
	}
	return pool, (group-pools[pool].FirstGroup[pass.Work])*GroupSize + uint32(t.Index)
}

// span returns the particles that a function runs on. Marks and ranks count from the first of them.
func (p *Pool) span(work Work, deaths *Deaths) (first, count uint32) {
	if work == Newborn {
		return p.Live, p.Unborn
	}
	return 0, p.Live + p.Unborn - deaths[Newborn]
}

// record is the words of one particle.
type record struct {
	memory        []uint32
	first, stride uint32
}

func (p *Pool) record(memory []uint32, particle uint32) record {
	return record{memory, p.Base + p.Particles + particle, p.Stride}
}

func (r record) word(column uint32) *uint32 { return &r.memory[r.first+column*r.stride] }

func (r record) get(column uint32) float32    { return math.Float32frombits(*r.word(column)) }
func (r record) set(column uint32, x float32) { *r.word(column) = math.Float32bits(x) }

func (r record) vector(column uint32) lane.Vec3 {
	return lane.V3(r.get(column), r.get(column+1), r.get(column+2))
}

func (r record) setVector(column uint32, v lane.Vec3) {
	r.set(column, v.X)
	r.set(column+1, v.Y)
	r.set(column+2, v.Z)
}
