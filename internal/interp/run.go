package interp

// A dispatch: workgroups spread over goroutines, and the memory that they see.

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/texel"
)

// Run runs a dispatch to its end, or until the context is done, and then returns
// the context's error. A failed check gives a [*launch.Fault]. Many goroutines may call it at once.
func (p *Program) Run(ctx context.Context, d *launch.Dispatch) (err error) {
	defer recoverInto(&err)
	overflow, groups := bits.Mul64(uint64(d.Groups[0])*uint64(d.Groups[1]), uint64(d.Groups[2]))
	if overflow != 0 {
		groups = 1<<64 - 1 // no run lasts long enough to tell
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	c, elements, err := p.withElements(d)
	if err != nil {
		return err
	}
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &run{Program: p, code: c, elements: elements, dispatch: d, groups: groups}
	devices := make([]*device, min(uint64(max(1, min(d.Threads, p.maxThreads))), groups))
	var (
		workers sync.WaitGroup
		once    sync.Once
		failure error
	)
	for i := range devices {
		devices[i] = r.newDevice()
	}
	for _, dev := range devices {
		workers.Go(func() {
			if err := r.work(inner, dev); err != nil {
				once.Do(func() { failure = err })
				cancel()
			}
		})
	}
	workers.Wait()
	switch fault := r.fault.Load(); {
	case failure != nil && ctx.Err() != nil:
		return ctx.Err()
	case failure != nil && !errors.Is(failure, errGaveUp):
		return failure
	case fault != nil:
		return fault
	}
	r.deliver(devices)
	return nil
}

// run is what the workers of a dispatch share.
type run struct {
	*Program
	code     *code    // with the regions of
	elements [][]byte // the arrays of descriptors
	dispatch *launch.Dispatch
	groups   uint64
	next     atomic.Uint64
	fault    atomic.Pointer[launch.Fault] // the lowest so far
}

// work runs workgroups until none is left.
func (r *run) work(ctx context.Context, dev *device) (err error) {
	defer recoverInto(&err)
	m := &machine{code: r.code, ctx: ctx, memory: dev, device: dev, checksBounds: r.CheckBounds, evaluator: ir.Evaluator{Module: r.module, Machine: ir.Direct{}}}
	for m.err == nil {
		group := r.next.Add(1) - 1
		if group >= r.groups {
			break
		}
		for axis, n := range dev.Groups {
			dev.Group[axis], group = uint32(group%uint64(n)), group/uint64(n)
		}
		if dev.grace = graceCost; dev.isPastFault(0) {
			break // and so are all later workgroups
		}
		for _, v := range dev.shared {
			clear(v.words)
			for i, l := range v.initial {
				v.words[i] = l.Word
			}
			m.fuel -= len(v.words) / 16
		}
		clear(dev.blocks)
		m.fuel -= len(dev.blocks) / 128
		m.stepped.reset()
		m.runGroup(r.invocations)
	}
	return m.err
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a bug in weft's interpreter: %v", cause)
	}
}

// device is the memory of a dispatch as one workgroup sees it.
type device struct {
	Whereabouts
	variables []variable // by global, and then the elements of arrays of descriptors
	shared    []*variable
	blocks    []byte  // what all shared blocks lie over
	texels    []Place // the start of each image of the dispatch
	direct    texel.Direct
	run       *run
	grace     int      // what is left of graceCost
	lengths   []uint32 // that stray pointers have passed
}

// isLaunched reports whether an invocation of the workgroup is to run.
func (d *device) isLaunched(index int) bool {
	if !d.run.exact {
		return true
	}
	id, size := d.globalID(index), d.run.dispatch.Size
	return id[0] < size[0] && id[1] < size[1] && id[2] < size[2]
}

type variable struct {
	storage spv.StorageClass
	builtIn spv.BuiltIn
	bytes   []byte    // of a buffer, or the push constants
	words   []uint64  // of a shared variable, one for each leaf
	initial []ir.Leaf // for those
	handles handles
	tail    tail
	tally   *tally // of an append or a reduction
}

func (r *run) newDevice() *device {
	d := r.dispatch
	dev := &device{run: r, Whereabouts: Whereabouts{Size: r.size, Groups: d.Groups}, variables: make([]variable, r.module.NumGlobals())}
	for _, data := range r.elements {
		dev.variables = append(dev.variables, variable{storage: spv.StorageClassStorageBuffer, bytes: data})
	}
	dev.blocks = make([]byte, r.blockBytes)
	for _, region := range r.regions[firstGlobalRegion:] {
		info, v := r.module.Global(region.global), &dev.variables[region.global]
		switch v.storage = region.storage; region.storage {
		case spv.StorageClassInput:
			word, _ := info.Word(spv.DecorationBuiltIn)
			v.builtIn = spv.BuiltIn(word)
		case spv.StorageClassWorkgroup:
			if region.explicit {
				v.bytes = dev.blocks
				break
			}
			v.words, dev.shared = make([]uint64, r.module.Leaves(r.module.Elem(info.Type))), append(dev.shared, v)
			if info.Init != 0 && !r.module.IsZero(info.Init) {
				v.initial = r.module.AppendLeaves(nil, info.Init)
			}
		case spv.StorageClassUniformConstant:
			dev.bindHandles(region.global)
		case spv.StorageClassPushConstant:
			v.bytes = d.Push
		default:
			if v.bytes = d.Data(slotOf(info)); region.gathers != (gathering{}) {
				v.tally = newTally(region.gathers, len(v.bytes))
			}
		}
	}
	return dev
}

func slotOf(info *ir.GlobalInfo) launch.Slot {
	set, _ := info.Word(spv.DecorationDescriptorSet)
	binding, _ := info.Word(spv.DecorationBinding)
	return launch.Slot{Set: set, Binding: binding}
}

// span returns the bytes of a scalar in a buffer, or nil if they are not all inside it.
func (d *device) span(at Place) []byte {
	if at.Global == 0 {
		return spanAt(d.run.dispatch.Regions, at.Offset, LeafBytes(at.Type))
	}
	v := &d.variables[at.variable]
	if end := at.Offset + LeafBytes(at.Type); end <= uint64(len(v.bytes)) {
		return v.bytes[at.Offset:end]
	}
	return nil
}

func (d *device) Load(at Place) ir.Leaf {
	l := ir.Leaf{Type: at.Type}
	switch v := &d.variables[at.variable]; {
	case v.handles.count() > 0:
		l.Word = v.handles.at(at.Offset)
	case v.storage == spv.StorageClassInput:
		d.Index = uint32(at.Invocation)
		components, _ := d.BuiltIn(v.builtIn)
		l.Word = uint64(components[at.Offset%4]) & at.Type.Mask()
	case at.Offset < uint64(len(v.words)):
		l.Word = v.words[at.Offset]
	default:
		if l.Word = readBytes(d.span(at)); at.Type == ir.Bool {
			l.Word = truth(l.Word != 0)
		}
	}
	return l
}

func (d *device) Store(at Place, l ir.Leaf) {
	if v := &d.variables[at.variable]; at.Offset < uint64(len(v.words)) {
		v.words[at.Offset] = l.Word
	} else {
		writeBytes(d.span(at), l.Word)
	}
}

// oddAtomics guards the scalars that the hardware cannot swap: narrow and misaligned ones.
var oddAtomics sync.Mutex

// Update writes even what is there already, since only a write releases those before it.
func (d *device) Update(at Place, change func(ir.Leaf) ir.Leaf) ir.Leaf {
	span := d.span(at)
	address := unsafe.Pointer(unsafe.SliceData(span))
	for len(span) >= 4 && uintptr(address)%uintptr(len(span)) == 0 {
		old := ir.Leaf{Type: at.Type}
		if len(span) == 4 {
			old.Word = uint64(atomic.LoadUint32((*uint32)(address)))
			if change == nil || atomic.CompareAndSwapUint32((*uint32)(address), uint32(old.Word), uint32(change(old).Word)) {
				return old
			}
		} else {
			old.Word = atomic.LoadUint64((*uint64)(address))
			if change == nil || atomic.CompareAndSwapUint64((*uint64)(address), old.Word, change(old).Word) {
				return old
			}
		}
	}
	if span != nil {
		oddAtomics.Lock()
		defer oddAtomics.Unlock()
	}
	old := d.Load(at)
	if change != nil {
		d.Store(at, change(old))
	}
	return old
}

func (d *device) Bytes(at Place) uint64 {
	size := uint64(len(d.variables[at.variable].bytes))
	return size - min(size, at.Offset)
}

func readBytes(span []byte) (word uint64) {
	if len(span) == 4 {
		return uint64(binary.LittleEndian.Uint32(span))
	}
	for i, b := range span {
		word |= uint64(b) << (8 * i)
	}
	return word
}

func writeBytes(span []byte, word uint64) {
	if len(span) == 4 { // in one piece, so that racing stores leave one value or the other
		binary.LittleEndian.PutUint32(span, uint32(word))
		return
	}
	for i := range span {
		span[i] = byte(word >> (8 * i))
	}
}
