package program

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/wavelift/wavelift/internal/textfile"
	"github.com/wavelift/wavelift/isa"
)

// ParseContext reads and validates a context in JSON. The text may have a
// byte-order mark, be in UTF-16, and give numbers as strings in hex.
//
// If omitted, wave is 64, vgprs 256, float_mode 192 and dx10_clamp true. Arch,
// stage, and a primitive shader's topology and limits cannot be omitted. Other
// fields are as their registers' zero: z_format is "zero", and samples and the
// counts of components are 1. The error for an unknown architecture wraps an [*isa.ArchError].
//
// The object "registers" gives the state as [FromRegisters] takes it, under the
// keys of [ParseRegister]. Fields beside it replace what the registers say.
func ParseContext(text []byte) (Context, error) {
	file := contextFile{Context: baseContext()}
	err := textfile.DecodeJSON(text, &file)
	if err == nil && file.Registers != nil {
		// The fields that stand beside the registers are read again, over what those give.
		if file.Context, err = file.fromRegisters(); err == nil {
			err = textfile.DecodeJSON(text, &file)
		}
	}
	if err != nil {
		return Context{}, err
	}
	c := file.Context
	c.fillOmitted()
	if err := c.Validate(); err != nil {
		return Context{}, err
	}
	return c, nil
}

// contextFile is a context as a file may give it.
type contextFile struct {
	Context
	Registers map[string]*uint32 `json:"registers"`
}

func (f *contextFile) fromRegisters() (Context, error) {
	values := Registers{}
	for _, name := range slices.Sorted(maps.Keys(f.Registers)) {
		register, err := ParseRegister(name)
		if err != nil {
			return Context{}, fmt.Errorf("registers: %w", err)
		}
		if _, twice := values[register]; twice {
			return Context{}, fmt.Errorf("registers: %v is given twice", register)
		}
		if value := f.Registers[name]; value != nil {
			values[register] = *value
		}
	}
	return readRegisters(f.Arch, f.Stage, values)
}

// fillOmitted gives the fields that have no zero the value that a register of zero stands for.
func (c *Context) fillOmitted() {
	c.fillOmittedStages()
	switch c.Stage {
	case StageCompute:
		c.Compute = cmp.Or(c.Compute, new(Compute))
		c.Compute.ThreadIDComponents = max(c.Compute.ThreadIDComponents, 1)
	case StagePixel:
		c.Pixel = cmp.Or(c.Pixel, new(Pixel))
		c.Pixel.ZFormat, c.Pixel.Samples = cmp.Or(c.Pixel.ZFormat, ExportZero), max(c.Pixel.Samples, 1)
	case StageVertex:
		c.Vertex = cmp.Or(c.Vertex, new(Vertex))
		c.Vertex.VGPRComponents = max(c.Vertex.VGPRComponents, 1)
	case StagePrimitive:
		c.Primitive = cmp.Or(c.Primitive, new(Primitive))
		c.Primitive.VGPRComponents, c.Primitive.GSVGPRComponents = max(c.Primitive.VGPRComponents, 1), max(c.Primitive.GSVGPRComponents, 1)
	}
}

func baseContext() Context {
	return Context{Wave: isa.Wave64, VGPRs: 256, FloatMode: DefaultFloatMode, DX10Clamp: true}
}

// DefaultContext returns a guess at the context of code that came without one:
// a wave of 64 with 16 user SGPRs and no scratch memory, the usual system values
// of the stage, and every attribute and export available.
func DefaultContext(arch isa.Arch, stage Stage) Context {
	c := baseContext()
	c.Arch, c.Stage, c.UserSGPRs = arch, stage, 16
	vertex := Vertex{VGPRComponents: 4, PosExports: 1, ParamExports: 32}
	switch stage {
	case StageCompute:
		c.LDSBytes = 32 << 10
		c.Compute = &Compute{GroupIDs: [3]bool{true, true, true}, ThreadIDComponents: 3}
	case StagePixel:
		c.Pixel = defaultPixel()
	case StageVertex:
		c.Vertex = &vertex
	case StagePrimitive:
		c.LDSBytes = 16 << 10
		c.Primitive = &Primitive{
			Vertex: vertex, Topology: Triangles, GSVGPRComponents: 3, VertexIndexScale: 1,
			MaxVertices: 128, MaxPrimitives: 128, MaxOutputVertices: 128,
		}
	}
	return c
}

func defaultPixel() *Pixel {
	// Other inputs would move the centre weights from v0 and v1, where most code expects them.
	p := &Pixel{InputAddr: PerspectiveCenter, InputEna: PerspectiveCenter, ZFormat: ExportZero, Kill: true, Samples: 1}
	for n := range uint32(32) {
		p.Inputs = append(p.Inputs, PixelInput{Param: &n})
	}
	for n := range uint32(8) {
		p.ColorFormats = append(p.ColorFormats, Export32ABGR)
		p.ColorTargets = append(p.ColorTargets, n)
	}
	return p
}
