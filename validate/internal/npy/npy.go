// Package npy reads and writes the header of NumPy's .npy files.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

const magic = "\x93NUMPY"

var (
	descrField = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|(\[.*\]))`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
	plainType  = regexp.MustCompile(`^[<|=]?[biufcVS](\d+)$`)
	// unfitType finds a type that is big-endian or holds Python's objects, alone or as a record's member.
	unfitType = regexp.MustCompile(`['"](>\w\d+|\|O\d*)['"]`)
	digits    = regexp.MustCompile(`\d+`)
)

// Split cuts a file into its header and its array's bytes.
func Split(file []byte) (header, data []byte, err error) {
	const shortest = len(magic) + 6
	if len(file) < shortest || !bytes.HasPrefix(file, []byte(magic)) {
		return nil, nil, errors.New("it does not start as a .npy file does")
	}
	start, length := shortest, uint64(binary.LittleEndian.Uint32(file[8:]))
	switch version := file[6]; version {
	case 1:
		start, length = shortest-2, length&0xffff
	case 2, 3:
	default:
		return nil, nil, fmt.Errorf("it is a .npy file of version %d; 1 to 3 are supported", version)
	}
	if length > uint64(len(file)-start) {
		return nil, nil, errors.New("its .npy header is cut off")
	}
	header, data = file[:start+int(length)], file[start+int(length):]
	return header, data, check(string(header[start:]), uint64(len(data)))
}

func check(fields string, size uint64) error {
	descr, shape := descrField.FindStringSubmatch(fields), shapeField.FindStringSubmatch(fields)
	if descr == nil || shape == nil {
		return errors.New("its .npy header lacks descr or shape")
	}
	if unfit := unfitType.FindStringSubmatch(descr[0]); unfit != nil {
		return fmt.Errorf("its type is %s, but a kernel reads little-endian numbers; convert it with astype", unfit[1])
	}
	plain := plainType.FindStringSubmatch(descr[1])
	if plain == nil {
		return nil // Records and dates pass as they are.
	}
	var factors []uint64
	for _, number := range digits.FindAllString(plain[1]+","+shape[1], -1) {
		n, _ := strconv.ParseUint(number, 10, 64) // Too large a number becomes the largest.
		factors = append(factors, n)
	}
	if want, ok := product(factors); !ok || want != size {
		return fmt.Errorf("it has %d bytes of data, which is not an array of %s with the shape (%s)", size, descr[1], shape[1])
	}
	return nil
}

func product(factors []uint64) (n uint64, ok bool) {
	n = 1
	for _, f := range factors {
		var high uint64
		if high, n = bits.Mul64(n, f); high != 0 {
			return 0, false
		}
	}
	return n, true
}

var elements = map[string]struct {
	descr string
	bytes uint64
}{
	"i8": {"|i1", 1}, "i16": {"<i2", 2}, "i32": {"<i4", 4}, "i64": {"<i8", 8},
	"u8": {"|u1", 1}, "u16": {"<u2", 2}, "u32": {"<u4", 4}, "u64": {"<u8", 8},
	"f16": {"<f2", 2}, "f32": {"<f4", 4}, "f64": {"<f8", 8},
}

// Header gives the header of an array in C's order, and the size of its data. The type is named as in "f32".
// Without a shape, the array has one dimension, and as many elements as fit in some bytes.
func Header(element string, shape []uint64, room uint64) (header []byte, size uint64, err error) {
	e, known := elements[element]
	if !known {
		return nil, 0, fmt.Errorf("the type %q is none of i8 to i64, u8 to u64, f16, f32 and f64", element)
	}
	if shape == nil {
		shape = []uint64{room / e.bytes}
	}
	size, ok := product(append([]uint64{e.bytes}, shape...))
	if !ok || len(shape) > 64 {
		return nil, 0, errors.New("the shape is too large")
	}
	fields := "{'descr': '" + e.descr + "', 'fortran_order': False, 'shape': ("
	for _, n := range shape {
		fields += strconv.FormatUint(n, 10) + ", "
	}
	if fields = strings.TrimSuffix(fields, " "); len(shape) > 1 {
		fields = strings.TrimSuffix(fields, ",")
	}
	fields += "), }"
	// The data starts at a multiple of 64.
	fields += strings.Repeat(" ", -(len(magic)+4+len(fields)+1)&63) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(fields))), fields...), size, nil
}
