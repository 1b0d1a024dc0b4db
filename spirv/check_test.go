package spirv_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/spirv"
)

func inst(op spirv.Op, operands ...uint32) []uint32 {
	return append([]uint32{uint32(len(operands)+1)<<16 | uint32(op)}, operands...)
}

// raw makes a module in which %1 is a 32-bit integer type and %2 a constant of it.
func raw(instructions ...[]uint32) []uint32 {
	start := slices.Concat([]uint32{0x07230203, 0x10600, 0, 20, 0}, inst(spirv.OpTypeInt, 1, 32, 0), inst(spirv.OpConstant, 1, 2, 999))
	return append(start, slices.Concat(instructions...)...)
}

func TestCheckNamesAnArrayLengthThatWasOnlyReserved(t *testing.T) {
	s := compute()
	length := s.NewValue()
	s.TypeArray(s.u32(), length)
	err := spirv.Check(s.finish(t))
	var e *spirv.Error
	if !errors.As(err, &e) || e.Fault != spirv.Undefined || e.ID != spirv.ID(length) || e.Op != spirv.OpTypeArray {
		t.Fatalf("got %#v", err)
	}
	if text := err.Error(); !strings.Contains(text, "OpTypeArray") || !strings.Contains(text, fmt.Sprintf("%%%d", length)) {
		t.Errorf("got %q", text)
	}
}

const literal = 999 // undefined if it is ever read as an ID

func checkCases() map[string]struct {
	words []uint32
	fault spirv.Fault
	id    spirv.ID
} {
	label := inst(spirv.OpLabel, 5)
	wide := slices.Concat(inst(spirv.OpTypeInt, 3, 64, 0), inst(spirv.OpUndef, 3, 4))
	glsl := inst(spirv.OpExtInstImport, 3, 0x4c534c47, 0x6474732e, 0x3035342e, 0)
	other := inst(spirv.OpExtInstImport, 3, 'X')
	const psb = uint32(spirv.StorageClassPhysicalStorageBuffer)
	return map[string]struct {
		words []uint32
		fault spirv.Fault
		id    spirv.ID
	}{
		"forward label":    {raw(inst(spirv.OpBranch, 5), label), 0, 0},
		"forward phi":      {raw(inst(spirv.OpPhi, 1, 3, 4, 5), label, inst(spirv.OpUndef, 1, 4)), 0, 0},
		"forward call":     {raw(inst(spirv.OpFunctionCall, 1, 3, 4), inst(spirv.OpFunction, 1, 4, 0, 1)), 0, 0},
		"forward mode ID":  {raw(inst(spirv.OpExecutionModeId, 5, uint32(spirv.ExecutionModeKindLocalSizeId), 5, 5, 5), label), 0, 0},
		"forward pointer":  {raw(inst(spirv.OpTypeForwardPointer, 3, psb), inst(spirv.OpTypeStruct, 4, 3), inst(spirv.OpTypePointer, 3, psb, 4)), 0, 0},
		"switch literal":   {raw(inst(spirv.OpSwitch, 2, 5, literal, 5), label), 0, 0},
		"wide literal":     {raw(wide, inst(spirv.OpSwitch, 4, 5, literal, literal, 5), label), 0, 0},
		"extended number":  {raw(glsl, inst(spirv.OpExtInst, 1, 4, 3, literal, 2)), 0, 0},
		"another set":      {raw(other, inst(spirv.OpExtInst, 1, 4, 3, 1, literal)), 0, 0},
		"inner literal":    {raw(inst(spirv.OpSpecConstantOp, 1, 3, uint32(spirv.OpCompositeExtract), 2, literal)), 0, 0},
		"mask literal":     {raw(inst(spirv.OpLoad, 1, 3, 2, 0xa, literal, 2)), 0, 0},
		"unknown mask bit": {raw(inst(spirv.OpLoad, 1, 3, 2, 1<<10|1<<16, literal, 2)), 0, 0},
		"unknown opcode":   {raw(inst(0xfff0, 1, 3, literal), inst(spirv.OpIAdd, 1, 4, 3, 3)), 0, 0},

		"operand":           {raw(inst(spirv.OpIAdd, 1, 3, 2, 9)), spirv.Undefined, 9},
		"zero":              {raw(inst(spirv.OpIAdd, 1, 3, 2, 0)), spirv.Undefined, 0},
		"beyond the bound":  {raw(inst(spirv.OpIAdd, 1, 3, 2, 77)), spirv.Undefined, 77},
		"result type":       {raw(inst(spirv.OpUndef, 9, 3)), spirv.Undefined, 9},
		"repeated operand":  {raw(inst(spirv.OpAccessChain, 1, 3, 2, 2, 9)), spirv.Undefined, 9},
		"decoration target": {raw(inst(spirv.OpDecorate, 9, 0)), spirv.Undefined, 9},
		"case label":        {raw(wide, inst(spirv.OpSwitch, 4, 5, 5, 5, 9), label), spirv.Undefined, 9},
		"extended operand":  {raw(glsl, inst(spirv.OpExtInst, 1, 4, 3, 1, 9)), spirv.Undefined, 9},
		"inner operand":     {raw(inst(spirv.OpSpecConstantOp, 1, 3, uint32(spirv.OpIAdd), 2, 9)), spirv.Undefined, 9},
		"mask parameter":    {raw(inst(spirv.OpLoad, 1, 3, 2, 0xa, 2, 9)), spirv.Undefined, 9},
		"pointer announced": {raw(inst(spirv.OpTypeForwardPointer, 3, psb)), spirv.Undefined, 3},

		"late length":   {raw(inst(spirv.OpTypeArray, 3, 1, 4), inst(spirv.OpConstant, 1, 4, 1)), spirv.UsedTooEarly, 4},
		"late pointer":  {raw(inst(spirv.OpTypeStruct, 4, 3), inst(spirv.OpTypePointer, 3, psb, 4)), spirv.UsedTooEarly, 3},
		"late argument": {raw(inst(spirv.OpFunctionCall, 1, 3, 2, 4), inst(spirv.OpUndef, 1, 4)), spirv.UsedTooEarly, 4},
		"own result":    {raw(inst(spirv.OpIAdd, 1, 3, 3, 2)), spirv.UsedTooEarly, 3},
		"twice":         {raw(label, label), spirv.DefinedTwice, 5},

		"empty":            {nil, spirv.Malformed, 0},
		"no magic":         {raw()[1:], spirv.Malformed, 0},
		"huge bound":       {[]uint32{0x07230203, 0x10600, 0, 1 << 31, 0}, spirv.Malformed, 0},
		"zero length":      {raw([]uint32{0}), spirv.Malformed, 0},
		"cut short":        {raw(label[:1]), spirv.Malformed, 0},
		"too few":          {raw(inst(spirv.OpIAdd, 1)), spirv.Malformed, 0},
		"too many":         {raw(inst(spirv.OpLabel, 5, 5)), spirv.Malformed, 0},
		"half a pair":      {raw(inst(spirv.OpPhi, 1, 3, 2)), spirv.Malformed, 0},
		"endless string":   {raw(inst(spirv.OpName, 1, 0x41414141)), spirv.Malformed, 0},
		"result too large": {raw(inst(spirv.OpLabel, 20)), spirv.Malformed, 0},
	}
}

func TestCheck(t *testing.T) {
	var checker spirv.Checker // shared, so that one module's state would show in the next
	for name, c := range checkCases() {
		got := new(spirv.Error)
		err := checker.Check(c.words)
		if err != nil && !errors.As(err, &got) || got.Fault != c.fault || got.ID != c.id {
			t.Errorf("%s: got %v, want fault %d on %%%d", name, err, c.fault, c.id)
		}
	}
}

// A checker that has seen a module's instructions takes a shorter way through them, which must end the same.
func TestAPractisedCheckerFindsTheSameFaults(t *testing.T) {
	s := compute()
	workload(s, 2)
	words := s.finish(t)
	var practised spirv.Checker
	faults := 0
	for at, word := range words {
		for _, other := range []uint32{0, word + 1, word + 1<<16, words[3] - 1, 1<<32 - 1} {
			if words[at] = word; practised.Check(words) != nil {
				t.Fatal("the module itself fails")
			}
			words[at] = other
			got, want := practised.Check(words), new(spirv.Checker).Check(words)
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("with %#x at word %d: got %v, want %v", other, at, got, want)
			}
			if want != nil {
				faults++
			}
		}
		words[at] = word
	}
	if faults < len(words) {
		t.Errorf("only %d changes are faults", faults)
	}
}
