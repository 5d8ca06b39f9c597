package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
)

// listedJob is an entry of jobs.json.
type listedJob struct {
	Groups        []int
	Push, Buffers []string
}

func fullJobs(b *testing.B) map[string]listedJob {
	text, err := os.ReadFile("kernels/jobs.json")
	if err != nil {
		b.Fatal(err)
	}
	var jobs map[string]listedJob
	if err := json.Unmarshal(text, &jobs); err != nil {
		b.Fatal(err)
	}
	return jobs
}

func forEachFullJob(b *testing.B, measure func(b *testing.B, name string, listed listedJob)) {
	jobs := fullJobs(b)
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		b.Run(name, func(b *testing.B) { measure(b, name, jobs[name]) })
	}
}

func (l listedJob) job(b *testing.B) job {
	j, s := job{groups: l.Groups}, newSource()
	scan := func(text string, into ...any) {
		if _, err := fmt.Sscan(strings.ReplaceAll(text, ":", " "), into...); err != nil {
			b.Fatalf("%s: %v", text, err)
		}
	}
	var kind string
	var count int
	var low, high float64
	for _, text := range l.Push {
		if scan(text, &kind, &low); kind == "f32" {
			j.push = append(j.push, floatWord(low))
		} else {
			j.push = append(j.push, uint32(int64(low)))
		}
	}
	for _, text := range l.Buffers {
		if scan(text, &kind, &count); kind == "zero" {
			j.buffers = append(j.buffers, make(words, count/4))
		} else if scan(text, &kind, &count, &low, &high); kind == "f32" {
			j.buffers = append(j.buffers, s.floats(count, low, high))
		} else {
			j.buffers = append(j.buffers, s.uints(count, uint64(low), uint64(high)))
		}
	}
	return j
}

// BenchmarkRun runs each full-size job with fast math, on as many threads as -cpu says.
func BenchmarkRun(b *testing.B) {
	forEachFullJob(b, func(b *testing.B, name string, listed listedJob) {
		j, k := listed.job(b), compile(b, name, weft.Options{Math: weft.Fast})
		buffers := j.copyOfBuffers()
		args := j.args(buffers)
		for b.Loop() {
			b.StopTimer()
			for i := range buffers {
				copy(buffers[i], j.buffers[i])
			}
			b.StartTimer()
			if err := k.Run(b.Context(), weft.Launch{Groups: j.groups}, args...); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkCompile goes from SPIR-V to machine code.
func BenchmarkCompile(b *testing.B) {
	forEachFullJob(b, func(b *testing.B, name string, _ listedJob) {
		binary := binaryOf(b, name)
		b.ReportAllocs()
		for b.Loop() {
			m, err := weft.Load(binary)
			if err != nil {
				b.Fatal(err)
			}
			k, err := m.Compile(weft.Options{Math: weft.Fast})
			if err != nil {
				b.Fatal(err)
			}
			k.Close()
		}
	})
}
