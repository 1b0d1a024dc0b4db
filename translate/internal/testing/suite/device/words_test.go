package device

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

var otherWidths = []reflection.Feature{
	reflection.ShaderInt64, reflection.ShaderInt16, reflection.ShaderInt8, reflection.StorageBuffer8BitAccess, reflection.StorageBuffer16BitAccess,
}

// onlyWords gives the test's device no integers but those of 32 bits, as far as it can do without.
func onlyWords(t *testing.T, o translate.Options) translate.Options {
	own := testdevice.Runner(t).Info().Device
	o.Device.Features = slices.DeleteFunc(own.Features, func(f reflection.Feature) bool {
		joinsWords := f == reflection.ShaderInt64 && own.Driver == translate.DriverLavapipe && own.SubgroupSize == 16
		return slices.Contains(otherWidths, f) && !joinsWords
	})
	return o
}

func truth(b bool) uint64 { return uint64(suite.BitIf(b, 0)) }

// A wideCase finds x in v[2:3] and y in v[4:5], and leaves its result in v[6:7].
type wideCase struct {
	text string
	want func(x, y uint64) uint64
}

func wideCases() []wideCase {
	compare := func(name string) string {
		return "v_cmp_" + name + " vcc, v[2:3], v[4:5]\nv_cndmask_b32 v6, 0, 1, vcc\nv_mov_b32 v7, 0"
	}
	cases := []wideCase{
		{"v_add_co_u32 v6, vcc, v2, v4\nv_addc_co_u32 v7, vcc, v3, v5, vcc", func(x, y uint64) uint64 { return x + y }},
		{"v_sub_co_u32 v6, vcc, v2, v4\nv_subb_co_u32 v7, vcc, v3, v5, vcc", func(x, y uint64) uint64 { return x - y }},
		{"v_mad_u64_u32 v[6:7], vcc, v2, v3, v[4:5]", func(x, y uint64) uint64 { return x&(1<<32-1)*(x>>32) + y }},
		{"v_mad_i64_i32 v[6:7], vcc, v2, v3, v[4:5]", func(x, y uint64) uint64 { return uint64(int64(int32(x))*(int64(x)>>32)) + y }},
		{"v_lshlrev_b64 v[6:7], v4, v[2:3]", func(x, y uint64) uint64 { return x << (y & 63) }},
		{"v_lshrrev_b64 v[6:7], v4, v[2:3]", func(x, y uint64) uint64 { return x >> (y & 63) }},
		{"v_ashrrev_i64 v[6:7], v4, v[2:3]", func(x, y uint64) uint64 { return uint64(int64(x) >> (y & 63)) }},
		{"v_and_b32 v8, 31, v4\nv_ashrrev_i64 v[6:7], v8, v[2:3]", func(x, y uint64) uint64 { return uint64(int64(x) >> (y & 31)) }},
		{compare("eq_u64"), func(x, y uint64) uint64 { return truth(x == y) }},
		{compare("lt_u64"), func(x, y uint64) uint64 { return truth(x < y) }},
		{compare("lt_i64"), func(x, y uint64) uint64 { return truth(int64(x) < int64(y)) }},
	}
	for _, n := range []int{1, 31, 32, 33, 63} {
		cases = append(cases,
			wideCase{fmt.Sprintf("v_lshlrev_b64 v[6:7], %d, v[2:3]", n), func(x, _ uint64) uint64 { return x << n }},
			wideCase{fmt.Sprintf("v_lshrrev_b64 v[6:7], %d, v[2:3]", n), func(x, _ uint64) uint64 { return x >> n }},
			wideCase{fmt.Sprintf("v_ashrrev_i64 v[6:7], %d, v[2:3]", n), func(x, _ uint64) uint64 { return uint64(int64(x) >> n) }})
	}
	// A lane's own word of LDS meets each of the atomics whose result is no single instruction's.
	for name, want := range map[string]func(x, y uint64) uint64{
		"min_u64": func(x, y uint64) uint64 { return min(x, y) }, "min_i64": func(x, y uint64) uint64 { return uint64(min(int64(x), int64(y))) },
		"max_u64": func(x, y uint64) uint64 { return max(x, y) }, "max_i64": func(x, y uint64) uint64 { return uint64(max(int64(x), int64(y))) },
		"xor_b64": func(x, y uint64) uint64 { return x ^ y }, "mskor_b64": func(x, y uint64) uint64 { return x&^y | y },
		"sub_u64": func(x, y uint64) uint64 { return x - y },
	} {
		data := "v[4:5]"
		if name == "mskor_b64" {
			data += ", v[4:5]"
		}
		cases = append(cases, wideCase{"v_lshlrev_b32 v8, 3, v0\nds_write_b64 v8, v[2:3]\nds_" + name + " v8, " + data + "\nds_read_b64 v[6:7], v8", want})
	}
	return cases
}

func TestWideIntegersAsPairsOfWords(t *testing.T) {
	t.Parallel()
	edges := []uint64{0, 1, 31, 32, 63, 1<<32 - 1, 1 << 32, 1<<32 | 1<<31, 1<<63 - 1, 1 << 63, 1<<64 - 1<<32, 1<<64 - 1}
	random := rand.New(rand.NewPCG(1, 2))
	for len(edges) < 16 {
		edges = append(edges, random.Uint64())
	}
	lanes, cases := len(edges)*len(edges), wideCases()
	var input []byte
	for lane := range lanes {
		input = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(input, edges[lane/len(edges)]), edges[lane%len(edges)])
	}
	text := "s_and_b32 s2, s2, -8\nv_lshlrev_b32 v1, 4, v0\nglobal_load_dwordx4 v[2:5], v1, s[0:1]\nv_lshlrev_b32 v1, 3, v0\n"
	for _, c := range cases {
		text += fmt.Sprintf("%s\nglobal_store_dwordx2 v1, v[6:7], s[2:3]\nv_add_u32 v1, %d, v1\n", c.text, 8*lanes)
	}
	got := kit.Bytes(kit.Run(t, kit.GFX900.Assemble(t, text+"s_endpgm", kit.Group(uint32(lanes), 1, 1), kit.LDS(uint32(8*lanes))), kit.Job{
		Buffers: []kit.Buffer{{Name: "in", Words: kit.Words(input)}, {Name: "out", Words: make([]uint32, 2*lanes*len(cases))}},
		Options: onlyWords(t, translate.Options{}),
	}).Buffers["out"])
	for i, c := range cases {
		for lane := range lanes {
			x, y := edges[lane/len(edges)], edges[lane%len(edges)]
			if have, want := binary.LittleEndian.Uint64(got[8*(i*lanes+lane):]), c.want(x, y); have != want {
				t.Errorf("%s\nof %#x and %#x is %#x, want %#x", c.text, x, y, have, want)
				break
			}
		}
	}
}

// TestNarrowStoresWithoutNarrowStorage has neighbouring lanes store into one word, and leaves gaps that must keep their bytes.
func TestNarrowStoresWithoutNarrowStorage(t *testing.T) {
	t.Parallel()
	const lanes, room = 64, 512
	text, want := "v_mul_lo_u32 v2, v0, 0x01030507\n", slices.Repeat([]byte{0xee}, 3*room)
	for i, c := range []struct {
		mnemonic      string
		bytes, stride int
	}{{"byte", 1, 1}, {"short", 2, 3}, {"dword", 4, 5}} {
		text += fmt.Sprintf("v_mul_lo_u32 v1, v0, %d\nglobal_store_%s v1, v2, s[0:1] offset:%d\n", c.stride, c.mnemonic, i*room+1)
		for lane := range lanes {
			copy(want[i*room+1+lane*c.stride:], binary.LittleEndian.AppendUint32(nil, uint32(lane)*0x01030507)[:c.bytes])
		}
	}
	p := kit.GFX1030W64.Assemble(t, text+"s_endpgm", kit.Group(lanes, 1, 1))
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		got := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "out", Words: slices.Repeat([]uint32{0xeeeeeeee}, 3*room/4)}}, Options: onlyWords(t, o)})
		if have := kit.Bytes(got.Buffers["out"]); !slices.Equal(have, want) {
			t.Errorf("got %x, want %x", have, want)
		}
	})
}

// The triangle covers the pixels above a diagonal, so the quads along it have helpers, whose swaps never succeed.
func TestNarrowStoresFromPixels(t *testing.T) {
	t.Parallel()
	tg := kit.GFX1030W32
	result := suite.Scene{
		Corners: []suite.Corner{suite.CornerAt(0, 0, 1, [4]uint32{}), suite.CornerAt(suite.Side+0.5, 0, 1, [4]uint32{}), suite.CornerAt(0, suite.Side+0.5, 1, [4]uint32{})},
		Buffers: []runner.Buffer{{Name: "out", Data: make([]byte, suite.Side*suite.Side), Address: 2 << 32}}, Options: onlyWords(t, translate.Options{}),
		Pixel: tg.Assemble(t, `
			v_lshrrev_b32 v5, 16, v0
			v_mad_u32_u16 v2, v0, 1, 0
			v_lshl_add_u32 v2, v5, 4, v2
			v_mov_b32 v3, 2
			v_mov_b32 v6, 0x5a
			global_store_byte v[2:3], v6, off
			v_mov_b32_dpp v4, v2 quad_perm:[1,0,3,2]
			v_mov_b32 v7, 0`+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed})),
	}.Render(t, tg)
	for i, got := range result.Buffers["out"] {
		if x, y := i%suite.Side, i/suite.Side; got != 0x5a*byte(truth(x+y < suite.Side)) {
			t.Fatalf("the byte of (%d, %d) is %#x", x, y, got)
		}
	}
}

func TestOnlyAProgramsOwnWidthsAreNeeded(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]reflection.Feature{
		"global_store_dword v0, v0, s[0:1]":                                                nil,
		"buffer_store_format_xyzw v[0:3], v0, s[0:3], 0 idxen":                             nil,
		"v_cmp_lt_u32 vcc, 5, v0\nv_mov_b32 v1, vcc_hi\nglobal_store_dword v0, v1, s[0:1]": nil,
		"global_store_byte v0, v0, s[0:1]":                                                 {reflection.ShaderInt8, reflection.StorageBuffer8BitAccess},
		"global_store_short v0, v0, s[0:1]":                                                {reflection.ShaderInt16, reflection.StorageBuffer16BitAccess},
		"v_mov_b32 v1, 0\nglobal_atomic_add_x2 v0, v[0:1], s[0:1]":                         {reflection.ShaderInt64},
	} {
		for _, addressing := range []reflection.Addressing{reflection.Direct, reflection.Paged} {
			result, err := kit.Validate(t, kit.GFX900.Assemble(t, text+"\ns_endpgm", kit.Group(64, 1, 1)), translate.Options{Addressing: addressing})
			if err != nil {
				t.Fatal(err)
			}
			got := slices.DeleteFunc(result.Reflection.Features, func(f reflection.Feature) bool { return !slices.Contains(otherWidths, f) })
			if !slices.Equal(got, want) {
				t.Errorf("%s, %s: needs %v, want %v", text, addressing, got, want)
			}
		}
	}
}
