package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// Vulkan leaves it undefined what happens past a limit, so the runner checks each one first.

func (r *Runner) checkModule(ref *reflection.Reflection, stage vulkan.Stages) error {
	limits := &r.adapter.Limits
	has := func(f reflection.Feature) bool { return slices.Contains(r.info.Device.Features, f) }
	if missing := slices.DeleteFunc(slices.Clone(ref.Features), has); len(missing) > 0 {
		return fmt.Errorf("the module needs %v, which the device lacks", missing)
	}
	shared := limits.MaxComputeSharedMemorySize
	if stage == vulkan.MeshStage {
		shared = r.adapter.Mesh.MaxMeshSharedMemorySize
	}
	if ref.WorkgroupBytes > shared {
		return fmt.Errorf("the module needs %d bytes of workgroup memory, over the limit of %d", ref.WorkgroupBytes, shared)
	}
	if size := 4 * len(ref.Parameters.Words); ref.Parameters.Uniform && uint64(size) > uint64(limits.MaxUniformBufferRange) {
		return fmt.Errorf("the module has %d bytes of parameters, over the limit of %d", size, limits.MaxUniformBufferRange)
	}
	if s := r.adapter.Subgroups; s.Stages&stage == 0 && slices.Contains(ref.Features, reflection.SubgroupBasic) {
		return fmt.Errorf("the module needs subgroup operations, which the device lacks for a %s shader", ref.Stage)
	}
	const alwaysQuads = vulkan.ComputeStage | vulkan.FragmentStage
	if stage&alwaysQuads == 0 && !r.adapter.Subgroups.QuadsInAllStages && slices.Contains(ref.Features, reflection.SubgroupQuad) {
		return fmt.Errorf("the module needs quad operations, which the device lacks for a %s shader", ref.Stage)
	}
	if err := cmp.Or(r.checkPixelOutputs(ref), r.checkMeshOutputs(ref)); err != nil {
		return err
	}
	if err := r.checkGroupSize(ref.GroupSize, stage); err != nil || ref.Wave.SubgroupSize == 0 {
		return err
	}
	return r.checkSubgroups(ref.Wave.SubgroupSize, ref.GroupSize, stage)
}

func (r *Runner) checkPixelOutputs(ref *reflection.Reflection) error {
	if ref.Pixel == nil {
		return nil
	}
	n := len(ref.Pixel.Colors)
	if d := &r.info.Device; n > 0 && d.Driver == translate.DriverLavapipe && d.SubgroupSize == 16 {
		return errors.New("with subgroups of 16, lavapipe crashes on any colour target; set LP_NATIVE_VECTOR_WIDTH to 256 or less")
	}
	for _, b := range ref.Bindings {
		if b.Kind == reflection.StorageImage || descriptorTypes[b.Kind] == vulkan.StorageBuffer {
			n++
		}
	}
	if limit := r.adapter.Limits.MaxFragmentCombinedOutputResources; uint64(n) > uint64(limit) {
		return fmt.Errorf("the module has %d colours, storage images and storage buffers, over the limit of %d in all", n, limit)
	}
	return nil
}

// checkMeshOutputs counts what the vertices of a workgroup take at least: 16 bytes for the position and for each varying.
func (r *Runner) checkMeshOutputs(ref *reflection.Reflection) error {
	if ref.Mesh == nil {
		return nil
	}
	limits := &r.adapter.Mesh
	bytes := 16 * uint32(1+len(ref.Vertex.Outputs)) * alignUp(ref.Mesh.Vertices, max(limits.MeshOutputPerVertexGranularity, 1))
	if bytes > limits.MaxMeshOutputMemorySize {
		return fmt.Errorf("the module has %d bytes of outputs, over the limit of %d", bytes, limits.MaxMeshOutputMemorySize)
	}
	return nil
}

func (r *Runner) checkSubgroups(size uint32, group [3]uint32, stage vulkan.Stages) error {
	s := r.adapter.Subgroups
	if s.RequirableStages&stage == 0 {
		// From SPIR-V 1.6 on, a size that is not required may be any that the device has.
		if s.MinSize != s.MaxSize {
			return fmt.Errorf("the module needs subgroups of %d, but in this stage the device picks from %d to %d", size, s.MinSize, s.MaxSize)
		}
	} else if volume(group) > uint64(size)*uint64(s.MaxPerWorkgroup) {
		return fmt.Errorf("the workgroup %v has more than the limit of %d subgroups of %d", group, s.MaxPerWorkgroup, size)
	}
	if size < s.MinSize || size > s.MaxSize {
		return fmt.Errorf("the module needs subgroups of %d, but the device's are of %d to %d", size, s.MinSize, s.MaxSize)
	}
	if group[0]%size != 0 {
		return fmt.Errorf("the workgroup %v cannot have full subgroups of %d, which must divide its x size", group, size)
	}
	return nil
}

func (r *Runner) checkGroupSize(size [3]uint32, stage vulkan.Stages) error {
	most, total := r.adapter.Limits.MaxComputeWorkGroupSize, r.adapter.Limits.MaxComputeWorkGroupInvocations
	if stage == vulkan.MeshStage {
		most, total = r.adapter.Mesh.MaxMeshWorkGroupSize, r.adapter.Mesh.MaxMeshWorkGroupInvocations
	}
	if exceeds(size, most) || volume(size) > uint64(total) {
		return fmt.Errorf("the workgroup %v is over the limit of %v, or of %d in all", size, most, total)
	}
	return nil
}

func (r *Runner) checkGroups(groups [3]uint32) error {
	if limit := r.adapter.Limits.MaxComputeWorkGroupCount; exceeds(groups, limit) {
		return fmt.Errorf("the grid has %v workgroups, over the limit of %v", groups, limit)
	}
	return nil
}

func (r *Runner) checkStorageRange(job *Job) error {
	for _, b := range job.Buffers {
		if limit := r.adapter.Limits.MaxStorageBufferRange; alignUp(b.size(), 4) > uint64(limit) {
			return fmt.Errorf("buffer %q has %d bytes, over the limit of %d for a storage buffer", b.Name, b.size(), limit)
		}
	}
	return nil
}

func exceeds(size, limit [3]uint32) bool {
	return size[0] > limit[0] || size[1] > limit[1] || size[2] > limit[2]
}

// checkFilters holds each sampler to the formats that it is used on. Which
// elements of two arrays meet is known only at run time, so arrays pass.
func (a *attempt) checkFilters() error {
	for _, b := range a.bindings {
		element := func(entry *reflection.Binding) vulkan.Element {
			i := slices.IndexFunc(b.resources.Bindings, func(v vulkan.Binding) bool { return v.Set == entry.Set && v.Binding == entry.Binding })
			return b.resources.Bindings[i].Elements[0]
		}
		for _, sampler := range b.Reflection.Bindings {
			if sampler.Kind != reflection.Sampler {
				continue
			}
			for _, image := range b.Reflection.Bindings {
				if image.Kind != reflection.SampledImage || !slices.ContainsFunc(image.Offsets, func(at uint32) bool { return slices.Contains(sampler.Offsets, at) }) {
					continue
				}
				if err := element(&sampler).Sampler.CheckFilter(element(&image).View); err != nil {
					return fmt.Errorf("%s: %w", b.Name, err)
				}
			}
		}
	}
	return nil
}
