package emit

import (
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/reflection"
)

// This file declares the host's evaluation and geometry shaders.

type mode = func() spirv.ExecutionMode

var (
	domainModes = map[program.Domain]mode{
		program.DomainIsolines: spirv.ExecutionModeIsolines, program.DomainTriangles: spirv.ExecutionModeTriangles,
		program.DomainQuads: spirv.ExecutionModeQuads,
	}
	// The control shader rounds a factor up to a power of two.
	spacingModes = map[program.Spacing]mode{
		program.SpacingInteger: spirv.ExecutionModeSpacingEqual, program.SpacingPowerOfTwo: spirv.ExecutionModeSpacingEqual,
		program.SpacingFractionalOdd: spirv.ExecutionModeSpacingFractionalOdd, program.SpacingFractionalEven: spirv.ExecutionModeSpacingFractionalEven,
	}
	inputModes = [...]mode{
		1: spirv.ExecutionModeInputPoints, 2: spirv.ExecutionModeInputLines, 3: spirv.ExecutionModeTriangles,
		4: spirv.ExecutionModeInputLinesAdjacency, 6: spirv.ExecutionModeInputTrianglesAdjacency,
	}
	stripModes = [...]mode{1: spirv.ExecutionModeOutputPoints, 2: spirv.ExecutionModeOutputLineStrip, 3: spirv.ExecutionModeOutputTriangleStrip}
)

func (e *emitter) declareEvaluation() {
	t, order := e.u.Tessellation(), spirv.ExecutionModeVertexOrderCw
	if t.Topology == program.DomainCounterClockwise {
		order = spirv.ExecutionModeVertexOrderCcw
	}
	for _, m := range [...]mode{domainModes[t.Domain], spacingModes[t.Spacing], order} {
		e.ExecutionMode(e.main, m())
	}
	e.need(reflection.TessellationShader)
	subset := e.u.Device.Has(reflection.PortabilitySubset)
	if t.Topology == program.DomainPoints {
		if e.ExecutionMode(e.main, spirv.ExecutionModePointMode()); subset {
			e.need(reflection.TessellationPointMode)
		}
	}
	if t.Domain == program.DomainIsolines && subset {
		e.need(reflection.TessellationIsolines)
	}
}

func (e *emitter) declareGeometry() {
	g := e.u.Geometry()
	e.ExecutionMode(e.main, inputModes[e.u.InCorners]())
	e.ExecutionMode(e.main, spirv.ExecutionModeInvocations(g.Instances))
	e.ExecutionMode(e.main, stripModes[e.u.Corners]())
	e.ExecutionMode(e.main, spirv.ExecutionModeOutputVertices(g.MaxVerticesOut))
	e.need(reflection.GeometryShader)
}

// declarePointSize declares what these two stages need to write one.
func (e *emitter) declarePointSize() {
	switch e.u.Stage.Host {
	case stage.HostEvaluation:
		e.Capability(spirv.CapabilityTessellationPointSize)
	case stage.HostGeometry:
		e.Capability(spirv.CapabilityGeometryPointSize)
	default:
		return
	}
	e.need(reflection.ShaderTessellationAndGeometryPointSize)
}

// declareRing makes the varyings that stand for the ring before a geometry shader. Both sides declare them all.
func (e *emitter) declareRing() {
	class, t := spirv.StorageClassOutput, e.typeOf(ir.Vec4)
	if e.u.Stage.Host == stage.HostGeometry {
		class, t = spirv.StorageClassInput, e.TypeArray(t, e.ConstU32(e.u.InCorners))
	}
	e.ring = e.ring[:0]
	for location := range (e.u.VertexInputDwords() + 3) / 4 {
		e.ring = append(e.ring, e.Variable(e.TypePointer(class, t), class))
		e.Decorate(e.ring[location], spirv.DecorationLocation(location))
	}
}

func (e *emitter) inputWord(vertex, dword uint32) spirv.Value {
	word := e.typeOf(ir.I32)
	return e.Load(word, e.AccessChain(e.TypePointer(spirv.StorageClassInput, word), e.ring[dword/4], e.ConstU32(vertex), e.ConstU32(dword%4)))
}

func (e *emitter) outputWord(dword uint32, v ir.Value) {
	e.Store(e.AccessChain(e.TypePointer(spirv.StorageClassOutput, e.typeOf(ir.I32)), e.ring[dword/4], e.ConstU32(dword%4)), e.bits(v))
}
