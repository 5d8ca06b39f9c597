package cpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/launch"
)

// TestCheckBounds reports the access that the interpreter reports, or none.
func TestCheckBounds(t *testing.T) {
	needBackEnd(t)
	const here = ` [at "k.comp" 3]`
	places := map[string]string{
		"buffer":   "%p = access @a, 0, %i",
		"shared":   "%p = access @shared, %i",
		"local":    "%t: ptr<Function, array<u32, 64>> = local\n%j = and %x, 7u\n%q = access %t, %j\nstore %q, 3u\n%p = access %t, %i",
		"signed":   "%s: i32 = bitcast %i\n%p = access @a, 0, %s",
		"constant": "%p = access @a, 0, 64",
	}
	indices := []string{"copy %x", "isub %x, 1u", "imul %x, 2u", "load %b", "lshr %x, 3u", "umin %x, 63u", "copy 64u"}
	uses := []string{"%v = load %p" + here + "\nstore %c, %v", "%v = atomicor %p, 1u, 0u, 0u" + here + "\nstore %c, %v"}
	turn := 0
	for name, place := range places {
		for _, index := range indices {
			for _, use := range uses {
				if name == "local" && strings.Contains(use, "atomic") {
					continue
				}
				turn++
				options := variants[turn%len(variants)]
				options.CheckBounds = true
				var runs []launch.Dispatch
				for _, bytes := range []int{0, 256, 258, 1024} {
					runs = append(runs, *dispatchOf(2, make([]byte, bytes), bytesOf(append(make([]uint32, 78), 63, 70)...), make([]byte, 320)))
				}
				text := kernelText(40, fmt.Sprintf("%%i = %s\n%s\n%s\nreturn", index, place, use))
				if err := compareAll(text, trial{options, runs}); err != nil {
					t.Errorf("%s at %s: %v", name, index, err)
				}
			}
		}
	}
}

// TestFaultEndsEndlessLoop has an invocation that its panic would have stopped.
func TestFaultEndsEndlessLoop(t *testing.T) {
	for _, options := range variants[:2] {
		kernel := mustCompile(t, kernelText(40, `%ok = ine %x, 37u
jump head
head: loop merge done continue head
check %ok, %x, 0u, 7 [at "k.go" 5]
`+increment+`branch %ok, done, head
done:
return`), options)
		const want = "k.go:5: the kernel panicked, in invocation (37, 0, 0)"
		if _, err := runGuarded(kernel, *dispatchOf(3, make([]byte, 480)), true); fmt.Sprint(err) != want {
			t.Errorf("the error is %v", err)
		}
	}
}

// TestFaultBesideLock has an invocation above the lowest fault hold a lock, for long, that the lowest one waits for.
func TestFaultBesideLock(t *testing.T) {
	needBackEnd(t)
	text := kernelText(8, `%lock = access @a, 0, 0
%early = ine %x, 300u
check %early, %x, 0u, 7 [at "k.go" 1]
jump head
head: loop merge done continue retry
%held = atomiccompareexchange %lock, 1u, 0x48u, 0x42u, 1u, 0u
%mine = ieq %held, 0u
branch %mine, done, retry
retry:
jump head
done:
%inside = ult %x, 200u
check %inside, %x, 0u, 7 [at "k.go" 2]
jump wait
wait: loop merge release continue wait
%i = phi done: 0u, wait: %next
store %c, %i
%next = iadd %i, 1u
%more = ult %next, %x
branch %more, wait, release
release:
%old = atomicexchange %lock, 1u, 0x44u, 0u
%late = ine %x, 150u
check %late, %x, 0u, 7 [at "k.go" 3]
return`)
	d := dispatchOf(64, make([]byte, 4), nil, make([]byte, 2048))
	d.Threads = 2
	for _, options := range variants[:4] {
		if err := compareAll(text, trial{options, []launch.Dispatch{*d}}); err != nil {
			t.Error(err)
		}
	}
}
