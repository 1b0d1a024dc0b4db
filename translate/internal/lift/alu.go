package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// aluState is what the meaning of the current ALU instruction can see, beside its sources.
type aluState struct {
	// op and traits are those of its row.
	op     ir.Op
	traits trait
	// source and result are the types of Src0 and of Dst, or of one half of a packed one.
	source, result isa.Type
	// ft is the float type that the operation computes in, if any.
	ft ir.Type
	// high has the high halves of the packed sources of an operation that is not itself packed.
	high [3]ir.Value
	// flag is this lane's bit of the mask that goes to SDst, or None.
	flag ir.Value
}

// aluMeaning returns the meaning of a scalar, vector, compare or packed operation, or nil.
func aluMeaning(op isa.Op) meaning {
	switch {
	case vectorOps[op].eval != nil:
		return (*lifter).vectorALU
	case scalarOps[op].eval != nil:
		return (*lifter).scalarALU
	case relations[op] != 0:
		return (*lifter).comparison
	case op == isa.VMqsadU32U8:
		return (*lifter).quadDifferenceWords
	case pairedOps[op] != 0:
		return (*lifter).packedSingles
	case op == isa.VPkMovB32:
		return (*lifter).packedMove
	}
	return byteMeaning(op)
}
