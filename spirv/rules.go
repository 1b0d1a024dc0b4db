package spirv

// This file holds the capabilities that depend on types or on a combination of
// operands. The specification gives them in prose, and the grammar does not.

// rules has those for an opcode, other than an atomic one.
var rules = [...]func(m *module, inst []uint32){
	OpTypeInt: func(m *module, inst []uint32) { m.declareWidth(OpTypeInt, inst[2]) },
	OpTypeFloat: func(m *module, inst []uint32) {
		if len(inst) == 3 { // another encoding has a capability of its own
			m.declareWidth(OpTypeFloat, inst[2])
		}
	},
	OpTypeImage:   (*module).imageRules,
	OpTypePointer: func(m *module, inst []uint32) { m.storageRules(StorageClass(inst[2]), m.def(inst[3]).flags) },
	OpVariable: func(m *module, inst []uint32) {
		switch StorageClass(inst[3]) {
		case StorageClassUniformConstant, StorageClassUniform, StorageClassStorageBuffer:
			if m.def(m.pointee(inst[2])).op == OpTypeRuntimeArray {
				m.declare(CapabilityRuntimeDescriptorArray)
			}
		}
	},
	OpImageRead:       (*module).readRule,
	OpImageSparseRead: (*module).readRule,
	OpImageWrite:      func(m *module, inst []uint32) { m.formatRule(inst[1], CapabilityStorageImageWriteWithoutFormat) },
	OpExtInstImport: func(m *module, inst []uint32) {
		if hasPrefix(inst[2:], glslSet+"\x00") { // the caller may have imported it by name
			m.glsl = inst[1]
		}
	},
	OpExtInst: func(m *module, inst []uint32) {
		if inst[setAt] == m.glsl && uint(inst[4]) < uint(len(glslNeeds)) && glslNeeds[inst[4]] != 0 {
			m.require(glslNeeds[inst[4]], glslSet)
		}
	},
}

func ruleOf(op Op) func(*module, []uint32) {
	if int(op) >= len(rules) {
		return nil
	}
	return rules[op]
}

func (m *module) readRule(inst []uint32) {
	m.formatRule(inst[3], CapabilityStorageImageReadWithoutFormat)
}

func (m *module) declareWidth(op Op, width uint32) {
	for _, r := range &opWidths {
		if r.key == op && r.width == width {
			m.declare(r.capability)
		}
	}
}

func (m *module) storageRules(class StorageClass, pointee defFlags) {
	for _, r := range &storageWidths {
		if r.key == class && (r.width == 8 && pointee&holds8 != 0 || r.width == 16 && pointee&holds16 != 0) {
			m.declare(r.capability)
		}
	}
}

func (m *module) isInt64(typ uint32) bool {
	t := m.declaration(typ, OpTypeInt)
	return t != nil && t[2] == 64
}

func (m *module) atomicRules(op Op, pointee uint32) {
	if t := m.declaration(pointee, OpTypeFloat); t != nil {
		m.declareWidth(op, t[2])
	} else if m.isInt64(pointee) {
		m.declare(CapabilityInt64Atomics)
	}
}

func (m *module) imageRules(inst []uint32) {
	dim, arrayed, multisampled, storage := Dim(inst[3]), inst[5] == 1, inst[6] == 1, inst[7] == 2
	if m.isInt64(inst[2]) {
		m.declare(CapabilityInt64ImageEXT)
	}
	switch {
	case dim == DimCube && arrayed && storage:
		m.declare(CapabilityImageCubeArray)
	case dim == DimCube && arrayed:
		m.declare(CapabilitySampledCubeArray)
	case !storage:
	case dim == Dim1D:
		m.declare(CapabilityImage1D)
	case dim == DimRect:
		m.declare(CapabilityImageRect)
	case dim == DimBuffer:
		m.declare(CapabilityImageBuffer)
	case dim == Dim2D && multisampled:
		m.declare(CapabilityStorageImageMultisample)
		if arrayed {
			m.declare(CapabilityImageMSArray)
		}
	}
}

func (m *module) formatRule(image uint32, c Capability) {
	t := m.declaration(m.def(image).typ, OpTypeImage)
	if t != nil && t[7] == 2 && Dim(t[3]) != DimSubpassData && ImageFormat(t[8]) == ImageFormatUnknown {
		m.declare(c)
	}
}

func (m *module) applyEnumRules(kind enumKind, word uint32) {
	switch {
	case kind == enumScope && Scope(word) == ScopeDevice:
		if MemoryModel(m.sections[sectionMemoryModel][2]) == MemoryModelVulkan {
			m.declare(CapabilityVulkanMemoryModelDeviceScope)
		}
	case kind == enumBuiltIn && BuiltIn(word) == BuiltInLayer:
		m.vertexOutputRule(CapabilityShaderLayer)
	case kind == enumBuiltIn && BuiltIn(word) == BuiltInViewportIndex:
		m.vertexOutputRule(CapabilityShaderViewportIndex)
	}
}

// vertexOutputRule is for Layer and ViewportIndex, whose first alternative in
// the grammar does not cover the stages before the geometry shader.
func (m *module) vertexOutputRule(c Capability) {
	if m.version < Version15 {
		c = CapabilityShaderViewportIndexLayerEXT
	}
	for inst := range instructions(m.sections[sectionEntryPoints]) {
		model := ExecutionModel(inst[1])
		if opOf(inst) == OpEntryPoint && (model == ExecutionModelVertex || model == ExecutionModelTessellationEvaluation) {
			m.declare(c)
		}
	}
}
