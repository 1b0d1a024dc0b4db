// Package hostcall serves the requests that a running kernel makes of its host: printf, and memory for malloc.
//
// The layout is the one that code from ROCm's device libraries uses. A wave pops a packet from a free
// stack, fills in a row for each active lane, pushes it on a ready stack, and polls the packet's control word.
// When that is clear, it reads the answers and gives the packet back.
//
// Vulkan has no atomics between the host and a device, so the server never writes either stack. Each
// use of a packet has a tag of its own, and the new packets are those above the top that was seen last.
package hostcall

import (
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

// The buffer's fields, by offset. The doorbell is a signal with no mailbox, so ringing it sends no interrupt.
const (
	headersField   = 0
	payloadsField  = 8
	doorbellField  = 16
	freeField      = 24
	readyField     = 32
	indexMaskField = 40
	doorbell       = 64
	headers        = 256
)

// A packet's header, and its payload.
const (
	nextField    = 0
	activeField  = 8
	serviceField = 16
	controlField = 20
	headerBytes  = 24

	rowBytes     = 64
	payloadBytes = 64 * rowBytes
)

// The services.
const (
	ServicePrintf = 2
	serviceMemory = 3
)

// A message is longer than a row, so the first word of each of its rows is a descriptor.
const (
	beginsMessage = 1 << 0
	EndsMessage   = 1 << 1
	lengthShift   = 5
	lengthMask    = 7
	IDShift       = 8
)

var le = binary.LittleEndian

// Host is what the services need.
type Host struct {
	Stdout, Stderr io.Writer
	// Allocate gives memory for malloc, or zero.
	Allocate func(size uint64) uint64
	Free     func(address uint64)
	// Asserted is called with the message of an assertion that failed.
	Asserted func(message string)
	Warn     func(message string)
}

// Server answers the requests in one buffer. It is not safe for concurrent use.
type Server struct {
	host     *Host
	memory   []byte
	packets  uint64
	seen     uint64
	lastID   uint64
	messages map[uint64][]byte
}

func payloads(packets uint64) uint64 {
	return (headers + packets*headerBytes + payloadBytes - 1) / payloadBytes * payloadBytes
}

// Bytes is the size of a buffer. The number of packets is a power of two, and no less than that of the waves
// that run at once: a wave does not check that the free stack holds a packet.
func Bytes(packets uint64) uint64 { return payloads(packets) + packets*payloadBytes }

// New lays out a buffer in memory that kernels find at an address.
func New(host *Host, memory []byte, address, packets uint64) *Server {
	s := &Server{host: host, memory: memory, packets: packets, messages: map[uint64][]byte{}}
	clear(memory[:payloads(packets)])
	le.PutUint64(memory[headersField:], address+headers)
	le.PutUint64(memory[payloadsField:], address+payloads(packets))
	le.PutUint64(memory[doorbellField:], address+doorbell)
	le.PutUint64(memory[indexMaskField:], packets-1)
	// The bits above a packet's index are its tag, which starts at one so that no pointer is null.
	var top uint64
	for i := range packets {
		le.PutUint64(s.header(i)[nextField:], top)
		top = packets | i
	}
	le.PutUint64(memory[freeField:], top)
	return s
}

// Packets is the number that the buffer has.
func (s *Server) Packets() uint64 { return s.packets }

func (s *Server) header(packet uint64) []byte { return s.memory[headers+packet%s.packets*headerBytes:] }

// Serve answers the requests that wait, and reports whether there were any.
func (s *Server) Serve() bool {
	top := atomic.LoadUint64((*uint64)(unsafe.Pointer(&s.memory[readyField])))
	var ready []uint64
	for p := top; p != s.seen && uint64(len(ready)) < s.packets; p = le.Uint64(s.header(p)[nextField:]) {
		ready = append(ready, p)
	}
	s.seen = top
	for _, p := range slices.Backward(ready) {
		s.answer(p)
	}
	return len(ready) > 0
}

func (s *Server) answer(packet uint64) {
	header, payload := s.header(packet), s.memory[payloads(s.packets)+packet%s.packets*payloadBytes:]
	for active := le.Uint64(header[activeField:]); active != 0; active &= active - 1 {
		row := payload[rowBytes*bits.TrailingZeros64(active):][:rowBytes]
		var result uint64
		switch service := le.Uint32(header[serviceField:]); {
		case service == ServicePrintf:
			result = s.receive(row)
		case service == serviceMemory && le.Uint64(row) != 0:
			s.host.Free(le.Uint64(row))
		case service == serviceMemory:
			result = s.host.Allocate(le.Uint64(row[8:]))
		default:
			s.host.Warn(fmt.Sprintf("a kernel asks its host for service %d, which is not supported; the answer is zero", service))
		}
		le.PutUint64(row, result)
		le.PutUint64(row[8:], 0)
	}
	atomic.StoreUint32((*uint32)(unsafe.Pointer(&header[controlField])), 0)
}

// receive takes a row of a message. It gives the next row's descriptor, or at the end what printf returns.
func (s *Server) receive(row []byte) uint64 {
	descriptor := le.Uint64(row)
	id := descriptor >> IDShift
	if descriptor&beginsMessage != 0 {
		s.lastID++
		id = s.lastID
	}
	message := s.messages[id]
	message = append(message, content(row)...)
	if descriptor&EndsMessage == 0 {
		s.messages[id] = message
		return id << IDShift
	}
	delete(s.messages, id)
	return s.host.print(message)
}

// content gives the words of a message that a row carries.
func content(row []byte) []byte { return row[8:][:8*(le.Uint64(row)>>lengthShift&lengthMask)] }

// print takes a whole message, and gives what printf returns.
func (h *Host) print(message arguments) uint64 {
	const toStderr = 1
	to, stderr := h.Stdout, message.word()&toStderr != 0
	text := format(message.text(), &message)
	if stderr {
		to = h.Stderr
	}
	if stderr && strings.Contains(text, AssertionMark) {
		h.Asserted(strings.TrimSpace(text))
	}
	n, err := io.WriteString(to, text)
	if err != nil {
		return ^uint64(0)
	}
	return uint64(n)
}
