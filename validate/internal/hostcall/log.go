package hostcall

import "fmt"

// A log is a ring of records, which package standin's routines write without waiting for the host.
// A record holds its number, its kind, and from byte 16 on the routine's arguments.
const (
	LogRecords  = 1 << 19
	RecordBytes = 96
	LogBytes    = LogRecords * RecordBytes
)

// Kind says which routine wrote a record.
type Kind uint32

// The kinds of record.
const (
	// Call is a service and a row.
	Call Kind = 1 + iota
	// Assertion is the addresses of the condition and of the file's name, the line, and the address of the function's name.
	Assertion
	// Failure is an assertion of which nothing more is known.
	Failure
)

// Log reads the records. It is not safe for concurrent use.
type Log struct {
	Host   *Host
	Memory []byte
	// Text reads a string constant of a kernel's.
	Text func(address uint64) string
	next uint32
}

// Read acts on the records that are new, given the count of all that have been written. Their dispatches have ended.
func (l *Log) Read(count uint32) {
	if count == l.next {
		return
	}
	// A row's id is one more than the number of the record before it in its message.
	const idMask = 1<<(32-IDShift) - 1
	messages, lost := map[uint32][]byte{}, count-l.next > LogRecords
	if lost {
		l.next = count - LogRecords
	}
	for ; l.next != count; l.next++ {
		record := l.Memory[l.next%LogRecords*RecordBytes:][:RecordBytes]
		switch args := record[16:]; {
		case le.Uint32(record) != l.next:
			lost = true
		case Kind(le.Uint32(record[4:])) == Assertion:
			l.assertion(args)
		case Kind(le.Uint32(record[4:])) == Failure:
			l.Host.Asserted(NoText)
		case le.Uint32(args) != ServicePrintf:
			l.Host.Warn(fmt.Sprintf("a kernel asks its host for service %d, and gets zero; if that is for malloc, it returns null", le.Uint32(args)))
		default:
			row, descriptor := args[4:], le.Uint32(args[4:])
			message, whole := messages[descriptor>>IDShift]
			if descriptor&beginsMessage != 0 {
				message, whole = nil, true
			} else {
				delete(messages, descriptor>>IDShift)
			}
			if message = append(message, content(row)...); whole && descriptor&EndsMessage != 0 {
				l.Host.print(message)
			} else if whole {
				messages[(l.next+1)&idMask] = message
			}
		}
	}
	if lost {
		l.Host.Warn("kernels print more at once than the host has room for, and the oldest of it is lost")
	}
}

const (
	// AssertionMark is in the message of every assertion.
	AssertionMark = "Device-side assertion"
	// NoText stands for the message of a [Failure].
	NoText = "its text is not known"
)

// assertion words the message as HIP does. A line that is not known is zero.
func (l *Log) assertion(args []byte) {
	place := l.Text(le.Uint64(args[8:]))
	if line := le.Uint32(args[16:]); line != 0 {
		place += fmt.Sprint(":", line)
	}
	text := fmt.Sprintf("%s: %s: %s `%s' failed.", place, l.Text(le.Uint64(args[20:])), AssertionMark, l.Text(le.Uint64(args)))
	l.Host.Asserted(text)
	fmt.Fprintln(l.Host.Stderr, text)
}
