package cpu_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

const header = `buffer @a: u32
buffer @b: u32
buffer @c: u32
global @id: ptr<Input, vec3<u32>> [BuiltIn GlobalInvocationId]
global @shared: ptr<Workgroup, array<u32, 64>>
entry @main [LocalSize %d 1 1]
func @main() {
start:
%%id = load @id
%%x = extract %%id, 0
%%a = access @a, 0, %%x
%%b = access @b, 0, %%x
%%c = access @c, 0, %%x
%s
}`

// kernelText has three buffers, and pointers to the invocation's word of each.
func kernelText(size int, body string) string { return fmt.Sprintf(header, size, body) }

// TestEachAtomic counts on both devices taking the invocations of one thread in order.
func TestEachAtomic(t *testing.T) {
	needBackEnd(t)
	random := rand.New(rand.NewPCG(1, 2))
	words := func() []byte {
		list := make([]uint32, 120) // some invocations are out of bounds
		for i := range list {
			list[i] = []uint32{0, 5, 1 << 31, 1<<32 - 2, random.Uint32()}[random.IntN(5)]
		}
		return bytesOf(list...)
	}
	for op := range ir.NumOps {
		if !op.IsAtomic() {
			continue
		}
		operands := map[ir.Op]string{ir.OpAtomicLoad: "", ir.OpAtomicCompareExchange: ", 0u, %v, %w"}
		rest, special := operands[op]
		if !special {
			rest = ", %v"
		}
		atomic := fmt.Sprintf("%s %%p, 1u, 0u%s", op, rest)
		uses := []string{atomic}
		if op != ir.OpAtomicStore {
			uses = []string{"%r = " + atomic, "%r = " + atomic + "\nstore %c, %r"}
		}
		for i, use := range uses {
			for j, body := range []string{
				"%p = copy %a\nUSE\nreturn",
				"%p = access @a, 0, 3\nUSE\nreturn",
				"%p = access @a, 0, 120\nUSE\nreturn",
				"%p = access @a, 0, 3\n%some = ine %v, 5u\njump if\nif: selection merge done\nbranch %some, then, done\nthen:\nUSE\njump done\ndone:\nreturn",
				"%i = and %x, 63u\n%p = access @shared, %i\n%old = load %a\nstore %p, %old\nUSE\n%new = load %p\nstore %a, %new\nreturn",
			} {
				text := kernelText(64, "%v = load %b\n%w = load %c\n"+strings.Replace(body, "USE", use, 1))
				d := dispatchOf(2, words(), words(), words())
				if err := compareAll(text, trial{variants[(int(op)+2*i+j)%len(variants)], []launch.Dispatch{*d}}); err != nil {
					t.Errorf("%v in\n%s", err, text)
				}
			}
		}
	}
}

// TestContendedAtomics has all invocations of all threads draw tickets from one word.
func TestContendedAtomics(t *testing.T) {
	const invocations = 50_000
	for name, draw := range map[string]string{
		"add":      "%ticket = atomicadd %first, 1u, 0u, 1u",
		"exchange": "%mine = iadd %x, 1u\n%ticket = atomicexchange %first, 1u, 0u, %mine",
		"compare and exchange": `jump head
head: loop merge done continue head
%ticket = atomicload %first, 1u, 0u
%next = iadd %ticket, 1u
%seen = atomiccompareexchange %first, 1u, 0u, 0u, %next, %ticket
%won = ieq %seen, %ticket
branch %won, done, head
done:`,
	} {
		kernel := mustCompile(t, kernelText(50, "%first = access @a, 0, 0\n"+draw+"\nstore %b, %ticket\nreturn"), cpu.Options{Check: true})
		d := dispatchOf(invocations/50, bytesOf(0), make([]byte, 4*invocations))
		d.Threads = 4
		got, err := runGuarded(kernel, *d, true)
		if err != nil {
			t.Fatal(err)
		}
		tickets := []uint32{wordAt(got[0], 0)}
		for i := range invocations {
			tickets = append(tickets, wordAt(got[1], i))
		}
		slices.Sort(tickets)
		if len(slices.Compact(tickets)) != invocations+1 || tickets[invocations] != invocations {
			t.Errorf("%s: some ticket was drawn twice", name)
		}
	}
}
