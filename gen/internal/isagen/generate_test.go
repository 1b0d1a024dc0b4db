package isagen

import (
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	data "github.com/wavelift/wavelift/grammar"
)

// extended returns the ISA grammar with a line added to one file.
func extended(t *testing.T, file, line string) fs.FS {
	t.Helper()
	fsys := fstest.MapFS{}
	for _, name := range []string{"encodings.txt", "opcodes.txt", "additions.txt", "symbols.txt", "overlays.txt"} {
		text, err := fs.ReadFile(data.ISA(), name)
		if err != nil {
			t.Fatal(err)
		}
		if name == file {
			text = append(text, line+"\n"...)
		}
		fsys[name] = &fstest.MapFile{Data: text}
	}
	return fsys
}

// row is a line of opcodes.txt for gfx1030 alone.
func row(mnemonic, format, opcode, operands string) string {
	return mnemonic + " ScalarALU " + format + strings.Repeat(" -", 9) + " " + opcode + strings.Repeat(" -", 6) + " - " + operands + " - - -"
}

func TestBadGrammarStopsTheGenerator(t *testing.T) {
	tests := []struct{ file, line, want string }{
		{"opcodes.txt", row("s_new", "SOP1", "3", "-"), "s_mov_b32 and s_new collide at SOP1 opcode 3 on gfx1030"},
		{"overlays.txt", "take gfx1010 VOP2 v_fmac_f32=3", "collide at VOP2 opcode 3 on ps4pro"},
		{"overlays.txt", "take gfx700 VOP2 v_fmac_f32=60", "no v_fmac_f32 in VOP2 to take"},
		{"overlays.txt", "signs v_xor3_b32", "it changes nothing"},
		{"overlays.txt", "like gfx900 VOP3", "has one already"},
		{"overlays.txt", "overlay other gfx700 11", "a value of 12 to 18"},
		{"opcodes.txt", row("s_new", "SOP2", "100", "-"), "collides with another format"},
		{"opcodes.txt", row("s_new", "SOP1", "256", "-"), "does not fit"},
		{"opcodes.txt", row("s_new", "SMRD", "1", "-"), "gfx1030 has no such format"},
		{"opcodes.txt", row("s_mov_b32", "SOP1", "200", "-"), "two SOP1 forms"},
		{"opcodes.txt", row("v_nop", "SOP1", "200", "-"), "families"},
		{"opcodes.txt", row("s_new", "SOP1", "200", "Dst:vdst:B32:1:v"), "no field vdst"},
		{"opcodes.txt", row("s_new", "SOP1", "200", "Dst:sdst:B32:1:s,Dst:src0:B32:1:s"), "two Dst operands"},
		{"opcodes.txt", row("s_new", "SOP1", "200", "Dst:sdst"), "is not role:field"},
		{"opcodes.txt", "s_new SOP1", "2 columns"},
		{"encodings.txt", "format SOP3 SOP1 all 4 31:23=0b101111101", "collides with SOP1"},
		{"encodings.txt", "format X SOP1 gfx1250 4 op=1:0", "unknown architectures"},
		{"encodings.txt", "format X SOP1 all 4 @nothing", "unknown group"},
		{"encodings.txt", "format X SOP1 all 4 op=0:7", "bad bit range"},
		{"encodings.txt", "format X SOP1 all 4 op=7:0/odd", "unknown option"},
		{"encodings.txt", "format X SOP1 all 12 op=64:63", "bad bit range"},
		{"encodings.txt", "format X SOP1 all 12 op=64,7:0", "third dword"},
		{"encodings.txt", "formats", "encodings.txt:"},
		{"symbols.txt", "dim 1", "symbols.txt:"},
	}
	for _, test := range tests {
		if _, err := generate(extended(t, test.file, test.line)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want an error with %q", test.line, err, test.want)
		}
	}
}

func TestNewRowNeedsNoHandEdit(t *testing.T) {
	files, err := generate(extended(t, "opcodes.txt", row("s_new_b32", "SOP1", "200", "Dst:sdst:B32:1:s")))
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		"isa/op_gen.go":   `{"s_new_b32", FamilyScalarALU, 0x400,`,
		"isa/form_gen.go": `{0xbe80c800, 0x7f0000, 0x400, SNewB32,`,
	} {
		if !bytes.Contains(files[file], []byte(want)) {
			t.Errorf("%s lacks %s", file, want)
		}
	}
}
