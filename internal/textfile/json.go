package textfile

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// DecodeJSON fills *v from a JSON text, leaving alone the fields that the text
// omits. A number may be a string, in decimal or in hex; hex gives the bits of
// a signed or floating-point value. An error names the field at fault, and a
// field that T lacks is an error.
func DecodeJSON[T any](text []byte, v *T) error {
	text = UTF8(text)
	var raw json.RawMessage
	if err := json.Unmarshal(text, &raw); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
			return fmt.Errorf("not JSON: line %d: %w", line, err)
		}
		return err
	}
	return decode(raw, reflect.ValueOf(v).Elem(), "")
}

func decode(raw json.RawMessage, v reflect.Value, path string) error {
	if string(raw) == "null" {
		return nil
	}
	switch v.Addr().Interface().(type) {
	case json.Unmarshaler, encoding.TextUnmarshaler:
		if err := json.Unmarshal(raw, v.Addr().Interface()); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return decode(raw, v.Elem(), path)
	case reflect.Struct, reflect.Map:
		return decodeObject(raw, v, path)
	case reflect.Slice, reflect.Array:
		return decodeList(raw, v, path)
	case reflect.String:
		if json.Unmarshal(raw, v.Addr().Interface()) != nil {
			return mismatch(path, raw, "a string")
		}
		return nil
	case reflect.Bool:
		if json.Unmarshal(raw, v.Addr().Interface()) != nil {
			return mismatch(path, raw, "true or false")
		}
		return nil
	default:
		return decodeNumber(raw, v, path)
	}
}

func decodeObject(raw json.RawMessage, v reflect.Value, path string) error {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return mismatch(path, raw, "an object")
	}
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	fields := fieldsOf(v)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		inner := strings.TrimPrefix(path+"."+name, ".")
		member, known := fields[name]
		if v.Kind() == reflect.Map {
			member = reflect.New(v.Type().Elem()).Elem()
		} else if !known {
			return unknownField(inner, name, slices.Sorted(maps.Keys(fields)))
		}
		if err := decode(members[name], member, inner); err != nil {
			return err
		}
		if v.Kind() == reflect.Map {
			v.SetMapIndex(reflect.ValueOf(name).Convert(v.Type().Key()), member)
		}
	}
	return nil
}

// fieldsOf gives a struct's tagged fields, those of embedded structs included.
func fieldsOf(v reflect.Value) map[string]reflect.Value {
	if v.Kind() != reflect.Struct {
		return nil
	}
	fields := map[string]reflect.Value{}
	for field, value := range v.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = value
		} else if field.Anonymous {
			maps.Copy(fields, fieldsOf(value))
		}
	}
	return fields
}

func decodeList(raw json.RawMessage, v reflect.Value, path string) error {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		return mismatch(path, raw, "a list")
	}
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	} else if len(items) != v.Len() {
		return mismatch(path, raw, fmt.Sprintf("a list of %d", v.Len()))
	}
	for i, item := range items {
		if err := decode(item, v.Index(i), fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeNumber(raw json.RawMessage, v reflect.Value, path string) error {
	text := strings.ToLower(strings.Trim(string(raw), `"`))
	width := v.Type().Bits()
	if digits, ok := strings.CutPrefix(text, "0x"); ok {
		bits, err := strconv.ParseUint(digits, 16, width)
		if err != nil {
			return mismatch(path, raw, fmt.Sprintf("a hex number of %d bits", width))
		}
		setBits(v, bits)
		return nil
	}
	if whole, fraction, _ := strings.Cut(text, "."); whole != "" && strings.Trim(fraction, "0") == "" {
		text = whole // Some writers give every number a point.
	}
	switch {
	case v.CanFloat():
		f, err := strconv.ParseFloat(text, width)
		if err != nil {
			return mismatch(path, raw, fmt.Sprintf("a %d-bit float", width))
		}
		v.SetFloat(f)
	case v.CanInt():
		n, err := strconv.ParseInt(text, 10, width)
		if err != nil {
			return mismatch(path, raw, fmt.Sprintf("a signed %d-bit integer", width))
		}
		v.SetInt(n)
	default:
		n, err := strconv.ParseUint(text, 10, width)
		if err != nil {
			return mismatch(path, raw, fmt.Sprintf("an unsigned %d-bit integer", width))
		}
		v.SetUint(n)
	}
	return nil
}

func setBits(v reflect.Value, bits uint64) {
	switch {
	case v.Kind() == reflect.Float32:
		// SetFloat would go through 64 bits and quieten a signalling NaN.
		v.Set(reflect.ValueOf(math.Float32frombits(uint32(bits))).Convert(v.Type()))
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(bits))
	case v.CanInt():
		v.SetInt(int64(bits))
	default:
		v.SetUint(bits)
	}
}

func mismatch(path string, raw json.RawMessage, want string) error {
	if path == "" {
		path = "the text"
	}
	return fmt.Errorf("%s is %.40s, not %s", path, bytes.Join(bytes.Fields(raw), []byte(" ")), want)
}

func unknownField(path, name string, known []string) error {
	const farthest = 3
	best, nearest := "", farthest+1
	for _, candidate := range known {
		if len(name) > len(candidate)+farthest {
			continue
		}
		if d := editDistance(strings.ToLower(name), candidate); d < nearest && d < len(candidate) {
			best, nearest = candidate, d
		}
	}
	if best != "" {
		return fmt.Errorf("unknown field %q; did you mean %q?", path, best)
	}
	return fmt.Errorf("unknown field %.80q; the fields are %s", path, strings.Join(known, ", "))
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
