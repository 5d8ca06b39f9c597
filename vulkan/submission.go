package vulkan

// One trip to the device: copy the host's memory in, record, submit, wait, and copy
// back. A submission is used again, with all its room, so a warm one allocates nothing.

import (
	"context"
	"errors"
	"time"

	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/vulkan/internal/vk"
)

const (
	maxIdleSubmissions = 4
	// A driver's wait cannot be interrupted, so the context is looked at this often.
	pollInterval = 2 * time.Millisecond
	longRun      = 20 * time.Millisecond
	sleepShare   = 32
)

type submission struct {
	gpu      *gpu
	ticket   ticket
	lasting  vk.Scope
	brief    vk.Scope // for one trip
	recorder *vk.Recorder
	begun    bool
	inFlight bool

	steps       []step
	descriptors []descriptor
	failed      int // the step that an error is about, or -1

	blocks    []*block
	areas     []area
	loans     []loan
	byAddress []int

	sets     setWriter
	samplers map[samplerState]vk.Sampler
	clock    clock
}

// begin returns an empty submission, which the caller has to end.
func (g *gpu) begin() (*submission, error) {
	t, err := g.enter()
	if err != nil {
		return nil, err
	}
	var s *submission
	g.mu.Lock()
	if last := len(g.idle) - 1; last >= 0 {
		s, g.idle = g.idle[last], g.idle[:last]
	}
	g.mu.Unlock()
	if s == nil {
		s = &submission{gpu: g, lasting: g.NewScope(), brief: g.NewScope(), clock: clock{scope: g.NewScope()}, samplers: map[samplerState]vk.Sampler{}}
		if s.recorder, err = s.lasting.CreateRecorder(); err != nil {
			s.destroy()
			g.leave(t)
			return nil, g.diagnose(err)
		}
	}
	s.ticket, s.failed = t, -1
	return s, nil
}

// end lets go of the caller's memory at once, and of the device's when that has done with it.
func (s *submission) end() {
	for i := range s.steps {
		s.steps[i].program, s.steps[i].Dispatch = nil, nil
	}
	clear(s.loans)
	clear(s.descriptors)
	clear(s.areas)
	s.steps, s.descriptors, s.loans, s.byAddress, s.areas = s.steps[:0], s.descriptors[:0], s.loans[:0], s.byAddress[:0], s.areas[:0]
	if s.inFlight {
		go s.outlast()
	} else {
		s.recycle()
	}
}

// outlast waits for work that its caller no longer waits for.
func (s *submission) outlast() {
	for s.inFlight {
		if err := s.wait(context.Background()); s.gpu.diagnose(err) != nil {
			time.Sleep(pollInterval)
		}
	}
	s.recycle()
}

func (s *submission) recycle() {
	g, t, sound := s.gpu, s.ticket, true
	if s.begun {
		sound = s.recorder.Reset() == nil && s.sets.reset(g) == nil
	}
	s.begun = false
	s.brief.Clear()
	clear(s.samplers)
	s.trimBlocks()
	g.mu.Lock()
	if sound && len(g.idle) < maxIdleSubmissions {
		g.idle = append(g.idle, s)
	} else {
		s.destroy()
	}
	g.mu.Unlock()
	g.leave(t)
}

func (s *submission) destroy() {
	s.lasting.Clear()
	s.clock.scope.Clear()
	for _, b := range s.blocks {
		b.scope.Clear()
	}
}

// travel makes the trip. Between the copies in and out come the commands that record adds.
func (s *submission) travel(ctx context.Context, record func() error) error {
	if err := s.stage(); err != nil {
		return err
	}
	r := s.recorder
	s.begun = true
	if err := r.Begin(); err != nil {
		return err
	}
	if !s.gpu.unified {
		s.moveAreas(false)
	}
	r.Barrier()
	if err := record(); err != nil {
		return err
	}
	if !s.gpu.unified {
		r.Barrier()
		s.moveAreas(true)
	}
	r.HostBarrier()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := r.Submit(); err != nil {
		return err
	}
	s.inFlight = true
	if err := s.wait(ctx); err != nil {
		return err
	}
	s.repay()
	return nil
}

// wait lets the driver wait at first. Some drivers spin meanwhile, so for a long
// run it sleeps between looks instead, each time for a small share of the wait so far.
func (s *submission) wait(ctx context.Context) error {
	for start := time.Now(); ; {
		limit := pollInterval
		if waited := time.Since(start); waited > longRun {
			limit = 0
			time.Sleep(min(waited/sleepShare, longRun))
		}
		done, err := s.recorder.Wait(limit)
		if done || errors.Is(err, vk.ErrorDeviceLost) {
			s.inFlight = false
		}
		if err == nil && !done {
			err = ctx.Err()
		}
		if done || err != nil {
			return err
		}
	}
}

// add appends a dispatch, whose workgroups a buffer counts if it is indirect.
func (s *submission) add(p *program, d *launch.Dispatch, counts place) {
	if len(s.steps) == cap(s.steps) {
		s.steps = append(s.steps, step{})
	} else {
		s.steps = s.steps[:len(s.steps)+1]
	}
	st := &s.steps[len(s.steps)-1]
	*st = step{program: p, Dispatch: d, counts: counts, arguments: st.arguments, status: st.status}
}

// run runs the steps in order. Each then has its outcome.
func (s *submission) run(ctx context.Context, timed bool) error {
	busy := false
	for i := range s.steps {
		if err := s.plan(&s.steps[i]); err != nil {
			s.failed = i
			return s.gpu.diagnose(err)
		}
		busy = busy || s.steps[i].hasWork()
	}
	if !busy && !timed {
		return nil
	}
	return s.gpu.diagnose(s.travel(ctx, func() error { return s.recordSteps(timed) }))
}

func (s *submission) recordSteps(timed bool) error {
	if err := s.clock.start(s, timed); err != nil {
		return err
	}
	for i := range s.steps {
		if i > 0 {
			s.recorder.Barrier()
		}
		if err := s.record(&s.steps[i]); err != nil {
			s.failed = i
			return err
		}
	}
	return nil
}

// clock takes a timestamp before and after each step.
type clock struct {
	scope    vk.Scope
	pool     vk.QueryPool
	ticks    []uint64 // as many as the pool has
	next     uint32
	counting bool
}

func (g *gpu) timestampBits() uint32 { return g.Queues[g.Family].TimestampValidBits }

func (c *clock) start(s *submission, timed bool) (err error) {
	count := 2 * len(s.steps)
	if c.next, c.counting = 0, timed && s.gpu.timestampBits() > 0; !c.counting {
		return nil
	}
	if len(c.ticks) < count {
		c.scope.Clear()
		c.ticks = nil
		if c.pool, err = c.scope.CreateTimestampPool(uint32(2 * count)); err != nil {
			return err
		}
		c.ticks = make([]uint64, 2*count)
	}
	s.recorder.ResetTimestamps(c.pool, uint32(count))
	return nil
}

func (c *clock) tick(r *vk.Recorder) {
	if c.counting {
		r.WriteTimestamp(c.pool, c.next)
		c.next++
	}
}

// appendTimes adds how long each step took, if the device counted.
func (c *clock) appendTimes(g *gpu, times []time.Duration) ([]time.Duration, error) {
	if !c.counting {
		return times, nil
	}
	ticks := c.ticks[:c.next]
	if err := g.Timestamps(c.pool, ticks); err != nil {
		return times, g.diagnose(err)
	}
	for ; len(ticks) > 0; ticks = ticks[2:] {
		elapsed := (ticks[1] - ticks[0]) & (1<<g.timestampBits() - 1)
		times = append(times, time.Duration(float64(elapsed)*float64(g.Limits.TimestampPeriod)))
	}
	return times, nil
}
