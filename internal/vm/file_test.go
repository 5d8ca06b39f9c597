package vm_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/compile"
	"github.com/weft/weft/internal/vm/portable"
	"github.com/weft/weft/internal/vm/vmtest"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// frozen has every op and every built-in. Neither it nor its listing may ever change.
func frozen() []byte { return must(os.ReadFile("testdata/version1.wfx")) }

// seal gives a file the length and the checksum that fit it.
func seal(file []byte) []byte {
	if file = slices.Clone(file); len(file) >= 20 {
		binary.LittleEndian.PutUint32(file[16:], uint32(len(file)))
		binary.LittleEndian.PutUint32(file[8:], crc32.ChecksumIEEE(file[12:]))
	}
	return file
}

func TestVersion1KeepsItsMeaning(t *testing.T) {
	programs := must(vm.Decode(frozen()))
	listed := must(vm.Assemble("version1.txt", must(os.ReadFile("testdata/version1.txt"))))
	if !bytes.Equal(must(vm.Encode(listed)), frozen()) {
		t.Error("the listing no longer makes the file")
	}
	p := programs[0]
	for name, e := range vmtest.Executors(t, p) {
		job := &vm.Job{To: 2, Age: make([]float32, 2), ID: []uint32{0, 77}, Killed: make([]uint8, 2), DeltaTime: 0.25, Seed: 5, Step: 9}
		for i := range p.RowWords() {
			job.Rows = append(job.Rows, float32(i)/8)
		}
		for i := range job.Birth {
			job.Birth[i] = []float32{float32(i), -float32(i) / 4}
		}
		for range p.NumColumns() {
			job.Columns = append(job.Columns, make([]float32, 2))
		}
		runner := e.NewRunner()
		runner.Run(vm.Spawn, job)
		runner.Run(vm.Update, job)
		const want = "[[0.7252393 0.349656] [0.4553442 0.893173] [0.23499298 0.48587084] [0.7283745 0.4769466] " +
			"[24.766953 24.09637] [14.828671 23.983908] [9.61855 13.054363] [25.829548 15.210726] [0.13592932 -0.10699522]] [0 1]"
		if got := fmt.Sprintf("%v %d", job.Columns, job.Killed); got != want {
			t.Errorf("%s gives\n%s, want\n%s", name, got, want)
		}
	}
}

func TestFilesAndListingsGoRound(t *testing.T) {
	for seed := range uint64(100) {
		g := vmtest.New(seed)
		programs := []*vm.Program{g.Program(30), g.Program(5)}
		programs[1].Name, programs[1].Attributes[0].Name = "second", "tail.x"
		programs[1].Settings = []string{"look  a; b", "größe 1"}
		checkRoundTrips(t, programs)
	}
}

func checkRoundTrips(t *testing.T, programs []*vm.Program) {
	t.Helper()
	file := must(vm.Encode(programs))
	listing := vm.Disassemble(must(vm.Decode(file)))
	if again := must(vm.Encode(must(vm.Assemble("listing", listing)))); !bytes.Equal(file, again) {
		t.Fatalf("the file changes on its way through\n%s", listing)
	}
}

func TestDamageIsRefused(t *testing.T) {
	file := frozen()
	for at := range file {
		want := vm.ErrDamaged
		if at < 8 {
			want = vm.ErrNotEffect
		}
		flipped := slices.Clone(file)
		flipped[at] ^= 1 << (at % 8)
		for kind, damaged := range map[string][]byte{"a flipped bit": flipped, "the end": file[:at], "a sealed end": seal(file[:at])} {
			if _, err := vm.Decode(damaged); !errors.Is(err, want) {
				t.Fatalf("%s at byte %d: %v, want %v", kind, at, err, want)
			}
		}
	}
	if _, err := vm.Decode(seal(append(file, 0, 0, 0, 0))); !errors.Is(err, vm.ErrDamaged) {
		t.Errorf("bytes after the end: %v", err)
	}
}

func TestNewerFileIsRefused(t *testing.T) {
	file := frozen()
	file[12] = vm.Version + 1
	if _, err := vm.Decode(seal(file)); !errors.Is(err, vm.ErrNewer) || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}

// exercise does all that can be done with programs that were accepted. Go's bounds checks are the guard.
func exercise(t *testing.T, programs []*vm.Program) {
	t.Helper()
	checkRoundTrips(t, programs)
	for _, p := range programs {
		start := vmtest.Result{Declarations: &p.Declarations, Job: vmtest.New(0).Job(&p.Declarations, 3, true)}
		for _, variant := range []*vm.Program{p, must(compile.Optimize(p, compile.Options{}))} {
			for f := range vm.NumFunctions {
				want := vmtest.Run(&plain{Program: p}, &p.Declarations, f, start)
				if err := vmtest.Differ(want, vmtest.Run(must(portable.New(variant)), &variant.Declarations, f, start), vmtest.Same); err != nil {
					t.Fatalf("%v\n%s", err, vm.Disassemble([]*vm.Program{p, variant}))
				}
			}
		}
	}
}

func tryFile(t *testing.T, file []byte) (accepted bool) {
	t.Helper()
	file = seal(file)
	programs, err := vm.Decode(file)
	if err != nil {
		return false
	}
	if !bytes.Equal(must(vm.Encode(programs)), file) {
		t.Fatal("two files hold the same programs")
	}
	exercise(t, programs)
	return true
}

func TestSealedDamageIsRefusedOrHarmless(t *testing.T) {
	accepted := 0
	for seed := range uint64(1500) {
		g := vmtest.New(seed)
		file := must(vm.Encode([]*vm.Program{g.Program(10)}))
		file[g.IntN(len(file))] = byte(g.Uint32() >> (24 + g.IntN(8)))
		if tryFile(t, file) {
			accepted++
		}
	}
	if accepted < 100 || accepted > 1400 {
		t.Errorf("%d of 1500 files were accepted, so one side is hardly tested", accepted)
	}
}

// exerciseMachineCode is too slow for the tests that try thousands of files.
func exerciseMachineCode(t *testing.T, programs []*vm.Program) {
	t.Helper()
	for _, p := range programs {
		start := vmtest.Result{Declarations: &p.Declarations, Job: vmtest.New(0).Job(&p.Declarations, 3, true)}
		for name, executor := range vmtest.Executors(t, p) {
			for f := range vm.NumFunctions {
				want := vmtest.Run(&plain{Program: p}, &p.Declarations, f, start)
				if err := vmtest.Differ(want, vmtest.Run(executor, &p.Declarations, f, start), vmtest.Same); err != nil {
					t.Fatalf("%s: %v", name, err)
				}
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(frozen())
	f.Add(must(vm.Encode([]*vm.Program{vmtest.New(0).Program(10)})))
	f.Fuzz(func(t *testing.T, file []byte) {
		if tryFile(t, file) {
			exerciseMachineCode(t, must(vm.Decode(seal(file))))
		}
	})
}

func FuzzAssemble(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/version1.txt")))
	f.Add([]byte(branchy))
	f.Fuzz(func(t *testing.T, listing []byte) {
		if programs, err := vm.Assemble("listing", listing); err == nil {
			exercise(t, programs)
			exerciseMachineCode(t, programs)
		}
	})
}

func TestBadListings(t *testing.T) {
	const head = "effect e\nattribute a 2\nparameter p 1\nconstants 1 2\nupdate:\n"
	for listing, want := range map[string]string{
		"":                                       "there are 0 effects",
		"attribute a 1":                          "in:1: an effect starts with",
		"effect e\neffect e":                     "two effects are named e",
		"effect e\nattribute a 5":                "in:2: expected 1 to 4 lanes",
		"effect e\nattribute a 1\nattribute a 1": "declared twice",
		"effect e\nattribute a,b 1":              "is not 1 to 128 bytes of letters",
		"effect e\nparameter p 1e99":             `in:2: "1e99" is not a float32`,
		"effect e\nkey 0 1":                      "in:2: a key must follow a curve",
		"effect e\ncurve c 1":                    "it has 0 keys",
		"effect e\ncurve c 1\nkey 1 0\nkey 0 0":  "key 1 is earlier",
		"effect e\ncurve c 1\nkey 0 inf":         "is not finite",
		"effect e\nmove r0, 1":                   "instructions follow 'spawn:'",
		head + "update:":                         "in:6: the effect already has",
		head + "jump r0":                         `in:6: there is no instruction "jump"`,
		head + "add r0, r1":                      "in:6: add takes 3 operands",
		head + "move.2 r255, 0":                  "in:6: move writes slot 256",
		head + "move r0, r255.y":                 "there is no slot 256",
		head + "move.2 r0, r1.x":                 "must be 2 of the letters",
		head + "constant.2 r0, c1":               "there is no constant 2",
		head + "random r0, d65535.y":             "there is no draw 65536",
		head + "load.3 r0, a":                    "the attribute a has only 2 lanes",
		head + "store a.z, 1":                    "the attribute a has only 2 lanes",
		head + "store.2 a.xx, 1":                 "writes one lane twice",
		head + "parameter r0, q":                 `there is no parameter named "q"`,
		head + "builtin r0, dt.y":                "the built-in dt has only 1 lanes",
		head + "noise.4 r0, r0":                  "may have 1 to 3",
		head + strings.Repeat("halt\n", 4097):    "in:4102: there are 4097 instructions",
	} {
		if _, err := vm.Assemble("in", []byte(listing)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", listing, err, want)
		}
	}
}

func TestManualNamesEveryOp(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/bytecode.md")))
	for op := range vm.NumOps {
		if entry := fmt.Sprintf("%d `%s`", op, op); !strings.Contains(manual, " "+entry) {
			t.Errorf("the manual lacks %s", entry)
		}
	}
}
