package particle

// Pools, and reading their particles.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/particle/fx"
)

// Pool holds the particles of all emitters of one effect. They are dense, and in no useful
// order: the last ones move into the places of the dead.
type Pool struct {
	particles
	family  *family // nil once the pool is removed
	effect  *fxfile.Effect
	dropped uint64

	rows     []float32   // as in vm.Job
	defaults []float32   // the row of a new emitter
	views    [][]float32 // the live part of each column, as far as the host has asked for it
}

func newPool(f *family, effect *fxfile.Effect, capacity int) *Pool {
	program := effect.Program
	p := &Pool{
		particles: newParticles(capacity, program.NumColumns()), family: f, effect: effect,
		defaults: make([]float32, vm.RowBuiltInWords), views: make([][]float32, program.NumColumns()),
	}
	for _, parameter := range program.Parameters {
		p.defaults = append(p.defaults, parameter.Default[:parameter.Width]...)
	}
	p.rows = slices.Repeat(p.defaults, len(f.population))
	return p
}

func (p *Pool) retire() {
	p.family, p.rows, p.particles = nil, nil, newParticles(0, len(p.columns))
	clear(p.views)
}

func (p *Pool) rowOf(row uint32) []float32 {
	return p.rows[int(row)*len(p.defaults):][:len(p.defaults)]
}

// owner returns the family, for a call that concerns all of it.
func (p *Pool) owner() (*family, error) {
	switch f := p.family; {
	case f == nil:
		return nil, errRemoved
	case f.pools[0] != p:
		return nil, errors.New("the pool is that of a sub-emitter: use the one that System.Add returned")
	default:
		return f, f.system.err
	}
}

// Name returns the name of the pool's effect.
func (p *Pool) Name() string { return p.effect.Program.Name }

// Look returns how the author means the particles to be drawn.
func (p *Pool) Look() fx.Look { return p.effect.Look }

// Len returns the number of live particles.
func (p *Pool) Len() int { return p.live }

// fetch comes before any look at the particles, and returns how many there are. Its error comes out of the next Advance.
func (p *Pool) fetch(what part) int {
	if f := p.family; f != nil && f.system.err == nil {
		f.system.err = f.system.engine.fetch(p, what)
	}
	return p.live
}

// Cap returns the most particles that the pool can hold.
func (p *Pool) Cap() int { return len(p.age) }

// Dropped counts the particles that were not spawned because the pool was full.
func (p *Pool) Dropped() uint64 { return p.dropped }

// Attribute returns a slice for each lane of an exported attribute, such as x, y and z, with a number for each
// live particle. It returns nil if there is no such attribute. The slices are the pool's own memory: they
// are only to be read, and last until the next step or swap. From a GPU, the first call after a step copies them.
func (p *Pool) Attribute(name string) [][]float32 {
	first, width := p.find(name)
	if width == 0 {
		return nil
	}
	live := p.fetch(part{first, width})
	for i := first; i < first+width; i++ {
		p.views[i] = p.columns[i][:live:live]
	}
	return p.views[first : first+width : first+width]
}

// find returns the columns of an attribute that the host may read. There may be none.
func (p *Pool) find(name string) (first, width int) {
	d := &p.effect.Program.Declarations
	if i := fxsettings.Find(d, name); i >= 0 && d.Attributes[i].Output {
		return d.Column(i), d.Attributes[i].Width
	}
	return 0, 0
}

func (p *Pool) errNoAttribute(name string) error {
	return fmt.Errorf("effect %s has no exported attribute %q", p.Name(), strings.Clone(name))
}

// Ages returns the age of each live particle in seconds, on the terms of [Pool.Attribute].
func (p *Pool) Ages() []float32 { return slices.Clip(p.age[:p.fetch(ages)]) }

// IDs returns a number that stays with each live particle, on the terms of [Pool.Attribute].
// Those from one emitter differ, and others nearly always do.
func (p *Pool) IDs() []uint32 { return slices.Clip(p.id[:p.fetch(ids)]) }

// AppendVertices appends a record for each live particle, with the lanes of the named attributes
// one after another, as a vertex buffer has them. It allocates only if dst lacks room.
func (p *Pool) AppendVertices(dst []float32, attributes ...string) ([]float32, error) {
	stride := 0
	for _, name := range attributes {
		_, width := p.find(name)
		if stride += width; width == 0 {
			return dst, p.errNoAttribute(name)
		}
	}
	for _, name := range attributes {
		if p.Attribute(name); p.family != nil && p.family.system.err != nil {
			return dst, p.family.system.err
		}
	}
	at, words := len(dst), p.Len()*stride
	dst = slices.Grow(dst, words)[:at+words]
	for _, name := range attributes {
		for _, column := range p.Attribute(name) {
			for i, x := range column {
				dst[at+i*stride] = x
			}
			at++
		}
	}
	return dst, nil
}

// Prewarm runs this effect alone for some seconds, so that it appears in full flow. It takes
// the system's fixed step, or else one of 1/60 second.
func (p *Pool) Prewarm(ctx context.Context, seconds float32) error {
	f, err := p.owner()
	if err := cmp.Or(err, checkSeconds("the time to prewarm", seconds)); err != nil {
		return err
	}
	step := cmp.Or(f.system.options.FixedStep, prewarmStep)
	return f.system.run(ctx, []*family{f}, math.Round(float64(seconds)/float64(step)), step)
}

// Remove takes the effect out of its system at once, with its emitters and the pools of its
// sub-emitters. Given one of those pools, it removes the whole effect too.
func (p *Pool) Remove() {
	if p.family != nil {
		p.family.remove()
	}
}
