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
