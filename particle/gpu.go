package particle

// The engine for a GPU. The host's columns are only a copy here, made of what is asked for.

import (
	"fmt"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/vm/gpu"
	"github.com/weft/weft/internal/vm/gpu/kernel"
)

type gpuEngine struct {
	machine  *gpu.Machine
	seed     uint32
	families []*gpu.Family // of the step at hand
	columns  []gpu.Column  // of the copy at hand
}

// gpuFamily is a family's state.
type gpuFamily struct {
	*gpu.Family
	current [][]bool // by pool, and by the device's number of a column: the host has it as it is now
}

func newGPUEngine(on weft.Device, seed uint32) (*gpuEngine, error) {
	keeper, isGPU := on.Backend().(device.Keeper)
	if !isGPU {
		return nil, device.Refuse(fmt.Errorf("particles cannot run on the device %s: leave it out, and choose an Executor", on))
	}
	machine, err := gpu.New(keeper)
	if err != nil {
		return nil, fmt.Errorf("the particle kernels: %w", err)
	}
	return &gpuEngine{machine: machine, seed: seed}, nil
}

func (e *gpuEngine) attach(f *family) (err error) {
	var effects []*fxfile.Effect
	var capacities []int
	own := &gpuFamily{}
	for _, p := range f.pools {
		effects, capacities = append(effects, p.effect), append(capacities, p.Cap())
		own.current = append(own.current, make([]bool, kernel.AttributesColumn+len(p.columns)))
	}
	if own.Family, err = e.machine.Add(effects, capacities); err != nil {
		return err
	}
	for i, p := range f.pools {
		there := &own.Pools[i]
		there.Live, there.Unborn, there.Dropped = p.live, p.unborn, p.dropped
		if err := e.machine.Upload(there, e.wanted(p, own.current[i], 0, len(own.current[i]))); err != nil {
			e.machine.Remove(own.Family)
			return err
		}
	}
	f.state = own
	return nil
}

func (e *gpuEngine) detach(f *family) {
	e.machine.Remove(f.state.(*gpuFamily).Family)
	clear(e.families)
	clear(e.columns[:cap(e.columns)])
}

func (e *gpuEngine) close() { e.machine.Close() }

func (e *gpuEngine) step(families []*family, seconds float32) error {
	e.families = e.families[:0]
	for _, f := range families {
		own := f.state.(*gpuFamily)
		own.Step, own.Population, own.Batches = f.steps, f.population, slices.Grow(own.Batches[:0], len(f.emitters))
		for i := range f.batches {
			b := &f.batches[i]
			own.Batches = append(own.Batches, kernel.Batch{Emission: b.emitter.emission, Origin: b.origin, Row: b.emitter.row, FirstID: b.firstID, Count: b.count})
		}
		for i, p := range f.pools {
			own.Pools[i].Rows = p.rows
			clear(own.current[i])
		}
		e.families = append(e.families, own.Family)
	}
	if err := e.machine.Step(e.families, e.seed, seconds); err != nil {
		return err
	}
	for n, f := range families {
		for i, p := range f.pools {
			there := &e.families[n].Pools[i]
			p.live, p.unborn, p.dropped = there.Live, there.Unborn, there.Dropped
		}
		f.reclaim()
	}
	return nil
}

func (e *gpuEngine) fetch(p *Pool, what part) error {
	own, i := p.family.state.(*gpuFamily), slices.Index(p.family.pools, p)
	from, to := kernel.AttributesColumn+what.first, kernel.AttributesColumn+what.first+what.width
	switch what {
	case ages:
		from, to = kernel.AgeColumn, kernel.AgeColumn+1
	case ids:
		from, to = kernel.IDColumn, kernel.IDColumn+1
	case everything:
		from, to = 0, len(own.current[i])
	}
	return e.machine.Download(&own.Pools[i], e.wanted(p, own.current[i], from, to))
}

// wanted returns those of some columns that are not current, and counts them as such from now on.
func (e *gpuEngine) wanted(p *Pool, current []bool, from, to int) []gpu.Column {
	e.columns = e.columns[:0]
	for number := from; number < to; number++ {
		if !current[number] {
			e.columns, current[number] = append(e.columns, gpu.Column{Number: number, Data: p.bytesOf(number)}), true
		}
	}
	return e.columns
}

// bytesOf returns the host's memory for the used part of one of the device's columns.
func (p *particles) bytesOf(column int) []byte {
	switch column {
	case kernel.UnbornIDColumn:
		return byteview.Of(p.id[p.live:][:p.unborn])
	case kernel.UnbornRowColumn:
		return byteview.Of(p.row[p.live:][:p.unborn])
	case kernel.IDColumn:
		return byteview.Of(p.id[:p.live])
	case kernel.RowColumn:
		return byteview.Of(p.row[:p.live])
	case kernel.AgeColumn:
		return byteview.Of(p.age[:p.live])
	}
	if column < kernel.AttributesColumn {
		return byteview.Of(p.birth[column-kernel.BirthColumn][:p.unborn])
	}
	return byteview.Of(p.columns[column-kernel.AttributesColumn][:p.live])
}

// DeviceAttribute is where an attribute lies in the memory of a GPU. Lane l of
// particle i, of those that [Pool.Len] counts, is the element First + l*Stride + i.
type DeviceAttribute struct {
	// Buffer is a *vulkan.Buffer[float32], which this package cannot name. A Go kernel takes it as it is
	// in weft.Args. It is the system's, and has the other pools too: it must not be written or closed.
	Buffer               interface{ Len() int }
	First, Stride, Lanes int
}

// OnDevice returns where an exported attribute is on [Options.Device], so that a kernel can draw it without
// a copy. That holds until an effect of the system is added, swapped or removed.
func (p *Pool) OnDevice(attribute string) (DeviceAttribute, error) {
	f := p.family
	if f == nil {
		return DeviceAttribute{}, errRemoved
	}
	e, onGPU := f.system.engine.(*gpuEngine)
	first, width := p.find(attribute)
	switch {
	case !onGPU:
		return DeviceAttribute{}, fmt.Errorf("the particles of effect %s are in the host's memory, since the system has no GPU", p.Name())
	case width == 0:
		return DeviceAttribute{}, p.errNoAttribute(attribute)
	}
	at := DeviceAttribute{Lanes: width}
	at.Buffer, at.First, at.Stride = e.machine.Locate(&f.state.(*gpuFamily).Pools[slices.Index(f.pools, p)], kernel.AttributesColumn+first)
	return at, f.system.err
}
