package load

import (
	"fmt"
	"iter"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// A vertexInput is an attribute that a vertex shader expects its fetch shader to load.
type vertexInput struct {
	Semantic   uint8 `json:"semantic"`
	VGPR       uint8 `json:"vgpr"`
	Components uint8 `json:"components"`
}

// instructions gives those at the start of code, as far as they decode.
func instructions(arch isa.Arch, code []byte) iter.Seq[*isa.Inst] {
	return func(yield func(*isa.Inst) bool) {
		var inst isa.Inst
		for rest := code; isa.Decode(arch, isa.Wave64, rest, &inst) == nil && yield(&inst); {
			rest = rest[inst.Size:]
		}
	}
}

var formatLoads = [...]isa.Op{1: isa.BufferLoadFormatX, isa.BufferLoadFormatXy, isa.BufferLoadFormatXyz, isa.BufferLoadFormatXyzw}

// buildFetch makes the plainest fetch shader: each input is the element at the vertex
// index, in the buffer that its semantic picks from the table of vertex buffers.
func (s *ownState) buildFetch(arch isa.Arch, code []byte, slots []usageSlot, inputs []vertexInput, source string) {
	var back isa.Operand
	for inst := range instructions(arch, code) {
		if inst.Op == isa.SSwappcB64 {
			back = inst.Args[isa.Dst]
			break
		}
	}
	table := slices.IndexFunc(slots, func(s usageSlot) bool { return s.Type == slotVertexBuffers && s.First < ps4UserSGPRs })
	if back.Kind == isa.None || table < 0 && len(inputs) > 0 {
		return
	}
	// The call comes first in the code, when only the lowest SGPRs are live.
	descriptor := isa.Operand{Kind: isa.Scalar, Reg: isa.S0 + 96}
	wait := isa.Inst{Op: isa.SWaitcnt, Encoding: isa.SOPP}
	var insts []isa.Inst
	for _, in := range inputs {
		if in.Components == 0 || int(in.Components) >= len(formatLoads) || in.VGPR == 0 {
			return
		}
		insts = append(insts, isa.Inst{
			Op: isa.SLoadDwordx4, Encoding: isa.SMRD, Offset: 4 * guest.BufferWords * int32(in.Semantic),
			Args: [isa.NumRoles]isa.Operand{isa.Dst: descriptor, isa.Base: {Kind: isa.Scalar, Reg: isa.Reg(slots[table].First)}},
		}, wait, isa.Inst{
			Op: formatLoads[in.Components], Encoding: isa.MUBUF, IdxEn: true,
			Args: [isa.NumRoles]isa.Operand{
				isa.Dst: {Kind: isa.Vector, Reg: isa.Reg(in.VGPR)}, isa.Addr: {Kind: isa.Vector}, isa.Resource: descriptor, isa.SOffset: {Kind: isa.InlineInt},
			},
		})
	}
	var fetch []byte
	for _, inst := range append(insts, wait, isa.Inst{Op: isa.SSetpcB64, Encoding: isa.SOP1, Args: [isa.NumRoles]isa.Operand{isa.Src0: back}}) {
		inst.Arch, inst.Wave = arch, isa.Wave64
		var err error
		if fetch, err = isa.Encode(fetch, &inst); err != nil {
			return // The translator then asks for a fetch shader.
		}
	}
	s.fetch = fetch
	s.fetchCaveat = fmt.Sprintf("no fetch shader was given, so one was built from %s: each is read by vertex index, "+
		"from the vertex buffer that its semantic numbers", source)
}

// guessInputs takes the VGPRs that are read before they are written for inputs. The compiler gives each four, from v4 on.
func guessInputs(arch isa.Arch, code []byte) (inputs []vertexInput) {
	const each = 4
	var written [256]bool
	var components [256 / each]uint8
	for inst := range instructions(arch, code) {
		for role := isa.Role(isa.NumRoles); role > 0; role-- { // The result comes last.
			o := &inst.Args[role-1]
			for v := int(o.Reg); o.Kind == isa.Vector && v < min(int(o.Reg)+int(o.Width), len(written)); v++ {
				if role-1 == isa.Dst {
					written[v] = true
				} else if !written[v] {
					components[v/each] = max(components[v/each], uint8(v%each+1))
				}
			}
		}
	}
	for n, count := range components[1:] {
		if count != 0 {
			inputs = append(inputs, vertexInput{uint8(n), uint8(each * (n + 1)), count})
		}
	}
	return inputs
}

// guessExports fits a default context to the exports in some code.
func guessExports(c *program.Context, code []byte) {
	for inst := range instructions(c.Arch, code) {
		switch e, target := &inst.Export, guest.Target(inst.Export.Target); {
		case inst.Op != isa.Exp:
		case c.Vertex != nil && target >= guest.TargetPosition && target < guest.TargetPosition+4:
			c.Vertex.PosExports = max(c.Vertex.PosExports, uint32(target-guest.TargetPosition)+1)
		case c.Pixel == nil || e.Enable == 0:
		case target < guest.TargetDepth && e.Compr:
			c.Pixel.ColorFormats[target] = program.ExportFP16ABGR
		case target == guest.TargetDepth && !e.Compr:
			c.Pixel.ZFormat = program.Export32ABGR
			c.Pixel.ZExport, c.Pixel.StencilExport, c.Pixel.MaskExport = e.Enable&1 != 0, e.Enable&2 != 0, e.Enable&4 != 0
		}
	}
}
