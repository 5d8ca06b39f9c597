package vulkan

// Opening a device, and deciding when its objects may be destroyed.
//
// Whatever touches the device holds a ticket, and a submission holds its own until it
// has run. Closing only marks a thing. It is destroyed once every ticket that is
// older than the mark has been handed back, so nothing in flight is freed, not even
// a buffer that a kernel reaches by its address.

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/vulkan/internal/vk"
)

// Options say which device to open and how. The zero value opens the best one.
type Options struct {
	// Select is an [Info.Index], a [Kind], or a part of an [Info.Name] in either case. Of the
	// devices that fit, the one of the best kind and then with the most memory is opened.
	Select string
	// SubgroupSize is required of every kernel. With 0 it is the device's usual size.
	SubgroupSize int
	// Validate, if it is set, switches on Khronos's validation layer, and is called
	// with each of its warnings and errors, on any thread. It must not use the device.
	Validate func(message string)
}

// Device is an open GPU. Many goroutines may use it at once.
type Device struct{ gpu *gpu }

// gpu is a Device with the methods that only weft should see.
type gpu struct {
	*vk.Device
	instance     *vk.Instance
	info         Info
	subgroupSize int
	sizeRequired bool
	unified      bool // kernels work as well on memory that the host maps

	mu        sync.Mutex
	issued    ticket
	tickets   []ticket // that are out, the oldest first
	owned     map[*owner]bool
	retired   []*owner
	idle      []*submission
	copiers   map[copier]*program
	closed    bool
	lost      bool
	destroyed bool
}

type ticket uint64

// owner holds the objects of something that can be closed.
type owner struct {
	vk.Scope
	closed   atomic.Bool
	lastUser ticket // the youngest that may have seen it open
}

// Open opens a device, with every feature that it has and that a kernel could need.
func Open(options Options) (*Device, error) {
	instance, adapters, err := discover(options.Validate)
	if err != nil {
		return nil, err
	}
	g, err := openBest(adapters, options)
	if err != nil {
		instance.Destroy()
		return nil, err
	}
	g.instance = instance
	return &Device{g}, nil
}

func openBest(adapters []*vk.Adapter, options Options) (*gpu, error) {
	fitting, err := candidates(describeAll(adapters), options.Select)
	for _, info := range fitting {
		a := adapters[info.Index]
		family, computes := queueFamily(a)
		switch size := options.SubgroupSize; {
		case a.Version < vk.APIVersion11:
			err = cmp.Or(err, fmt.Errorf("%w: %s has Vulkan %s, and weft needs 1.1", ErrUnavailable, info.Name, info.Version))
		case !computes:
			err = cmp.Or(err, fmt.Errorf("%w: %s has no queue for compute shaders", ErrUnavailable, info.Name))
		case size != 0 && (size < info.MinSubgroupSize || size > info.MaxSubgroupSize || bits.OnesCount(uint(size)) != 1):
			err = cmp.Or(err, refuse("%s has no subgroups of %d: it has the powers of two from %d to %d", info.Name, size, info.MinSubgroupSize, info.MaxSubgroupSize))
		default:
			return openAdapter(a, family, info, size)
		}
	}
	return nil, err
}

func openAdapter(a *vk.Adapter, family uint32, info Info, subgroupSize int) (*gpu, error) {
	opened, err := a.Open(family)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", info.Name, err)
	}
	g := &gpu{Device: opened, info: info, owned: map[*owner]bool{}, copiers: map[copier]*program{},
		subgroupSize: cmp.Or(subgroupSize, info.SubgroupSize), sizeRequired: subgroupSize != 0}
	_, shares := g.memoryType(1<<32-1, sharedMemory)
	g.unified = shares && info.Kind != Discrete
	g.noteProperties()
	return g, nil
}

// String returns "vulkan".
func (d *Device) String() string { return "vulkan" }

// Backend is for weft's own use, and what it returns may change.
func (d *Device) Backend() device.Backend { return d.opened() }

// opened returns nil for a Device that Open did not make, which enter then refuses.
func (d *Device) opened() *gpu {
	if d == nil {
		return nil
	}
	return d.gpu
}

// Info describes the device.
func (d *Device) Info() Info {
	if d.opened() == nil {
		return Info{}
	}
	return d.gpu.info
}

// Close frees the device with all its kernels, buffers and images, once the runs in
// progress have ended. It does not wait for them. Later uses fail, and closing twice does no harm.
func (d *Device) Close() {
	if g := d.opened(); g != nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.closed = true
		g.sweep()
	}
}

func (g *gpu) SubgroupSize() int { return g.subgroupSize }

// enter issues a ticket. Whatever is found open afterwards lasts until leave.
func (g *gpu) enter() (ticket, error) {
	if g == nil {
		return 0, errNotOpened
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.closed:
		return 0, errClosed
	case g.lost:
		return 0, ErrLost
	}
	g.issued++
	g.tickets = append(g.tickets, g.issued)
	return g.issued, nil
}

func (g *gpu) leave(t ticket) {
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.Index(g.tickets, t)
	g.tickets = slices.Delete(g.tickets, i, i+1)
	g.sweep()
}

// own runs fill, which makes the objects of a new owner. If that fails they are destroyed.
func (g *gpu) own(fill func(*owner) error) error {
	t, err := g.enter()
	if err != nil {
		return err
	}
	defer g.leave(t)
	o := &owner{Scope: g.NewScope()}
	g.mu.Lock()
	g.owned[o] = true
	g.mu.Unlock()
	if err = fill(o); err != nil {
		g.retire(o)
	}
	return g.diagnose(err)
}

func (g *gpu) retire(o *owner) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !o.closed.Swap(true) && !g.destroyed {
		o.lastUser, g.retired = g.issued, append(g.retired, o)
		g.sweep()
	}
}

// sweep destroys what is closed and no longer in use. The caller holds the lock.
func (g *gpu) sweep() {
	for len(g.retired) > 0 && (len(g.tickets) == 0 || g.retired[0].lastUser < g.tickets[0]) {
		g.retired[0].Clear()
		delete(g.owned, g.retired[0])
		g.retired[0], g.retired = nil, g.retired[1:]
	}
	if !g.closed || g.destroyed || len(g.tickets) > 0 {
		return
	}
	for _, s := range g.idle {
		s.destroy()
	}
	for o := range g.owned {
		o.Clear()
	}
	g.idle, g.owned, g.destroyed = nil, nil, true
	g.Destroy()
	g.instance.Destroy()
}

// diagnose takes note of a lost device.
func (g *gpu) diagnose(err error) error {
	if !errors.Is(err, vk.ErrorDeviceLost) {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lost = true
	return fmt.Errorf("%w: %s failed, or a kernel ran for too long", ErrLost, g.info.Name)
}

// within refuses an amount that exceeds one of the device's limits.
func (g *gpu) within(amount uint64, what string, limit uint64, limitName string) error {
	if amount > limit {
		return refuse("%d %s are more than the %d that %s allows (%s)", amount, what, limit, g.info.Name, limitName)
	}
	return nil
}

// require refuses what needs a feature or an extension that the device lacks.
func (g *gpu) require(feature, what string) error {
	if !g.Enabled[feature] {
		return refuse("%s needs %s, which %s does not have", what, feature, g.info.Name)
	}
	return nil
}
