package vulkan

// Listing devices, and choosing one.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/vulkan/internal/vk"
)

// Kind is a kind of device.
type Kind string

// The kinds, in the order in which [Open] prefers them.
const (
	Discrete   Kind = "discrete"
	Integrated Kind = "integrated"
	Virtual    Kind = "virtual"
	Software   Kind = "software" // runs on the CPU, as lavapipe does
	Other      Kind = "other"
)

var preferredKinds = []Kind{Discrete, Integrated, Virtual, Software, Other}

// Info describes a device.
type Info struct {
	Index       int // among the machine's devices
	Name        string
	Kind        Kind
	Driver      string // its name and version, if it tells them
	Version     string // of Vulkan, such as "1.3.239"
	MemoryBytes uint64 // of the largest heap on the device
	// SubgroupSize is the usual one. [Options.SubgroupSize] may be a power of two between the other two.
	SubgroupSize, MinSubgroupSize, MaxSubgroupSize int
}

// Devices lists the machine's devices. If there is none, the error says why.
func Devices() ([]Info, error) {
	instance, adapters, err := discover(nil)
	if err != nil {
		return nil, err
	}
	defer instance.Destroy()
	return describeAll(adapters), nil
}

func discover(validate func(string)) (*vk.Instance, []*vk.Adapter, error) {
	instance, err := vk.NewInstance(validate)
	if errors.Is(err, vk.ErrNoValidation) {
		return nil, nil, refuse("cannot validate: %w", err)
	} else if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	adapters, err := instance.Adapters()
	if len(adapters) == 0 {
		instance.Destroy()
		if err == nil || errors.Is(err, vk.ErrorInitializationFailed) {
			err = errors.New("no installed driver finds one")
		}
		return nil, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return instance, adapters, nil
}

func describeAll(adapters []*vk.Adapter) []Info {
	infos := make([]Info, len(adapters))
	for i, a := range adapters {
		size := int(a.Subgroups.SubgroupSize)
		info := Info{
			Index: i, Name: a.DeviceName.String(), Kind: kindOf(a),
			Driver:       strings.TrimSpace(a.Driver.DriverName.String() + " " + a.Driver.DriverInfo.String()),
			Version:      fmt.Sprintf("%d.%d.%d", a.APIVersion>>22&0x7f, a.APIVersion>>12&0x3ff, a.APIVersion&0xfff),
			SubgroupSize: size, MinSubgroupSize: size, MaxSubgroupSize: size,
		}
		if a.SizeControl.RequiredSubgroupSizeStages.Has(vk.ShaderStageCompute) {
			info.MinSubgroupSize, info.MaxSubgroupSize = int(a.SizeControl.MinSubgroupSize), int(a.SizeControl.MaxSubgroupSize)
		}
		for _, heap := range a.Memory.MemoryHeaps[:a.Memory.MemoryHeapCount] {
			if heap.Flags.Has(vk.MemoryHeapDeviceLocal) {
				info.MemoryBytes = max(info.MemoryBytes, heap.Size)
			}
		}
		infos[i] = info
	}
	return infos
}

func kindOf(a *vk.Adapter) Kind {
	switch a.DeviceType {
	case vk.PhysicalDeviceTypeDiscreteGPU:
		return Discrete
	case vk.PhysicalDeviceTypeIntegratedGPU:
		return Integrated
	case vk.PhysicalDeviceTypeVirtualGPU:
		return Virtual
	case vk.PhysicalDeviceTypeCPU:
		return Software
	}
	return Other
}

// candidates returns the devices that [Options.Select] fits, the best first.
func candidates(infos []Info, selector string) ([]Info, error) {
	text := strings.ToLower(selector)
	index, notIndex := strconv.Atoi(text)
	var fitting []Info
	var all []string
	for _, info := range infos {
		fits := strings.Contains(strings.ToLower(info.Name), text)
		if notIndex == nil && len(text) < 3 { // a longer number is a model's, as in 4090
			fits = info.Index == index
		} else if slices.Contains(preferredKinds, Kind(text)) {
			fits = info.Kind == Kind(text)
		}
		if fits {
			fitting = append(fitting, info)
		}
		all = append(all, fmt.Sprintf("%d: %s (%s)", info.Index, info.Name, info.Kind))
	}
	if len(fitting) == 0 {
		return nil, fmt.Errorf("%w that fits %q: the machine has %s", ErrUnavailable, selector, strings.Join(all, "; "))
	}
	slices.SortStableFunc(fitting, func(a, b Info) int {
		return cmp.Or(cmp.Compare(slices.Index(preferredKinds, a.Kind), slices.Index(preferredKinds, b.Kind)), cmp.Compare(b.MemoryBytes, a.MemoryBytes))
	})
	return fitting, nil
}

// queueFamily prefers the one that can also draw, since only that may copy depth images.
func queueFamily(a *vk.Adapter) (family uint32, found bool) {
	for _, wanted := range [...]vk.Flags{vk.QueueCompute | vk.QueueGraphics, vk.QueueCompute} {
		if i := slices.IndexFunc(a.Queues, func(q vk.QueueFamilyProperties) bool { return q.QueueFlags.Has(wanted) }); i >= 0 {
			return uint32(i), true
		}
	}
	return 0, false
}
