package pipeline

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/validate/runner"
)

// storeOut is how compilers write stream out: a lane below the count stores a register at its
// buffer's offset plus its index. Stream 0 has the buffer of s18, and stream 1 that of s19.
const storeOut = `
	s_bfe_u32 s30, s16, 0x20018
	s_cmp_eq_u32 s30, 0
	s_cselect_b32 s31, s18, s19
	s_add_u32 s31, s31, s17
	s_bfe_u32 s30, s16, 0x70010
	v_mbcnt_lo_u32_b32 v21, -1, 0
	v_mbcnt_hi_u32_b32 v21, -1, v21
	v_cmp_gt_u32 vcc, s30, v21
	s_and_saveexec_b64 s[32:33], vcc
	v_mad_u32_u24 v22, v21, 1, s31
	v_lshlrev_b32 v22, 2, v22
	v_mov_b32 v23, 2
	flat_store_dword v[22:23], %s
	s_mov_b64 exec, s[32:33]
`

// streamOut makes the last program before the pixel shader another, which has stream out to two buffers.
func (s scene) streamOut(t *testing.T, text, register string) {
	t.Helper()
	last := slices.IndexFunc(s.programs, func(p *program.Program) bool { return p.Context.LastStage() != nil })
	context := s.programs[last].Context
	context.LastStage().StreamOut, context.LastStage().StreamBuffers = true, 0b0101
	s.programs[last] = s.Assemble(t, strings.Replace(text, "exp pos0", fmt.Sprintf(storeOut, register)+"exp pos0", 1))
	s.programs[last].Context = context
}

// TestGeometryStreamsOut has primitive n emit a strip of n%4 vertices to stream 0, and one line to stream 1, which runs out of room.
func TestGeometryStreamsOut(t *testing.T) {
	t.Parallel()
	const count, instances, second, room = 90, 2, 1000, 301
	const body = `
		v_mad_u32_u24 v40, v2, 8, 6
		vertex 0, 12
		s_sendmsg 0x122
		v_or_b32 v40, 1, v40
		vertex 1, 12
		s_sendmsg 0x122
		v_and_b32 v30, 3, v2
		.irp n, 0, 1, 2
			v_cmp_lt_u32 vcc, \n, v30
			s_and_b64 exec, exec, vcc
			v_mad_u32_u24 v40, v2, 8, \n
			vertex \n, 8
			s_sendmsg 0x22
		.endr
	`
	var streams [2][]uint32
	for i := range uint32(count * instances) {
		n := i % count
		for k := uint32(1); k < n%4; k++ {
			streams[0] = append(streams[0], 8*n+k-1, 8*n+k)
		}
		streams[1] = append(streams[1], 8*n+6, 8*n+7)
	}
	want := make([]uint32, 2*second+1)
	copy(want[3:], streams[0])
	copy(want[second:], streams[1][:room/2*2])
	// The first is cut into batches, and the second has both instances in one.
	for _, c := range []struct {
		tg       kit.Target
		topology program.Topology
		budget   uint64
	}{{kit.GFX700, program.Points, 24 << 10}, {kit.GFX900, program.LineStrip, 1 << 20}} {
		tg, topology := c.tg, c.topology
		p := tg.WithGeometry(topology, program.Lines)
		p.Geometry.VertexDwords[1], p.Geometry.StreamOffsets, p.Geometry.OutputDwords = 4, [4]uint32{0, 32, 64, 64}, 64
		s := withGeometry(t, tg, p, body)
		s.streamOut(t, copyText, "v4")
		s.out, s.draw = 2*second, runner.Draw{
			Count: count + topology.Corners() - 1, Instances: instances, Stages: twoStreams(tg), BudgetBytes: c.budget,
			StreamOut: []runner.StreamBuffer{0: {Size: second, Stride: 1, Offset: 3}, 2: {Size: second + room, Stride: 1, Offset: second, Stream: 1}},
		}
		result := s.render(t, "")
		if got := kit.Words(result.Buffers["out"]); !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", tg, got, want)
		}
		// Only stream 0 is drawn, whose lines all start in columns 0 and 1 of eight.
		for i, word := range kit.Words(result.Pictures[0].Data) {
			if i%4 == 0 && word%8 > 1 {
				t.Fatalf("%v: pixel %d is of a line that starts at %d", tg, i/4, word)
			}
		}
	}
}

// TestEvaluationStreamsOut stores the u of each end of each segment of an isoline, in several batches.
func TestEvaluationStreamsOut(t *testing.T) {
	t.Parallel()
	tg := kit.GFX700
	var patches []factors
	want := []uint32{4: 0}
	for n := range cells * cells {
		segments := []float32{1, 0, 4, 2}[n%4]
		for k := range int(segments) {
			want = append(want, math.Float32bits(float32(k)/segments), math.Float32bits(float32(k+1)/segments))
		}
		patches = append(patches, factors{segments, 1})
	}
	p := tg.Tessellated(program.DomainIsolines, program.SpacingInteger, program.DomainLines)
	p.Tessellation.MaxFactor = 4
	s := tessellated(t, tg, p, false, patches)
	s.streamOut(t, strings.Replace(evaluationText, "{load corner}", "buffer_load_dwordx2 v[6:7], v4, s[8:11], s20 offen offset:104", 1), "v0")
	s.out, s.draw.BudgetBytes, s.draw.StreamOut = len(want), 8<<10, []runner.StreamBuffer{{Size: 1000, Stride: 1, Offset: 5}}
	result := s.render(t, "")
	if got := kit.Words(result.Buffers["out"]); !slices.Equal(got, append(want, 0)) || result.Plan.BatchPrimitives >= cells*cells {
		t.Errorf("in batches of %d got %#x, want %#x", result.Plan.BatchPrimitives, got, want)
	}
	if drawn := drawnCells(floatsOf(result), 0); drawn != cells*cells*3/4 {
		t.Errorf("%d patches are drawn", drawn)
	}
}
