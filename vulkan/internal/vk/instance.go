package vk

// The loader, an instance, and what it tells about its devices.

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Libraries names the files that may be the loader, in order.
var Libraries = systemLibraries()

// MaxVersion is the newest that weft knows. What came later it reaches through extensions.
const MaxVersion = APIVersion13

const validationLayer = "VK_LAYER_KHRONOS_validation"

// ErrNoValidation says that validation was asked for and cannot be had.
var ErrNoValidation = errors.New("the layer " + validationLayer + " is not installed")

// Instance is a VkInstance.
type Instance struct {
	commands
	messenger, listener uintptr
}

func openLoader() (*commands, error) {
	var firstErr error
	for _, library := range Libraries {
		lookUp, err := findSymbol(library, "vkGetInstanceProcAddr")
		if err == nil {
			return &commands{lookUp: lookUp}, nil
		} else if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}

// NewInstance loads Vulkan. If validate is not nil, it gets the warnings and errors of
// Khronos's validation layer, synchronization included, on any thread.
func NewInstance(validate func(message string)) (*Instance, error) {
	loader, err := openLoader()
	if err != nil {
		return nil, err
	}
	if loader.address("vkEnumerateInstanceVersion") == 0 {
		return nil, errors.New("the Vulkan loader is of version 1.0, and weft needs 1.1")
	}
	offered, err := enumerate[ExtensionProperties](loader, "vkEnumerateInstanceExtensionProperties", null)
	if err != nil {
		return nil, err
	}
	in := &Instance{commands: commands{lookUp: loader.lookUp}}
	info := &InstanceCreateInfo{SType: StructureTypeInstanceCreateInfo,
		ApplicationInfo: &ApplicationInfo{SType: StructureTypeApplicationInfo, EngineName: cString("weft"), APIVersion: MaxVersion}}
	var extensions []string
	if portability := "VK_KHR_portability_enumeration"; slices.Contains(extensionNames(offered), portability) {
		extensions, info.Flags = append(extensions, portability), InstanceCreateEnumeratePortability // or MoltenVK stays hidden
	}
	if validate != nil {
		if err := addValidation(loader, info); err != nil {
			return nil, err
		}
		extensions = append(extensions, "VK_EXT_debug_utils", "VK_EXT_validation_features")
	}
	info.EnabledExtensionCount, info.EnabledExtensionNames = cStrings(extensions)
	if err := loader.try("vkCreateInstance", pointer(info), null, pointer(&in.handle)); errors.Is(err, ErrorLayerNotPresent) {
		return nil, errors.Join(ErrNoValidation, err)
	} else if err != nil {
		return nil, err
	}
	if validate != nil {
		if err := in.listen(validate); err != nil {
			in.Destroy()
			return nil, err
		}
	}
	return in, nil
}

func extensionNames(list []ExtensionProperties) []string {
	names := make([]string, len(list))
	for i := range list {
		names[i] = list[i].ExtensionName.String()
	}
	return names
}

func addValidation(loader *commands, info *InstanceCreateInfo) error {
	layers, err := enumerate[LayerProperties](loader, "vkEnumerateInstanceLayerProperties")
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(layers, func(l LayerProperties) bool { return l.LayerName.String() == validationLayer }) {
		return ErrNoValidation
	}
	info.EnabledLayerCount, info.EnabledLayerNames = cStrings([]string{validationLayer})
	info.Next = unsafe.Pointer(&ValidationFeatures{SType: StructureTypeValidationFeatures,
		EnabledValidationFeatureCount: 1, EnabledValidationFeatures: new(uint32(ValidationFeatureEnableSynchronizationValidation))})
	return nil
}

type messengerCallback = func(severity, kind uintptr, data *DebugUtilsMessengerCallbackData, listener uintptr) uintptr

// A process can make only so many callbacks, so one serves every instance.
var (
	listeners    sync.Map // of func(string), by number
	lastListener atomic.Uintptr
	deliver      = sync.OnceValue(func() uintptr {
		return callback(func(_, _ uintptr, data *DebugUtilsMessengerCallbackData, listener uintptr) uintptr {
			if report, found := listeners.Load(listener); found {
				report.(func(string))(goString(data.MessageIDName) + ": " + goString(data.Message))
			}
			return 0
		})
	})
)

func (in *Instance) listen(report func(string)) error {
	in.listener = lastListener.Add(1)
	listeners.Store(in.listener, report)
	info := &DebugUtilsMessengerCreateInfo{SType: StructureTypeDebugUtilsMessengerCreateInfo,
		MessageSeverity: DebugUtilsMessageSeverityWarning | DebugUtilsMessageSeverityError,
		MessageType:     DebugUtilsMessageTypeValidation | DebugUtilsMessageTypePerformance,
		UserCallback:    deliver(), UserData: in.listener}
	return in.try("vkCreateDebugUtilsMessengerEXT", word(in.handle), pointer(info), null, pointer(&in.messenger))
}

// Destroy ends an instance that has no devices open.
func (in *Instance) Destroy() {
	if in.messenger != 0 {
		in.do("vkDestroyDebugUtilsMessengerEXT", word(in.handle), word(in.messenger), null)
	}
	in.do("vkDestroyInstance", word(in.handle), null)
	listeners.Delete(in.listener)
}

// Adapter is a VkPhysicalDevice, with what it says of itself. A struct
// of properties that it does not know stays zero.
type Adapter struct {
	instance *Instance
	handle   uintptr

	PhysicalDeviceProperties
	Version       Version // that weft uses of it
	Extensions    []string
	Memory        PhysicalDeviceMemoryProperties
	Queues        []QueueFamilyProperties
	Subgroups     PhysicalDeviceSubgroupProperties
	SizeControl   PhysicalDeviceSubgroupSizeControlProperties
	Driver        PhysicalDeviceDriverProperties
	Allocations   PhysicalDeviceMaintenance3Properties
	FloatControls PhysicalDeviceFloatControlsProperties
}

// Adapters lists the devices, in the loader's order.
func (in *Instance) Adapters() ([]*Adapter, error) {
	handles, err := enumerate[uintptr](&in.commands, "vkEnumeratePhysicalDevices", word(in.handle))
	if err != nil {
		return nil, err
	}
	adapters := make([]*Adapter, len(handles))
	for i, handle := range handles {
		adapters[i] = &Adapter{instance: in, handle: handle}
		if err := adapters[i].describe(); err != nil {
			return nil, err
		}
	}
	return adapters, nil
}

func (a *Adapter) describe() error {
	in, self := a.instance, word(a.handle)
	in.do("vkGetPhysicalDeviceProperties", self, pointer(&a.PhysicalDeviceProperties))
	in.do("vkGetPhysicalDeviceMemoryProperties", self, pointer(&a.Memory))
	var count uint32
	in.do("vkGetPhysicalDeviceQueueFamilyProperties", self, pointer(&count), null)
	a.Queues = make([]QueueFamilyProperties, count)
	in.do("vkGetPhysicalDeviceQueueFamilyProperties", self, pointer(&count), pointer(first(a.Queues)))
	extensions, err := enumerate[ExtensionProperties](&in.commands, "vkEnumerateDeviceExtensionProperties", self, null)
	a.Extensions, a.Version = extensionNames(extensions), min(a.APIVersion&^0xfff, MaxVersion)
	if err != nil || a.Version < APIVersion11 {
		return err
	}
	all := &PhysicalDeviceProperties2{SType: StructureTypePhysicalDeviceProperties2}
	ask := func(kind StructureType, sType *StructureType, next *unsafe.Pointer, since Version, extension string) {
		if a.knows(since, extension) {
			*sType, *next, all.Next = kind, all.Next, unsafe.Pointer(sType)
		}
	}
	ask(StructureTypePhysicalDeviceSubgroupProperties, &a.Subgroups.SType, &a.Subgroups.Next, APIVersion11, "")
	ask(StructureTypePhysicalDeviceMaintenance3Properties, &a.Allocations.SType, &a.Allocations.Next, APIVersion11, "")
	ask(StructureTypePhysicalDeviceDriverProperties, &a.Driver.SType, &a.Driver.Next, APIVersion12, "VK_KHR_driver_properties")
	ask(StructureTypePhysicalDeviceFloatControlsProperties, &a.FloatControls.SType, &a.FloatControls.Next, APIVersion12, "VK_KHR_shader_float_controls")
	ask(StructureTypePhysicalDeviceSubgroupSizeControlProperties, &a.SizeControl.SType, &a.SizeControl.Next, APIVersion13, "VK_EXT_subgroup_size_control")
	in.do("vkGetPhysicalDeviceProperties2", self, pointer(all))
	return nil
}

// knows reports whether the device has an extension, or the version that took it in.
func (a *Adapter) knows(since Version, extension string) bool {
	return since != 0 && a.Version >= since || slices.Contains(a.Extensions, extension)
}

// Format says what the device can do with a format.
func (a *Adapter) Format(format uint32) (p FormatProperties) {
	a.instance.do("vkGetPhysicalDeviceFormatProperties", word(a.handle), word(format), pointer(&p))
	return p
}

// ImageLimits gives the limits for images of the kind that info describes.
func (a *Adapter) ImageLimits(info *ImageCreateInfo) (p ImageFormatProperties, err error) {
	err = a.instance.try("vkGetPhysicalDeviceImageFormatProperties", word(a.handle),
		word(info.Format), word(info.ImageType), word(info.Tiling), word(info.Usage), word(info.Flags), pointer(&p))
	return p, err
}
