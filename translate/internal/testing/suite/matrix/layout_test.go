package matrix

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// The places of the elements, by the formulas of CDNA3's and RDNA4's manuals and of AMD's Matrix Instruction Calculator.

// A shape is what the mnemonic of an instruction says, as its own architecture spells it.
type shape struct {
	inst         *isa.Inst
	sums         string
	factors      [2]string
	n, k, blocks int
	sparse       bool
}

var shapeName = regexp.MustCompile(`^v_(s?)\w+?_(\w+?)_\d+x(\d+)x(\d+)(?:_\d+b)?_?([a-z]+\d+)(?:_([a-z]+\d+))?(?:_1k)?$`)

func shapeOf(inst *isa.Inst) shape {
	m := shapeName.FindStringSubmatch(inst.Op.Mnemonic(inst.Arch))
	s := shape{inst: inst, sparse: m[1] != "", sums: m[2], factors: [2]string{m[5], m[5]}, blocks: 1}
	if m[6] != "" {
		s.factors[1] = m[6]
	}
	s.n, _ = strconv.Atoi(m[3])
	s.k, _ = strconv.Atoi(m[4])
	if s.isCDNA() {
		s.blocks = 64 * 32 * int(inst.Args[isa.Dst].Width) / bitsOf(s.sums) / (s.n * s.n)
	}
	return s
}

func bitsOf(format string) int {
	n, _ := strconv.Atoi(strings.TrimLeft(format, "bfipux"))
	return n
}

func (s shape) isCDNA() bool  { return s.inst.Arch.Generation() == 9 }
func (s shape) isRDNA3() bool { return s.inst.Arch.Generation() == 11 }

// A place is a lane, and an item of an operand there.
type place struct{ lane, item int }

// factorAt returns the place of term k in a row of A or a column of B. That of a sparse A is as if it were dense.
func (s shape) factorAt(operand, block, line, k int) place {
	width := bitsOf(s.factors[0])
	switch {
	case s.isCDNA():
		inLane := s.k / (64 / (s.n * s.blocks))
		return place{line + s.n*(block+s.blocks*(k/inLane)), k % inLane}
	case s.isRDNA3():
		return place{line, k}
	}
	half, quarter := s.k/2, s.k/4
	onlyLowLanes := width == 4 && (s.k == 16 || s.k == 32 && s.sparse && operand == 0)
	switch narrow := s.inst.Wave == isa.Wave32 || onlyLowLanes; {
	case width == 16 && narrow:
		return place{16*(k/quarter%2) + line, quarter*(k/half) + k%quarter}
	case width == 16:
		return place{16*(k/quarter) + line, k % quarter}
	case narrow:
		return place{16*(k/half) + line, k % half}
	}
	return place{32*(k/quarter%2) + 16*(k/half) + line, k % quarter}
}

// sumAt returns the place of an element of C or D.
func (s shape) sumAt(block, i, j int) place {
	wave := int(s.inst.Wave)
	switch {
	case s.isRDNA3() && bitsOf(s.sums) == 16:
		return place{16*i%wave + j, 2*(i/(wave/16)) + int(s.inst.OpSel>>2&1)}
	case s.isRDNA3():
		return place{16*i%wave + j, i / (wave / 16)}
	case !s.isCDNA() && wave == 32:
		return place{i/8*16 + j, i % 8}
	case !s.isCDNA():
		return place{i/4%2*32 + i/8*16 + j, i % 4}
	case s.sums == "f64" && s.n == 4:
		return place{16*i + 4*block + j, 0}
	}
	h := 4
	if s.sums == "f64" {
		h = 1
	}
	perBlock := s.n * s.n / h
	blocksInItem := (64 + perBlock - 1) / perBlock
	rowsInItem := 64 / blocksInItem / s.n
	groups := s.n / (h * rowsInItem)
	return place{j + s.n*(i/h%rowsInItem+rowsInItem*(block%blocksInItem)), i%h + h*(i/(h*rowsInItem)+groups*(block/blocksInItem))}
}

// broadcast applies CBSZ and ABID to a lane of A, or BLGP to one of B.
func (s shape) broadcast(operand, lane int) int {
	fields := s.inst.Matrix
	switch {
	case s.sparse || s.sums == "f64":
		return lane
	case operand == 0:
		size := 64 >> fields.CBSZ
		return lane%size + size*int(fields.ABID)
	}
	return [...]int{lane, lane % 32, lane%32 + 32, (lane + 16) % 64, lane % 16, lane%16 + 16, lane%16 + 32, lane%16 + 48}[fields.BLGP]
}

// indexBits is the size of one set of a sparse matrix's indices.
func (s shape) indexBits() int {
	if s.isCDNA() {
		return 128 / bitsOf(s.factors[0])
	}
	if s.inst.Wave == isa.Wave64 && (bitsOf(s.factors[0]) != 4 || s.k == 64) {
		return s.k / 4
	}
	return s.k / 2
}

func (s shape) indexSet() int {
	switch fields := s.inst.Matrix; {
	case !s.isCDNA():
		return int(s.inst.OpSel)
	case fields.CBSZ != 0:
		return 0
	default:
		return int(fields.ABID)
	}
}
