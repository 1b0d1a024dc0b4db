package flow

import (
	"math"
	"slices"
)

// A word is the 32 bits of a register, and above them what they count from.
type word uint64

const (
	// inImage marks the low word of a code address. Its bits are an offset in the code.
	inImage word = 1 << 32
	// linked marks such a word that a call left as its return address.
	linked word = 1 << 33
)

func address(offset uint32) word { return inImage | word(offset) }

func (w word) bits() uint32    { return uint32(w) }
func (w word) isAddress() bool { return w&inImage != 0 }

// A doubt is a reason why a register may hold something other than the words that are known.
type doubt uint8

const (
	// unchecked: it has been where a write could go unnoticed, such as in memory.
	unchecked doubt = 1 << iota
	// foreign: it may have come from outside the program.
	foreign
	// lost: it may have been made from a code address, in a way that was not followed.
	lost
)

const (
	// maxWords is the most words that are listed, and so the most entries of a jump table.
	maxWords = 1 << 12
	// maxPairs is the most that an operation on two lists gives.
	maxPairs = 64
)

// A value is the set of words that a register can hold. It is never changed once it has been made.
type value struct {
	// words is sorted. If more is not zero it has one word, and that many more follow it at intervals of stride.
	words        []word
	stride, more uint32
	doubt        doubt
}

// unknown is the value of a register about which nothing is known.
var unknown = &value{doubt: foreign}

func exactly(words ...word) *value {
	slices.Sort(words)
	return &value{words: slices.Compact(words)}
}

// between returns the numbers from low to high.
func between(low, high int64) *value {
	return &value{words: []word{word(uint32(low))}, stride: 1, more: uint32(high - low)}
}

func (v *value) size() uint64 { return uint64(len(v.words)) + uint64(v.more) }

// number returns the one number that v is sure to be.
func (v *value) number() (uint32, bool) {
	if v.size() != 1 || v.doubt != 0 || v.words[0].isAddress() {
		return 0, false
	}
	return v.words[0].bits(), true
}

// concernsCode reports whether v may be a code address.
func (v *value) concernsCode() bool { return v.doubt&lost != 0 || v.hasAddress() }

func (v *value) hasAddress() bool { return len(v.words) > 0 && v.words[len(v.words)-1].isAddress() }

func (v *value) equal(w *value) bool {
	return v == w || v.doubt == w.doubt && v.stride == w.stride && v.more == w.more && slices.Equal(v.words, w.words)
}

// doubted returns v with further doubts.
func (v *value) doubted(d doubt) *value {
	if v.doubt&d == d || v == unknown && d&lost == 0 {
		return v
	}
	w := *v
	w.doubt |= d
	return &w
}

// unfollowed is the result of an operation on x and y that is not followed.
func unfollowed(x, y *value) *value {
	var doubts doubt
	for _, v := range [...]*value{x, y} {
		if v.concernsCode() {
			doubts |= lost | v.doubt&foreign
		}
	}
	if doubts == 0 {
		return unknown
	}
	return &value{doubt: doubts}
}

// listed returns v with each of its words in the list, or with none if they are too many.
func (v *value) listed() *value {
	switch {
	case v.more == 0:
		return v
	case v.size() > maxWords:
		return unfollowed(v, v)
	}
	words := make([]word, v.size())
	for i := range words {
		words[i] = v.words[0]&inImage | word(v.words[0].bits()+uint32(i)*v.stride)
	}
	return exactly(words...).doubted(v.doubt)
}

// bounds returns the least and the greatest number that v can be.
func (v *value) bounds(signed bool) (low, high int64) {
	least, greatest := int64(0), int64(math.MaxUint32)
	if signed {
		least, greatest = math.MinInt32, math.MaxInt32
	}
	span := uint64(v.stride) * uint64(v.more)
	if v.doubt != 0 || v.concernsCode() || span > math.MaxUint32 {
		return least, greatest
	}
	low, high = greatest, least
	for _, w := range v.words {
		n := extended(w.bits(), signed)
		low, high = min(low, n), max(high, n+int64(span))
	}
	if high > greatest {
		return least, greatest
	}
	return low, high
}

func extended(bits uint32, signed bool) int64 {
	if signed {
		return int64(int32(bits))
	}
	return int64(bits)
}

// either returns a value that covers both. It is x itself if x does.
func either(x, y *value) *value {
	if x.equal(y) {
		return x
	}
	var both *value
	switch doubts := x.doubt | y.doubt; {
	case !x.concernsCode() && !y.concernsCode() && doubts != 0:
		return unknown
	case !x.concernsCode() && !y.concernsCode() && x.size()+y.size() > maxWords:
		lowX, highX := x.bounds(false)
		lowY, highY := y.bounds(false)
		both = between(min(lowX, lowY), max(highX, highY))
	default:
		a, b := x.listed(), y.listed()
		if both = exactly(slices.Concat(a.words, b.words)...).doubted(a.doubt | b.doubt); len(both.words) > maxWords {
			both = widened(a, b)
		}
	}
	if both.equal(x) {
		return x
	}
	return both
}

// widened covers x and y without a new word, so that a loop which makes one in each iteration comes to rest.
func widened(x, y *value) *value {
	if !x.concernsCode() && !y.concernsCode() {
		return unknown
	}
	return x.doubted(lost | y.doubt)
}

// pairwise applies an operation to each word of x with each of y. It fails where that gives no word.
func pairwise(x, y *value, op func(a, b word) (word, bool)) *value {
	a, b := x.listed(), y.listed()
	if n := len(a.words) * len(b.words); n == 0 || n > max(maxPairs, len(a.words), len(b.words)) {
		return unfollowed(x, y)
	}
	words := make([]word, 0, len(a.words)*len(b.words))
	for _, first := range a.words {
		for _, second := range b.words {
			w, ok := op(first, second)
			if !ok {
				return unfollowed(x, y)
			}
			words = append(words, w)
		}
	}
	return exactly(words...).doubted(a.doubt | b.doubt)
}

// scaled returns x times a constant.
func scaled(x *value, factor uint32) *value {
	if x.more != 0 && !x.concernsCode() {
		return &value{[]word{word(x.words[0].bits() * factor)}, x.stride * factor, x.more, x.doubt}
	}
	return ofNumbers(x, exactly(word(factor)), func(a, b uint32) uint32 { return a * b })
}

// ofNumbers is pairwise for an operation that means nothing on an address.
func ofNumbers(x, y *value, op func(a, b uint32) uint32) *value {
	return pairwise(x, y, func(a, b word) (word, bool) { return word(op(a.bits(), b.bits())), !(a | b).isAddress() })
}
