package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/validate/runner"
)

// An input vertex has its index in dword 2, and its instance in dword 0. An output vertex has its dwords backwards.
const (
	exportText = `
		buffer_store_dword v0, off, s[8:11], s16 offset:8
		buffer_store_dword v3, off, s[8:11], s16
		s_endpgm
	`
	mergedExportText = `
		s_mov_b64 exec, -1
		v_mbcnt_lo_u32_b32 v30, -1, 0
		v_mbcnt_hi_u32_b32 v30, -1, v30
		s_and_b32 s30, s3, 0xff
		v_cmp_gt_u32 vcc, s30, v30
		s_mov_b64 exec, vcc
		s_bfe_u32 s31, s3, 0x40018
		v_mad_u32_u24 v31, s31, 64, v30
		v_mul_u32_u24 v31, 12, v31
		ds_write2_b32 v31, v8, v5 offset1:2
		s_waitcnt 0
		s_barrier
		s_mov_b64 exec, -1
		s_bfe_u32 s30, s3, 0x80008
		v_cmp_gt_u32 vcc, s30, v30
		s_mov_b64 exec, vcc
		v_mov_b32 v7, v3
		s_mov_b32 s16, s2
	`
	copyText = `
		v_lshlrev_b32 v1, 2, v0
		buffer_load_dword v4, v1, s[4:7], 0 offen offset:1536
		buffer_load_dword v5, v1, s[4:7], 0 offen offset:1024
		buffer_load_dword v6, v1, s[4:7], 0 offen offset:512
		buffer_load_dword v7, v1, s[4:7], 0 offen
		s_waitcnt 0` + placePixel + `
		exp pos0 v8, v9, v10, v11 done
		exp param0 v4, v5, v6, v7
		s_endpgm
	`
	// storeVertex is a macro that stores v40 to v43 as a vertex, through the descriptor that starts at an SGPR.
	storeVertex = `
		.macro vertex number, first
			buffer_store_dword v40, off, s[\first:\first+3], s16 offset:96+4*\number
			buffer_store_dword v41, off, s[\first:\first+3], s16 offset:64+4*\number
			buffer_store_dword v42, off, s[\first:\first+3], s16 offset:32+4*\number
			buffer_store_dword v43, off, s[\first:\first+3], s16 offset:4*\number
		.endm
	`
)

// withGeometry builds a pipeline around code that finds its primitive's id in v2 and its own instance in v7. v41 and v42
// have ten bits of each corner's index, and v43 the draw's instance plus one.
func withGeometry(t *testing.T, tg kit.Target, p *program.Pipeline, body string) scene {
	t.Helper()
	text := storeVertex
	if tg.Merges() {
		text += mergedExportText
	}
	text += "s_movk_i32 s30, 512\nv_mov_b32 v41, 0\nv_mov_b32 v42, 0\n"
	for k := range p.InputTopology.Corners() {
		if tg.Merges() {
			text += fmt.Sprintf("v_bfe_u32 v20, v%d, %d, 16\nv_lshlrev_b32 v20, 2, v20\nds_read_b32 v21, v20 offset:8\nds_read_b32 v43, v20\n", [...]int{0, 1, 4}[k/2], k%2*16)
		} else {
			text += fmt.Sprintf("v_lshlrev_b32 v20, 2, v%d\nbuffer_load_dword v21, v20, s[4:7], s30 offen\nbuffer_load_dword v43, v20, s[4:7], 0 offen\n", [...]int{0, 1, 3, 4, 5, 6}[k])
		}
		text += fmt.Sprintf("s_waitcnt 0\nv_and_b32 v21, 1023, v21\nv_lshlrev_b32 v21, %d, v21\nv_or_b32 v%d, v21, v%[2]d\n", k%3*10, 41+k/3)
	}
	texts := map[program.Stage]string{
		program.StageExport: exportText, program.StageCopy: copyText,
		program.StageGeometry: text + "v_mad_u32_u24 v43, v43, 1, 1\n" + body + "\ns_sendmsg 3\ns_endpgm",
	}
	s := scene{Target: tg}
	for _, stage := range p.Stages {
		s.programs = append(s.programs, tg.Assemble(t, texts[stage], kit.Staged(p, stage, oneParam)))
	}
	if tg.Merges() {
		s.programs[0].Context.LDSBytes = 2048
	}
	return s
}

// cornersOf gives the vertices of primitive i of n, as the Vulkan specification's chapter on drawing does.
func cornersOf(topology program.Topology, i, n uint32) []uint32 {
	switch topology {
	case program.TriangleStrip:
		return []uint32{i, i + 1 + i%2, i + 2 - i%2}
	case program.TriangleFan:
		return []uint32{i + 1, i + 2, 0}
	case program.TriangleStripAdjacency:
		before, after := max(2*i, 3)-2, 2*i+6
		if i == 1 {
			before = 0
		}
		if i == n-1 {
			after--
		}
		if i%2 == 0 {
			return []uint32{2 * i, before, 2*i + 2, after, 2*i + 4, 2*i + 3}
		}
		return []uint32{2 * i, 2*i + 3, 2*i + 4, after, 2*i + 2, before}
	}
	var corners []uint32
	for k := range topology.Corners() {
		corners = append(corners, i*topology.Step()+k)
	}
	return corners
}

// TestGeometryInputs draws each primitive as a point over some earlier one's, in several batches, so that their order shows.
func TestGeometryInputs(t *testing.T) {
	t.Parallel()
	const count, places, invocations, instances = 300, 128, 3, 2
	targets := []kit.Target{kit.GFX700, kit.GFX900}
	for i, topology := range []program.Topology{
		program.Points, program.TriangleStrip, program.TriangleStripAdjacency, program.LineStripAdjacency, program.TriangleFan,
		program.Lines, program.LineStrip, program.Triangles, program.LinesAdjacency, program.TrianglesAdjacency,
	} {
		for n, tg := range targets {
			if !*all && (i >= 5 || n != i%len(targets)) {
				continue
			}
			t.Run(fmt.Sprintf("%s/%v", topology, tg), func(t *testing.T) {
				p := tg.WithGeometry(topology, program.Points)
				p.Geometry.Instances = invocations
				s := withGeometry(t, tg, p, "v_and_b32 v40, 127, v2\nv_lshlrev_b32 v7, 7, v7\nv_or_b32 v40, v7, v40\nvertex 0, 8\ns_sendmsg 0x22")
				s.draw = runner.Draw{Count: topology.Corners() + (count-1)*topology.Step(), Instances: instances, BudgetBytes: 64 << 10}
				for _, path := range []plan.Path{"", plan.GeometryPath} {
					result := s.render(t, path)
					if batches := len(slices.Collect(result.Plan.Batches(s.draw.Count, instances))); path == "" && batches <= instances {
						t.Errorf("the draw has only %d batches", batches)
					}
					wantPixels(t, result, func(n uint32) ([4]uint32, bool) {
						if n >= places*invocations {
							return [4]uint32{}, true
						}
						texel := [4]uint32{n, 0, 0, instances}
						for k, index := range cornersOf(topology, n%places+(count-1-n%places)/places*places, count) {
							texel[1+k/3] |= index % 1024 << (k % 3 * 10)
						}
						return texel, true
					})
				}
			})
		}
	}
}

// TestStripsAndStreams emits lines along a row. A pixel shows the column of its line's first vertex.
func TestStripsAndStreams(t *testing.T) {
	t.Parallel()
	const emitAt = `
		.macro emit number, column, message, first=8
			v_mad_u32_u24 v40, v2, 32, \column
			vertex \number, \first
			s_sendmsg \message
		.endm
	`
	const rows, first, second = 20, `
		emit 0, 0, 0x22
		emit 1, 4, 0x22
		emit 2, 8, 0x22
		s_sendmsg 0x12
		emit 3, 12, 0x22
		emit 4, 16, 0x32
		emit 5, 20, 0x22
	`, `
		emit 0, 24, 0x122, 12
		emit 1, 28, 0x122, 12
	`
	for _, c := range []struct {
		name    string
		tg      kit.Target
		path    plan.Path
		body    string
		stream  uint32
		columns []uint32
	}{
		{"cuts", kit.GFX803, "", first, 0, []uint32{0, 4, 12}},
		{"cuts on the device", kit.GFX1030W64, plan.GeometryPath, first, 0, []uint32{0, 4, 12}},
		{"stream 0", kit.GFX900, "", second + first, 0, []uint32{0, 4, 12}},
		{"stream 1", kit.GFX700, "", first + second, 1, []uint32{24}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := c.tg.WithGeometry(program.Points, program.Lines)
			if g := p.Geometry; c.body != first {
				g.VertexDwords[1], g.StreamOffsets, g.OutputDwords, g.RasterStream = 4, [4]uint32{0, 32, 64, 64}, 64, c.stream
			}
			s := withGeometry(t, c.tg, p, emitAt+c.body)
			s.draw = runner.Draw{Count: rows, Stages: twoStreams(c.tg)}
			wantPixels(t, s.render(t, c.path), func(n uint32) (texel [4]uint32, fixed bool) {
				if n/side < rows && slices.Contains(c.columns, n%side&^3) {
					texel = [4]uint32{n &^ 3, n / side, 0, 1}
				}
				return texel, n%4 != 0 // A line's ends are the device's to round.
			})
		})
	}
}

// TestViewportOfAGeometryShader sends each point to one of four viewports, which lie a quarter of the target apart.
func TestViewportOfAGeometryShader(t *testing.T) {
	t.Parallel()
	const count, quarter = 100, side * side / 4
	tg := kit.GFX700
	s := withGeometry(t, tg, tg.WithGeometry(program.Points, program.Points), "v_mov_b32 v40, v2\nvertex 0, 8\ns_sendmsg 0x22")
	s.programs[2].Image = tg.Assemble(t, strings.Replace(copyText, "exp pos0", "v_and_b32 v12, 3, v4\nexp pos1 off, off, off, v12\nexp pos0", 1)).Image
	s.programs[2].Context.Copy.PosExports, s.programs[2].Context.Copy.ViewportIndex, s.draw.Count = 2, true, count
	for n := range 4 {
		s.draw.Viewports = append(s.draw.Viewports, runner.Viewport{Y: float32(n * side / 4), Width: side, Height: side})
	}
	for _, path := range []plan.Path{"", plan.GeometryPath} {
		wantPixels(t, s.render(t, path), func(n uint32) ([4]uint32, bool) {
			if id := n % quarter; id < count && id%4 == n/quarter {
				return [4]uint32{id, id, 0, 1}, true
			}
			return [4]uint32{}, true
		})
	}
}

// twoStreams gives a geometry shader a descriptor for each, at s8 and s12. Its stride is the stream's
// size in a lane, and it starts after a wave's share of the stream before.
func twoStreams(tg kit.Target) map[program.Stage]runner.StageArgs {
	const base, stride = 0x12345600, 128
	streams := []uint32{base, stride << 16, 64, 0, base + 64*stride, stride << 16, 64, 0}
	if !tg.Merges() {
		streams = append(make([]uint32, 8), streams...)
	}
	return map[program.Stage]runner.StageArgs{
		program.StageGeometry: {Args: []runner.Arg{{Value: kit.Bytes(streams)}}},
		program.StageCopy:     {Args: []runner.Arg{{Value: kit.Bytes([]uint32{4: base})}}},
	}
}
