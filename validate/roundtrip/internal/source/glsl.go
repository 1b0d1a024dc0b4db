package source

import "github.com/wavelift/wavelift/spirv"

// function is an instruction of GLSL.std.450.
type function uint32

const (
	sin          function = 13
	cos          function = 14
	asin         function = 16
	acos         function = 17
	acosh        function = 23
	atan2        function = 25
	pow          function = 26
	log          function = 28
	log2         function = 30
	sqrt         function = 31
	inverseSqrt  function = 32
	fClamp       function = 43
	uClamp       function = 44
	sClamp       function = 45
	smoothStep   function = 49
	packHalf2x16 function = 58
	firstUnpack  function = 60
	lastUnpack   function = 64
	length       function = 66
	normalize    function = 69
)

// function gives what an instruction calls, or zero. Its arguments are the operands from 2 on.
func (e *editor) function(in spirv.Instruction) function {
	if in.Op != spirv.OpExtInst || e.definitions[operand(in, 0)].Operands[0].Text() != "GLSL.std.450" {
		return 0
	}
	return function(operand(in, 1))
}
