package particle

// The engine for the CPU.
//
// Only the programs run on several threads, and a particle's result does not depend on which.
// Births and deaths, which decide the order, are few, and are done on one.

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/machine"
	"github.com/weft/weft/internal/vm/portable"
)

const (
	leastShare = 8192 // particles that are worth waking a thread for
	shareUnit  = 64   // so that two threads do not write to one cache line
)

type cpuEngine struct {
	options Options
	tasks   []*task // of the step at hand, with room for all that there are
	room    int
	next    atomic.Int32 // the first task that no thread has taken
	helpers sync.WaitGroup
	help    func() // made once, since a go statement with a receiver allocates
}

// cpuPool is what the engine has for a pool. A family's state is a slice of them.
type cpuPool struct {
	executor vm.Executor
	fallback error // why that is not machine code, though it was meant to be
	killed   []uint8
	tasks    []task // one for each thread that the pool may need
}

type task struct {
	runner vm.Runner
	job    vm.Job
}

func newCPUEngine(options Options) *cpuEngine {
	e := &cpuEngine{options: options}
	e.help = func() {
		e.work()
		e.helpers.Done()
	}
	return e
}

func (e *cpuEngine) compile(program *vm.Program) (own cpuPool, err error) {
	if e.options.Executor != Portable {
		if own.executor, err = machine.New(program); err == nil || e.options.Executor == MachineCode {
			return own, err
		}
		own.fallback = err
	}
	own.executor, err = portable.New(program)
	return own, err
}

// Fallback says why the pool's effect runs on [Portable] though [Fastest] was asked for.
// It is nil if the effect runs as was asked, and once the pool is removed.
func (p *Pool) Fallback() error {
	if f := p.family; f != nil {
		if pools, onCPU := f.state.([]cpuPool); onCPU {
			return pools[slices.Index(f.pools, p)].fallback
		}
	}
	return nil
}

func (e *cpuEngine) attach(f *family) error {
	var pools []cpuPool
	for _, p := range f.pools {
		own, err := e.compile(p.effect.Program)
		if err != nil {
			e.release(pools)
			return err
		}
		own.killed, own.tasks = make([]uint8, p.Cap()), make([]task, e.threadsFor(p.Cap()))
		for i := range own.tasks {
			own.tasks[i].runner = own.executor.NewRunner()
		}
		pools, e.room = append(pools, own), e.room+len(own.tasks)
	}
	f.state, e.tasks = pools, make([]*task, 0, e.room)
	return nil
}

func (e *cpuEngine) threadsFor(particles int) int {
	return max(min(particles/leastShare, e.options.Threads), 1)
}

func (e *cpuEngine) detach(f *family) { e.release(f.state.([]cpuPool)) }

func (e *cpuEngine) release(pools []cpuPool) {
	for _, p := range pools {
		p.executor.Close()
		e.room -= len(p.tasks)
	}
	clear(e.tasks[:cap(e.tasks)])
}

func (*cpuEngine) fetch(*Pool, part) error { return nil }
func (*cpuEngine) close()                  {}

func (e *cpuEngine) step(families []*family, seconds float32) error {
	e.tasks = e.tasks[:0]
	total := 0
	for _, f := range families {
		for i := range f.batches {
			b := &f.batches[i]
			f.pools[0].conceive(&b.emitter.emission, &b.origin, b.emitter.row, b.firstID, int(b.count))
		}
		for i, p := range f.pools {
			e.spawn(p, &f.state.([]cpuPool)[i], seconds)
			total += p.live
		}
	}
	threads := min(e.threadsFor(total), len(e.tasks))
	if threads > 1 {
		e.update(threads)
	}
	for _, f := range families {
		// A pool is dense again before its parents add to its end.
		for i, p := range slices.Backward(f.pools) {
			own, rest := &f.state.([]cpuPool)[i], backlog{}
			if threads <= 1 {
				rest = backlog{&own.tasks[0], 0, p.live}
			}
			p.bury(own.killed, rest)
		}
		f.reclaim()
	}
	return nil
}

// spawn brings the unborn to life, and adds the tasks that update the pool.
func (e *cpuEngine) spawn(p *Pool, own *cpuPool, seconds float32) {
	if p.live+p.unborn == 0 {
		return
	}
	f, first := p.family, &own.tasks[0]
	first.job = vm.Job{
		From: p.live, To: p.live + p.unborn, Columns: p.columns, Age: p.age, ID: p.id, Killed: own.killed,
		Emitter: p.row, Rows: p.rows, Birth: p.birth, DeltaTime: seconds, Seed: e.options.Seed, Step: f.steps,
	}
	if len(f.emitters) == 1 {
		first.job.Emitter, first.job.Rows = nil, p.rowOf(f.emitters[0].row)
	}
	if p.unborn > 0 {
		first.runner.Run(vm.Spawn, &first.job)
		p.buryNewborn(own.killed)
	}
	threads := e.threadsFor(p.live)
	share := (p.live/threads + shareUnit) / shareUnit * shareUnit
	for i := range threads {
		t := &own.tasks[i]
		t.job = first.job
		t.job.From, t.job.To = min(i*share, p.live), min((i+1)*share, p.live)
		e.tasks = append(e.tasks, t)
	}
}

// update runs all the tasks.
func (e *cpuEngine) update(threads int) {
	e.next.Store(0)
	for range threads - 1 {
		e.helpers.Add(1)
		go e.help()
	}
	e.work()
	e.helpers.Wait()
}

func (e *cpuEngine) work() {
	for i := int(e.next.Add(1)); i <= len(e.tasks); i = int(e.next.Add(1)) {
		t := e.tasks[i-1]
		t.runner.Run(vm.Update, &t.job)
	}
}
