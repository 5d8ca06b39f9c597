package gpu

// The one buffer. A new region goes at its end. When there is no room there, the regions that are
// left move close together into a new buffer, so what was freed is never lost to fragments.

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/device"
)

const (
	wordBytes = 4
	// alignment is in words. It is the most that a device may ask of where a binding starts.
	alignment = 64
)

func aligned(words uint64) uint64 { return (words + alignment - 1) / alignment * alignment }

// region is words of the arena. Its base may change whenever another is allocated.
type region struct{ base, words uint64 }

type arena struct {
	store     device.Store
	public    interface{ Len() int }
	regions   []*region
	end, size uint64 // in words; from the end on, all are still zero
}

// allocate returns words that are zero.
func (a *arena) allocate(keeper device.Keeper, words uint64) (*region, error) {
	if words = aligned(words); a.end+words > a.size {
		if err := a.repack(keeper, words); err != nil {
			return nil, err
		}
	}
	r := &region{a.end, words}
	a.regions, a.end = append(a.regions, r), a.end+words
	return r, nil
}

func (a *arena) free(r *region) {
	a.regions = slices.DeleteFunc(a.regions, func(other *region) bool { return other == r })
}

// repack makes room for some more words. If it fails, all is as it was.
func (a *arena) repack(keeper device.Keeper, more uint64) error {
	var used uint64
	moves := make([]device.Move, len(a.regions))
	for i, r := range a.regions {
		moves[i] = device.Move{From: r.base * wordBytes, To: used * wordBytes, Bytes: r.words * wordBytes}
		used += r.words
	}
	need, most := used+more, keeper.MaxStoreBytes()/wordBytes
	if need > most {
		return device.Refuse(fmt.Errorf("the system's pools would take %d MiB, and the device allows %d in a buffer: lower a capacity, or use a second system",
			(need*wordBytes+1<<20-1)>>20, most*wordBytes>>20))
	}
	size := min(need+used/2, most)
	store, err := keeper.NewStore(size * wordBytes)
	if err != nil {
		return err
	}
	if used > 0 {
		if err := store.Take(context.Background(), a.store, moves); err != nil {
			store.Close()
			return err
		}
	}
	a.close()
	for i, r := range a.regions {
		r.base = moves[i].To / wordBytes
	}
	a.store, a.public, a.end, a.size = store, store.Public(), used, size
	return nil
}

func (a *arena) close() {
	if a.store != nil {
		a.store.Close()
	}
}
