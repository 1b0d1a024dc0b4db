package spirv

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// These types read the grammar without the generator.
type grammarOperand struct{ Kind, Quantifier string }

type grammarRow struct {
	Opname                   string
	Opcode                   Op
	Operands                 []grammarOperand
	Capabilities, Extensions []string
}

func readGrammar(t *testing.T, name string) []grammarRow {
	data, err := os.ReadFile("../grammar/spirv/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var g struct{ Instructions []grammarRow }
	if err := json.Unmarshal(data, &g); err != nil || len(g.Instructions) == 0 {
		t.Fatalf("no instructions: %v", err)
	}
	return g.Instructions
}

var grammarKinds = map[operandKind]string{
	kindResultType: "IdResultType", kindResult: "IdResult", kindID: "IdRef", kindScope: "IdScope",
	kindSemantics: "IdMemorySemantics", kindLiteral: "LiteralInteger", kindString: "LiteralString",
	kindNumber: "LiteralContextDependentNumber", kindExtInst: "LiteralExtInstInteger",
	kindSpecOp: "LiteralSpecConstantOpInteger", kindLiteralID: "PairLiteralIntegerIdRef",
	kindIDLiteral: "PairIdRefLiteralInteger", kindIDID: "PairIdRefIdRef",
}

func TestShapesAgreeWithTheGrammar(t *testing.T) {
	want := readGrammar(t, "spirv.core.grammar.json")
	var got []grammarRow
	for op := range 1 << 16 {
		sh := shapeOf(Op(op))
		if sh == nil {
			continue
		}
		row := grammarRow{Opname: sh.name, Opcode: Op(op), Extensions: needs[sh.need].extensions}
		for _, c := range needs[sh.need].capabilities {
			row.Capabilities = append(row.Capabilities, c.String())
		}
		for _, o := range sh.operands {
			row.Operands = append(row.Operands, grammarOperand{grammarKinds[o.kind] + enums[o.enum].name, []string{"", "?", "*"}[o.count]})
		}
		got = append(got, row)
	}
	byOpcode := cmpopts.SortSlices(func(a, b grammarRow) bool { return a.Opcode < b.Opcode })
	if diff := cmp.Diff(want, got, byOpcode, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestNoRowUsesItsOwnResult(t *testing.T) {
	var s splitter
	for _, row := range readGrammar(t, "spirv.core.grammar.json") {
		sh := shapeOf(row.Opcode)
		at := 1 + slices.IndexFunc(row.Operands, func(o grammarOperand) bool { return o.Kind == "IdResult" })
		if sh.resultAt() != at {
			t.Errorf("%s has its result at %d, want %d", sh.name, sh.resultAt(), at)
		}
		inst := make([]uint32, 1+len(row.Operands))
		inst[0] = uint32(row.Opcode)
		spans, _ := s.split(inst, sh, 0)
		if at > 0 && (int(spans[at-1].at) != at || spans[at-1].kind.isUse()) {
			t.Errorf("%s lists its result as a use", sh.name)
		}
	}
}

// Layouts are remembered by the enumerant at that word, so the splitter must find it there.
func TestFirstEnumerantsLieWhereTheTableSays(t *testing.T) {
	var s splitter
	for i := range shapes {
		sh := &shapes[i]
		if sh.enumAt == 0 {
			continue
		}
		spans, _ := s.split(make([]uint32, sh.enumAt+1), sh, 0)
		if at := slices.IndexFunc(spans, func(s span) bool { return s.kind == kindEnum }); at < 0 || spans[at].at != uint16(sh.enumAt) {
			t.Errorf("%s: %v", sh.name, spans)
		}
	}
}

// call runs an emitter with its required operands, all of them zero or id.
func call(method reflect.Value, id uint64) {
	var args []reflect.Value
	for i := range method.Type().NumIn() {
		if method.Type().IsVariadic() && i == method.Type().NumIn()-1 {
			break
		}
		arg := reflect.New(method.Type().In(i)).Elem()
		if arg.Type() == reflect.TypeFor[Type]() {
			arg.SetUint(id)
		}
		args = append(args, arg)
	}
	method.Call(args)
}

func TestEveryInstructionHasAnEmitterThatFitsItsShape(t *testing.T) {
	emit := func(receiver func(Builder) reflect.Value, name string, found func(Instruction) bool) {
		b := NewBuilder(latestVersion)
		b.MemoryModel(0, 0)
		u32 := b.TypeInt(32, 0)
		b.Function(u32, 0, u32)
		method := receiver(*b).MethodByName(name)
		if !method.IsValid() {
			t.Errorf("%s has no emitter", name)
			return
		}
		call(method, uint64(u32))
		for len(b.m.open) > 0 {
			b.FunctionEnd()
		}
		words, err := b.Finish()
		if err != nil {
			t.Errorf("%s: %v", name, err)
			return
		}
		if m, err := Parse(words); err != nil || !slices.ContainsFunc(m.Instructions, found) {
			t.Errorf("%s: %v\n%v", name, err, m)
		}
	}
	for _, row := range readGrammar(t, "spirv.core.grammar.json") {
		emit(func(b Builder) reflect.Value { return reflect.ValueOf(b) }, row.Opname[2:],
			func(in Instruction) bool { return in.Op == row.Opcode })
	}
	for _, row := range readGrammar(t, "extinst.glsl.std.450.grammar.json") {
		emit(func(b Builder) reflect.Value { return reflect.ValueOf(b.GLSL()) }, row.Opname, func(in Instruction) bool {
			return in.Op == OpExtInst && in.Operands[1].Words[0] == uint32(row.Opcode) && len(in.Operands) == 2+len(row.Operands)
		})
	}
}
