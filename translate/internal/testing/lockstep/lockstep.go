// Package lockstep runs a kernel's machine code a wave at a time, on the tests' model of the ALU.
//
// When a translation disagrees with the source run natively, it tells whether
// the compiler or the translator is at fault. It knows only the flow and memory
// instructions that compilers use for the random kernels.
package lockstep

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/oracle"
)

// ErrAstray is the error for code that never ends, leaves the program or reaches no buffer.
var ErrAstray = errors.New("the machine code goes astray")

// maxSteps is far more than a wave of a random kernel runs.
const maxSteps = 2_000_000

// The high word of an address is the number of its region, from 1.
const (
	imageAddress   = 1 << 32
	packetAddress  = 2 << 32
	kernargAddress = 3 << 32
)

// Run dispatches groups of the given number of lanes, and changes the buffers.
// The kernel's arguments are their addresses, and then the scalars.
func Run(p *program.Program, groups, lanes uint32, buffers [][]byte, scalars []uint32) error {
	image := slices.Clone(p.Image)
	for _, r := range p.Relocations {
		binary.LittleEndian.PutUint64(image[r.Offset:], imageAddress+uint64(r.Target))
	}
	var kernarg []byte
	for i := range buffers {
		kernarg = binary.LittleEndian.AppendUint64(kernarg, kernargAddress+uint64(i+1)<<32)
	}
	for _, s := range scalars {
		kernarg = binary.LittleEndian.AppendUint32(kernarg, s)
	}
	// Of the dispatch packet, only the size of a group is filled in.
	packet := append([]byte{4: byte(lanes), byte(lanes >> 8), 1, 0, 1}, make([]byte, 55)...)
	regions := append([][]byte{nil, image, packet, append(kernarg, make([]byte, p.Kernel.KernargBytes)...)}, buffers...)
	for group := range groups {
		lds := make([]byte, p.Context.LDSBytes)
		var waves []*wave
		for first := uint32(0); first < lanes; first += uint32(p.Context.Wave) {
			w := &wave{program: p, regions: regions, lds: lds, pc: imageAddress + uint64(p.Entry)}
			w.start(group, first, lanes)
			waves = append(waves, w)
		}
		for len(waves) > 0 {
			for _, w := range waves {
				if err := w.toBarrier(); err != nil {
					return err
				}
			}
			waves = slices.DeleteFunc(waves, func(w *wave) bool { return w.ended })
		}
	}
	return nil
}

type wave struct {
	oracle.Machine
	program *program.Program
	regions [][]byte
	lds     []byte
	scratch [64][]byte

	pc              uint64
	steps           int
	ended, indexing bool
}

func (w *wave) start(group, first, lanes uint32) {
	c := &w.program.Context
	w.Mode = oracle.Mode{Floats: c.FloatMode, IEEE: c.IEEE, DX10Clamp: c.DX10Clamp}
	for value, address := range map[program.UserSGPRs]uint64{program.DispatchPtr: packetAddress, program.KernargPtr: kernargAddress} {
		if sgpr, ok := w.program.Kernel.UserSGPRs.First(value); ok {
			w.setPair(isa.Reg(sgpr), address)
		}
	}
	w.Scalars[c.UserSGPRs] = group
	present := min(lanes-first, uint32(c.Wave))
	w.setPair(isa.ExecLo, 1<<present-1)
	for lane := range uint32(c.Wave) {
		w.Vectors[0][lane], w.scratch[lane] = first+lane, make([]byte, c.ScratchBytes)
	}
}

func (w *wave) pair(r isa.Reg) uint64 { return uint64(w.Scalars[r]) | uint64(w.Scalars[r+1])<<32 }

func (w *wave) setPair(r isa.Reg, x uint64) { w.Scalars[r], w.Scalars[r+1] = uint32(x), uint32(x>>32) }

func (w *wave) mask(r isa.Reg) uint64 { return w.pair(r) & (1<<w.program.Context.Wave - 1) }

// toBarrier runs the wave to its next barrier, or to its end.
func (w *wave) toBarrier() error {
	for c := &w.program.Context; !w.ended; w.steps++ {
		var inst isa.Inst
		offset := w.pc - imageAddress
		if w.steps > maxSteps || offset >= uint64(len(w.program.Image)) || isa.Decode(c.Arch, c.Wave, w.program.Image[offset:], &inst) != nil {
			return fmt.Errorf("%w: at %#x after %d instructions", ErrAstray, offset, w.steps)
		}
		if w.pc += uint64(inst.Size); inst.Op == isa.SBarrier {
			break
		}
		if err := w.execute(&inst); err != nil {
			return fmt.Errorf("%#x: %v: %w", offset, inst, err)
		}
	}
	return nil
}

func (w *wave) execute(inst *isa.Inst) error {
	branch := func(taken bool) {
		if taken {
			w.pc += uint64(4 * int64(inst.SImm16))
		}
	}
	switch op := inst.Op; op {
	case isa.SNop, isa.SWaitcnt, isa.SWaitcntVscnt, isa.SWaitcntDepctr, isa.SClause, isa.SInstPrefetch, isa.BufferGl0Inv:
	case isa.SSetregB32: // only ever the base of flat scratch memory
	case isa.SEndpgm:
		w.ended = true
	case isa.SBranch:
		branch(true)
	case isa.SCbranchScc0, isa.SCbranchScc1:
		branch(w.SCC == (op == isa.SCbranchScc1))
	case isa.SCbranchVccz, isa.SCbranchVccnz:
		branch(w.mask(isa.VCCLo) == 0 == (op == isa.SCbranchVccz))
	case isa.SCbranchExecz, isa.SCbranchExecnz:
		branch(w.mask(isa.ExecLo) == 0 == (op == isa.SCbranchExecz))
	case isa.SGetpcB64, isa.SSetpcB64, isa.SSwappcB64:
		next := w.pc
		if op != isa.SGetpcB64 {
			w.pc = w.pair(inst.Args[isa.Src0].Reg)
		}
		if op != isa.SSetpcB64 {
			w.setPair(inst.Args[isa.Dst].Reg, next)
		}
	case isa.SSetGprIdxOn:
		const enables = 12
		w.Scalars[isa.M0] = w.Scalars[isa.M0]&^0xf0ff | w.scalar(inst.Args[isa.Src0])&0xff | inst.Args[isa.Src1].Value<<enables
		w.indexing = true
	case isa.SSetGprIdxOff:
		w.indexing = false
	default:
		if !oracle.Has(op) {
			return w.access(inst)
		}
		for i, role := range [...]isa.Role{isa.Src0, isa.Src1, isa.Src2, isa.Dst} {
			if m0 := w.Scalars[isa.M0]; w.indexing && inst.Args[role].Kind == isa.Vector && m0>>(12+i)&1 != 0 {
				inst.Args[role].Reg += isa.Reg(m0)
			}
		}
		w.Execute(inst)
	}
	return nil
}

func (w *wave) scalar(o isa.Operand) uint32 {
	if o.Kind == isa.Scalar {
		return w.Scalars[o.Reg]
	}
	return o.Value
}
