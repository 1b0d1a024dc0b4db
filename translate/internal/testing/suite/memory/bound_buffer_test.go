package memory

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// boundAccesses goes through the descriptor in s[0:3]. A lane has eight words in the buffer
// of s[4:7]: an index and an offset, and then what it loads.
const boundAccesses = `
	v_lshlrev_b32 v1, 5, v0
	buffer_load_dwordx2 v[4:5], v1, s[4:7], 0 offen
	s_waitcnt 0
	v_and_b32 v5, %#x, v5
	buffer_load_dwordx3 v[10:12], %[2]s offset:4
	buffer_load_ushort v13, %[2]s offset:6
	s_mov_b32 s20, 28
	s_buffer_load_dwordx2 s[20:21], s[0:3], s20
	s_waitcnt 0
	v_mov_b32 v14, s20
	v_mov_b32 v15, s21
	buffer_store_dwordx4 v[10:13], v1, s[4:7], 0 offen offset:8
	buffer_store_dwordx2 v[14:15], v1, s[4:7], 0 offen offset:24
	v_mov_b32 v6, 7
	v_mov_b32 v7, 7
	s_waitcnt 0
	s_barrier
	buffer_store_dwordx2 v[6:7], %[2]s
	s_waitcnt 0
	s_barrier
	buffer_atomic_add v6, %[2]s offset:8
	s_endpgm`

// TestBoundBuffers holds traced buffers to the hardware's range checks, whether or not they can be bound.
func TestBoundBuffers(t *testing.T) {
	t.Parallel()
	const lanes, scalar = 128, 8
	for _, tg := range []kit.Target{kit.GFX700, kit.GFX803, kit.GFX900, kit.GFX1030W32} {
		g := tg.Arch.Generation()
		for _, c := range []struct {
			bufferDescriptor
			// mask is what the translator knows of the offset.
			mask uint32
			// bound says that no access needs an address.
			bound bool
		}{
			{bufferDescriptor{records: 44, mode: 3}, ^uint32(3), true},
			{bufferDescriptor{records: 32, mode: 3, base: 16}, 0x3c, true},
			{bufferDescriptor{mode: 3}, 0x3c, true},
			{bufferDescriptor{records: 8, stride: 48, mode: 1}, 0xc, g != 8},
			{bufferDescriptor{records: 8, stride: 16}, 0x3c, false},
			{bufferDescriptor{records: 8, stride: 48, mode: 2}, 0xc, g == 7 || g == 9},
			{bufferDescriptor{records: 44, mode: 3, base: 4}, 0x3c, false},
			{bufferDescriptor{records: 42, mode: 3}, 0x3c, false},
			{bufferDescriptor{records: 8, stride: 48, swizzled: true}, 0xc, false},
			{bufferDescriptor{records: 44, mode: 3, unbound: true}, 0x3c, true},
		} {
			d := c.bufferDescriptor
			d.generation, d.scalar, d.elementSize = g, scalar, 1
			t.Run(fmt.Sprintf("%v/%+v", tg, d), func(t *testing.T) {
				r, indexed := rand.New(rand.NewPCG(1, 2)), d.stride != 0
				operands := map[bool]string{false: "v5, s[0:3], 8 offen", true: "v[4:5], s[0:3], 8 idxen offen"}[indexed]
				memory, io := make(memoryBytes, 1024), make([]uint32, 8*lanes)
				for i := range memory {
					memory[i] = byte(r.Uint32())
				}
				for n := range lanes {
					io[8*n], io[8*n+1] = r.Uint32N(11)*suite.BitIf(indexed, 0), (r.Uint32N(64)|suite.BitIf(n%8 == 0, 31))&c.mask
				}
				job := &runner.Job{
					Grid:    [3]uint32{lanes, 1, 1},
					Buffers: []runner.Buffer{{Name: "memory", Data: slices.Clone(memory), Address: 0x4000_0000}, {Name: "io", Data: kit.Bytes(io)}},
					Args: []runner.Arg{
						{Buffer: "memory", Offset: uint64(d.word1())<<32 + uint64(d.base)}, runner.Scalar(uint32(d.records)), runner.Scalar(d.word3()),
						{Buffer: "io"}, runner.Scalar(uint32(4 * len(io))), runner.Scalar(rawBufferWord(g)),
					},
				}
				p := tg.Assemble(t, fmt.Sprintf(boundAccesses, c.mask, operands), kit.Group(lanes, 1, 1))
				result, err := testdevice.Robust(t).Run(t.Context(), p, job, translate.Options{BindBuffers: true})
				if err != nil {
					t.Fatal(err)
				}

				at := func(n, offset, bytes int) int {
					return d.locate(n, indexed, int(io[8*n]), int(io[8*n+1])+offset, bytes)
				}
				for n := range lanes {
					for w := range 3 {
						io[8*n+2+w] = memory.word(at(n, 4+4*w, 4))
					}
					io[8*n+5] = uint32(memory.number(at(n, 6, 2), 2))
					for w, offset := range []int{28, 32} {
						if offset < d.records*max(d.stride, 1) {
							io[8*n+6+w] = memory.word(d.base + offset)
						}
					}
				}
				for n := range 2 * lanes {
					memory.setNumber(at(n/2, n%2*4, 4), 4, 7)
				}
				for n := range lanes {
					memory.setNumber(at(n, 8, 4), 4, uint64(memory.word(at(n, 8, 4)))+7)
				}
				if diff := cmp.Diff(io, kit.Words(result.Buffers["io"])) + cmp.Diff([]byte(memory), result.Buffers["memory"]); diff != "" {
					t.Error(diff)
				}
				if bound := !slices.Contains(result.Reflection.Features, reflection.BufferDeviceAddress); bound != c.bound {
					t.Errorf("that every access is bound is %v", bound)
				}
			})
		}
	}
}
