package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// loadTransposed gives each of 32 lanes eight elements, and transposes those of each eight lanes.
// A wave of 64 has the second half of each lane's result in its upper half.
func (l *lifter) loadTransposed() {
	words, wide := uint32(l.arg(isa.Dst).Width), l.u.Wave/32
	size, lane := 4*words*wide, l.laneID() // of an element in bits, and of a lane's load in bytes
	if wide == 2 {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "the manual does not say which elements go to the upper half of a wave of 64; they are laid out as WMMA takes them")
	}
	t := l.locate(size, 0)
	t.when = l.And(t.when, l.ULt(lane, l.U32(32)))
	loaded := l.loadAt(t)

	first := l.Or(l.AndK(lane, 0x18), l.ShrK(l.AndK(lane, 32), 3))
	offset := l.MulK(l.AndK(lane, 7), size)
	var results [4]ir.Value
	for i := range words {
		results[i] = ir.Zero
		for at := uint32(0); at < 32; at += size {
			row := l.shuffle(loaded, l.OrK(first, uint64((32*i+at)/size)), l.u.Wave)
			word := l.Word(row, 0)
			for n := 1; n < l.Type(row).Len(); n++ {
				word = l.Select(l.EqK(l.ShrK(offset, 5), uint64(n)), l.Word(row, n), word)
			}
			results[i] = l.insertField(results[i], l.Shr(word, offset), at, size)
		}
	}
	for i, v := range results[:words] {
		l.writeWord(isa.Dst, i, v)
	}
}
