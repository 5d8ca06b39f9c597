package kernel

// Removing the dead. The CPU fills each hole, from the first on, with the last particle that is
// alive. Once the dead before each particle are counted, every such move can be found by itself.

import (
	"math/bits"

	"github.com/weft/weft/lane"
)

// Count turns the marks of a pool into its ranks, and clears them. Each workgroup has one pool.
//
//weft:kernel size=64
func Count(t lane.Thread, pass Pass, pools []Pool, deaths []Deaths, memory []uint32, sums *lane.Shared[[GroupSize]uint32]) {
	pool := pass.group(t)
	if pool >= uint32(len(pools)) {
		return
	}
	p, me := &pools[pool], uint32(t.Index)
	_, count := p.span(pass.Work, &deaths[pool])
	words := (count + 31) / 32
	share := (words + GroupSize - 1) / GroupSize
	from, to := me*share, min((me+1)*share, words)
	marks, ranks := p.Base+p.Marks, p.Base+p.Ranks

	var own, before uint32
	for word := from; word < to; word++ {
		own += uint32(bits.OnesCount32(memory[marks+word]))
	}
	sums.Value[me] = own
	t.Barrier()
	for other := range me {
		before += sums.Value[other]
	}
	for word := from; word < to; word++ {
		marked := memory[marks+word]
		memory[marks+word], memory[ranks+2*word], memory[ranks+2*word+1] = 0, marked, before
		before += uint32(bits.OnesCount32(marked))
	}
	if me == GroupSize-1 {
		deaths[pool][pass.Work] = before
	}
}

// toll tells who died among the particles that a function ran on.
type toll struct {
	memory                    []uint32
	ranks, first, count, dead uint32
}

func (p *Pool) toll(memory []uint32, work Work, deaths *Deaths) toll {
	first, count := p.span(work, deaths)
	return toll{memory, p.Base + p.Ranks, first, count, deaths[work]}
}

func (l toll) marks(word uint32) uint32  { return l.memory[l.ranks+2*word] }
func (l toll) before(word uint32) uint32 { return l.memory[l.ranks+2*word+1] }

func (l toll) isDead(particle uint32) bool { return l.marks(particle/32)>>(particle%32)&1 != 0 }

// survivorsAfter counts those that come after one that is alive.
func (l toll) survivorsAfter(particle uint32) uint32 {
	deadBefore := l.before(particle/32) + uint32(bits.OnesCount32(l.marks(particle/32)&(1<<(particle%32)-1)))
	return l.count - 1 - particle - (l.dead - deadBefore)
}

// hole returns the dead particle that has so many dead before it.
func (l toll) hole(rank uint32) uint32 {
	word := uint32(0)
	for end := (l.count + 31) / 32; end-word > 1; {
		if middle := (word + end) / 2; l.before(middle) <= rank {
			word = middle
		} else {
			end = middle
		}
	}
	marked := l.marks(word)
	for range rank - l.before(word) {
		marked &= marked - 1
	}
	return 32*word + uint32(bits.TrailingZeros32(marked))
}

// buried returns the dead particle that the CPU comes upon after so many others. It takes one
// step back from the end for each: a dead one there is next, and a live one sends it to the next hole.
func (l toll) buried(others uint32) uint32 {
	rank := uint32(0)
	if others > 0 {
		last := l.count - others
		if l.isDead(last) {
			return last
		}
		rank = l.survivorsAfter(last) + 1
	}
	return l.hole(rank)
}

// Fill moves the survivors that lie past the new end of a pool into the holes.
//
//weft:kernel size=64
func Fill(t lane.Thread, pass Pass, pools []Pool, deaths []Deaths, memory []uint32) {
	pool, number := pass.locate(t, pools)
	p := &pools[pool]
	l := p.toll(memory, pass.Work, &deaths[pool])
	last := l.count - 1 - number
	if number >= l.dead || l.isDead(last) {
		return
	}
	from, to := p.record(memory, l.first+last), p.record(memory, l.first+l.hole(l.survivorsAfter(last)))
	for column := uint32(IDColumn); column < p.Columns; column++ {
		*to.word(column) = *from.word(column)
	}
}
