package gpu

// One step: describing the pools, the dispatches, and the counts that come of them.

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/gpu/kernel"
)

// stage is one dispatch.
type stage struct {
	shader shader
	work   kernel.Work
}

var stages = []stage{
	{conceive, kernel.Newborn},
	{interpret, kernel.Newborn}, {count, kernel.Newborn}, {fill, kernel.Newborn},
	{interpret, kernel.Everyone}, {count, kernel.Everyone}, {bequeath, kernel.Heirs}, {fill, kernel.Everyone},
}

// buffer is a parameter of the kernels that is a slice.
type buffer uint8

const (
	pools buffer = iota
	deaths
	memory
	rows
	population
	batches
	links
)

// The parameters of each kernel, after its kernel.Pass.
var signatures = [numShaders][]buffer{
	conceive:  {pools, memory, batches},
	interpret: {pools, deaths, memory, rows, population},
	count:     {pools, deaths, memory},
	bequeath:  {pools, deaths, memory, rows, population, links},
	fill:      {pools, deaths, memory},
}

// What a Go kernel has as SPIR-V, besides its slices: see weft.Shader.
type (
	arguments struct {
		kernel.Pass
		size    [3]uint32
		lengths [links + 1]uint32
	}
	status struct {
		faults, _ uint32
		records   [64]struct{ x, y, z, kind, file, line, a, b uint32 }
	}
)

// plan is what the host sends for a step. It is used again, with all its room.
type plan struct {
	pools      []kernel.Pool
	deaths     []kernel.Deaths
	rows       []float32
	population []int32
	batches    []kernel.Batch
	links      []kernel.Link
	groups     [kernel.NumWorks]uint32

	runs      []device.Run
	arguments []arguments
	status    [1]status // of all the dispatches; only kernels that were generated with -checked write it
}

// Step runs each of the families once, in one submission, and waits for it.
func (m *Machine) Step(families []*Family, seed uint32, seconds float32) error {
	if len(families) == 0 {
		return nil
	}
	m.describe(families, seed)
	if err := m.run(stages, kernel.Pass{Seed: seed, DeltaTime: seconds}); err != nil {
		return err
	}
	died, counts := m.deaths, m.population
	for _, f := range families {
		f.settle(died)
		died, counts = died[len(f.Pools):], counts[copy(f.Population, counts):]
	}
	return nil
}

func (p *plan) describe(families []*Family, seed uint32) {
	p.pools, p.deaths, p.rows, p.population = p.pools[:0], p.deaths[:0], p.rows[:0], p.population[:0]
	p.batches, p.links, p.groups = p.batches[:0], p.links[:0], [kernel.NumWorks]uint32{}
	for _, f := range families {
		first := uint32(len(p.pools))
		for i := range f.Pools {
			p.describePool(f, i, first, seed)
		}
		p.population = append(p.population, f.Population...)
	}
	// Then no later step with these emitters allocates, however many of them spawn.
	p.batches = slices.Grow(p.batches, max(len(p.population)-len(p.batches), 0))
}

// describePool adds pool i of a family whose pools are from first on.
func (p *plan) describePool(f *Family, i int, first, seed uint32) {
	pool := &f.Pools[i]
	d := pool.layout
	d.Base += uint32(f.region.base)
	d.Live, d.Carried = uint32(pool.Live), uint32(pool.Unborn)
	d.Rows, d.RowCount, d.Population = uint32(len(p.rows)), uint32(len(f.Population)), uint32(len(p.population))
	p.rows = append(p.rows, pool.Rows...)
	for function := range vm.NumFunctions {
		d.Keys[function] = vm.StepKey(seed, f.Step, function)
	}
	if d.Batches.From = uint32(len(p.batches)); i == 0 {
		p.admit(f)
	}
	d.Batches.To, d.Unborn = uint32(len(p.batches)), uint32(pool.Unborn)

	d.Links = kernel.Range{From: uint32(len(p.links)), To: uint32(len(p.links) + len(pool.links))}
	for _, l := range pool.links {
		l.Parent += first
		p.links = append(p.links, l)
	}
	var heirs uint64 // if all were to die
	for _, h := range pool.heirs {
		heirs += h.perDeath * uint64(f.Pools[h.parent].Live+f.Pools[h.parent].Unborn)
	}
	d.FirstGroup = p.groups
	for work, invocations := range [...]uint32{
		kernel.Newborn: d.Unborn, kernel.Everyone: d.Live + d.Unborn, kernel.Heirs: uint32(min(heirs, uint64(d.Capacity))),
	} {
		p.groups[work] += (invocations + kernel.GroupSize - 1) / kernel.GroupSize
	}
	p.pools, p.deaths = append(p.pools, d), append(p.deaths, kernel.Deaths{})
}

// admit takes as much of a family's batches as its first pool has room for.
func (p *plan) admit(f *Family) {
	for _, b := range f.Batches {
		b.First = uint32(f.Pools[0].Unborn)
		if b.Count = uint32(f.Pools[0].admit(uint64(b.Count))); b.Count > 0 {
			f.Population[b.Row] += int32(b.Count)
			p.batches = append(p.batches, b)
		}
	}
}

// admit counts some more particles as unborn or as dropped, and returns how many fit.
func (p *Pool) admit(particles uint64) uint64 {
	fit := min(particles, uint64(int(p.layout.Capacity)-p.Live-p.Unborn))
	p.Unborn, p.Dropped = p.Unborn+int(fit), p.Dropped+particles-fit
	return fit
}

// settle works out the counts that the device has come to.
func (f *Family) settle(died []kernel.Deaths) {
	for i := range f.Pools {
		p := &f.Pools[i]
		p.Live, p.Unborn = p.Live+p.Unborn-int(died[i][vm.Spawn]+died[i][vm.Update]), 0
		for _, h := range p.heirs {
			p.admit(h.perDeath * uint64(died[h.parent][vm.Update]))
		}
	}
}

func (m *Machine) run(stages []stage, pass kernel.Pass) error {
	if len(m.runs) != len(stages) {
		m.runs, m.arguments = make([]device.Run, len(stages)), make([]arguments, len(stages))
	}
	for i, s := range stages {
		m.prepare(&m.runs[i], m.arguments[i:i+1], s, pass)
	}
	if err := m.keeper.RunAll(context.Background(), m.runs); err != nil {
		return err
	}
	if s := &m.status[0]; s.faults > 0 {
		return fmt.Errorf("a bug in weft or in the driver: a particle kernel has a fault of kind %d at line %d", s.records[0].kind, s.records[0].line)
	}
	return nil
}

func (m *Machine) prepare(r *device.Run, push []arguments, s stage, pass kernel.Pass) {
	groups := max(m.groups[s.work], 1)
	if s.shader == count {
		groups = uint32(len(m.pools))
	}
	down := (groups + m.maxGroups - 1) / m.maxGroups
	pass.Work, pass.Across = s.work, (groups+down-1)/down
	push[0] = arguments{Pass: pass, size: [3]uint32{pass.Across * kernel.GroupSize, down, 1}}
	r.Program, r.Groups, r.Push, r.Buffers = m.programs[s.shader], [3]uint32{pass.Across, down, 1}, byteview.Of(push), r.Buffers[:0]
	add := func(b launch.Buffer) {
		b.Binding = uint32(len(r.Buffers))
		r.Buffers = append(r.Buffers, b)
	}
	for i, which := range signatures[s.shader] {
		var b launch.Buffer
		b, push[0].lengths[i] = m.buffer(which)
		add(b)
	}
	add(launch.Buffer{Data: byteview.Of(m.status[:])})
}

func (m *Machine) buffer(which buffer) (b launch.Buffer, length uint32) {
	switch which {
	case pools:
		return lend(m.pools)
	case deaths:
		return lend(m.deaths)
	case rows:
		return lend(m.rows)
	case population:
		return lend(m.population)
	case batches:
		return lend(m.batches)
	case links:
		return lend(m.links)
	}
	return launch.Buffer{Resident: m.store.Resident()}, uint32(m.size)
}

func lend[T any](s []T) (launch.Buffer, uint32) {
	return launch.Buffer{Data: byteview.Of(s)}, uint32(len(s))
}
