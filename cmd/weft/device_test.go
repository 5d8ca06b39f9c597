package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/vulkantest"
)

func TestVulkan(t *testing.T) {
	info := vulkantest.Open(t).Info()
	device := fmt.Sprint("vulkan:", info.Index)
	inScratch(t)
	for _, name := range []string{"vulkan", device, "vulkan:" + string(info.Kind)} {
		succeed(t, "run"+saxpy+" --save 1=out.bin --device "+name)
		wantFile(t, "out.bin", floats(12, 24, 36))
	}
	succeed(t, "check saxpy.spv --device "+device)
	fail(t, "run"+saxpy+" --device vulkan:absent", exitFailed, info.Name)
	fail(t, "run"+saxpy+" --device cpu:0", exitUsage, "cpu, interp or vulkan")

	var times struct {
		Min    float64 `json:"min_ms"`
		Device string
	}
	out := succeed(t, "bench"+saxpy+" --repeat 3 --json --save 1=bench.bin --device "+device)
	if err := json.Unmarshal([]byte(out), &times); err != nil || times.Min <= 0 || times.Device != "vulkan" {
		t.Errorf("bench printed %s", out)
	}
	wantFile(t, "bench.bin", floats(12, 24, 36))

	if list := succeed(t, "devices"); !strings.Contains(list, device+"  "+info.Name) {
		t.Errorf("the devices are\n%s", list)
	}
	t.Setenv("VK_DRIVER_FILES", filepath.Join(t.TempDir(), "absent.json"))
	fail(t, "run"+saxpy+" --device vulkan", exitFailed, "no driver is installed")
	if status, list, why := command(t.Context(), "devices"); status != exitOK || strings.Count(list, "\n") != 2 || !strings.Contains(why, "no driver") {
		t.Errorf("without a driver: status %d, %q and %q", status, list, why)
	}
}
