package load

import (
	"fmt"
	"iter"
	"math"
)

// msgpack reads MessagePack values in order. After the first error, which
// stays in err, it gives zeros and empty containers.
type msgpack struct {
	data []byte
	at   int
	err  error
}

type packedKind uint8

const (
	packedOther packedKind = iota
	packedNumber
	packedText
	packedArray
	packedMap
)

// packed is a scalar, or the head of a container.
type packed struct {
	kind packedKind
	// n is a number's value or a container's length. False and true are 0 and 1.
	n    uint64
	text []byte
}

func (m *msgpack) fail(problem string) {
	if m.err == nil {
		m.err = fmt.Errorf("%s at byte %d", problem, m.at)
	}
}

func (m *msgpack) take(n uint64) []byte {
	if n > uint64(len(m.data)-m.at) {
		m.fail("it is cut off")
	}
	if m.err != nil {
		return nil
	}
	m.at += int(n)
	return m.data[m.at-int(n) : m.at]
}

func (m *msgpack) bigEndian(size uint64) (n uint64) {
	for _, b := range m.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (m *msgpack) next() packed {
	switch tag := m.bigEndian(1); {
	case tag < 0x80:
		return packed{kind: packedNumber, n: tag}
	case tag < 0x90:
		return packed{kind: packedMap, n: tag & 0xf}
	case tag < 0xa0:
		return packed{kind: packedArray, n: tag & 0xf}
	case tag < 0xc0:
		return packed{kind: packedText, text: m.take(tag & 0x1f)}
	case tag == 0xc0 || tag >= 0xe0: // nil, or a small negative number
	case tag == 0xc1:
		m.fail("a reserved tag")
	case tag <= 0xc3:
		return packed{kind: packedNumber, n: tag & 1}
	case tag <= 0xc6: // binary
		m.take(m.bigEndian(1 << (tag - 0xc4)))
	case tag <= 0xc9: // extension
		m.take(1 + m.bigEndian(1<<(tag-0xc7)))
	case tag <= 0xcb: // float
		m.take(4 << (tag - 0xca))
	case tag <= 0xd3:
		return packed{kind: packedNumber, n: m.bigEndian(1 << (tag & 3))}
	case tag <= 0xd8: // extension of fixed size
		m.take(1 + 1<<(tag-0xd4))
	case tag <= 0xdb:
		return packed{kind: packedText, text: m.take(m.bigEndian(1 << (tag - 0xd9)))}
	case tag <= 0xdd:
		return packed{kind: packedArray, n: m.bigEndian(2 << (tag & 1))}
	default:
		return packed{kind: packedMap, n: m.bigEndian(2 << (tag & 1))}
	}
	return packed{}
}

func (m *msgpack) expect(kind packedKind, name string) packed {
	value := m.next()
	if value.kind != kind || value.n > math.MaxUint32 {
		m.fail("expected " + name)
		return packed{}
	}
	return value
}

func (m *msgpack) number() uint32 { return uint32(m.expect(packedNumber, "a 32-bit number").n) }

func (m *msgpack) text() string { return string(m.expect(packedText, "a string").text) }

// elements counts through an array; the caller reads or skips each element.
func (m *msgpack) elements() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for i := range m.expect(packedArray, "an array").n {
			if m.err != nil || !yield(i) {
				return
			}
		}
	}
}

// keys gives a map's keys; the caller reads or skips each value.
func (m *msgpack) keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for range m.expect(packedMap, "a map").n {
			if m.err != nil || !yield(m.text()) {
				return
			}
		}
	}
}

// skip passes over one value. It does not recurse, so depth costs nothing.
func (m *msgpack) skip() {
	for left := uint64(1); left > 0 && m.err == nil; left-- {
		switch value := m.next(); value.kind {
		case packedArray:
			left += value.n
		case packedMap:
			left += 2 * value.n
		}
	}
}
