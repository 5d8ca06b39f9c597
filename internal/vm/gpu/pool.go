package gpu

// Families of pools, and copying their columns.

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/vm/gpu/kernel"
)

// Family is the pools of an effect and of its sub-emitters. The caller sets all but Pools before each step.
type Family struct {
	Pools []Pool
	Step  uint32
	// Batches are for the first pool. Their First is ignored.
	Batches []kernel.Batch
	// Population counts the particles of each row in all pools, the unborn too. A step keeps it so.
	Population []int32

	region *region
}

// Pool is particles on the device. A step keeps its counts up to date.
type Pool struct {
	Live, Unborn int
	Dropped      uint64
	Rows         []float32 // as in vm.Job, one for each of the family's Population

	region *region
	layout kernel.Pool   // what no step changes
	links  []kernel.Link // whose parents count from the family's first pool
	heirs  []heritage
}

// heritage is how many particles a pool is due for each death in one of its parents.
type heritage struct {
	parent   int
	perDeath uint64
}

// Add makes empty pools of some capacities, one for each effect of a file.
func (m *Machine) Add(effects []*fxfile.Effect, capacities []int) (*Family, error) {
	f := &Family{Pools: make([]Pool, len(effects))}
	var code []device.Piece
	var words uint64
	for i, e := range effects {
		if err := e.Program.Validate(); err != nil {
			return nil, err
		}
		p := &f.Pools[i]
		code = append(code, device.Piece{Offset: words * wordBytes, Data: byteview.Of(link(e.Program, &p.layout))})
		p.layout.Base = uint32(words)
		words += p.lay(e, uint64(capacities[i]), uint64(len(code[i].Data))/wordBytes)
		p.findParents(effects, i)
	}
	var err error
	if f.region, err = m.allocate(m.keeper, words); err != nil {
		return nil, fmt.Errorf("effect %s: %w", effects[0].Program.Name, err)
	}
	for i := range code {
		f.Pools[i].region = f.region
		code[i].Offset += f.region.base * wordBytes
	}
	if err := m.store.Upload(context.Background(), code); err != nil {
		m.Remove(f)
		return nil, err
	}
	return f, nil
}

// Remove frees a family's memory for others.
func (m *Machine) Remove(f *Family) { m.free(f.region) }

// lay places the rest of a pool after its code, and returns the words of it all. If
// they pass 32 bits the layout is wrong, but then no device has room for it.
func (p *Pool) lay(e *fxfile.Effect, capacity, code uint64) uint64 {
	l, d := &p.layout, &e.Program.Declarations
	stride, marks := aligned(capacity), (capacity+31)/32
	particles := aligned(code + 3*marks)
	l.Marks, l.Ranks, l.Particles = uint32(code), uint32(code+marks), uint32(particles)
	l.Capacity, l.Stride, l.Columns = uint32(capacity), uint32(stride), uint32(kernel.AttributesColumn+d.NumColumns())
	l.RowWords, l.Emission = uint32(d.RowWords()), e.Emission
	vector := func(name string) uint32 {
		if i := fxsettings.Find(d, name); i >= 0 && d.Attributes[i].Output && d.Attributes[i].Width == 3 {
			return uint32(kernel.AttributesColumn + d.Column(i))
		}
		return kernel.NoColumn
	}
	l.Position, l.Velocity = vector(fxsettings.Position), vector(fxsettings.Velocity)
	return particles + stride*uint64(l.Columns)
}

// findParents lists the sub-emitters that fill pool i, in the order in which they get their turn: the last parent first.
func (p *Pool) findParents(effects []*fxfile.Effect, i int) {
	// No pool has an heir whose number is beyond this, so larger counts need not be told apart.
	bounded := func(n uint64) uint32 { return uint32(min(n, fxsettings.MaxCapacity)) }
	for parent, e := range slices.Backward(effects) {
		first, perDeath := len(p.links), uint64(0)
		for way, sub := range e.Subs {
			if sub.Effect != i {
				continue
			}
			l := kernel.Link{Parent: uint32(parent), Way: uint32(way + 1), First: bounded(perDeath)}
			perDeath += uint64(sub.Count)
			l.Count = bounded(perDeath) - l.First
			for lane := range l.Inherited {
				if l.Inherited[lane] = kernel.NoColumn; lane < len(sub.Inherited) {
					l.Inherited[lane] = uint32(kernel.AttributesColumn + sub.Inherited[lane])
				}
			}
			if l.Count > 0 {
				p.links = append(p.links, l)
			}
		}
		for j := first; j < len(p.links); j++ {
			p.links[j].PerDeath = bounded(perDeath)
		}
		if perDeath > 0 {
			p.heirs = append(p.heirs, heritage{parent, perDeath})
		}
	}
}

// Column is the host's copy of the start of one of a pool's columns, which package kernel numbers.
type Column struct {
	Number int
	Data   []byte
}

// Upload copies columns to a pool.
func (m *Machine) Upload(p *Pool, columns []Column) error {
	return m.copy(p, columns, device.Store.Upload)
}

// Download copies columns from a pool.
func (m *Machine) Download(p *Pool, columns []Column) error {
	return m.copy(p, columns, device.Store.Download)
}

func (m *Machine) copy(p *Pool, columns []Column, way func(device.Store, context.Context, []device.Piece) error) error {
	m.pieces = m.pieces[:0]
	for _, c := range columns {
		if len(c.Data) > 0 {
			m.pieces = append(m.pieces, device.Piece{Offset: p.start(c.Number) * wordBytes, Data: c.Data})
		}
	}
	if len(m.pieces) == 0 {
		return nil
	}
	defer clear(m.pieces)
	return way(m.store, context.Background(), m.pieces)
}

// start returns the word of the arena at which a column starts.
func (p *Pool) start(column int) uint64 {
	l := &p.layout
	return p.region.base + uint64(l.Base) + uint64(l.Particles) + uint64(column)*uint64(l.Stride)
}

// Locate returns the buffer of the device's package that holds a column, the element at which that
// starts, and the way from there to the next column. All may change when a family is added.
func (m *Machine) Locate(p *Pool, column int) (buffer interface{ Len() int }, first, stride int) {
	return m.public, int(p.start(column)), int(p.layout.Stride)
}
