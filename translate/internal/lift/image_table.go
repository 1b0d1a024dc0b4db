package lift

import (
	"strings"
	"sync"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// imageForm is what the suffixes of an image instruction's mnemonic say.
type imageForm uint16

const (
	withOffsets imageForm = 1 << iota
	withBias
	withCompare
	withGradients
	withCoarse // the gradients are those of a quad
	withHalfGradients
	withLevel
	withLevelZero
	withClamp
	withPacking // the texel is not converted
	withSign
)

var imageSuffixes = map[string]imageForm{
	"o": withOffsets, "b": withBias, "c": withCompare, "d": withGradients, "cd": withGradients | withCoarse,
	"g16": withHalfGradients, "l": withLevel, "mip": withLevel, "lz": withLevelZero, "cl": withClamp,
	"pck": withPacking, "sgn": withSign,
}

var imageAtomics = map[string]ir.AtomicOp{
	"swap": ir.AtomicSwap, "cmpswap": ir.AtomicCompareSwap, "add": ir.AtomicAdd, "sub": ir.AtomicSub,
	"rsub": ir.AtomicReverseSub, "smin": ir.AtomicSMin, "umin": ir.AtomicUMin, "smax": ir.AtomicSMax, "umax": ir.AtomicUMax,
	"and": ir.AtomicAnd, "or": ir.AtomicOr, "xor": ir.AtomicXor, "inc": ir.AtomicInc, "dec": ir.AtomicDec,
	"fcmpswap": ir.AtomicFCompareSwap, "fmin": ir.AtomicFMin, "fmax": ir.AtomicFMax,
	"add_flt": ir.AtomicFAdd, "pk_add_f16": ir.AtomicFAddHalves, "pk_add_bf16": ir.AtomicFAddBrains,
}

type imageRow struct {
	lift   meaning
	form   imageForm
	atomic ir.AtomicOp
	// filters marks a sample or a gather.
	filters bool
}

// takesDerivatives reports whether the operation finds its level from the coordinates in a quad.
func (row *imageRow) takesDerivatives() bool {
	return row.filters && row.form&(withGradients|withLevel|withLevelZero) == 0
}

// imageRows is filled when it is first needed.
var (
	imageRows     [isa.NumOps]imageRow
	imageRowsOnce sync.Once
)

// readImageMnemonic gives no meaning to a mnemonic with a word that it does not know, or that does not belong to its stem.
func readImageMnemonic(mnemonic string) (row imageRow) {
	const ofTexels = withPacking | withSign
	stem, suffixes, _ := strings.Cut(strings.TrimPrefix(mnemonic, "image_"), "_")
	allowed := ofTexels | withLevel
	switch stem {
	case "load":
		row.lift = (*lifter).imageLoad
	case "store":
		row.lift = (*lifter).imageStore
	case "sample":
		row.lift, row.filters, allowed = (*lifter).imageSample, true, ^ofTexels
	case "gather4":
		row.lift, row.filters, allowed = (*lifter).imageGather, true, ^ofTexels
	case "atomic":
		if row.atomic = imageAtomics[suffixes]; row.atomic != 0 {
			row.lift = (*lifter).imageAtomic
		}
		return row
	}
	for suffix := range strings.FieldsFuncSeq(suffixes, func(r rune) bool { return r == '_' }) {
		form := imageSuffixes[suffix]
		if form&allowed == 0 {
			return imageRow{}
		}
		row.form |= form
	}
	return row
}

func readImageMnemonics() {
	for op := range isa.Op(isa.NumOps) {
		if op.Family() == isa.FamilyImage {
			imageRows[op] = readImageMnemonic(op.String())
		}
	}
	imageRows[isa.ImageGetResinfo] = imageRow{lift: (*lifter).imageInfo}
	imageRows[isa.ImageGetLod] = imageRow{lift: (*lifter).imageQueryLevel}
	imageRows[isa.ImageMsaaLoad] = imageRow{lift: (*lifter).imageLoadSamples}
	imageRows[isa.ImageBvhIntersectRay] = imageRow{lift: (*lifter).intersectRay}
	imageRows[isa.ImageBvh64IntersectRay] = imageRow{lift: (*lifter).intersectRay}
	imageRows[isa.ImageGather4h] = imageRow{lift: (*lifter).imageGatherRow, form: withLevelZero}
}

// imageMeaning returns the meaning of an image operation, or nil.
func imageMeaning(op isa.Op) meaning {
	imageRowsOnce.Do(readImageMnemonics)
	return imageRows[op].lift
}

// imageHas reports whether the current instruction has any of the suffixes.
func (l *lifter) imageHas(form imageForm) bool { return imageRows[l.inst.Op].form&form != 0 }
