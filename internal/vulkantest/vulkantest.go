// Package vulkantest opens a Vulkan device for a test, under Khronos's validation layer.
//
// The device is lavapipe, or the one that the environment variable WEFT_VULKAN selects
// as [vulkan.Options.Select] does. The driver and the layer that CI installs come before the system's.
package vulkantest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/weft/weft/internal/outfile"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/vulkan"
)

// Open returns a device that is closed when the test ends. The test then fails if the
// layer has had anything to say. Without the device or the layer it ends as [testenv.Missing] says.
func Open(t testing.TB) *vulkan.Device {
	t.Helper()
	return OpenWith(t, vulkan.Options{})
}

// OpenWith is like [Open], with other options where they are set.
func OpenWith(t testing.TB, options vulkan.Options) *vulkan.Device {
	t.Helper()
	var mu sync.Mutex
	var messages []string
	if options.Validate == nil {
		options.Validate = func(message string) {
			mu.Lock()
			defer mu.Unlock()
			messages = append(messages, message)
		}
	}
	options.Select = cmp.Or(options.Select, Selector())
	d, err := vulkan.Open(options)
	if errors.Is(err, vulkan.ErrUnavailable) || errors.Is(err, errors.ErrUnsupported) {
		testenv.Missing(t, err.Error()+": install lavapipe and Khronos's validation layer")
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		d.Close()
		mu.Lock()
		defer mu.Unlock()
		for _, message := range messages[:min(len(messages), 5)] {
			t.Errorf("the validation layer says: %s", message)
		}
	})
	return d
}

// Selector sets up the environment, for other processes too, and returns what selects the device.
func Selector() string {
	prepare()
	return cmp.Or(os.Getenv("WEFT_VULKAN"), "llvmpipe")
}

var prepare = sync.OnceFunc(func() {
	home, _ := os.UserHomeDir()
	peers := cmp.Or(os.Getenv("WEFT_PEERS"), filepath.Join(home, ".cache", "weft-peers"))
	drivers, _ := filepath.Glob(filepath.Join(peers, "*/share/vulkan/icd.d/lvp_icd*.json"))
	if len(drivers) > 0 && os.Getenv("WEFT_VULKAN") == "" {
		setDefault("VK_DRIVER_FILES", drivers[0])
	}
	if layers, _ := filepath.Glob(filepath.Join(peers, "*/lib", layerLibrary)); len(layers) > 0 {
		if folder, err := pinLayer(filepath.Dir(filepath.Dir(layers[0]))); err == nil {
			setDefault("VK_LAYER_PATH", folder)
		}
	}
	// Without this, newer layers do not count what shaders read and write as hazards.
	setDefault("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true")
})

func setDefault(name, value string) {
	if os.Getenv(name) == "" {
		_ = os.Setenv(name, value) // fails only for a malformed name
	}
}

const layerLibrary = "libVkLayer_khronos_validation.so"

// pinLayer returns a folder with a copy of an installed layer's manifest that names its
// library by the whole path. The original leaves it to the system, which may find an older one.
func pinLayer(prefix string) (folder string, err error) {
	const name = "VkLayer_khronos_validation.json"
	manifest, err := os.ReadFile(filepath.Join(prefix, "share/vulkan/explicit_layer.d", name))
	if err != nil {
		return "", err
	}
	manifest = bytes.Replace(manifest, []byte(strconv.Quote(layerLibrary)), []byte(strconv.Quote(filepath.Join(prefix, "lib", layerLibrary))), 1)
	folder = filepath.Join(prefix, "share/vulkan/pinned_layer.d")
	if old, _ := os.ReadFile(filepath.Join(folder, name)); bytes.Equal(old, manifest) {
		return folder, nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	file, err := outfile.Plan(filepath.Join(folder, name)) // the tests of another package may be reading it
	if err != nil {
		return "", err
	}
	return folder, file.Write(context.Background(), manifest)
}
