package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/textfile"
	"github.com/wavelift/wavelift/isa"
)

// Limits on a program, well above any real one.
const (
	// MaxImageBytes limits a program's image.
	MaxImageBytes = 256 << 20
	// MaxGroupSize is the most lanes in a workgroup.
	MaxGroupSize = 1024
	// MaxLDSBytes is the most LDS that a workgroup can have.
	MaxLDSBytes = 64 << 10
	// MaxScratchBytes is the most scratch memory that a lane can have.
	MaxScratchBytes = 256 << 10
)

// Validate reports every field that no hardware state can hold, by its JSON name.
func (c *Context) Validate() error {
	var f faults
	c.validateArch(&f)
	f.within("user_sgprs", c.UserSGPRs, 0, 32)
	f.within("vgprs", c.VGPRs, 1, 256)
	f.within("shared_vgprs", c.SharedVGPRs, 0, 256-min(c.VGPRs, 256))
	f.within("lds_bytes", c.LDSBytes, 0, MaxLDSBytes)
	f.within("scratch_bytes", c.ScratchBytes, 0, MaxScratchBytes)
	if c.Alignment != "" {
		oneOf(&f, "alignment_mode", c.Alignment, AlignDword, AlignDwordStrict, AlignStrict, Unaligned)
	}
	if _, err := c.Origin.codeBytes(); err != nil {
		f.add("origin: %v", err)
	}
	if oneOf(&f, "stage", c.Stage, StageCompute, StagePixel, StageVertex, StagePrimitive, StageGeometry, StageTessellation,
		StageLocal, StageHull, StageExport, StageCopy) {
		if f.stage(c.Stage, StageCompute, c.Compute != nil) {
			c.Compute.validate(&f)
		}
		if f.stage(c.Stage, StagePixel, c.Pixel != nil) {
			c.Pixel.validate(&f)
		}
		if f.stage(c.Stage, StageVertex, c.Vertex != nil) {
			c.Vertex.validate(&f, "vertex")
		}
		if f.stage(c.Stage, StagePrimitive, c.Primitive != nil) {
			c.Primitive.validate(&f)
		}
		c.validateStages(&f)
	}
	return f.err()
}

func (c *Context) validateArch(f *faults) {
	if c.Wave != isa.Wave32 && c.Wave != isa.Wave64 {
		f.add("wave is %d, not 32 or 64", c.Wave)
	}
	switch chip := guest.Of(c.Arch); {
	case chip.Name == "":
		f.add("arch is missing")
	case !chip.Wave32 && c.Wave == isa.Wave32:
		f.add("wave is 32, but %v has only waves of 64", c.Arch)
	case !chip.PrimitiveStage && c.Stage == StagePrimitive:
		f.add("%v has no primitive stage", c.Arch)
	case c.FP16Overflow && !chip.Mode.FP16Overflow.Exists():
		f.add("fp16_overflow is set, but %v has no such mode", c.Arch)
	case c.IEEE && !chip.Mode.IEEE.Exists():
		f.add("ieee is set, but %v has no such mode", c.Arch)
	case c.SharedVGPRs != 0 && (!chip.SharedVGPRs || c.Wave == isa.Wave32):
		f.add("shared_vgprs is %d, but only a gfx10 or gfx11 wave of 64 has them", c.SharedVGPRs)
	}
}

func (c *Compute) validate(f *faults) {
	f.within("compute.thread_id_components", c.ThreadIDComponents, 1, 3)
	if c.Threads == [3]uint32{} {
		return
	}
	lanes := uint64(1)
	for _, n := range c.Threads {
		lanes *= uint64(min(n, MaxGroupSize+1))
	}
	if lanes == 0 || lanes > MaxGroupSize {
		f.add("compute.threads is %v, but a workgroup has 1 to %d lanes", c.Threads, MaxGroupSize)
	}
}

func (p *Pixel) validate(f *faults) {
	p.validateDraw(f)
	if p.InputEna&^p.InputAddr != 0 {
		f.add("pixel.input_ena %#x has bits that pixel.input_addr %#x lacks", p.InputEna, p.InputAddr)
	}
	if len(p.Inputs) > 32 {
		f.add("pixel.inputs has %d entries, more than 32", len(p.Inputs))
	}
	for i, in := range p.Inputs {
		sources := 0
		for _, set := range []bool{in.Param != nil, in.Default != nil, in.PointCoord} {
			if set {
				sources++
			}
		}
		switch {
		case sources != 1:
			f.add("pixel.inputs[%d] needs exactly one of param, default and point_coord", i)
		case in.Param != nil && *in.Param > 31:
			f.add("pixel.inputs[%d].param is %d, not 0 to 31", i, *in.Param)
		case in.Default != nil && slices.ContainsFunc(in.Default[:], func(x float32) bool { return x != 0 && x != 1 }):
			f.add("pixel.inputs[%d].default is %v, but the register holds only zeros and ones", i, *in.Default)
		}
	}
	if len(p.ColorFormats) > 8 || len(p.ColorTargets) > len(p.ColorFormats) {
		f.add("pixel has %d color_formats and %d color_targets: at most 8 formats, and one for each target",
			len(p.ColorFormats), len(p.ColorTargets))
	}
	for _, format := range p.ColorFormats {
		oneOf(f, "pixel.color_formats", format, ExportZero, Export32R, Export32GR, Export32AR, ExportFP16ABGR,
			ExportUnorm16ABGR, ExportSnorm16ABGR, ExportUint16ABGR, ExportSint16ABGR, Export32ABGR)
	}
	for _, target := range p.ColorTargets {
		f.within("pixel.color_targets", target, 0, 7)
	}
	oneOf(f, "pixel.z_format", p.ZFormat, ExportZero, Export32R, Export32GR, Export32AR, Export32ABGR, ExportUint16ABGR)
	if p.Samples == 0 || p.Samples > 16 || p.Samples&(p.Samples-1) != 0 {
		f.add("pixel.samples is %d, not 1, 2, 4, 8 or 16", p.Samples)
	}
}

func (v *Vertex) validate(f *faults, object string) {
	v.DrawState.validate(f, object)
	f.within(object+".vgpr_components", v.VGPRComponents, 1, 4)
	f.within(object+".pos_exports", v.PosExports, 0, 4)
	f.within(object+".param_exports", v.ParamExports, 0, 32)
}

func (p *Primitive) validate(f *faults) {
	p.Vertex.validate(f, "primitive")
	p.validateDraw(f)
	oneOf(f, "primitive.topology", p.Topology, Points, Lines, Triangles)
	f.within("primitive.gs_vgpr_components", p.GSVGPRComponents, 1, 4)
	f.within("primitive.vertex_index_scale", p.VertexIndexScale, 0, 1<<15-1)
	f.within("primitive.max_vertices", p.MaxVertices, 1, 256)
	f.within("primitive.max_primitives", p.MaxPrimitives, 1, 256)
	f.within("primitive.max_output_vertices", p.MaxOutputVertices, 1, 256)
}

func (o Origin) codeBytes() (uint32, error) {
	if len(o) == 0 {
		return 0, nil
	}
	var fields struct {
		CodeBytes json.RawMessage `json:"code_bytes"`
	}
	if json.Unmarshal(o, &fields) != nil {
		return 0, errors.New("not a JSON object")
	}
	if fields.CodeBytes == nil {
		return 0, nil
	}
	var n uint32
	if textfile.DecodeJSON(fields.CodeBytes, &n) != nil || n%4 != 0 {
		return 0, fmt.Errorf("code_bytes is %s, not a whole number of 4-byte words", fields.CodeBytes)
	}
	return n, nil
}

// faults collects what is wrong with a context.
type faults []string

func (f *faults) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func (f faults) err() error {
	if len(f) == 0 {
		return nil
	}
	return errors.New(strings.Join(f, "; "))
}

func (f *faults) within(field string, value, low, high uint32) {
	if value < low || value > high {
		f.add("%s is %d, not %d to %d", field, value, low, high)
	}
}

// stage checks that a stage's object is present just when the context is of
// that stage, and reports whether it is there to be checked.
func (f *faults) stage(have, object Stage, present bool) bool {
	switch {
	case have == object && !present:
		f.add("the %s object is missing", object)
	case have != object && present:
		f.add("a %s object does not belong in a %s context", object, have)
	}
	return have == object && present
}

func oneOf[T ~string](f *faults, field string, value T, allowed ...T) bool {
	ok := slices.Contains(allowed, value)
	if !ok {
		f.add("%s is %q, not one of %v", field, value, allowed)
	}
	return ok
}
