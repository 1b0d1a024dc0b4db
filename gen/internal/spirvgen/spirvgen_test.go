package spirvgen

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

const core = "spirv.core.grammar.json"

// An edit replaces the first occurrence of a text in a grammar file.
type edit struct{ file, old, new string }

func write(t *testing.T, root, name, data string) {
	if err := os.WriteFile(filepath.Join(root, name), []byte(data), 0o644); err != nil {
		t.Fatal(err)
	}
}

// altered copies the grammar to a new root, with edits.
func altered(t *testing.T, edits ...edit) string {
	root := t.TempDir()
	dir := filepath.Join(root, "grammar", "spirv")
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "grammar", "spirv"))); err != nil {
		t.Fatal(err)
	}
	for _, e := range edits {
		data, err := os.ReadFile(filepath.Join(dir, e.file))
		if err != nil || !strings.Contains(string(data), e.old) {
			t.Fatalf("%s lacks %q: %v", e.file, e.old, err)
		}
		write(t, dir, e.file, strings.Replace(string(data), e.old, e.new, 1))
	}
	return root
}

func addInstruction(json string) edit {
	return edit{core, `"instructions" : [`, `"instructions" : [` + json + ","}
}

const useNewInstruction = `package main

import (
	"fmt"

	"scratch/spirv"
)

func main() {
	b := spirv.NewBuilder(spirv.Version16)
	b.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)
	b.Function(b.TypeVoid(), 0, b.TypeFunction(b.TypeVoid()))
	b.Label()
	b.Twirl(b.TypeBool(), b.NewValue(), 99, spirv.TwirlOperands{}.Turns(7))
	b.FunctionEnd()
	words, err := b.Finish()
	m, _ := spirv.Parse(words)
	fmt.Println(m, err, spirv.Check(words))
}
`

func TestNewInstructionNeedsNoHandEdit(t *testing.T) {
	root := altered(t,
		addInstruction(`{"opname": "OpTwirl", "class": "Arithmetic", "opcode": 9000, "version": "None",
			"capabilities": ["Int8"], "extensions": ["SPV_TEST_twirl"], "operands": [
			{"kind": "IdResultType"}, {"kind": "IdResult"}, {"kind": "IdRef", "name": "Range"},
			{"kind": "LiteralInteger", "name": "2nd"}, {"kind": "TwirlOperands", "quantifier": "?"}]}`),
		edit{core, `"operand_kinds" : [`, `"operand_kinds" : [{"category": "BitEnum", "kind": "TwirlOperands",
			"enumerants": [{"enumerant": "Turns", "value": "0x2", "parameters": [{"kind": "LiteralInteger"}]}]},`})
	files, err := Generate(root)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(filepath.Join(root, "spirv"), os.DirFS(filepath.Join(testenv.Root(), "spirv"))); err != nil {
		t.Fatal(err)
	}
	for name, data := range files {
		write(t, root, name, string(data))
	}
	write(t, root, "go.mod", "module scratch\n\ngo 1.26\n")
	write(t, root, "main.go", useNewInstruction)
	cmd := exec.Command(testenv.Tool(t, "go"), "run", "-trimpath", ".")
	cmd.Dir = root
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, want := range []string{
		"OpCapability Int8\n", `OpExtension "SPV_TEST_twirl"`, "%7 = OpTwirl %5 %6 99 Turns 7\n",
		"uses %6, which is never defined",
	} {
		if !strings.Contains(string(out), want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

func TestProblemsAreNamed(t *testing.T) {
	const overlay = "overlay.json"
	for name, c := range map[string]struct {
		edits []edit
		want  []string
	}{
		"an older grammar": {
			[]edit{{core, `"OpUntypedVariableKHR"`, `"OpA"`}, {core, `"OpPoisonKHR"`, `"OpB"`}},
			[]string{`"OpUntypedVariableKHR" under sections matches nothing`, `"OpPoisonKHR" under sections matches nothing`},
		},
		"overlay operand":    {[]edit{{overlay, "OpSwitch: Default", "OpSwitch: Otherwise"}}, []string{`"OpSwitch: Otherwise"`}},
		"overlay class":      {[]edit{{overlay, "class Annotation", "class Remark"}}, []string{`"class Remark"`}},
		"overlay capability": {[]edit{{overlay, `"Int16"`, `"Int17"`}}, []string{`"Int17" under widths`}},
		"overlay key":        {[]edit{{overlay, `"forward"`, `"backward"`}}, []string{overlay, "backward"}},
		"two sections":       {[]edit{{overlay, `"OpName", `, `"OpName", "OpString", `}}, []string{"OpString in both"}},
		"broken JSON":        {[]edit{{core, "{", "["}}, []string{core}},
		"open section": {
			[]edit{addInstruction(`{"opname": "OpNote", "class": "Debug", "opcode": 9000}`)},
			[]string{"section of OpNote open"},
		},
		"new operand kind": {
			[]edit{addInstruction(`{"opname": "OpX", "class": "Bit", "opcode": 9000, "operands": [{"kind": "LiteralBlob"}]}`)},
			[]string{"OpX", "LiteralBlob"},
		},
		"opcode collision": {
			[]edit{addInstruction(`{"opname": "OpX", "class": "Bit", "opcode": 128}`)},
			[]string{"OpX and OpIAdd share opcode 128"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Generate(altered(t, c.edits...))
			for _, want := range c.want {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want %q", err, want)
				}
			}
		})
	}
}
