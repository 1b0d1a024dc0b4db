package isa

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// LookupOp returns the operation with a mnemonic, old or new, which has no encoding suffix.
func LookupOp(mnemonic string) (Op, bool) {
	i, ok := slices.BinarySearchFunc(opNames[:], mnemonic, func(name opName, mnemonic string) int {
		return strings.Compare(name.mnemonic, mnemonic)
	})
	if !ok {
		return 0, false
	}
	return opNames[i].op, true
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

// String returns the oldest mnemonic.
func (op Op) String() string {
	if mnemonic := op.info().mnemonic; mnemonic != "" {
		return mnemonic
	}
	return "Op(" + strconv.Itoa(int(op)) + ")"
}

// Mnemonic returns what an architecture calls the operation. If it has no such operation, that is the oldest mnemonic.
func (op Op) Mnemonic(arch Arch) string {
	mnemonic := op.String()
	for _, f := range op.forms() {
		if !f.archs.has(arch) {
			continue
		}
		if mnemonic = f.mnemonic(); !layouts[f.layout].isDual() {
			break
		}
	}
	return mnemonic
}

// Family returns the operation's family.
func (op Op) Family() Family { return op.info().family }

// Encodings returns the encodings that the operation has on an architecture, in
// order. There are none if the architecture lacks the operation. VOPD is among
// them if the operation can come first there.
func (op Op) Encodings(arch Arch) []Encoding {
	var encodings []Encoding
	for _, f := range op.forms() {
		if f.archs.has(arch) && layouts[f.layout].encoding != vopdY {
			encodings = append(encodings, layouts[f.layout].encoding)
		}
	}
	slices.Sort(encodings)
	return encodings
}
