package vulkan

// What lets tests make lavapipe stand in for other devices.

import "github.com/weft/weft/vulkan/internal/vk"

var Candidates, FoldGrid = candidates, foldGrid

// SeparateMemory makes a new device copy as a discrete one does.
func (d *Device) SeparateMemory() { d.gpu.unified = false }

// Raw can be changed, to take away features and lower limits.
func (d *Device) Raw() *vk.Device { return d.gpu.Device }

// Owners counts the kernels, buffers and images that have not been destroyed, and is -1 once the device is.
func (d *Device) Owners() int {
	d.gpu.mu.Lock()
	defer d.gpu.mu.Unlock()
	if d.gpu.destroyed {
		return -1
	}
	return len(d.gpu.owned)
}

// Needs lists the capabilities and extensions that are known, and the features that allow them.
func Needs() (list [][2]string) {
	for _, n := range needs {
		list = append(list, [2]string{n.declared, n.features})
	}
	return list
}
