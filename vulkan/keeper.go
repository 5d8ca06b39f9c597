package vulkan

// The device as weft's own packages use it, which cannot import this one.

import (
	"context"
	"reflect"

	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/vulkan/internal/vk"
)

var _ device.Keeper = (*gpu)(nil)

func (g *gpu) Load(shader []byte) (device.Program, error) {
	p, err := g.newProgram(shader)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (g *gpu) RunAll(ctx context.Context, runs []device.Run) error {
	s, err := g.begin()
	if err != nil {
		return err
	}
	defer s.end()
	for i := range runs {
		s.add(runs[i].Program.(*program), &runs[i].Dispatch, place{})
	}
	return s.run(ctx, false)
}

func (g *gpu) MaxStoreBytes() uint64 {
	return min(uint64(g.Limits.MaxStorageBufferRange), g.Allocations.MaxMemoryAllocationSize) / padding * padding
}

type store struct{ *resident }

func (g *gpu) NewStore(bytes uint64) (device.Store, error) {
	r, err := g.newResident(bytes, device.Handle{Elem: reflect.TypeFor[float32]()}, (*resident).makeBuffer)
	if err != nil {
		return nil, err
	}
	return store{r}, nil
}

func (b store) Resident() launch.Resident      { return b.resident }
func (b store) Public() interface{ Len() int } { return &Buffer[float32]{b.resident} }
func (b store) Close()                         { b.close() }

func (b store) Upload(ctx context.Context, pieces []device.Piece) error {
	return b.copyPieces(ctx, pieces, true)
}

func (b store) Download(ctx context.Context, pieces []device.Piece) error {
	return b.copyPieces(ctx, pieces, false)
}

// copyPieces makes one trip for all of them.
func (b store) copyPieces(ctx context.Context, pieces []device.Piece, upload bool) error {
	s, err := b.gpu.begin()
	if err != nil {
		return err
	}
	defer s.end()
	if b.owner.closed.Load() {
		return errResidentClosed
	}
	for _, piece := range pieces {
		s.lend(loan{data: piece.Data, alignment: 1, written: !upload, replaced: !upload})
	}
	return b.gpu.diagnose(s.travel(ctx, func() error {
		for i, piece := range pieces {
			switch at := s.loans[i].place; {
			case at.size == 0:
			case upload:
				s.recorder.CopyBuffer(at.buffer, b.buffer, vk.BufferCopy{SrcOffset: at.offset, DstOffset: piece.Offset, Size: at.size})
			default:
				s.recorder.CopyBuffer(b.buffer, at.buffer, vk.BufferCopy{SrcOffset: piece.Offset, DstOffset: at.offset, Size: at.size})
			}
		}
		return nil
	}))
}

func (b store) Take(ctx context.Context, from device.Store, moves []device.Move) error {
	source := from.(store)
	return source.transfer(ctx, loan{}, func(s *submission, _ place) error {
		for _, m := range moves {
			s.recorder.CopyBuffer(source.buffer, b.buffer, vk.BufferCopy{SrcOffset: m.From, DstOffset: m.To, Size: m.Bytes})
		}
		return nil
	})
}
