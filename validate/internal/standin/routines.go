package standin

import (
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/validate/internal/hostcall"
)

// The words of each routine's arguments.
const callWords, assertionWords = 19, 7

// record appends some words to the log, and gives the record's number.
func (a *assembler) record(kind hostcall.Kind, words []isa.Operand) isa.Operand {
	at, head, four, _, scratch := a.pair(), a.pair(), a.pair(), a.pair(), a.word()
	a.entry(at, stateEntry)
	a.atomic(add, head, at, a.constant(scratch, 1))
	a.constant(high(head), uint32(kind))
	a.entry(at, logEntry)
	a.alu(isa.VAndB32, scratch, head, a.constant(scratch, hostcall.LogRecords-1))
	a.multiplyAdd(at, scratch, a.constant(a.word(), hostcall.RecordBytes), at)
	a.store(at, head, 2)
	for chunk := range slices.Chunk(words, 4) {
		for i, word := range chunk {
			a.move(vgpr(four.Reg+isa.Reg(i)), word)
		}
		a.multiplyAdd(at, small(1), small(16), at)
		a.store(at, four, len(chunk))
	}
	return head
}

// logCall stands in for a hostcall, whose words are a pointer, the service and the row. It answers a row
// that does not end a message with the record's number as the message's id, and all else with zero.
func logCall(a *assembler, words []isa.Operand) {
	number, id, service := a.record(hostcall.Call, words[2:]), a.word(), a.word()
	a.move(service, words[2])
	a.move(vgpr(0), words[3])
	a.alu(isa.VSadU32, id, number, small(0), small(1))
	a.alu(isa.VLshlrevB32, id, small(hostcall.IDShift), id)
	a.choose(id, isa.VCmpEqU32, service, small(hostcall.ServicePrintf), id, small(0))
	a.alu(isa.VAndB32, vgpr(0), vgpr(0), small(hostcall.EndsMessage))
	a.choose(vgpr(0), isa.VCmpEqU32, vgpr(0), small(0), id, small(0))
	for r := range isa.Reg(3) {
		a.constant(vgpr(1+r), 0)
	}
	a.leave()
}

// logFailure stands in for a __assert_fail whose arguments are not known.
func logFailure(a *assembler) {
	a.record(hostcall.Failure, nil)
	a.abort()
}

func (a *assembler) abort() {
	const llvmTrap = 2
	a.emit(isa.Inst{Op: isa.STrap, SImm16: llvmTrap}, isa.SOPP)
	a.emit(isa.Inst{Op: isa.SEndpgm}, isa.SOPP)
}

// A block changes hands only by a swap with an element of a free list. So a race for a list's top can lose
// a block, but never gives one to two lanes, and no lane has to try again.

// top gives the address of the top of a class's list.
func (a *assembler) top(into, class isa.Operand) {
	a.entry(into, stateEntry)
	a.multiplyAdd(into, class, small(4), into)
	a.multiplyAdd(into, small(1), small(tops), into)
}

// element gives the address of an element of a class's list. It changes index.
func (a *assembler) element(into, class, index isa.Operand) {
	a.alu(isa.VBfeU32, index, index, small(0), small(listBits))
	a.alu(isa.VLshlrevB32, into, small(listBits), class)
	a.alu(isa.VOrB32, index, index, into)
	a.indexed(into, listsEntry, index, 4)
}

func (a *assembler) indexed(into isa.Operand, entry int, index isa.Operand, step int32) {
	a.entry(into, entry)
	a.multiplyAdd(into, index, small(step), into)
}

// mallocSmall stands in for an allocator that was compiled for one size, which a slab can hold.
func mallocSmall(a *assembler) {
	const largestInSlab = 3072
	a.constant(vgpr(0), largestInSlab)
	a.constant(vgpr(1), 0)
	malloc(a)
}

// malloc takes a size in v0 and v1, and gives an address there.
func malloc(a *assembler) {
	at, other, size, seen, end, units := a.pair(), a.pair(), a.pair(), a.pair(), a.pair(), a.pair()
	class, unit, x := a.word(), a.word(), a.word()
	// The class is the logarithm of the number of units, rounded up.
	a.alu(isa.VMinU32, x, vgpr(0), small(-1<<unitBits))
	a.choose(x, isa.VCmpEqU32, vgpr(1), small(0), x, small(-1<<unitBits))
	a.alu(isa.VMaxU32, x, x, small(1))
	a.alu(isa.VSadU32, x, x, small(1), small(0))
	a.alu(isa.VLshrrevB32, x, small(unitBits-1), x)
	a.alu(isa.VOrB32, x, x, small(1))
	a.emit(isa.Inst{Op: isa.VFfbhU32, Args: args{isa.Dst: x, isa.Src0: x}}, isa.VOP1)
	a.alu(isa.VSadU32, class, x, small(31), small(0))

	// Pop the class's list, and put its top back if it was empty.
	a.top(at, class)
	a.atomic(add, seen, at, a.constant(x, ^uint32(0)))
	a.constant(high(seen), 0)
	a.multiplyAdd(end, small(1), x, seen)
	a.element(other, class, end)
	a.atomic(swap, unit, other, a.constant(x, 0))
	a.choose(x, isa.VCmpGtI32, seen, small(0), small(0), small(1))
	a.atomic(add, x, at, x)

	// Without a block, cut a new one. Looking first keeps a request that is too large from using up the heap.
	a.alu(isa.VLshlrevB32, size, class, small(1))
	a.choose(size, isa.VCmpEqU32, unit, small(0), size, small(0))
	a.entry(units, unitsEntry)
	a.indexed(at, stateEntry, small(1), taken)
	a.constant(high(size), 0)
	a.constant(other, 0)
	a.constant(high(other), 0)
	for _, amount := range []isa.Operand{other, size} {
		a.atomic(addWide, seen, at, amount)
		a.multiplyAdd(end, small(1), size, seen)
		a.choose(size, isa.VCmpLeU64, end, units, size, small(0))
	}
	a.alu(isa.VSadU32, x, seen, small(0), small(1))
	a.choose(unit, isa.VCmpEqU32, size, small(0), unit, x)

	a.indexed(at, classesEntry, unit, 4)
	a.atomic(swap, x, at, class)
	a.indexed(at, stateEntry, small(1), failures)
	a.choose(x, isa.VCmpEqU32, unit, small(0), small(1), small(0))
	a.atomic(add, x, at, x)
	a.indexed(at, blocksEntry, unit, 1<<unitBits)
	a.choose(vgpr(0), isa.VCmpEqU32, unit, small(0), small(0), at)
	a.choose(vgpr(1), isa.VCmpEqU32, unit, small(0), small(0), high(at))
	a.leave()
}

// free takes an address in v0 and v1. It ignores one outside the heap, as null is.
func free(a *assembler) {
	at, offset, units := a.pair(), a.pair(), a.pair()
	class, unit, x := a.word(), a.word(), a.word()
	a.entry(at, blocksEntry)
	a.multiplyAdd(offset, at, small(-1), vgpr(0))
	a.alu(isa.VLshrrevB32, unit, small(unitBits), offset)
	a.entry(units, unitsEntry)
	a.choose(unit, isa.VCmpLeU32, unit, units, unit, small(0))
	a.multiplyAdd(at, unit, small(1<<unitBits), at)
	a.choose(unit, isa.VCmpEqU64, at, vgpr(0), unit, small(0))

	a.indexed(at, classesEntry, unit, 4)
	a.atomic(add, class, at, a.constant(x, 0))
	a.alu(isa.VMinU32, class, class, small(classes-1))
	a.top(at, class)
	a.alu(isa.VMinU32, x, unit, small(1))
	a.atomic(add, x, at, x)
	a.element(at, class, x)
	a.atomic(swap, x, at, unit)
	a.leave()
}
