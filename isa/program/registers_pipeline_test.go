package program_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

const lsRsrc1, lsRsrc2, hsRsrc1, hsRsrc2, esRsrc1, esRsrc2 = 0x2d4a, 0x2d4b, 0x2d0a, 0x2d0b, 0x2cca, 0x2ccb

// drawRegisters has all the state of a draw with tessellation and a geometry shader, but for which stages run.
func drawRegisters(more values) values {
	all := values{
		lsRsrc1: usual | 2<<24, hsRsrc1: usual, esRsrc1: usual | 3<<24, gsRsrc1: usual, vsRsrc1: usual, posFormat: 4, 0xa2a8: 5, 0xc242: 11,
		0xa2db: 2 | 3<<2 | 3<<5 | 1<<14, 0xa2d6: 7 | 3<<8 | 16<<14, 0xa286: 0x41800000, 0xa287: 0x3f800000,
		0xa290: 3 | 2<<4, 0xa29b: 1, 0xa2ce: 6, 0xa2e4: 1 | 2<<2, 0xa2ab: 8, 0xa2d7: 4, 0xa2d8: 2, 0xa298: 24, 0xa2ac: 36, 0xa2e5: 1 << 4,
		0xa291: 60 | 30<<11, 0xa1ff: 192, 0xa2d3: 6,
	}
	maps.Copy(all, more)
	return all
}

func TestPipelinesFromRegisters(t *testing.T) {
	const (
		patches = `"input_topology": "patches", "tessellation": {"domain": "quads", "spacing": "fractional_even", "topology": "triangles_ccw",
			"input_points": 3, "output_points": 16, "patches": 7, "min_factor": 1, "max_factor": 16, `
		emits   = `"output_topology": "lines", "geometry": {"max_vertices_out": 6, "instances": 2, "input_dwords": 8, `
		rings   = emits + `"vertex_dwords": [4, 2, 0, 0], "stream_offsets": [0, 24, 36, 36], "output_dwords": 36, "raster_stream": 1`
		onChip  = `"pipeline": {"stages": ["local", "hull", "vertex"], "output_topology": "triangles", ` + patches + `"offchip_bytes": 32768}}`
		both    = `"pipeline": {"stages": ["local", "hull", "export", "geometry", "copy"], ` + patches + `"dynamic_hull": true, "offchip_bytes": 32768}, ` + rings + `}}`
		merged  = `"pipeline": {"stages": ["geometry", "copy"], "input_topology": "line_strip_adjacency", ` + rings + `, "on_chip": true}}`
		ngg     = `"pipeline": {"stages": ["hull", "primitive"], ` + patches + `"offchip_bytes": 8192}, ` + emits + `"amplification": 6}}`
		exports = `"pos_exports": 1, "param_exports": 1`
		nggOn   = 0x2d | 1<<13 | 1<<21
	)
	for _, c := range []struct {
		arch   isa.Arch
		stage  program.Stage
		values values
		want   string
	}{
		{isa.GFX700, "local", values{stages: 0x45, lsRsrc2: 3 << 7}, onChip + `, "lds_bytes": 1536, "local": {"fed_by": "vertices", "vgpr_components": 3, "step_rates": [5, 0]}`},
		{isa.GFX700, "hull", values{stages: 0x45, lsRsrc2: 3 << 7}, onChip + `, "lds_bytes": 1536, "hull": {"fed_by": "local"}`},
		{isa.GFX700, "vertex", values{stages: 0x45, vsRsrc1: usual | 2<<24}, onChip + `, "vertex": {"fed_by": "tessellator", "vgpr_components": 3, ` + exports + `}`},
		{isa.GFX803, "hull", values{stages: 0x1ad, hsRsrc2: 1<<7 | 2<<1}, both + `, "user_sgprs": 2, "hull": {"fed_by": "local", "offchip": true}`},
		{isa.GFX803, "export", values{stages: 0x1ad, esRsrc2: 1 << 7}, both + `, "export": {"fed_by": "tessellator", "vgpr_components": 4, "offchip": true}`},
		{isa.GFX803, "geometry", values{stages: 0x1ad}, both + `, "geometry": {"fed_by": "export"}`},
		{isa.GFX803, "copy", values{stages: 0x1ad}, both + `, "copy": {` + exports + `}`},
		{isa.GFX900, "geometry", values{stages: 0xb0, 0xa290: 3 | 3<<21, gsRsrc1: usual | 2<<29, gsRsrc2: 1<<16 | 4<<19}, merged + `, "lds_bytes": 2048,
			"geometry": {"fed_by": "vertices", "vgpr_components": 2, "step_rates": [5, 0], "gs_vgpr_components": 3, "max_vertices": 60, "max_primitives": 30}`},
		{isa.GFX1030, "hull", values{stages: nggOn, 0xc24f: 2 << 10, hsRsrc1: usual | 3<<28, hsRsrc2: 5 << 18},
			ngg + `, "wave": 32, "lds_bytes": 2560, "hull": {"fed_by": "vertices", "vgpr_components": 4, "offchip": true}`},
		{isa.GFX1013, "primitive", values{stages: nggOn, 0xc24f: 2 << 9, gsRsrc2: 1 << 18}, ngg + `, "primitive": {"fed_by": "tessellator", "offchip": true,
			"topology": "lines", "vertex_index_scale": 8, "max_vertices": 60, "max_primitives": 30, "max_output_vertices": 192, ` + exports + `}`},
	} {
		want, err := program.ParseContext(fmt.Appendf(nil, `{"arch": "%v", "stage": %q, %s}`, c.arch, c.stage, c.want))
		if err != nil {
			t.Fatalf("%v %s: %v", c.arch, c.stage, err)
		}
		got, err := program.FromRegisters(c.arch, c.stage, drawRegisters(c.values))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v %s: %v\n%s", c.arch, c.stage, err, diff)
		}
	}
}

func TestRefusedPipelineRegisters(t *testing.T) {
	for want, more := range map[string]values{
		"needs HS_EN or GS_EN":  {},
		"and no geometry":       {stages: 0x45},
		"VS_EN is 0x1":          {stages: 0x70},
		"PRIM_TYPE is 0x12":     {stages: 0xb0, 0xc242: 18},
		"SUPPRESS_CUTS":         {stages: 0xb0, 0xa290: 3 | 1<<18},
		"USE_RAST_STREAM_MASK":  {stages: 0xb0, 0xa2e5: 1 << 31},
		"VGT_TF_PARAM.TYPE":     {stages: 0xad, 0xa2db: 3},
		"tessellation.topology": {stages: 0xad, 0xa2db: 2 << 5},
	} {
		if _, err := program.FromRegisters(isa.GFX700, program.StageGeometry, drawRegisters(more)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
