package image

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

func texTranslate(t *testing.T, tg kit.Target, code string, o translate.Options) *translate.Result {
	t.Helper()
	result, err := kit.Validate(t, tg.Assemble(t, code+"\ns_endpgm", kit.Group(128, 1, 1)), o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// texUser and texMemory are a guest in which every word differs.
func texUser(n uint32) uint32         { return 0x01010100*(n+1) + 0x40 }
func texMemory(address uint64) uint32 { return uint32((address*0x9e3779b97f4a7c15)>>32) &^ 3 }

func texWordsAt(low, high uint32, offset int64, n int) (words []uint32) {
	for i := range int64(n) {
		words = append(words, texMemory(uint64(high)<<32+uint64(low)+uint64(offset+4*i)))
	}
	return words
}

func TestImagePaths(t *testing.T) {
	t.Parallel()
	// A packed store has no DST_SEL, and so needs no word of the descriptor as it runs.
	const use = "\ns_waitcnt 0\nimage_store_pck v0, v[0:1], s[20:27] dmask:1 dim:SQ_RSRC_IMG_2D unorm"
	const load = "s_load_dwordx8 s[20:27], s[0:1], 0x40\n"
	plain := texWordsAt(texUser(0), texUser(1), 0x40, 8)
	edited := slices.Clone(plain)
	edited[1] = edited[1]&^(1<<27) | texUser(5)>>4&0xff
	inner := texWordsAt(texUser(2), 0xffff8000, 8, 1)[0]
	for name, c := range map[string]struct {
		code string
		want []uint32
	}{
		"user data": {".irp i, 0,2,4,6\ns_mov_b64 s[20+\\i:21+\\i], s[4+\\i:5+\\i]\n.endr", []uint32{
			texUser(4), texUser(5), texUser(6), texUser(7), texUser(8), texUser(9), texUser(10), texUser(11),
		}},
		"pointer": {load, plain},
		"chain of short pointers": {`
			s_movk_i32 s3, 0x8000
			s_load_dword s2, s[2:3], 8
			s_waitcnt 0
			s_load_dwordx8 s[20:27], s[2:3], -32`, texWordsAt(inner, 0xffff8000, -32, 8)},
		"pointer with a carry": {`
			s_add_u32 s0, s0, 0xff000000
			s_addc_u32 s1, s1, 0
			s_load_dwordx8 s[20:27], s[0:1], s6`, texWordsAt(texUser(0), texUser(1), 0xff000000+int64(texUser(6)), 8)},
		"edited": {load + "s_waitcnt 0\ns_bitset0_b32 s21, 27\ns_bfe_u32 s5, s5, 0x80004\ns_or_b32 s21, s21, s5", edited},
		"spilled and looped": {load + `
			s_waitcnt 0
			v_writelane_b32 v9, s22, 3
			again:
			s_mov_b32 s22, 0
			s_sub_u32 s16, s16, 1
			v_readlane_b32 s22, v9, 3
			s_cbranch_scc0 again`, plain},
		"loaded on both sides": {"s_cmp_eq_u32 s16, 0\ns_cbranch_scc0 other\n" + load + "s_branch join\nother:\n" + load + "join:", plain},
		"picked by a branch":   {load + "s_cmp_eq_u32 s16, 0\ns_cbranch_scc0 join\ns_load_dwordx8 s[20:27], s[0:1], 0\njoin:", nil},
		"indexed by the group": {"s_lshl_b32 s2, s16, 5\ns_load_dwordx8 s[20:27], s[0:1], s2", nil},
		"watched":              {strings.TrimSpace(load) + " glc", nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := texTranslate(t, kit.GFX1030W64, c.code+use, translate.Options{Set: 3}).Reflection
			if b := r.Bindings[0]; b.Kind != reflection.StorageImage || b.Set != 3 || b.Binding != 1 || b.Traced() != (c.want != nil) {
				t.Fatalf("the binding is %+v", b)
			}
			if c.want == nil {
				if len(r.Bindings) != 2 || r.Bindings[1].Kind != reflection.DescriptorTable || r.Trace != nil {
					t.Errorf("the bindings are %+v and the trace %v", r.Bindings, r.Trace)
				}
				return
			}
			values := r.Evaluate(func(p reflection.Parameter) uint32 { return texUser(p.Index) }, texMemory)
			if diff := cmp.Diff(c.want, r.Bindings[0].Descriptor(values)); diff != "" {
				t.Error(diff)
			}
			if slices.Contains(r.Features, reflection.BufferDeviceAddress) {
				t.Error("the module still loads the descriptor")
			}
		})
	}
}

const texCopy = `
	image_load v[4:7], v[0:2], s[0:7] dmask:0xf unorm da
	s_waitcnt 0
	image_store v[4:7], v[0:1], s[8:15] dmask:0xf unorm`

func TestImageSnapshot(t *testing.T) {
	t.Parallel()
	arch, seen := isa.GFX700, tex3D.as(texSint4).descriptor(isa.GFX700)
	r := texTranslate(t, kit.GFX700, texCopy, translate.Options{}).Reflection
	want := reflection.Binding{
		Binding: 1, Kind: reflection.SampledImage, Words: r.Bindings[0].Words, Offsets: []uint32{0}, Assumed: true,
		View:    reflection.View{Dim: reflection.Dim2DArray, Number: reflection.Float},
		Expects: reflection.Expectation{Dim: reflection.Dim2DArray, Number: reflection.Float},
	}
	if diff := cmp.Diff(want, r.Bindings[0]); diff != "" {
		t.Error(diff)
	}

	var snapshot reflection.Snapshot
	observe := func(r *reflection.Reflection) bool {
		userData := slices.Concat(seen, tex2D.descriptor(arch))
		return snapshot.Observe(arch, r, r.Evaluate(func(p reflection.Parameter) uint32 { return userData[p.Index] }, nil))
	}
	if !observe(&r) || len(snapshot) != 1 {
		t.Fatalf("one descriptor does not fit, but the snapshot is %v", snapshot)
	}
	r = texTranslate(t, kit.GFX700, texCopy, translate.Options{Snapshot: snapshot}).Reflection
	want.Assumed, want.View = false, reflection.View{Dim: reflection.Dim3D, Number: reflection.Sint}
	want.Expects = reflection.Expectation{Dim: reflection.Dim3D, Number: reflection.Sint}
	if diff := cmp.Diff(want, r.Bindings[0]); diff != "" || observe(&r) {
		t.Errorf("the second module does not fit: %s", diff)
	}

	_, err := translate.Translate(kit.GFX700.Assemble(t, "s_endpgm"), translate.Options{Snapshot: reflection.Snapshot{{Offset: 8}, {Offset: 0}}})
	if _, ok := errors.AsType[*translate.OptionError](err); !ok {
		t.Errorf("a snapshot out of order gave %v", err)
	}
}

// A fetch from a layer past the last selects between two vectors of the texel's own type, on four conditions.
func TestLayeredFetchShape(t *testing.T) {
	t.Parallel()
	for _, format := range []texFormat{texFloat4, texUint4, texSint4} {
		for _, features := range [][]reflection.Feature{nil, {
			reflection.RobustImageAccess2, reflection.VulkanMemoryModel, reflection.ShaderStorageImageWriteWithoutFormat,
		}} {
			o := translate.Options{Device: translate.Device{Features: features}}
			o.Snapshot.Add(reflection.SampledImage, tex2DArray.as(format).descriptor(isa.GFX700), 0)
			module, err := spirv.Parse(texTranslate(t, kit.GFX700, texCopy, o).Words)
			if err != nil {
				t.Fatal(err)
			}
			defs, found := map[uint32]spirv.Instruction{}, 0
			for _, inst := range module.Instructions {
				defs[uint32(inst.Result)] = inst
				operand := func(i int) spirv.Instruction { return defs[inst.Operands[i].Words[0]] }
				if inst.Op != spirv.OpSelect || operand(1).Op != spirv.OpImageFetch {
					continue
				}
				found++
				conditions := defs[uint32(operand(0).Type)]
				if conditions.Op != spirv.OpTypeVector || conditions.Operands[1].Words[0] != 4 ||
					inst.Type != operand(1).Type || operand(2).Op != spirv.OpConstantNull {
					t.Errorf("format %v: the select is %v", format, inst)
				}
			}
			if found != 1 {
				t.Errorf("format %v: %d selects follow the fetch", format, found)
			}
		}
	}
}

// Offsets that were set under a wider EXEC are constants all the same, and so are exact at any level.
func TestImageOffsetsBehindMask(t *testing.T) {
	t.Parallel()
	for offsets, exact := range map[string]bool{"0x3e02": true, "0x0902": false, "s15": false} {
		result := texTranslate(t, kit.GFX1030W64, `
			v_mov_b32 v3, v1
			v_mov_b32 v4, v0
			v_cmpx_gt_u32 100, v0
			v_mov_b32 v3, `+offsets+`
			v_cmpx_lt_u32 10, v0
			image_sample_l_o v5, [v3, v4, v4, v4], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
			s_waitcnt 0
			image_store v5, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D unorm`, translate.Options{})
		module, err := spirv.Parse(result.Words)
		if err != nil {
			t.Fatal(err)
		}
		count := map[spirv.Op]int{}
		for _, inst := range module.Instructions {
			count[inst.Op]++
		}
		warned := slices.ContainsFunc(result.Reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnImage })
		if shifts := count[spirv.OpFDiv] > 0; warned == exact || shifts == exact || count[spirv.OpImageSampleExplicitLod] != 1 {
			t.Errorf("%s: warned %v, shifted %v, in %d samples", offsets, warned, shifts, count[spirv.OpImageSampleExplicitLod])
		}
	}
}

// The size is the descriptor's by the manual's table, and the module reads no memory for it.
func TestFieldsComeFromTheHost(t *testing.T) {
	t.Parallel()
	p := kit.GFX900.Assemble(t, `
		s_load_dwordx8 s[20:27], s[0:1], 0
		s_waitcnt 0
		s_bfe_u32 s28, s22, 14 | 14 << 16
		s_add_u32 s28, s28, 1
		s_bfe_u32 s29, s23, 12 | 4 << 16
		s_lshr_b32 s28, s28, s29
		v_xor_b32 v4, s28, v0
		image_store v4, v[0:1], s[20:27] dmask:0x1 unorm
		s_endpgm`, kit.Group(128, 1, 1))
	result, err := kit.Validate(t, p, translate.Options{Buffers: reflection.Specialized, Addressing: reflection.Paged})
	if err != nil {
		t.Fatal(err)
	}
	r, words := &result.Reflection, tex2DArray.descriptor(isa.GFX900)
	values := r.Evaluate(func(reflection.Parameter) uint32 { return 0 }, func(address uint64) uint32 { return words[address/4] })
	var given []uint32
	for _, word := range r.Parameters.Words {
		if word.Source != reflection.TraceValue {
			t.Fatalf("the module has the parameter %+v", word)
		}
		given = append(given, values[word.Index])
	}
	_, height, _ := tex2DArray.size(tex2DArray.baseLevel)
	if want := []uint32{words[3], uint32(height)}; !slices.Equal(given, want) || len(r.Ranges) > 0 {
		t.Errorf("the parameters are %#x, want %#x; the ranges are %+v", given, want, r.Ranges)
	}
}
