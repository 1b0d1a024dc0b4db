package lockstep

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// runBody runs a body in a group of two waves, with 4 × the thread's id in v1 and a buffer at s[0:1].
func runBody(t *testing.T, body string) ([]uint32, error) {
	const lanes, address = 64, 5 << 32
	memory := make([]byte, 4*lanes)
	p := kit.GFX1030W32.Assemble(t, "v_lshlrev_b32 v1, 2, v0\n"+strings.ReplaceAll(body, ";", "\n")+"\ns_endpgm", kit.LDS(4*lanes))
	g := Group{
		Program: p, Lanes: lanes, UserData: []uint32{0, address >> 32}, Memory: []Region{{address, memory}},
		MaxSteps: 100, Unique: true, OpenSubnormals: true,
	}
	err := g.Run()
	return kit.Words(memory), err
}

func TestOutcomes(t *testing.T) {
	for body, want := range map[string]error{
		"ds_read_b32 v2, v1":                                                                       ErrOpen,
		"ds_read_b32 v2, v1 offset:256":                                                            ErrOpen,
		"ds_read_b32 v2, v1 offset:512":                                                            nil,
		"ds_write_b32 v1, v0; v_xor_b32 v1, 4, v1; ds_read_b32 v2, v1":                             nil,
		"ds_write_b32 v1, v0; v_xor_b32 v1, 128, v1; ds_write_b32 v1, v0":                          ErrOpen,
		"ds_write_b32 v1, v0; v_xor_b32 v1, 128, v1; s_barrier; ds_read_b32 v2, v1":                nil,
		"v_and_b32 v1, -8, v1; ds_write_b32 v1, v0":                                                ErrOpen,
		"v_mov_b32 v1, 0; global_atomic_add v1, v0, s[0:1]":                                        nil,
		"v_mov_b32 v1, 0; global_atomic_add v2, v1, v0, s[0:1] glc":                                ErrOpen,
		"v_mov_b32 v1, 0; global_atomic_add v1, v0, s[0:1]; global_atomic_or v1, v0, s[0:1]":       ErrOpen,
		"global_store_dword v1, v0, s[0:1]; v_xor_b32 v1, 4, v1; global_load_dword v2, v1, s[0:1]": ErrOpen,
		"v_add_f32 v2, 1.0, v0":                                                                    ErrOpen,
		"v_add_f32 v2, -1, 1.0":                                                                    ErrOpen,
		"v_rcp_f32 v2, 0x40400000":                                                                 ErrOpen,
		"global_load_dword v2, v1, s[0:1] offset:4":                                                ErrAstray,
		"top: s_branch top":                                                                        ErrAstray,
		"ds_gws_init v1 gds":                                                                       ErrUnknown,
	} {
		if _, err := runBody(t, body); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", body, err, want)
		}
	}
}

// The halves are 0x3c01 and 0x4000, and the selected byte takes the low bits of the pair.
func TestSDWAPlacesAPair(t *testing.T) {
	got, err := runBody(t, "v_mov_b32 v2, -1; v_mov_b32 v3, 0x3f802000; v_mov_b32 v4, 2.0;"+
		"v_cvt_pkrtz_f16_f32_sdwa v2, v3, v4 dst_sel:BYTE_3 dst_unused:UNUSED_PRESERVE; global_store_dword v1, v2, s[0:1]")
	if err != nil || got[0] != 0x01ffffff {
		t.Errorf("got %#x, %v; want 0x1ffffff", got[0], err)
	}
}

// The values are the first of the examples in the RDNA manual, which counts lanes from 1.
func TestSwizzles(t *testing.T) {
	for pattern, want := range map[string][]uint32{
		"0xe000": {0x1, 0x11, 0x9, 0x19, 0x5, 0x15, 0xd, 0x1d},
		"0xe010": {0x1, 0x9, 0x5, 0xd, 0x3, 0xb, 0x7, 0xf},
		"0xc020": {0x2, 0x3, 0x4, 0x5, 0x6, 0x7, 0x8, 0x9},
		"0xc420": {0x20, 0x1, 0x2, 0x3, 0x4, 0x5, 0x6, 0x7},
	} {
		got, err := runBody(t, "v_add_nc_u32 v0, 1, v0; ds_swizzle_b32 v2, v0 offset:"+pattern+"; global_store_dword v1, v2, s[0:1]")
		if err != nil || !slices.Equal(got[:len(want)], want) {
			t.Errorf("%s: got %#x, %v; want %#x", pattern, got[:len(want)], err, want)
		}
	}
}
