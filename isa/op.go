package isa

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// LookupOp returns the operation with a mnemonic, which has no encoding suffix.
func LookupOp(mnemonic string) (Op, bool) {
	i, ok := slices.BinarySearchFunc(opInfos[1:], mnemonic, func(info opInfo, mnemonic string) int {
		return strings.Compare(info.mnemonic, mnemonic)
	})
	if !ok {
		return 0, false
	}
	return Op(i + 1), true
}

// Ops iterates over the operations that an architecture has, in order.
func (a Arch) Ops() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		for op := range Op(NumOps) {
			if opInfos[op].archs.has(a) && !yield(op) {
				return
			}
		}
	}
}

// info returns the zero entry for what is no operation.
func (op Op) info() *opInfo {
	if op >= NumOps {
		op = 0
	}
	return &opInfos[op]
}

func (op Op) forms() []form { return forms[op.info().firstForm:op.info().end] }

// String returns the mnemonic.
func (op Op) String() string {
	if mnemonic := op.info().mnemonic; mnemonic != "" {
		return mnemonic
	}
	return "Op(" + strconv.Itoa(int(op)) + ")"
}

// Family returns the operation's family.
func (op Op) Family() Family { return op.info().family }

// Encodings returns the encodings that the operation has on an architecture, in
// order. There are none if the architecture lacks the operation.
func (op Op) Encodings(arch Arch) []Encoding {
	var encodings []Encoding
	for _, f := range op.forms() {
		if f.archs.has(arch) {
			encodings = append(encodings, layouts[f.layout].encoding)
		}
	}
	slices.Sort(encodings)
	return encodings
}
