package solo

import "github.com/wavelift/wavelift/translate/internal/ir"

const unknownAddress = "its address in LDS is not one of a few constants"

// load returns what a lane reads from LDS. What no store has written is zero.
func (s *Unroller) load(v ir.Value, lane uint32) ir.Value {
	in := s.from.At(v)
	when := s.at(in.Args[0], lane)
	if when == ir.False {
		return s.ZeroOf(in.Type)
	}
	address := s.given(s.at(in.Args[1], lane), when, true)
	if !s.isTable(address, maxTableDepth) {
		return s.giveUp(in, unknownAddress)
	}
	var words [4]ir.Value
	for i := range in.Type.Len() {
		word := s.mapTable(address, func(at uint64) ir.Value {
			if at+uint64(in.Access().Bytes()) > uint64(s.u.LDSBytes) {
				return ir.Zero
			}
			return s.stored(v, uint32(at)+4*uint32(i), min(in.Access().Bytes(), 4))
		})
		words[i] = s.Select(when, word, ir.Zero)
	}
	return s.Vector(words[:in.Type.Len()]...)
}

// stored returns up to a word of LDS, as the stores before a load have left it.
func (s *Unroller) stored(load ir.Value, at, bytes uint32) ir.Value {
	content, block := ir.Zero, s.from.At(load).Block
	for _, v := range s.stores {
		if v > load {
			break
		}
		in, top := s.from.At(v), s.from.At(v).Block
		for !s.dom.Dominates(top, block) {
			top = s.dom.Parent(top)
		}
		reached := s.path(in.Block, top)
		for lane := uint32(0); lane < s.u.Wave && reached != ir.False; lane++ {
			when := s.at(in.Args[0], lane)
			if when == ir.False {
				continue
			}
			address := s.given(s.at(in.Args[1], lane), when, true)
			if !s.isTable(address, maxTableDepth) {
				s.giveUp(in, unknownAddress)
				return ir.Zero
			}
			after := s.mapTable(address, func(start uint64) ir.Value { return s.overwrite(content, at, bytes, in, start, lane) })
			content = s.Select(s.And(reached, when), after, content)
		}
	}
	return content
}

// overwrite returns some bytes of LDS after one lane's store to an address.
func (s *Unroller) overwrite(content ir.Value, at, bytes uint32, store *ir.Inst, start uint64, lane uint32) ir.Value {
	size := uint64(store.Access().Bytes())
	if start+size > uint64(s.u.LDSBytes) {
		return content
	}
	first := uint32(start)
	if bytes == 4 && at >= first && (at-first)%4 == 0 && at+4 <= first+uint32(size) {
		return s.Word(s.at(store.Args[2], lane), int(at-first)/4)
	}
	with := func(op ir.Op, x ir.Value, k uint32) ir.Value { return s.apply(op, ir.I32, 0, x, s.U32(k)) }
	for b := max(at, first); b < min(at+bytes, first+uint32(size)); b++ {
		from, to := b-first, 8*(b-at)
		one := with(ir.And, with(ir.Shr, s.Word(s.at(store.Args[2], lane), int(from/4)), 8*(from%4)), 0xff)
		content = s.apply(ir.Or, ir.I32, 0, with(ir.And, content, ^(0xff<<to)), with(ir.Shl, one, to))
	}
	return content
}
