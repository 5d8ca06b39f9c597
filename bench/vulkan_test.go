package bench

import (
	"math"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/vulkantest"
)

func TestKernelsOnVulkan(t *testing.T) {
	gpu := vulkantest.Open(t)
	forEachKernel(t, func(t *testing.T, j smallJob) {
		// Neither a Go kernel nor a GPU's shader may run off the end of its buffers.
		switch s := newSource(); j.name {
		case "scan":
			j.buffers = []words{s.uints(3*256, 0, 1000), s.uints(3*256, 0, 1000)}
		case "histogram":
			j.buffers[0] = s.uints(2*16*256, 0, math.MaxUint32)
		}
		onCPU := j.run(t, compile(t, j.name, weft.Options{}), 1)
		j.reference = func(_ words, buffers []words) { copy(buffers, onCPU) }
		j.wantNearReference(t, "the shader", j.run(t, compile(t, j.name, weft.Options{Device: gpu}), 1))

		buffers := j.copyOfBuffers()
		if err := goTwins[j.name](t.Context(), j.job, buffers).launcher(weft.Options{Device: gpu}, 1)(); err != nil {
			t.Fatal(err)
		}
		j.wantNearReference(t, "its Go twin", buffers)
	})
}
