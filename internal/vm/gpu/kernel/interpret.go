package kernel

// The interpreter. It takes instructions in their stored form, after the host has linked them:
//
//   - the index of an attribute is its first column, that of a parameter its first word in the row,
//     that of a built-in is as below, and that of a curve is its place among the curves;
//   - every source that is not in the slots is flagged as a literal, so that none is read from there;
//   - a source of one lane has it in every lane.
//
// The lanes of an instruction are a loop, so each op is there once and the kernel stays small.

import (
	"math"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
)

// The linked indices of the built-ins. The last two start runs of words.
const (
	DeltaTimeIndex = 0
	AgeIndex       = 1
	BirthIndex     = 2
	RowIndex       = BirthIndex + vm.BirthWords
)

// A curve is the number of its keys, and then the words of each.
const (
	KeyTime   = 0
	KeyValues = 1
	KeySlopes = KeyValues + vm.MaxLanes
	KeyWords  = KeySlopes + vm.MaxLanes
)

// machine is all that the code of one particle can reach, but for its slots.
type machine struct {
	pool           *Pool
	own, unborn    record
	rows           []float32
	row, key       uint32
	deltaTime, age float32
	spawning       bool
	killed         bool
}

// Interpret runs spawn or update on each particle, and marks those that it kills.
//
//weft:kernel size=64
func Interpret(t lane.Thread, pass Pass, pools []Pool, deaths []Deaths, memory []uint32, rows []float32, population []int32) {
	pool, number := pass.locate(t, pools)
	p := &pools[pool]
	first, count := p.span(pass.Work, &deaths[pool])
	if number >= count {
		return
	}
	m := machine{
		pool: p, own: p.record(memory, first+number), unborn: p.record(memory, number),
		rows: rows, deltaTime: pass.DeltaTime, spawning: pass.Work == Newborn,
	}
	if m.spawning {
		*m.own.word(IDColumn), *m.own.word(RowColumn) = *m.unborn.word(UnbornIDColumn), *m.unborn.word(UnbornRowColumn)
		for column := uint32(AttributesColumn); column < p.Columns; column++ {
			m.own.set(column, 0)
		}
	} else {
		m.age = m.own.get(AgeColumn) + pass.DeltaTime
	}
	m.own.set(AgeColumn, m.age)
	m.row, m.key = *m.own.word(RowColumn), vm.ParticleKey(p.Keys[pass.Work], *m.own.word(IDColumn))

	var slots [vm.MaxSlots]float32
	code := p.Code[pass.Work]
	for at, end := p.Base+code.From, p.Base+code.To; at < end; at += 4 {
		m.execute(&slots, instruction{memory[at], memory[at+1], memory[at+2], memory[at+3]})
	}
	if m.killed {
		lane.AtomicOr(&memory[p.Base+p.Marks+number/32], 1<<(number%32))
		if m.row < p.RowCount {
			lane.AtomicAdd(&population[p.Population+m.row], -1)
		}
	}
}

type instruction struct{ head, a, b, c uint32 }

func (in instruction) op() vm.Op     { return vm.Op(in.head) }
func (in instruction) width() uint32 { return in.head>>vm.WidthShift&3 + 1 }

func index(source uint32) uint32      { return source & (1<<vm.SwizzleShift - 1) }
func swizzle(source, i uint32) uint32 { return source >> (vm.SwizzleShift + 2*i) & 3 }

// read returns lane i of source n, which is the word given.
func (in instruction) read(slots *[vm.MaxSlots]float32, n, source, i uint32) float32 {
	if in.head>>(vm.LiteralShift+n)&1 != 0 {
		return math.Float32frombits(source)
	}
	return slots[(index(source)+swizzle(source, i))%vm.MaxSlots]
}

func (m *machine) execute(slots *[vm.MaxSlots]float32, in instruction) {
	op, width := in.op(), in.width()
	var lanes lane.Vec4 // a queue, so that no variable is indexed: the last lane so far is X
	var key uint32
	for i := range width {
		a, b, c := in.read(slots, 0, in.a, i), in.read(slots, 1, in.b, i), in.read(slots, 2, in.c, i)
		at := index(in.a) + swizzle(in.a, i)
		switch op {
		case vm.OpConstant:
			a = m.float(m.pool.Constants + at)
		case vm.OpBuiltIn:
			a = m.builtIn(at)
		case vm.OpParameter:
			a = m.rowWord(at)
		case vm.OpLoad:
			a = m.own.get(at)
		case vm.OpRandom:
			a = vm.Draw(m.key, at)
		case vm.OpCurve:
			if i == 0 {
				key = m.findKey(m.pool.Curves+index(in.a), b)
			}
			a = m.sample(key, swizzle(in.a, i), b)
		case vm.OpStore:
			m.own.set(at, b)
		case vm.OpKill:
			m.killed = m.killed || a != 0
		default:
			a = Compute(op, a, b, c, lanes.X, i == 0)
		}
		lanes = lane.V4(a, lanes.X, lanes.Y, lanes.Z)
	}
	switch op {
	case vm.OpStore, vm.OpKill:
		width = 0
	case vm.OpNoise:
		lanes.X, width = noise(lanes, width), 1
	case vm.OpLength:
		lanes.X, width = lane.Sqrt(lanes.X), 1
	case vm.OpDot, vm.OpSum, vm.OpLeast, vm.OpGreatest, vm.OpAny, vm.OpAll:
		width = 1
	}
	for ; width > 0; width-- {
		slots[(in.head>>vm.DestShift+width-1)%vm.MaxSlots] = lanes.X
		lanes = lane.V4(lanes.Y, lanes.Z, lanes.W, 0)
	}
}

func (m *machine) word(at uint32) uint32   { return m.own.memory[m.pool.Base+at] }
func (m *machine) float(at uint32) float32 { return math.Float32frombits(m.word(at)) }

func (m *machine) rowWord(word uint32) float32 {
	if p := m.pool; m.row < p.RowCount {
		return m.rows[p.Rows+m.row*p.RowWords+word]
	}
	return 0
}

func (m *machine) builtIn(at uint32) float32 {
	switch {
	case at == DeltaTimeIndex:
		return m.deltaTime
	case at == AgeIndex:
		return m.age
	case at >= RowIndex:
		return m.rowWord(at - RowIndex)
	case m.spawning:
		return m.unborn.get(BirthColumn + at - BirthIndex)
	}
	return 0
}

// findKey returns the place of the last key of a curve that is not after a time, or else of the first.
func (m *machine) findKey(curve uint32, time float32) uint32 {
	key := uint32(0)
	if first := m.float(curve + 1 + KeyTime); !(first < time) {
		time = first
	}
	for end := m.word(curve); end-key > 1; {
		if middle := (key + end) / 2; m.float(curve+1+middle*KeyWords+KeyTime) <= time {
			key = middle
		} else {
			end = middle
		}
	}
	return curve + 1 + key*KeyWords
}

func (m *machine) sample(key, i uint32, time float32) float32 {
	value, slope, since := m.float(key+KeyValues+i), m.float(key+KeySlopes+i), time-m.float(key+KeyTime)
	if slope != 0 && since > 0 { // the last key has no slope, and the time may be infinite
		value += float32(since * slope)
	}
	return value
}

// noise takes its coordinates from the queue of lanes.
func noise(lanes lane.Vec4, width uint32) float32 {
	switch width {
	case 1:
		return lane.Noise1(lanes.X)
	case 2:
		return lane.Noise2(lane.V2(lanes.Y, lanes.X))
	}
	return lane.Noise3(lane.V3(lanes.Z, lanes.Y, lanes.X))
}
