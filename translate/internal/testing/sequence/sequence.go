// Package sequence writes random compute programs whose outcome is unique, and
// holds their translations to the interpreter of package lockstep.
//
// A sequence is a list of pieces. A piece is an instruction with whatever sets
// up its operands, or a construct such as a loop around further pieces. The
// interpreter runs the sequence as it is written, and a piece that leaves the
// outcome open is written again. So every bit that a device leaves in memory
// can be compared, with no tolerance.
package sequence

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/lockstep"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Block is the number of consecutive seeds that have one [Shape].
const Block = 16

// A Shape is what the sequences of one module have in common.
type Shape struct {
	kit.Target
	// Lanes is the size of a group.
	Lanes           uint32
	Floats          program.FloatMode
	IEEE, DX10Clamp bool
	// Global, LDS and Scratch say which memories the sequences use.
	Global, LDS, Scratch bool
	// Exact is the option ExactDenormals. Without it a sequence meets no subnormal and changes no mode.
	Exact      bool
	Addressing reflection.Addressing
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// ShapeOf returns the shape of a seed's sequence. Blocks take the targets, and the memories, in turn.
func ShapeOf(seed uint64) Shape {
	block, targets := seed/Block, kit.ComputeTargets()
	r := rand.New(rand.NewPCG(block, 0))
	s := Shape{
		Target: targets[block%uint64(len(targets))], Floats: pick[program.FloatMode](r, program.DefaultFloatMode, 0xf0, 0),
		IEEE: r.IntN(2) == 0, DX10Clamp: r.IntN(4) != 0, Exact: r.IntN(4) == 0,
		Addressing: pick(r, reflection.Direct, reflection.Direct, reflection.Paged),
	}
	// An access costs a driver as much as a hundred other instructions, so many blocks have none.
	const global, lds, scratch = 1, 2, 4
	turns := [...]int{0, global, 0, lds, 0, scratch, global, 0, global | lds | scratch}
	uses := turns[block%uint64(len(turns))]
	s.Global, s.LDS, s.Scratch = uses&global != 0, uses&lds != 0, uses&scratch != 0
	wave := uint32(s.Wave)
	s.Lanes = pick(r, wave, wave, wave, wave-9, 2*wave, 2*wave, 2*wave, 2*wave+5)
	return s
}

// A Sequence is a program's body, with the memory that it starts from and the memory that it must leave.
type Sequence struct {
	Shape Shape
	// Seed decides the inputs, and the code too if [New] wrote it.
	Seed  uint64
	lines []line
	// input and want have a slab for each group.
	input, want []byte
}

// New returns the sequence of a seed.
func New(seed uint64) (*Sequence, error) {
	w := newWriter(ShapeOf(seed), seed)
	w.program(func() { w.statements(4 + w.IntN(8)) })
	return w.settle()
}

// Of returns a sequence of one operation, or nil if it finds no operands for which the outcome is unique.
func Of(shape Shape, op isa.Op, seed uint64) (*Sequence, error) {
	w := newWriter(shape, seed)
	w.wildness = 1
	w.program(func() { w.operation(op) })
	s, err := w.settle()
	if err != nil || !slices.ContainsFunc(s.lines, func(l line) bool { return l.inst.Op == op }) {
		return nil, err
	}
	return s, nil
}

// attempts is how often a piece is written before it is left out.
const attempts = 8

// settle writes pieces again until the outcome is unique.
func (w *writer) settle() (*Sequence, error) {
	s := &Sequence{Shape: w.Shape, Seed: w.seed, lines: w.lines, input: inputs(w.Shape, w.seed)}
	for {
		at, err := s.interpret()
		if err == nil {
			return s, nil
		}
		pieces := s.pieces()
		if len(pieces) == 0 || !errors.Is(err, lockstep.ErrOpen) && !errors.Is(err, lockstep.ErrAstray) {
			return nil, fmt.Errorf("seed %d: %w\n%v", s.Seed, err, s)
		}
		if at < 0 {
			// Waves that pass different numbers of barriers can race with the code after the sequence.
			s.lines = without(s.lines, pieces[0])
			continue
		}
		id := s.lines[at].piece
		first := slices.IndexFunc(s.lines, func(l line) bool { return l.piece == id })
		s.lines = slices.Insert(without(s.lines, id), first, w.again(id)...)
	}
}

// without returns the lines but for the instructions of some pieces. Labels stay, since other pieces may jump to them.
func without(lines []line, ids ...pieceID) []line {
	return slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.label == 0 && slices.Contains(ids, l.piece) })
}

// maxSteps is more than the loops of a sequence take, if they end.
const maxSteps = 6000

// interpret finds what the sequence must leave. If that fails, it returns the line at fault, or -1.
func (s *Sequence) interpret() (int, error) {
	p, starts, err := link(s.Shape, []*Sequence{s})
	if err != nil {
		return -1, err
	}
	// A sequence keeps addresses to itself, so that any will do.
	address := 7<<32 - uint64(s.Shape.carry(s.Seed))
	s.want = slices.Clone(s.input)
	for id, size := uint32(0), s.Shape.slabBytes(); id < groups; id++ {
		g := lockstep.Group{
			Program: p, ID: id, Lanes: s.Shape.Lanes, UserData: []uint32{uint32(address), uint32(address >> 32)},
			Memory:   []lockstep.Region{{Address: address + uint64(id*size), Data: s.want[id*size:][:size]}},
			MaxSteps: maxSteps, Unique: true, OpenSubnormals: !s.Shape.Exact,
		}
		var fault *lockstep.StopError
		if err := g.Run(); errors.As(err, &fault) {
			// A label starts where the instruction after it does.
			after, _ := slices.BinarySearch(starts, int(fault.Offset)+1)
			if after > len(s.lines) {
				after = 0
			}
			return after - 1, err
		}
	}
	return -1, nil
}
