package lift

import (
	"math/bits"

	"github.com/wavelift/wavelift/isa"
)

// An element of a matrix lies in a lane, as one of the items that are packed into the operand's registers from the low
// end. In every layout, each bit of the lane's and the item's numbers is one bit of a coordinate.

// An axis is a coordinate of D[block][row][column] += A[block][row][term] × B[block][term][column].
type axis uint8

const (
	// unusedAxis has the bits of a lane's number that are zero in all lanes that hold a part of the matrix.
	unusedAxis axis = iota
	// copyAxis has those that tell copies apart. A lane reads the copy that it is a part of.
	copyAxis
	blockAxis
	rowAxis
	columnAxis
	termAxis
	numAxes
)

// A coordinateBit is one bit of the place along an axis.
type coordinateBit struct {
	axis axis
	bit  uint8
}

// A numbering lists what the bits of a number stand for, from the lowest.
type numbering struct {
	bits  [6]coordinateBit
	count int
}

// then appends the bits of a coordinate whose values go from first up to, but not to, end.
func (n numbering) then(a axis, first, end int) numbering {
	for value := first; value < end; value *= 2 {
		n.bits[n.count] = coordinateBit{a, uint8(bits.TrailingZeros(uint(value)))}
		n.count++
	}
	return n
}

// itemOf returns the part of a number that a term decides.
func (n *numbering) itemOf(term int) (number int) {
	for i, b := range n.bits[:n.count] {
		if b.axis == termAxis {
			number |= term >> b.bit & 1 << i
		}
	}
	return number
}

// A layout says where the elements of a matrix are. That of a sparse one is as if all were there.
type layout struct{ lane, item numbering }

// matrixLayouts has the layouts of A, of B, and of C and D.
type matrixLayouts struct {
	a, b, sums layout
	// halvesApart says that each 16-bit sum has a register to itself.
	halvesApart bool
}

// layouts tells the families apart by their operands: only in one does a lane hold a whole column of B.
func (m *matrixOp) layouts(inst *isa.Inst) matrixLayouts {
	held := 32 * int(inst.Args[isa.Src1].Width) / m.factors[1].bits()
	switch wave := int(inst.Wave); {
	case m.inBlocks:
		return m.blockLayouts(held)
	case held == m.depth:
		return m.copiedLayouts(wave)
	default:
		return m.stripedLayouts(wave)
	}
}

func along(a axis, size int) numbering { return numbering{}.then(a, 1, size) }

// blockLayouts are CDNA's. A lane holds some consecutive terms, and four consecutive rows of sums, or one of 64-bit sums.
func (m *matrixOp) blockLayouts(held int) (all matrixLayouts) {
	blocks := 64 * held / (m.size * m.depth)
	factor := func(line axis) layout {
		return layout{along(line, m.size).then(blockAxis, 1, blocks).then(termAxis, held, m.depth), along(termAxis, held)}
	}
	all.a, all.b = factor(rowAxis), factor(columnAxis)
	columns, groups := along(columnAxis, m.size), 64/m.size
	switch {
	case m.factors[0] == f64:
		groups /= blocks
		all.sums = layout{columns.then(blockAxis, 1, blocks).then(rowAxis, 1, groups), numbering{}.then(rowAxis, groups, m.size)}
	case m.size == 4:
		all.sums = layout{columns.then(blockAxis, 1, blocks), along(rowAxis, 4)}
	default:
		all.sums = layout{columns.then(rowAxis, 4, 4*groups), along(rowAxis, 4).then(rowAxis, 4*groups, m.size).then(blockAxis, 1, blocks)}
	}
	return all
}

// copiedLayouts are RDNA3's. Each 16 lanes hold all of A and B, and take turns at the rows of sums.
func (m *matrixOp) copiedLayouts(wave int) matrixLayouts {
	groups := wave / m.size
	factor := func(line axis) layout {
		return layout{along(line, m.size).then(copyAxis, 1, groups), along(termAxis, m.depth)}
	}
	sums := layout{along(columnAxis, m.size).then(rowAxis, 1, groups), numbering{}.then(rowAxis, groups, m.size)}
	return matrixLayouts{factor(rowAxis), factor(columnAxis), sums, true}
}

// stripedLayouts are RDNA4's. A wave of 64 has in its upper half what a wave of 32 has in the second half of its registers.
func (m *matrixOp) stripedLayouts(wave int) matrixLayouts {
	width := m.factors[0].bits()
	// The second 16 lanes have the second half of the terms, or of 16-bit ones the second and fourth quarters.
	split, top := m.depth/2, m.depth/4
	if width == 16 {
		split, top = top, split
	}
	factor := func(line axis, storedBits int) layout {
		l := layout{along(line, m.size).then(termAxis, split, 2*split), along(termAxis, m.depth/4)}
		if inOneRegister := storedBits <= 64; wave == 64 && !inOneRegister {
			l.lane = l.lane.then(termAxis, top, 2*top)
			return l
		}
		l.lane, l.item = l.lane.then(unusedAxis, 32, wave), l.item.then(termAxis, top, 2*top)
		return l
	}
	rowBits := m.depth * width
	if m.sparse {
		rowBits /= 2
	}
	inLane := 8 * 32 / wave
	sums := layout{along(columnAxis, m.size).then(rowAxis, 8, 16).then(rowAxis, inLane, 8), along(rowAxis, inLane)}
	return matrixLayouts{factor(rowAxis, rowBits), factor(columnAxis, m.depth*width), sums, false}
}

// A laneRule gives the number of a source lane from that of the reader.
type laneRule struct {
	// copied has, for each bit, the reader's bit that it is a copy of, as a mask. The others are those of fixed.
	copied [6]uint8
	fixed  uint8
}

// source returns where the factor lies that an item of the sums needs for a term.
func (factor *layout) source(sums *layout, item, term int) (rule laneRule) {
	for i, wanted := range factor.lane.bits[:factor.lane.count] {
		if wanted.axis == copyAxis {
			rule.copied[i] = 1 << i
		}
		for j, b := range sums.lane.bits[:sums.lane.count] {
			if b == wanted {
				rule.copied[i] = 1 << j
			}
		}
		for j, b := range sums.item.bits[:sums.item.count] {
			if b == wanted {
				rule.fixed |= uint8(item >> j & 1 << i)
			}
		}
	}
	rule.fixed |= uint8(factor.lane.itemOf(term))
	return rule
}

// broadcast makes all lanes read from one of the 2^count groups of lanes in a wave of 64.
func (r *laneRule) broadcast(count, group uint8) {
	first := uint8(len(r.copied)) - count
	clear(r.copied[first:])
	r.fixed = (r.fixed&(1<<first-1) | group<<first) & 63
}
