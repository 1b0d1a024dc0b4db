package load_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
)

var gfx1030 = load.Options{Arch: isa.GFX1030}

// code has the characters that mark comments and columns in a dump.
const code = "#; |\x00\x00\x81\xbf//ab\x01\x00\x00\x00\xff\x02\x00\x7e"

var dumps = map[string]string{
	"words":     "7c203b23 BF810000\n62612f2f 00000001 7e0002ff",
	"C array":   "// from a debugger\r\nconst uint32_t code[5] = {\r\n  0x7c203b23u, 0xbf810000, // end\r\n  0x62612f2f, 0x1, 0X7E0002FF\r\n};\r\n",
	"offsets":   "0x0000: 7c203b23  bf810000  62612f2f\n0x000c: 00000001 7e0002ff ; last",
	"bytes":     "23 3b 20 7c 00 00 81 bf 2f 2f 61 62 01 00 00 00 ff 02 00 7e",
	"byte rows": "00: 23 3b 20 7c 00 00 81 bf  2f 2f\n0a: 61 62 01 00 00 00 ff 02  00 7e",
	"llvm-mc":   "[0x23,0x3b,0x20,0x7c]\n[0x0,0x00,0x81,0xbf] # end\n0x2f,0x2f,0x61,0x62,0x01,0x00,0x00,0x00,0xff,0x02,0x00,0x7e",
	"xxd":       "00000000: 233b 207c 0000 81bf 2f2f 6162 0100 0000  #; |....//ab....\n00000010: ff02 007e                                ...~\n",
	"xxd -e":    "00000000: 7c203b23 bf810000 62612f2f 00000001  #; |....//ab....\n00000010: 7e0002ff                             ...~\n",
	"xxd -g4":   "00000000: 233b207c 000081bf 2f2f6162  #; |....//ab\n0000000c: 01000000 ff02007e           .......~\n",
	"xxd -c2":   "00: 233b  #;\n02: 207c   |\n04: 0000  ..\n06: 81bf  ..\n08: 2f2f  //\n0a: 6162  ab\n0c: 0100  ..\n0e: 0000  ..\n10: ff02  ..\n12: 007e  .~\n",
	"xxd -p":    "233b207c000081bf2f2f616201000000\nff02007e\n",
	"hexdump -C": "00000000  23 3b 20 7c 00 00 81 bf  2f 2f 61 62 01 00 00 00  |#; |....//ab....|\n" +
		"00000010  ff 02 00 7e                                       |...~|\n00000014\n",
	"od -tx4":      "0000000 7c203b23 bf810000 62612f2f 00000001\n0000020 7e0002ff\n0000024\n",
	"od -Ax -tx1z": "000000 23 3b 20 7c 00 00 81 bf 2f 2f 61 62 01 00 00 00  >#; |....//ab....<\n000010 ff 02 00 7e                                      >...~<\n000014\n",
	"hexdump":      "0000000 3b23 7c20 0000 bf81 2f2f 6261 0001 0000\n0000010 02ff 7e00                              \n0000014\n",
	"CR":           "7c203b23 bf810000 # end\r62612f2f 00000001 7e0002ff\r",
	"C comments":   "/* a; */ 0x7c203b23, /* b\n0xdead // */ 0xbf810000,/**/0x62612f2f, 0x1, 0x7e0002ff // /*",
	"UTF-16":       "\xff\xfe" + strings.Join(strings.Split("7c203b23 bf810000 62612f2f 00000001 7e0002ff", ""), "\x00") + "\x00",
	"binary":       code,
}

func TestHexDumps(t *testing.T) {
	for name, dump := range dumps {
		e, err := load.One(load.Reader("dump", strings.NewReader(dump), gfx1030), "", "")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if string(e.Program.Image) != code {
			t.Errorf("%s gives %x", name, e.Program.Image)
		}
	}
}

func TestWhatIsNoProgram(t *testing.T) {
	for content, want := range map[string]string{
		"":                                   "empty",
		"bf810000\ns_endpgm":                 `line 2: "s_endpgm" is not a hex number`,
		"bf810000 ff":                        "either bytes or 32-bit words",
		"0xbf810000bf810000":                 "either bytes or 32-bit words",
		"00: 00 00\n*\n40: 00 00":            "repeated lines",
		" 3b23 7c20 0000 bf81":               "no known byte order",
		" bf8100007c203b23 0000000162612f2f": "no known byte order",
		"0000000 035443 076040\n0000004":     "as od -t x1",
		"0000000 00000000\n*\n0000100":       "repeated lines",
		"bf810000 /* bf810000":               "comment has no end",
		"!<arch>\nk.o/\x00":                  "with ar x",
		"# nothing":                          "no numbers",
		"\x03\x02\x23\x07\x00\x06\x01\x00":   "SPIR-V module",
		string(read(t, os.Args[0])):          "without a HIP fat binary",
	} {
		_, err := load.One(load.Bytes("file", []byte(content), gfx1030), "", "")
		if wantError(t, err, want); !errors.Is(err, load.ErrNotProgram) {
			t.Errorf("%v is not ErrNotProgram", err)
		}
	}
	_, err := load.One(load.Bytes("file", []byte(code), load.Options{}), "", "")
	wantError(t, err, "raw code needs a context (file.json) or an architecture")
}

func TestShaderStore(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Testdata("shaders", "store", "gfx*0", "blur.*.bin"))
	for _, path := range paths {
		e := one(t, path, "", load.Options{})
		if p := e.Program; e.Assumed || !bytes.Equal(p.Image, read(t, path)) || !endsProgram(p) {
			t.Errorf("%s: the %d bytes of code do not end in s_endpgm", path, p.CodeBytes)
		}
	}
	if len(paths) != 5 {
		t.Errorf("found %v", paths)
	}
}

func TestContexts(t *testing.T) {
	const context = `{"arch": "PS4", "stage": "vertex", "vertex": {"vgpr_components": 1}, "origin": {"code_bytes": "0x14"}}`
	dir := t.TempDir()
	path := write(t, dir, "a.b.bin", code)
	write(t, dir, "a.b.c.json", "another program's")
	first := write(t, dir, "a.b.0123456789abcdef.json", context)
	if e := one(t, path, "", load.Options{}); e.Context != first || e.Program.Context.Stage != program.StageVertex || e.Program.CodeBytes != 20 {
		t.Errorf("%+v", e)
	}
	_, err := load.One(load.File(path, load.Options{Stage: program.StagePixel}), "", "")
	wantError(t, err, "the file is for gfx700 (vertex, wave64)")
	second := write(t, dir, "a.b.json", strings.Replace(context, "0x14", "0x18", 1))
	_, err = load.One(load.File(path, load.Options{}), "", "")
	wantError(t, err, "contexts:\n  "+first+"\n  "+second)
	_, err = load.One(load.File(path, load.Options{Contexts: []string{second}}), "", "")
	wantError(t, err, "gives 24 bytes of code, but there are 20")
	_, err = load.One(load.File(path, load.Options{Contexts: []string{write(t, dir, "c.json", `{"user_sgpr": 2}`)}}), "", "")
	wantError(t, err, `c.json: unknown field "user_sgpr"; did you mean "user_sgprs"?`)
}

func TestOversizedCodeIsRefused(t *testing.T) {
	path := write(t, t.TempDir(), "huge.bin", code)
	if err := os.Truncate(path, program.MaxImageBytes+4); err != nil {
		t.Fatal(err)
	}
	_, err := load.One(load.File(path, gfx1030), "", "")
	wantError(t, err, "over the limit")
}

func TestOtherPartsLieBesideTheContext(t *testing.T) {
	dir := t.TempDir()
	const context = `{"arch": "gfx700", "stage": "vertex", "vertex": {"vgpr_components": 1}}`
	files := map[string]string{"with.bin": code, "with.json": context, "with.fetch": "\x00\x20\x80\xbe", "with.second": code, "without.bin": code, "without.json": context}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, stem := range []string{"with", "without"} {
		e, err := load.One(load.File(filepath.Join(dir, stem+".bin"), load.Options{}), "", "")
		if err != nil {
			t.Fatal(err)
		}
		if want := files[stem+".second"]; string(e.Program.SecondPart) != want {
			t.Errorf("%s has the second part %x, want %x", stem, e.Program.SecondPart, want)
		}
		if want := files[stem+".fetch"]; string(e.Program.Fetch) != want {
			t.Errorf("%s has the fetch shader %x, want %x", stem, e.Program.Fetch, want)
		}
	}
}

func endsProgram(p *program.Program) bool {
	var last isa.Inst
	return isa.Decode(p.Context.Arch, p.Context.Wave, p.Image[p.CodeBytes-4:], &last) == nil && last.Op == isa.SEndpgm
}
