package lift

import (
	"fmt"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
)

// An export is a masked write to registers of the lifter's own, which follow
// the VGPRs. The host's outputs are made from them when the program ends.

// The targets of an export.
const (
	targetDepth     = 8
	targetNull      = 9
	targetPosition  = 12
	targetPrimitive = 20
	targetParam     = 32

	maxPositions = 5
)

// The export registers, counted from the first. Four for each vector follow these.
const (
	// exportSurvives is a pixel's bit of the valid mask, a Bool.
	exportSurvives = iota
	exportPrimitive
	// exportCounts is the M0 of GS_ALLOC_REQ.
	exportCounts
	exportVectors
)

// An exporter serves one kind of exports.
type exporter struct {
	// registers returns the number of export registers.
	registers func(*lifter) int
	// export lifts an export to a target, and leave makes the host's outputs.
	export func(l *lifter, target int)
	leave  func(*lifter)
}

var exporters = [stage.NumExports]exporter{
	stage.NoExports:  {func(*lifter) int { return 0 }, (*lifter).exportNowhere, nothing},
	stage.Pixels:     {(*lifter).pixelRegisters, (*lifter).exportPixel, (*lifter).leavePixel},
	stage.Vertices:   {(*lifter).vertexRegisters, (*lifter).exportVertex, (*lifter).leaveVertex},
	stage.Primitives: {(*lifter).vertexRegisters, (*lifter).exportVertex, (*lifter).leavePrimitive},
	stage.Patches:    {func(*lifter) int { return 0 }, (*lifter).exportNowhere, (*lifter).leaveHull},
	stage.Emits:      {(*lifter).geometryRegisters, (*lifter).exportNowhere, (*lifter).leaveGeometry},
}

func (l *lifter) pixelRegisters() int {
	return exportVectors + 4*(1+len(l.u.Context.Pixel.ColorFormats))
}

func (l *lifter) vertexRegisters() int {
	v := l.u.Vertex()
	return exportVectors + 4*int(v.PosExports+v.ParamExports)
}

// exported returns an export register.
func (l *lifter) exported(i int) ir.Value { return l.register(l.firstExport + i) }

func (l *lifter) setExported(i int, v ir.Value) { l.regs[l.firstExport+i] = v }

// exportedVector returns the four words of a vector: the positions and then
// the params, or the depth and then the colours.
func (l *lifter) exportedVector(n int) (words [4]ir.Value) {
	for i := range words {
		words[i] = l.exported(exportVectors + 4*n + i)
	}
	return words
}

// wasExported reports whether any instruction writes a vector.
func (l *lifter) wasExported(n int) bool { return l.vectorsWritten>>n&1 != 0 }

// exportWord writes an export register in the active lanes.
func (l *lifter) exportWord(i int, v ir.Value) {
	l.setExported(i, l.Make(ir.Masked, ir.I32, 0, l.exec(), v, l.exported(i)))
}

// exportVector writes the enabled sources. A compressed export has two.
func (l *lifter) exportVector(n int) {
	for i, role := range [...]isa.Role{isa.Src0, isa.Src1, isa.Src2, isa.Src3} {
		if l.has(role) {
			l.exportWord(exportVectors+4*n+i, l.read(role))
			l.vectorsWritten |= 1 << n
		}
	}
}

func (l *lifter) export() {
	switch target := int(l.inst.Export.Target); {
	case l.inst.Export.Row:
		l.refuse("a row export belongs to a mesh shader, whose launch no context describes")
	case l.chip.PlainExports && target == targetNull, l.chip.AttributeRing && target >= targetParam, !l.chip.PlainExports && isDualSource(target):
		l.refuse("its target is reserved on this architecture")
	default:
		exporters[l.u.Stage.Exports].export(l, target)
	}
}

// setsValidMask reports whether an instruction is an export whose EXEC says which pixels survive.
func (l *lifter) setsValidMask(inst *isa.Inst) bool {
	return inst.Export.VM || inst.Export.Done && l.chip.PlainExports
}

func isDualSource(target int) bool {
	return guest.Target(target) == guest.TargetEvenPixels || guest.Target(target) == guest.TargetOddPixels
}

// exportBothSources writes the two blend sources of every other pixel. The even lane of a pair holds the first, and the odd one the second.
func (l *lifter) exportBothSources(odd bool) {
	p := l.u.Context.Pixel
	if !p.DualSource || len(p.ColorFormats) < 2 {
		l.refuse("the context has no dual_source, or no format for each of the two")
		return
	}
	l.narrow(l.notIf(!odd, l.NonZero(l.AndK(l.laneID(), 1))))
	for mrt, format := range p.ColorFormats[:2] {
		l.exportColor(1+mrt, format, func(role isa.Role) ir.Value {
			return l.shuffle(l.whole(role), l.within(2, l.U32(uint32(mrt))), 2)
		})
	}
}

func (l *lifter) exportNowhere(int) {
	l.refuse(fmt.Sprintf("a %s shader has nowhere to export to", l.u.Stage.Name))
}

func isCompressed(format program.ExportFormat) bool {
	return format != program.Export32R && format != program.Export32GR && format != program.Export32AR && format != program.Export32ABGR
}

func (l *lifter) exportPixel(target int) {
	p, fields := l.u.Context.Pixel, &l.inst.Export
	if l.setsValidMask(l.inst) {
		l.setExported(exportSurvives, l.exec())
	}
	format, vector := program.ExportZero, 0
	switch {
	case isDualSource(target):
		l.exportBothSources(guest.Target(target) == guest.TargetOddPixels)
	case target > targetNull:
		l.refuse("a pixel shader exports only colours and depth")
	case target == targetDepth:
		format = p.ZFormat
	case target < len(p.ColorFormats):
		format, vector = p.ColorFormats[target], 1+target
	}
	switch {
	case format == program.ExportZero || fields.Enable == 0:
	case fields.Compr != isCompressed(format) && !l.chip.PlainExports:
		l.refuse(fmt.Sprintf("its compr bit does not suit the context's format, %s", format))
	case target != targetDepth:
		l.exportColor(vector, format, l.read)
	default:
		l.exportVector(vector)
	}
}

// exportColor writes a colour as its four components, since only here is it plain how they were packed.
func (l *lifter) exportColor(n int, format program.ExportFormat, read func(isa.Role) ir.Value) {
	for i, role := range [...]isa.Role{isa.Src0, isa.Src1, isa.Src2, isa.Src3} {
		switch {
		case !l.has(role) || format == program.ExportZero:
			continue
		case !isCompressed(format):
			l.exportWord(exportVectors+4*n+i, read(role))
		case i >= 2:
			l.refuse(fmt.Sprintf("it enables more than the two sources of the context's format, %s", format))
		default:
			word := read(role)
			l.exportWord(exportVectors+4*n+2*i, l.component(format, word, 0))
			l.exportWord(exportVectors+4*n+2*i+1, l.component(format, word, 1))
		}
		l.vectorsWritten |= 1 << n
	}
}

func (l *lifter) exportVertex(target int) {
	v := l.u.Vertex()
	switch position, param := target-targetPosition, target-targetParam; {
	case target == targetNull || l.inst.Export.Enable == 0:
	case l.inst.Export.Compr:
		l.refuse("only a pixel shader's exports can be compressed")
	case target == targetPrimitive && l.u.Stage.Exports == stage.Primitives:
		if l.has(isa.Src0) {
			l.exportWord(exportPrimitive, l.read(isa.Src0))
		}
	case param >= int(v.ParamExports):
		l.refuse("the context's param_exports leaves no room for it")
	case param >= 0:
		l.exportVector(int(v.PosExports) + param)
	case position < 0 || position >= maxPositions:
		l.refuse(fmt.Sprintf("a %s shader has no such export target", l.u.Context.Stage))
	case position >= int(v.PosExports):
		l.refuse("the context's pos_exports leaves no room for it")
	default:
		l.exportVector(position)
	}
}

// output writes one of the host's outputs.
func (l *lifter) output(to ir.Outlet, when, element ir.Value, components ...ir.Value) {
	l.args = append(append(l.args[:0], when, element), components...)
	l.MakeListed(ir.Output, ir.Void, uint32(to), l.args)
}

// widenHalf returns one of a word's two 16-bit floats as a 32-bit one.
func (l *lifter) widenHalf(word ir.Value, high bool) ir.Value {
	if high {
		word = l.ShrK(word, 16)
	}
	return l.FloatTo(ir.FConvert, ir.F32, ir.F16, word)
}
