package vulkan

import "github.com/wavelift/wavelift/validate/internal/vulkan/vk"

// Shader is one stage of a pipeline.
type Shader struct {
	Words      []uint32
	EntryPoint string
	// SubgroupSize, if not zero, is required, with full subgroups in a compute or mesh stage.
	SubgroupSize uint32
}

func (s *Scope) newStage(stage Stages, shader Shader) (vk.PipelineShaderStageCreateInfo, error) {
	code := &vk.ShaderModuleCreateInfo{CodeSize: 4 * uintptr(len(shader.Words)), PCode: vk.First(shader.Words)}
	module, err := create(s, s.d.vk.CreateShaderModule, s.d.vk.DestroyShaderModule, code)
	info := vk.PipelineShaderStageCreateInfo{Stage: stage, Module: module, PName: vk.CString(shader.EntryPoint)}
	if shader.SubgroupSize != 0 && stage&(ComputeStage|MeshStage) != 0 {
		info.Flags = vk.PipelineShaderStageCreateRequireFullSubgroupsBit
	}
	if shader.SubgroupSize != 0 && s.d.adapter.Subgroups.RequirableStages&stage != 0 {
		info.Extend(&vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo{RequiredSubgroupSize: shader.SubgroupSize})
	}
	return info, err
}
