package lift

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// A factorFormat is the type of the elements of a matrix product's factor.
type factorFormat uint8

const (
	f64 factorFormat = iota + 1
	f32
	xf32 // an f32 of which ten bits of fraction count
	f16
	bf16
	fp8
	bf8
	i8
	iu8 // signed if its operand has Neg, as is the next
	iu4
)

var factorFormats = map[string]factorFormat{
	"f64": f64, "f32": f32, "xf32": xf32, "f16": f16, "bf16": bf16, "fp8": fp8, "bf8": bf8, "i8": i8, "iu8": iu8, "iu4": iu4,
}

func (f factorFormat) bits() int {
	return [...]int{f64: 64, f32: 32, xf32: 32, f16: 16, bf16: 16, fp8: 8, bf8: 8, i8: 8, iu8: 8, iu4: 4}[f]
}

// A matrixOp is what the mnemonic says of D = A × B + C. The type of C and D is that of the operands.
type matrixOp struct {
	// inBlocks marks MFMA and SMFMAC, which may make several products at once.
	inBlocks bool
	// sparse says that A holds two of each four elements of a row, and that Src2 says which.
	sparse bool
	// D has size rows and columns, and each of its elements is a sum of depth products.
	size, depth int
	factors     [2]factorFormat
}

var matrixMnemonic = regexp.MustCompile(`^v_(mfma|smfmac|wmma|swmmac)_[a-z0-9]+_(\d+)x(\d+)x(\d+)_?([a-z0-9_]+?)(?:_1k)?$`)

// matrixMeaning returns nil for any other operation, and for a mnemonic with an unknown word.
func matrixMeaning(op isa.Op) meaning {
	if op.Family() != isa.FamilyMatrix {
		return nil
	}
	words := matrixMnemonic.FindStringSubmatch(op.String())
	if words == nil || words[2] != words[3] {
		return nil
	}
	m := &matrixOp{inBlocks: strings.Contains(words[1], "mfma"), sparse: words[1][0] == 's'}
	m.size, _ = strconv.Atoi(words[2])
	m.depth, _ = strconv.Atoi(words[4])
	a, b, mixed := strings.Cut(words[5], "_")
	if !mixed {
		b = a
	}
	if m.factors = [2]factorFormat{factorFormats[a], factorFormats[b]}; m.factors[0] == 0 || m.factors[1] == 0 {
		return nil
	}
	return func(l *lifter) { l.multiplyMatrices(m) }
}
