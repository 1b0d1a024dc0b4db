package kit

import "github.com/wavelift/wavelift/isa/program"

// Pixel makes a program a pixel shader. Unless the state says otherwise, it
// has one sample and no depth export, and all the inputs that have a place are loaded.
func Pixel(state program.Pixel) Setting {
	if state.InputEna == 0 {
		state.InputEna = state.InputAddr
	}
	if state.ZFormat == "" {
		state.ZFormat = program.ExportZero
	}
	state.Samples = max(state.Samples, 1)
	return func(c *program.Context) { c.Stage, c.Compute, c.Pixel = program.StagePixel, nil, &state }
}

// Params returns inputs in which attribute n reads param n.
func Params(count uint32) []program.PixelInput {
	var inputs []program.PixelInput
	for n := range count {
		inputs = append(inputs, program.PixelInput{Param: &n})
	}
	return inputs
}

// Vertex makes a program a vertex shader with all its VGPRs loaded.
func Vertex(state program.Vertex) Setting {
	state.VGPRComponents = 4
	return func(c *program.Context) { c.Stage, c.Compute, c.Vertex = program.StageVertex, nil, &state }
}

// Primitive makes a program a primitive shader with all its VGPRs loaded, in
// workgroups of up to 128. Its user data starts at s8.
func Primitive(state program.Primitive) Setting {
	state.VGPRComponents, state.GSVGPRComponents, state.VertexIndexScale = 4, 4, max(state.VertexIndexScale, 1)
	state.MaxVertices, state.MaxPrimitives, state.MaxOutputVertices = 128, 128, 128
	if state.Topology == "" {
		state.Topology = program.Triangles
	}
	return func(c *program.Context) { c.Stage, c.Compute, c.Primitive = program.StagePrimitive, nil, &state }
}
