// Dead-code removal, by mark and sweep. Effects and terminators are the roots, so
// a cycle of phis that feeds nothing else goes as a whole.
//
// A write to a local is no root: it waits until something else needs the local.
// What only describes values to a debugger keeps nothing alive, so that debug
// information does not keep code.

package opt

import "github.com/weft/weft/internal/ir"

type deadCodeMarker struct {
	*unit
	live    []bool
	stack   []ir.Value
	waiting []ir.Value // by local, its first waiting write; by write, the next one
}

func deadCode(u *unit) change {
	d := deadCodeMarker{unit: u, live: u.work().bools.Make(u.NumValues()), stack: u.work().values.Make(u.NumValues())[:0]}
	d.markRoots()
	d.markOperands()
	return d.sweep()
}

func (d *deadCodeMarker) mark(v ir.Value) {
	if !d.live[v] {
		d.live[v], d.stack = true, append(d.stack, v)
	}
}

func (d *deadCodeMarker) markRoots() {
	for _, info := range d.Blocks() {
		d.mark(info.Term)
		for _, v := range info.Insts {
			switch effects := d.Effects(v); {
			case effects.Removable(), d.cannotFail(v):
			case effects&ir.DebugOnly != 0:
				if d.Target != TargetCPU && !d.onlyDescribes(v) {
					d.mark(v)
				}
			case effects&ir.Volatile != 0 || !d.waitForLocal(v):
				d.mark(v)
			}
		}
	}
}

// waitForLocal reports whether v writes a local, and if so puts it on that local's list.
func (d *deadCodeMarker) waitForLocal(v ir.Value) bool {
	if op := d.Op(v); op != ir.OpStore && op != ir.OpCopyMemory {
		return false
	}
	const longestChain = 64
	root := d.Arg(v, 0)
	for i := 0; i < longestChain && (d.Op(root) == ir.OpAccess || d.Op(root) == ir.OpCopy); i++ {
		root = d.Arg(root, 0)
	}
	if d.Op(root) != ir.OpLocal {
		return false
	}
	if d.waiting == nil {
		d.waiting = d.work().values.Make(d.NumValues())
	}
	d.waiting[v], d.waiting[root] = d.waiting[root], v
	return true
}

func (d *deadCodeMarker) markOperands() {
	for len(d.stack) > 0 {
		v := d.stack[len(d.stack)-1]
		d.stack = d.stack[:len(d.stack)-1]
		for _, arg := range d.Args(v) {
			d.mark(arg)
		}
		if d.waiting != nil && d.waiting[v] != 0 {
			d.mark(d.waiting[v])
		}
	}
}

func (d *deadCodeMarker) sweep() change {
	changed := unchanged
	for _, info := range d.Blocks() {
		for _, list := range [...][]ir.Value{info.Phis, info.Insts} {
			for _, v := range list {
				if d.live[v] {
					continue
				}
				if d.Target == TargetCPU || !d.onlyDescribes(v) {
					d.Remove(v)
					changed = changedValues
				} else if d.forgetDeadOperands(v) {
					changed = changedValues
				}
			}
		}
	}
	if changed != unchanged {
		d.Sweep()
	}
	return changed
}

// forgetDeadOperands makes a description say that a value is gone, or drops it if
// it is about a variable that is gone. It reports whether it changed anything.
func (d *deadCodeMarker) forgetDeadOperands(v ir.Value) (changed bool) {
	for i, arg := range d.Args(v) {
		if d.BlockOf(arg) == 0 || d.live[arg] {
			continue
		}
		t := d.Type(arg)
		if !d.Module.ScalarOf(t).IsScalar() {
			d.Remove(v)
			return true
		}
		d.SetArg(v, i, d.Const(d.Module.Undef(t)))
		changed = true
	}
	return changed
}

// onlyDescribes reports whether v is debug information, as opposed to code or a printf.
func (u *unit) onlyDescribes(v ir.Value) bool {
	if u.Op(v) != ir.OpForeign {
		return false
	}
	f := u.Module.Foreign(u.Imm(v))
	return f.Effects&ir.DebugOnly != 0 && isDebugSet(f.Set)
}
