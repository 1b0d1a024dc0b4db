package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/reflection"
)

// stageState is what the emitter has declared of the stage's interface.
type stageState struct {
	// varyings has each input as a vector, at each place where it is read.
	varyings [ir.NumVaryings][ir.NumPlaces]spirv.Value
	outlets  []outlet
	// elements is an array of the lanes' numbers; see [emitter.element].
	elements spirv.Value
	// helper is the built-in as it was at the start, if a discard may change it.
	helper spirv.Value
	// ring has the locations of a vertex between the host's geometry shader and the stage before it.
	ring []spirv.Value
}

var executionModels = [stage.NumHosts]spirv.ExecutionModel{
	stage.HostCompute: spirv.ExecutionModelGLCompute, stage.HostFragment: spirv.ExecutionModelFragment,
	stage.HostVertex: spirv.ExecutionModelVertex, stage.HostMesh: spirv.ExecutionModelMeshEXT,
	stage.HostEvaluation: spirv.ExecutionModelTessellationEvaluation, stage.HostGeometry: spirv.ExecutionModelGeometry,
}

func (e *emitter) declareStage() {
	s := e.u.Stage
	e.outlets, e.elements, e.helper = e.outlets[:0], 0, 0
	e.EntryPoint(executionModels[s.Host], e.main, EntryPoint)
	if s.Workgroup {
		e.declareWorkgroup()
	}
	e.declareReconvergence()
	if s.Exports == stage.Pixels {
		e.declarePixel()
	}
	switch s.Host {
	case stage.HostMesh:
		e.declareMesh()
	case stage.HostEvaluation:
		e.declareEvaluation()
	case stage.HostGeometry:
		e.declareGeometry()
	}
	if !s.Workgroup && e.u.Geometry() != nil && e.u.Context.RingStage() != nil {
		e.declareRing()
	}
	if e.u.Vertex() != nil && s.Host != stage.HostCompute {
		e.describeVertex()
	}
}

// needStores records that the module writes memory, which not every stage may.
func (e *emitter) needStores() {
	if feature := e.u.Stage.Host.Stores(); feature != "" {
		e.need(feature)
	}
}

func (e *emitter) declareWorkgroup() {
	size := e.layout.Group
	e.ExecutionMode(e.main, spirv.ExecutionModeLocalSize(size[0], size[1], size[2]))
	if e.layout.Subgroup != 0 {
		e.need(reflection.SubgroupSizeControl)
		e.need(reflection.ComputeFullSubgroups)
	}
}

func (e *emitter) declareMesh() {
	u := e.u
	topology := [...]func() spirv.ExecutionMode{
		spirv.ExecutionModeOutputPoints, spirv.ExecutionModeOutputLinesEXT, spirv.ExecutionModeOutputTrianglesEXT,
	}
	e.ExecutionMode(e.main, topology[u.Corners-1]())
	e.ExecutionMode(e.main, spirv.ExecutionModeOutputVertices(u.OutVertices))
	e.ExecutionMode(e.main, spirv.ExecutionModeOutputPrimitivesEXT(u.OutPrimitives))
	e.need(reflection.MeshShader)
	e.out.Mesh = &reflection.Mesh{Topology: string(u.Context.Primitive.Topology), Primitives: u.Primitives, Vertices: u.Slots()}
}

func (e *emitter) describeVertex() {
	e.out.Vertex = &reflection.Vertex{Outputs: []reflection.Varying{}, ReadsIndices: e.u.ReadsIndices(), Unclipped: e.u.Vertex().Unclipped}
	if e.out.Vertex.Unclipped {
		e.need(reflection.DepthClamp)
	}
}

// startStage does what a graphics stage needs at the top of the function.
func (e *emitter) startStage() {
	if e.u.Stage.Host == stage.HostCompute {
		return
	}
	var places [ir.NumVaryings]uint8
	for v, home := range e.schedule.Home {
		switch in := &e.f.Insts[v]; {
		case home == ir.NoBlock:
		case in.Op == ir.Varying:
			location, _, at := ir.Reading(in.Imm).Parts()
			places[location] |= 1 << at
		case in.Op == ir.Discard && int(home) < len(e.f.Blocks)-1:
			e.helper = e.isHelper()
		case in.Op.Is(ir.Effect) && (in.Op.IsImage() || in.Op.IsMemory() && in.Op != ir.Fence && in.Access().Space() == ir.Global):
			e.needStores()
		}
	}
	if e.out.Pixel != nil {
		e.readVaryings(&places)
	}
}

// stageOp writes an input or an output of a graphics stage.
func (e *emitter) stageOp(v ir.Value, in *ir.Inst) spirv.Value {
	switch in.Op {
	case ir.Input:
		return e.stageInput(ir.StageInput(in.Imm))
	case ir.Varying:
		location, component, at := ir.Reading(in.Imm).Parts()
		return e.CompositeExtract(e.typeOf(ir.F32), e.varyings[location][at], component)
	case ir.Unpack:
		unpack := spirv.GLSL.UnpackUnorm2x16
		if in.Imm&ir.UnpackSigned != 0 {
			unpack = spirv.GLSL.UnpackSnorm2x16
		}
		return e.CompositeExtract(e.typeOf(ir.F32), unpack(e.GLSL(), e.floats(2), e.bits(in.Args[0])), in.Imm&ir.UnpackHigh)
	case ir.Output:
		args := e.f.Args(v)
		e.output(ir.Outlet(in.Imm), args[1], args[2:])
	case ir.Discard:
		e.discard()
	case ir.EndHelper:
		e.endHelper(in.Args[0])
	case ir.InputWord:
		return e.inputWord(in.InputWord())
	case ir.EmitVertex:
		e.EmitVertex()
	case ir.EndStrip:
		e.EndPrimitive()
	case ir.SetOutputs:
		e.SetMeshOutputsEXT(e.bits(in.Args[0]), e.bits(in.Args[1]))
	default:
		panic(in.Op.String() + " reached the emitter")
	}
	return 0
}

// floats returns the type of a vector of 32-bit floats.
func (e *emitter) floats(n uint32) spirv.Type { return e.TypeVector(e.typeOf(ir.F32), n) }

func (e *emitter) stageInput(which ir.StageInput) spirv.Value {
	word := e.typeOf(ir.I32)
	switch which {
	case ir.SampleX, ir.SampleY:
		return e.CompositeExtract(e.typeOf(ir.F32), e.builtin(spirv.BuiltInSamplePosition, e.floats(2)), uint32(which-ir.SampleX))
	case ir.FrontFacing:
		return e.Select(word, e.builtin(spirv.BuiltInFrontFacing, e.typeOf(ir.Bool)), e.ConstU32(1), e.ConstU32(0))
	case ir.SampleID:
		return e.builtin(spirv.BuiltInSampleId, word)
	case ir.Coverage:
		return e.CompositeExtract(word, e.builtin(spirv.BuiltInSampleMask, e.TypeArray(word, e.ConstU32(1))), 0)
	case ir.Layer:
		e.Capability(spirv.CapabilityShaderLayer)
		return e.builtin(spirv.BuiltInLayer, word)
	case ir.VertexIndex:
		return e.builtin(spirv.BuiltInVertexIndex, word)
	case ir.DomainU, ir.DomainV:
		return e.CompositeExtract(e.typeOf(ir.F32), e.builtin(spirv.BuiltInTessCoord, e.floats(3)), uint32(which-ir.DomainU))
	case ir.PrimitiveID:
		return e.builtin(spirv.BuiltInPrimitiveId, word)
	case ir.InvocationID:
		return e.builtin(spirv.BuiltInInvocationId, word)
	case ir.InstanceIndex:
		return e.builtin(spirv.BuiltInInstanceIndex, word)
	}
	return e.CompositeExtract(e.typeOf(ir.F32), e.builtin(spirv.BuiltInFragCoord, e.floats(4)), uint32(which-ir.FragX))
}
