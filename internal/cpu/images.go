package cpu

// The runtime's side of images and samplers, as package frame describes it.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/texel"
)

// checkImages repeats what the caller has checked, since code that trusts an extent has no other defence.
func (p *program) checkImages(d *launch.Dispatch) error {
	for i := range p.layout.Images {
		binding := &p.layout.Images[i]
		images, _ := d.ImagesAt(binding.Slot)
		if len(images) == 0 && !binding.Array {
			return fmt.Errorf("binding %d of set %d is given no image", binding.Slot.Binding, binding.Slot.Set)
		}
		for _, image := range images {
			err := image.Validate()
			if err == nil {
				err = binding.View.Accepts(image.Shape)
			}
			if err != nil {
				return fmt.Errorf("binding %d of set %d: %w", binding.Slot.Binding, binding.Slot.Set, err)
			}
		}
	}
	for _, binding := range p.layout.Samplers {
		if samplers, _ := d.SamplersAt(binding.Slot); len(samplers) == 0 && !binding.Array {
			return fmt.Errorf("binding %d of set %d is given no sampler", binding.Slot.Binding, binding.Slot.Set)
		}
	}
	return nil
}

// inUse leaves of a binding's elements those that a variable can reach.
func inUse[T any](elements []T, array bool) []T {
	if array {
		return elements
	}
	return elements[:1]
}

// takesForms reports whether the code is made for each image and sampler.
func (p *program) takesForms(d *launch.Dispatch) bool {
	for i := range p.layout.Images {
		binding := &p.layout.Images[i]
		images, _ := d.ImagesAt(binding.Slot)
		for i := range inUse(images, binding.Array) {
			if !slices.Contains(binding.Forms, frame.FormOf(&images[i].Shape)) {
				return false
			}
		}
	}
	for _, binding := range p.layout.Samplers {
		samplers, _ := d.SamplersAt(binding.Slot)
		for i := range inUse(samplers, binding.Array) {
			if !slices.Contains(binding.Forms, samplers[i].Modes()) {
				return false
			}
		}
	}
	return true
}

func describeImage(binding *frame.Images, s *texel.Shape) (words [frame.ImageWords]uint32) {
	words[frame.FormWord] = uint32(1 + slices.Index(binding.Forms, frame.FormOf(s)))
	for which := range texel.LODBias {
		words[frame.InputWords+which] = s.Input(which)
	}
	for level := uint32(1); level < s.Levels; level++ {
		words[frame.LevelWords+level] = words[frame.LevelWords+level-1] + uint32(s.Level(level-1).LevelStart(1))
	}
	return words
}

func describeSampler(binding *frame.Samplers, s *texel.Sampler) (words [frame.SamplerWords]uint32) {
	words[frame.FormWord] = uint32(1 + slices.Index(binding.Forms, s.Modes()))
	for which := texel.LODBias; which < texel.NumInputs; which++ {
		words[frame.InputWords+which-texel.LODBias] = s.Input(which)
	}
	return words
}

// describeSingles puts the descriptions of all that is in no array into the worker's tables.
func (w *worker) describeSingles(d *launch.Dispatch) {
	tables := view[uint32](w, w.layout.Constant[frame.TablePart], len(w.layout.Tables))
	for i := range w.layout.Images {
		if binding := &w.layout.Images[i]; !binding.Array {
			images, _ := d.ImagesAt(binding.Slot)
			words := describeImage(binding, &images[0].Shape)
			copy(tables[binding.At:], words[:])
		}
	}
	for i := range w.layout.Samplers {
		if binding := &w.layout.Samplers[i]; !binding.Array {
			samplers, _ := d.SamplersAt(binding.Slot)
			words := describeSampler(binding, &samplers[0].Sampler)
			copy(tables[binding.At:], words[:])
		}
	}
}

func (w *worker) listImages(d *launch.Dispatch, binding *frame.Images) int {
	images, _ := d.ImagesAt(binding.Slot)
	for i := range images {
		words := describeImage(binding, &images[i].Shape)
		w.addEntry(images[i].Data)
		w.directory = append(w.directory, words[:]...)
	}
	var none [frame.ImageWords]uint32
	w.addEntry(nil)
	w.directory = append(w.directory, none[:]...)
	return len(images)
}

func (w *worker) listSamplers(d *launch.Dispatch, binding *frame.Samplers) int {
	samplers, _ := d.SamplersAt(binding.Slot)
	for i := range samplers {
		words := describeSampler(binding, &samplers[i].Sampler)
		w.directory = append(w.directory, words[:]...)
	}
	var none [frame.SamplerWords]uint32
	w.directory = append(w.directory, none[:]...)
	return len(samplers)
}

// dataOf returns the memory of one of the layout's buffers.
func dataOf(d *launch.Dispatch, buffer frame.Buffer) []byte {
	if !buffer.Texels {
		return d.Data(buffer.Slot)
	}
	images, _ := d.ImagesAt(buffer.Slot)
	return images[0].Data
}
