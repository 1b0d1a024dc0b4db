package roundtrip

import (
	"fmt"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// origin says how the driver that made a capture feeds it.
type origin struct {
	Source string `json:"source"`
	// MergedWith is the source of a merged program's first half.
	MergedWith string `json:"merged_with"`
	Rings      []ring `json:"rings"`
	// AddressHigh completes the pointers that take one word.
	AddressHigh  uint32        `json:"address32_hi"`
	UserData     []userData    `json:"user_data"`
	Descriptors  []placement   `json:"descriptors"`
	VertexInputs []vertexInput `json:"vertex_inputs"`
}

type userData struct {
	SGPR     uint8    `json:"sgpr"`
	Holds    string   `json:"holds"`
	Set      uint32   `json:"set"`
	Offsets  []uint16 `json:"offsets"`
	Bindings []uint32 `json:"bindings"`
}

// placement is where a binding lies in its set.
type placement struct {
	Set     uint32 `json:"set"`
	Binding uint32 `json:"binding"`
	Type    string `json:"type"`
	Offset  uint32 `json:"offset"`
	Size    uint32 `json:"size"`
	Count   uint32 `json:"count"`
}

type vertexInput struct {
	Location    uint32 `json:"location"`
	Format      string `json:"format"`
	Binding     uint32 `json:"binding"`
	Offset      uint32 `json:"offset"`
	Stride      uint32 `json:"stride"`
	PerInstance bool   `json:"per_instance"`
}

// kinds gives each type of descriptor with the bytes that the driver sets aside for it.
var kinds = map[string]struct {
	kind  vulkan.DescriptorType
	bytes uint32
}{
	"sampler": {vulkan.SamplerOnly, 16}, "combined_image_sampler": {vulkan.CombinedImageSampler, 96},
	"sampled_image": {vulkan.SampledImage, 64}, "storage_image": {vulkan.StorageImage, 32},
	"uniform_texel_buffer": {vulkan.UniformTexelBuffer, 16}, "storage_texel_buffer": {vulkan.StorageTexelBuffer, 16},
	"uniform_buffer": {vulkan.UniformBuffer, 16}, "storage_buffer": {vulkan.StorageBuffer, 16},
}

const maxSets = 32

func (o *origin) check() error {
	const maxSetBytes, maxStride = 1 << 20, 2048
	for _, p := range o.Descriptors {
		k, ok := kinds[p.Type]
		if !ok {
			return fmt.Errorf("no inputs can be made for a descriptor of the type %q", p.Type)
		}
		if p.Size != k.bytes || p.Set >= maxSets || uint64(p.Offset)+uint64(p.Size)*uint64(p.Count) > maxSetBytes {
			return fmt.Errorf("binding %d of set %d is out of range, or not of %d bytes", p.Binding, p.Set, k.bytes)
		}
	}
	for _, in := range o.VertexInputs {
		f, ok := texel.Named(in.Format)
		if !ok || f.Channels() == 0 {
			return fmt.Errorf("no vertices can be made of the format %q", in.Format)
		}
		if in.Stride > maxStride || uint64(in.Offset)+uint64(f.Bytes) > uint64(in.Stride) {
			return fmt.Errorf("vertex input %d does not fit its stride, or that is over %d", in.Location, maxStride)
		}
	}
	return nil
}

func (o *origin) kindOf(set, binding uint32) (vulkan.DescriptorType, error) {
	for _, p := range o.Descriptors {
		if p.Set == set && p.Binding == binding {
			return kinds[p.Type].kind, nil
		}
	}
	return 0, fmt.Errorf("the capture has no binding %d in set %d, so it was made from another source", binding, set)
}
