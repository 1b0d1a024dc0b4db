package lift

import (
	"strings"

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
}

type imageRow struct {
	lift   meaning
	form   imageForm
	atomic ir.AtomicOp
}

// imageRows is filled in init, since its meanings read it.
var imageRows [isa.NumOps]imageRow

func init() {
	stems := map[string]meaning{
		"load": (*lifter).imageLoad, "store": (*lifter).imageStore, "atomic": (*lifter).imageAtomic,
		"sample": (*lifter).imageSample, "gather4": (*lifter).imageGather,
	}
	for op := isa.Op(1); op < isa.NumOps; op++ {
		if op.Family() != isa.FamilyImage {
			continue
		}
		parts := strings.Split(op.String(), "_")
		row := imageRow{lift: stems[parts[1]]}
		for _, suffix := range parts[2:] {
			row.form |= imageSuffixes[suffix]
			if row.atomic = imageAtomics[suffix]; row.atomic == 0 && imageSuffixes[suffix] == 0 {
				row.lift = nil
			}
		}
		imageRows[op] = row
	}
	imageRows[isa.ImageGetResinfo] = imageRow{lift: (*lifter).imageInfo}
	imageRows[isa.ImageGetLod] = imageRow{lift: (*lifter).imageQueryLevel}
	imageRows[isa.ImageMsaaLoad] = imageRow{lift: (*lifter).imageLoadSamples}
	imageRows[isa.ImageGather4h] = imageRow{lift: (*lifter).imageGatherRow, form: withLevelZero}
}

// imageMeaning returns the meaning of an image operation, or nil.
func imageMeaning(op isa.Op) meaning { return imageRows[op].lift }

// imageHas reports whether the current instruction has any of the suffixes.
func (l *lifter) imageHas(form imageForm) bool { return imageRows[l.inst.Op].form&form != 0 }
