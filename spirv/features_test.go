package spirv_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/spirv"
)

func (s shader) reduce(operation spirv.GroupOperation, cluster ...spirv.Value) {
	s.GroupNonUniformIAdd(s.u32(), s.ConstScope(spirv.ScopeSubgroup), operation, s.ConstU32(1), cluster...)
}

func (s shader) image(dim spirv.Dim, arrayed, ms, sampled uint32, format spirv.ImageFormat) spirv.Value {
	t := s.TypeImage(s.f32(), dim, 0, arrayed, ms, sampled, format)
	return s.Load(t, s.resource(spirv.StorageClassUniformConstant, t, 0))
}

func (s shader) builtIn(class spirv.StorageClass, t spirv.Type, which spirv.BuiltIn) {
	s.Load(t, s.variable(class, t, spirv.DecorationBuiltIn(which)))
}

// spirv-val shows that each set is enough, and the list that it has nothing more.
func TestFeaturesFollowFromUse(t *testing.T) {
	const (
		vertex, fragment, gl = spirv.ExecutionModelVertex, spirv.ExecutionModelFragment, spirv.ExecutionModelGLCompute
		in, out              = spirv.StorageClassInput, spirv.StorageClassOutput
	)
	for _, c := range []struct {
		want    string // besides Shader
		model   spirv.ExecutionModel
		version spirv.Version
		emit    func(s shader)
	}{
		{"", gl, 0, func(s shader) { s.BitReverse(s.u32(), s.ConstU32(1)) }},
		{"Int8 Int16 Int64 Float16 Float64", gl, 0, func(s shader) {
			s.TypeStruct(s.TypeInt(8, 0), s.TypeInt(16, 0), s.TypeInt(64, 0), s.TypeFloat(16), s.TypeFloat(64))
		}},
		{"GroupNonUniformArithmetic", gl, 0, func(s shader) { s.reduce(spirv.GroupOperationReduce) }},
		{"GroupNonUniformClustered", gl, 0, func(s shader) { s.reduce(spirv.GroupOperationClusteredReduce, s.ConstU32(2)) }},
		{"GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformClustered", gl, 0, func(s shader) {
			s.Capability(spirv.CapabilityGroupNonUniformBallot)
			s.reduce(spirv.GroupOperationClusteredReduce, s.ConstU32(2))
			s.reduce(spirv.GroupOperationReduce)
		}},
		{"GroupNonUniform", gl, 0, func(s shader) { s.builtIn(in, s.u32(), spirv.BuiltInSubgroupSize) }},
		{"SubgroupBallotKHR SPV_KHR_shader_ballot", gl, spirv.Version10, func(s shader) { s.builtIn(in, s.u32(), spirv.BuiltInSubgroupSize) }},
		{"GroupNonUniformBallot", gl, 0, func(s shader) {
			s.builtIn(in, s.TypeVector(s.u32(), 4), spirv.BuiltInSubgroupLtMask)
			s.builtIn(in, s.u32(), spirv.BuiltInSubgroupSize) // Ballot implies what this needs
		}},
		{"SPV_KHR_storage_buffer_storage_class", gl, spirv.Version10, func(s shader) { s.buffer(s.u32(), 0) }},
		{"Int16 StorageBuffer16BitAccess", gl, 0, func(s shader) { s.buffer(s.TypeVector(s.TypeInt(16, 0), 2), 0) }},
		{"Int64 Int64Atomics", gl, 0, func(s shader) {
			s.AtomicStore(s.buffer(s.TypeInt(64, 0), 0), s.ConstScope(spirv.ScopeDevice), s.ConstSemantics(0), s.ConstU64(1))
		}},
		{"AtomicFloat32MinMaxEXT SPV_EXT_shader_atomic_float_min_max", gl, 0, func(s shader) {
			s.AtomicFMinEXT(s.f32(), s.buffer(s.f32(), 0), s.ConstScope(spirv.ScopeDevice), s.ConstSemantics(0), s.ConstF32Bits(0))
		}},
		{"VulkanMemoryModel VulkanMemoryModelDeviceScope SPV_KHR_vulkan_memory_model", gl, spirv.Version13, func(s shader) {
			s.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelVulkan)
			s.Load(s.u32(), s.buffer(s.u32(), 0), spirv.MemoryAccess{}.NonPrivatePointer().MakePointerVisible(s.ConstScope(spirv.ScopeDevice)))
		}},
		{"Int64 PhysicalStorageBufferAddresses", gl, 0, func(s shader) {
			s.MemoryModel(spirv.AddressingModelPhysicalStorageBuffer64, spirv.MemoryModelGLSL450)
			pointer := s.Into(s.NewType()).TypePointer(spirv.StorageClassPhysicalStorageBuffer, s.u32())
			s.Decorate(pointer, spirv.DecorationArrayStride(4))
			s.PtrAccessChain(pointer, s.ConvertUToPtr(pointer, s.ConstU64(0)), s.ConstU32(1))
		}},
		{"DemoteToHelperInvocation", fragment, 0, func(s shader) { s.DemoteToHelperInvocation() }},
		{"DemoteToHelperInvocation SPV_EXT_demote_to_helper_invocation", fragment, spirv.Version15, func(s shader) { s.DemoteToHelperInvocation() }},
		{"FragmentBarycentricKHR SPV_KHR_fragment_shader_barycentric", fragment, 0, func(s shader) {
			s.builtIn(in, s.TypeVector(s.f32(), 3), spirv.BuiltInBaryCoordKHR)
		}},
		{"InterpolationFunction", fragment, 0, func(s shader) {
			s.GLSL().InterpolateAtCentroid(s.f32(), s.variable(in, s.f32(), spirv.DecorationLocation(0)))
		}},
		{"InterpolationFunction", fragment, 0, func(s shader) {
			const interpolateAtCentroid = 76
			s.ExtInst(s.f32(), s.ExtInstImport("GLSL.std.450"), interpolateAtCentroid, s.variable(in, s.f32(), spirv.DecorationLocation(0)))
		}},
		{"Geometry", fragment, 0, func(s shader) { s.builtIn(in, s.u32(), spirv.BuiltInLayer) }},
		{"ShaderLayer", vertex, 0, func(s shader) { s.builtIn(out, s.u32(), spirv.BuiltInLayer) }},
		{"ShaderViewportIndex", vertex, 0, func(s shader) { s.builtIn(out, s.u32(), spirv.BuiltInViewportIndex) }},
		{"DrawParameters", vertex, 0, func(s shader) { s.builtIn(in, s.u32(), spirv.BuiltInDrawIndex) }},
		{"MeshShadingEXT SPV_EXT_mesh_shader", spirv.ExecutionModelMeshEXT, 0, func(s shader) {
			s.ExecutionMode(s.main, spirv.ExecutionModeOutputVertices(3))
			s.ExecutionMode(s.main, spirv.ExecutionModeOutputPrimitivesEXT(1))
			s.ExecutionMode(s.main, spirv.ExecutionModeOutputTrianglesEXT())
		}},
		{"DenormPreserve", gl, 0, func(s shader) { s.ExecutionMode(s.main, spirv.ExecutionModeDenormPreserve(32)) }},
		{"Sampled1D Image1D StorageImageReadWithoutFormat", gl, 0, func(s shader) {
			s.ImageRead(s.TypeVector(s.f32(), 4), s.image(spirv.Dim1D, 0, 0, 2, spirv.ImageFormatUnknown), s.ConstU32(0))
		}},
		{"SampledBuffer ImageBuffer StorageImageWriteWithoutFormat", gl, 0, func(s shader) {
			s.ImageWrite(s.image(spirv.DimBuffer, 0, 0, 2, spirv.ImageFormatUnknown), s.ConstU32(0), s.Undef(s.TypeVector(s.f32(), 4)))
		}},
		{"SampledCubeArray ImageQuery", gl, 0, func(s shader) { s.ImageQueryLevels(s.u32(), s.image(spirv.DimCube, 1, 0, 1, 0)) }},
		{"StorageImageMultisample ImageMSArray StorageImageExtendedFormats", gl, 0, func(s shader) {
			s.image(spirv.Dim2D, 1, 1, 2, spirv.ImageFormatRg16f)
		}},
		{"MinLod", fragment, 0, func(s shader) {
			t := s.TypeSampledImage(s.TypeImage(s.f32(), spirv.Dim2D, 0, 0, 0, 1, 0))
			s.ImageSampleImplicitLod(s.TypeVector(s.f32(), 4), s.Load(t, s.resource(spirv.StorageClassUniformConstant, t, 0)),
				s.Undef(s.TypeVector(s.f32(), 2)), spirv.ImageOperands{}.MinLod(s.ConstF32Bits(0)).Bias(s.ConstF32Bits(0)))
		}},
		{"RuntimeDescriptorArray", gl, 0, func(s shader) {
			s.resource(spirv.StorageClassUniformConstant, s.TypeRuntimeArray(s.TypeSampler()), 0)
		}},
	} {
		t.Run(c.want, func(t *testing.T) {
			s := newShader(cmp.Or(c.version, spirv.Version16), c.model)
			c.emit(s)
			m := s.valid(t)
			var got, reported []string
			for _, in := range find(m, spirv.OpCapability) {
				got = append(got, in.Operands[0].String())
			}
			for _, c := range s.Capabilities() {
				reported = append(reported, c.String())
			}
			if !slices.Equal(got, reported) {
				t.Errorf("the module has %v, and Capabilities says %v", got, reported)
			}
			for _, in := range find(m, spirv.OpExtension) {
				got = append(got, in.Operands[0].Text())
			}
			want := strings.Fields("Shader " + c.want)
			slices.Sort(got)
			if slices.Sort(want); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestSemanticsConstantNeedsItsCapability(t *testing.T) {
	s := compute()
	s.MemoryBarrier(s.ConstScope(spirv.ScopeWorkgroup), s.ConstSemantics(spirv.MemorySemanticsRelease|spirv.MemorySemanticsMakeAvailable))
	s.finish(t)
	if !slices.Contains(s.Capabilities(), spirv.CapabilityVulkanMemoryModel) {
		t.Errorf("got %v", s.Capabilities())
	}
}
