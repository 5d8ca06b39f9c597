package vulkan

// Buffers and images that stay on the device.

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/vulkan/internal/vk"
)

var lent = device.Lent.(device.Weft[weft.Kernel, weft.Launch, weft.Arg, weft.Image])

func init() {
	device.HandleOf = func(value any) *device.Handle {
		if holder, found := value.(interface{ open() *resident }); found && holder.open() != nil {
			return &holder.open().handle
		}
		return nil
	}
}

var (
	errResidentClosed = errors.New("the buffer or image on the device is closed")
	errNotMade        = errors.New("the buffer or image was not made by NewBuffer or NewImage")
)

// resident is bytes in a buffer of their own, or else a texture.
type resident struct {
	gpu    *gpu
	owner  *owner
	handle device.Handle
	place
	address uint64
	texture *texture
}

func (r *resident) Bytes() uint64 { return r.size }

// newResident makes one whose storage fill provides.
func (g *gpu) newResident(size uint64, handle device.Handle, fill func(*resident) error) (*resident, error) {
	r := &resident{gpu: g, handle: handle, place: place{size: size}}
	r.handle.Resident, r.handle.Owner = r, g
	if err := g.own(func(o *owner) error { r.owner = o; return fill(r) }); err != nil {
		return nil, err
	}
	return r, nil
}

// makeBuffer gives the resident a buffer of zeros.
func (r *resident) makeBuffer() (err error) {
	g := r.gpu
	if err := g.checkAllocation(r.size); err != nil {
		return err
	}
	padded, addressed := roundUp(max(r.size, 1), padding), g.Enabled["bufferDeviceAddress"]
	if r.buffer, _, err = g.newBuffer(&r.owner.Scope, padded, addressed, deviceMemory, 0); err != nil {
		return err
	}
	if addressed {
		r.address = g.BufferAddress(r.buffer)
	}
	return r.transfer(context.Background(), loan{}, func(s *submission, _ place) error {
		s.recorder.ZeroBuffer(r.buffer, 0, padded)
		return nil
	})
}

// transfer runs the commands that record adds, on the copy of a loan.
func (r *resident) transfer(ctx context.Context, l loan, record func(s *submission, lent place) error) error {
	if ctx == nil {
		return errNilContext
	}
	s, err := r.gpu.begin()
	if err != nil {
		return err
	}
	defer s.end()
	if r.owner.closed.Load() {
		return errResidentClosed
	}
	l.alignment = 1
	i := s.lend(l)
	return r.gpu.diagnose(s.travel(ctx, func() error { return record(s, s.loans[i].place) }))
}

// maxTransferBytes bounds the memory that a large copy is staged in.
const maxTransferBytes = 32 << 20

// copy moves bytes to or from the resident. For a texture they are all of it.
func (r *resident) copy(ctx context.Context, offset uint64, data []byte, upload bool) error {
	for more := true; more; more = len(data) > 0 {
		piece := data
		if r.texture == nil {
			piece = data[:min(len(data), maxTransferBytes)]
		}
		err := r.transfer(ctx, loan{data: piece, written: !upload, replaced: !upload}, func(s *submission, at place) error {
			switch {
			case r.texture != nil:
				return s.copyTexture(r.texture, r.texture.Levels, at, direction(upload))
			case at.size == 0:
			case upload:
				s.recorder.CopyBuffer(at.buffer, r.buffer, vk.BufferCopy{SrcOffset: at.offset, DstOffset: offset, Size: at.size})
			default:
				s.recorder.CopyBuffer(r.buffer, at.buffer, vk.BufferCopy{SrcOffset: offset, DstOffset: at.offset, Size: at.size})
			}
			return nil
		})
		if err != nil {
			return err
		}
		offset, data = offset+uint64(len(piece)), data[len(piece):]
	}
	return nil
}

func bind[K weft.Key](key K, r *resident) weft.Arg {
	if r == nil {
		return weft.Arg{}
	}
	v := reflect.ValueOf(key)
	if v.Kind() == reflect.String {
		return lent.Bind(-1, v.String(), &r.handle)
	}
	return lent.Bind(int(v.Int()), "", &r.handle)
}

func (r *resident) close() {
	if r != nil {
		r.gpu.retire(r.owner)
	}
}

// Buffer is elements in a device's memory. Many goroutines may use it at once, and
// the device takes their copies and runs one after the other.
//
// It lasts until it or its device is closed, since a kernel may know it only by its address.
type Buffer[T any] struct{ resident *resident }

// NewBuffer returns a buffer of so many elements, which are zero. T is as for [weft.Bind].
func NewBuffer[T any](d *Device, length int) (*Buffer[T], error) {
	elem := reflect.TypeFor[T]()
	high, size := bits.Mul64(uint64(length), uint64(elem.Size()))
	switch {
	case elem.Size() == 0 || !isPlain(elem):
		return nil, fmt.Errorf("a buffer cannot hold %s: its elements are numbers, or arrays or structs of them", elem)
	case length < 0 || high != 0:
		return nil, fmt.Errorf("a buffer cannot have %d elements", length)
	}
	r, err := d.opened().newResident(size, device.Handle{Elem: elem}, (*resident).makeBuffer)
	if err != nil {
		return nil, err
	}
	return &Buffer[T]{r}, nil
}

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return !isPlain(f.Type) })
	}
	return t.Kind() <= reflect.Complex128
}

func (b *Buffer[T]) open() *resident {
	if b == nil {
		return nil
	}
	return b.resident
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int {
	if r := b.open(); r != nil {
		return int(r.size / uint64(r.handle.Elem.Size()))
	}
	return 0
}

// Upload copies data to the elements from start on.
func (b *Buffer[T]) Upload(ctx context.Context, start int, data []T) error {
	return b.copy(ctx, start, data, true)
}

// Download fills data with the elements from start on.
func (b *Buffer[T]) Download(ctx context.Context, start int, data []T) error {
	return b.copy(ctx, start, data, false)
}

func (b *Buffer[T]) copy(ctx context.Context, start int, data []T, upload bool) error {
	r := b.open()
	if r == nil {
		return errNotMade
	}
	if start < 0 || start > b.Len()-len(data) {
		return fmt.Errorf("%d elements from %d on are not within the buffer's %d", len(data), start, b.Len())
	}
	each := int(r.handle.Elem.Size())
	return r.copy(ctx, uint64(start*each), byteview.Of(data), upload)
}

// Bind is like [weft.Bind], for a kernel of the same device. A Go kernel also
// takes the buffer itself in [weft.Args], for a slice.
func Bind[T any, K weft.Key](key K, b *Buffer[T]) weft.Arg { return bind(key, b.open()) }

// Address returns the device address of the first element. Every kernel of the
// device can reach the buffer there, without an argument for it.
func (b *Buffer[T]) Address() (uint64, error) {
	r := b.open()
	switch {
	case r == nil:
		return 0, errNotMade
	case r.owner.closed.Load():
		return 0, errResidentClosed
	}
	return r.address, r.gpu.require("bufferDeviceAddress", "the address of a buffer")
}

// Close frees the buffer, once the runs in progress have ended. Closing twice does no harm.
func (b *Buffer[T]) Close() { b.open().close() }

// Image is a storage image, a texture or a texel buffer in a device's memory. It is
// used and lasts as a [Buffer] does. One with several rows and a depth of 1 cannot be bound as 3D.
type Image struct{ resident *resident }

// NewImage returns an image with the format and the counts of shape, whose texels
// are zero. It ignores the data.
func NewImage(d *Device, shape weft.Image) (*Image, error) {
	s, err := lent.Shape(&shape)
	if err != nil {
		return nil, err
	}
	fill := (*resident).makeTexture
	if s.Height == 1 && s.Depth == 1 { // any kernel may take it for something else
		fill = (*resident).makeBuffer
	}
	r, err := d.opened().newResident(s.Bytes(), device.Handle{Shape: s}, fill)
	if err != nil {
		return nil, err
	}
	return &Image{r}, nil
}

// makeTexture gives the resident a texture of zeros.
func (r *resident) makeTexture() (err error) {
	kind := vk.ImageType2D
	if r.handle.Shape.Depth > 1 {
		kind = vk.ImageType3D
	}
	if r.texture, err = r.gpu.newTexture(&r.owner.Scope, r.handle.Shape, kind); err != nil {
		return err
	}
	return r.transfer(context.Background(), loan{}, func(s *submission, _ place) error {
		zeros, err := s.reserve(r.size, false)
		if err != nil {
			return err
		}
		s.recorder.ZeroBuffer(zeros.working, zeros.offset, zeros.size)
		s.recorder.Barrier()
		s.recorder.PrepareImage(r.texture.image, r.texture.whole())
		return s.copyTexture(r.texture, r.texture.Levels, place{zeros.working, zeros.offset, r.size}, toImage)
	})
}

func (im *Image) open() *resident {
	if im == nil {
		return nil
	}
	return im.resident
}

// Upload copies the texels of an image that has the same format and counts.
func (im *Image) Upload(ctx context.Context, from *weft.Image) error { return im.copy(ctx, from, true) }

// Download fills the data of an image that has the same format and counts.
func (im *Image) Download(ctx context.Context, to *weft.Image) error { return im.copy(ctx, to, false) }

func (im *Image) copy(ctx context.Context, host *weft.Image, upload bool) error {
	r := im.open()
	texels, err := lent.Texels(host)
	switch {
	case r == nil:
		return errNotMade
	case err != nil:
		return err
	case texels.Shape != r.handle.Shape:
		return fmt.Errorf("the image on the device is %s, and the other is %s", r.handle.Shape, texels.Shape)
	}
	return r.copy(ctx, 0, texels.Data, upload)
}

// BindImage is like [weft.BindImage], for a kernel of the same device.
func BindImage[K weft.Key](key K, im *Image) weft.Arg { return bind(key, im.open()) }

// Close frees the image, once the runs in progress have ended. Closing twice does no harm.
func (im *Image) Close() { im.open().close() }
