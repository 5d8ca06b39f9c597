package interp

// A dispatch: workgroups spread over goroutines, and the memory that they see.

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// Run runs a dispatch to its end, or until the context is done, and then returns
// the context's error. Many goroutines may call it at once.
func (p *Program) Run(ctx context.Context, d *launch.Dispatch) error {
	overflow, groups := bits.Mul64(uint64(d.Groups[0])*uint64(d.Groups[1]), uint64(d.Groups[2]))
	if overflow != 0 {
		groups = 1<<64 - 1 // no run lasts long enough to tell
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		next    atomic.Uint64
		workers sync.WaitGroup
		once    sync.Once
		failure error
	)
	for range min(uint64(max(1, min(d.Threads, p.maxThreads))), groups) {
		workers.Go(func() {
			if err := p.work(inner, d, &next, groups); err != nil {
				once.Do(func() { failure = err })
				cancel()
			}
		})
	}
	workers.Wait()
	if failure != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return failure
}

// work runs workgroups until none is left.
func (p *Program) work(ctx context.Context, d *launch.Dispatch, next *atomic.Uint64, groups uint64) (err error) {
	defer recoverInto(&err)
	dev := p.newDevice(d)
	m := &machine{code: p.code, ctx: ctx, memory: dev, evaluator: ir.Evaluator{Module: p.module, Machine: ir.Direct{}}}
	for m.err == nil {
		group := next.Add(1) - 1
		if group >= groups {
			break
		}
		for axis, n := range d.Groups {
			dev.Group[axis], group = uint32(group%uint64(n)), group/uint64(n)
		}
		for _, v := range dev.shared {
			clear(v.words)
			for i, l := range v.initial {
				v.words[i] = l.Word
			}
			m.fuel -= len(v.words) / 16
		}
		m.runGroup(p.invocations)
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
	variables []variable // by global
	shared    []*variable
}

type variable struct {
	storage spv.StorageClass
	builtIn spv.BuiltIn
	bytes   []byte    // of a buffer, or the push constants
	words   []uint64  // of a shared variable, one for each leaf
	initial []ir.Leaf // for those
}

func (p *Program) newDevice(d *launch.Dispatch) *device {
	dev := &device{Whereabouts: Whereabouts{Size: p.size, Groups: d.Groups}, variables: make([]variable, p.module.NumGlobals())}
	for _, r := range p.regions[firstGlobalRegion:] {
		info, v := p.module.Global(r.global), &dev.variables[r.global]
		switch v.storage = r.storage; r.storage {
		case spv.StorageClassInput:
			word, _ := info.Word(spv.DecorationBuiltIn)
			v.builtIn = spv.BuiltIn(word)
		case spv.StorageClassWorkgroup:
			v.words, dev.shared = make([]uint64, p.module.Leaves(p.module.Elem(info.Type))), append(dev.shared, v)
			if info.Init != 0 && !p.module.IsZero(info.Init) {
				v.initial = p.module.AppendLeaves(nil, info.Init)
			}
		case spv.StorageClassPushConstant:
			v.bytes = d.Push
		default:
			set, _ := info.Word(spv.DecorationDescriptorSet)
			binding, _ := info.Word(spv.DecorationBinding)
			v.bytes = d.Data(launch.Slot{Set: set, Binding: binding})
		}
	}
	return dev
}

// span returns the bytes of a scalar in a buffer, or nil if they are not all inside it.
func (v *variable) span(at Place) []byte {
	if end := at.Offset + LeafBytes(at.Type); end <= uint64(len(v.bytes)) {
		return v.bytes[at.Offset:end]
	}
	return nil
}

func (d *device) Load(at Place) ir.Leaf {
	l := ir.Leaf{Type: at.Type}
	switch v := &d.variables[at.Global]; {
	case v.storage == spv.StorageClassInput:
		d.Index = uint32(at.Invocation)
		components, _ := d.BuiltIn(v.builtIn)
		l.Word = uint64(components[at.Offset%4]) & at.Type.Mask()
	case at.Offset < uint64(len(v.words)):
		l.Word = v.words[at.Offset]
	default:
		if l.Word = readBytes(v.span(at)); at.Type == ir.Bool {
			l.Word = truth(l.Word != 0)
		}
	}
	return l
}

func (d *device) Store(at Place, l ir.Leaf) {
	if v := &d.variables[at.Global]; at.Offset < uint64(len(v.words)) {
		v.words[at.Offset] = l.Word
	} else {
		writeBytes(v.span(at), l.Word)
	}
}

// oddAtomics guards the scalars that the hardware cannot swap: narrow and misaligned ones.
var oddAtomics sync.Mutex

func (d *device) Update(at Place, change func(ir.Leaf) ir.Leaf) ir.Leaf {
	span := d.variables[at.Global].span(at)
	address := unsafe.Pointer(unsafe.SliceData(span))
	for len(span) >= 4 && uintptr(address)%uintptr(len(span)) == 0 {
		old := ir.Leaf{Type: at.Type}
		if len(span) == 4 {
			old.Word = uint64(atomic.LoadUint32((*uint32)(address)))
			if next := change(old).Word; next == old.Word || atomic.CompareAndSwapUint32((*uint32)(address), uint32(old.Word), uint32(next)) {
				return old
			}
		} else {
			old.Word = atomic.LoadUint64((*uint64)(address))
			if next := change(old).Word; next == old.Word || atomic.CompareAndSwapUint64((*uint64)(address), old.Word, next) {
				return old
			}
		}
	}
	if span != nil {
		oddAtomics.Lock()
		defer oddAtomics.Unlock()
	}
	old := d.Load(at)
	if next := change(old); next.Word != old.Word {
		d.Store(at, next)
	}
	return old
}

func (d *device) Bytes(at Place) uint64 {
	size := uint64(len(d.variables[at.Global].bytes))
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
