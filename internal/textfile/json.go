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
// field that T lacks or that the text repeats is an error. So is a zero for a
// field tagged `zero:"default"`, which T could not tell from one left out.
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
	members, err := membersOf(raw, path)
	if err != nil {
		return err
	}
	if v.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(v.Type()))
	}
	fields := fieldsOf(v)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		inner := within(path, name)
		member, known := fields[name]
		if v.Kind() == reflect.Map {
			member.Value = reflect.New(v.Type().Elem()).Elem()
		} else if !known {
			return unknownField(inner, name, slices.Sorted(maps.Keys(fields)))
		}
		if err := decode(members[name], member.Value, inner); err != nil {
			return err
		}
		if member.zeroIsDefault && member.IsZero() && string(members[name]) != "null" {
			return fmt.Errorf("%s cannot be 0; leave it out for the default", inner)
		}
		if v.Kind() == reflect.Map {
			v.SetMapIndex(reflect.ValueOf(name).Convert(v.Type().Key()), member.Value)
		}
	}
	return nil
}

func membersOf(raw json.RawMessage, path string) (map[string]json.RawMessage, error) {
	d := json.NewDecoder(bytes.NewReader(raw))
	if open, err := d.Token(); err != nil || open != json.Delim('{') {
		return nil, mismatch(path, raw, "an object")
	}
	members := map[string]json.RawMessage{}
	for d.More() {
		var value json.RawMessage
		key, err := d.Token()
		if err := errors.Join(err, d.Decode(&value)); err != nil {
			return nil, err
		}
		name := fmt.Sprint(key)
		if members[name] != nil {
			return nil, fmt.Errorf("the field %.80q is given twice", within(path, name))
		}
		members[name] = value
	}
	return members, nil
}

func within(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

type field struct {
	reflect.Value
	zeroIsDefault bool
}

// fieldsOf gives a struct's tagged fields, those of embedded structs included.
func fieldsOf(v reflect.Value) map[string]field {
	if v.Kind() != reflect.Struct {
		return nil
	}
	fields := map[string]field{}
	for f, value := range v.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			fields[name] = field{value, f.Tag.Get("zero") == "default"}
		} else if f.Anonymous {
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
