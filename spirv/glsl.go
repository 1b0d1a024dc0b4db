package spirv

const glslSet = "GLSL.std.450"

// GLSL emits the instructions of the GLSL.std.450 set.
type GLSL struct{ b Builder }

// GLSL returns the emitters of the GLSL.std.450 set. The first one called imports it.
func (b Builder) GLSL() GLSL { return GLSL{b} }

func (g GLSL) set() uint32 {
	if g.b.m.glsl == 0 {
		g.b.m.glsl = uint32(g.b.plain().ExtInstImport(glslSet))
	}
	return g.b.m.glsl
}
