package vulkan

import "unsafe"

// Shader is one stage of a pipeline.
type Shader struct {
	Words      []uint32
	EntryPoint string
	// SubgroupSize, if not zero, is required, with full subgroups in a compute or mesh stage.
	SubgroupSize uint32
}

type shaderModuleCreateInfo struct {
	header
	flags uint32
	size  uintptr
	words *uint32
}

type stageCreateInfo struct {
	header
	flags  uint32
	stage  Stages
	module handle
	name   *byte
	_      uintptr
}

type requiredSubgroupSizeInfo struct {
	header
	size uint32
}

func (s *Scope) newStage(stage Stages, shader Shader) (stageCreateInfo, error) {
	code := &shaderModuleCreateInfo{header: header{kind: 16}, size: 4 * uintptr(len(shader.Words)), words: unsafe.SliceData(shader.Words)}
	module, err := s.create("ShaderModule", &code.header)
	info := stageCreateInfo{header: header{kind: 18}, stage: stage, module: module, name: cString(shader.EntryPoint)}
	if shader.SubgroupSize != 0 && stage&(ComputeStage|MeshStage) != 0 {
		const requireFullSubgroups = 2
		info.flags = requireFullSubgroups
	}
	if shader.SubgroupSize != 0 && s.d.adapter.Subgroups.RequirableStages&stage != 0 {
		info.extend(&(&requiredSubgroupSizeInfo{header{kind: 1000225001}, shader.SubgroupSize}).header)
	}
	return info, err
}
