package textfile

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

type Inner struct {
	Count uint8 `json:"count"`
}

type sample struct {
	Inner
	Name   string           `json:"name"`
	On     bool             `json:"on"`
	Signed int16            `json:"signed" zero:"default"`
	Real   float32          `json:"real"`
	Size   [2]uint64        `json:"size"`
	List   []*Inner         `json:"list"`
	Named  map[string]Inner `json:"named"`
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func TestEncodings(t *testing.T) {
	const text = "{\r\n" + `"count": "0xFf", "name": "π𝄞", "signed": "0xfffe", "real": "0x3fc00000",
		"size": ["010", 18446744073709551615], "list": [{"count": 1.0}], "named": {"a": {"count": 2}}}`
	want := sample{Inner{255}, "π𝄞", true, -2, 1.5, [2]uint64{10, math.MaxUint64}, []*Inner{{1}}, map[string]Inner{"a": {2}}}
	for name, encoded := range map[string]string{
		"plain":           text,
		"mark":            "\ufeff" + text,
		"mark and a line": "\ufeff" + text + "\n",
		"little":          inUTF16("\ufeff"+text, binary.LittleEndian),
		"big":             inUTF16("\ufeff"+text, binary.BigEndian),
		"little, no mark": inUTF16(text, binary.LittleEndian),
		"big, no mark":    inUTF16(text, binary.BigEndian),
	} {
		got := sample{On: true}
		if err := DecodeJSON([]byte(encoded), &got); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSignallingNaNKeepsItsBits(t *testing.T) {
	var got sample
	if err := DecodeJSON([]byte(`{"real": "0x7f800001"}`), &got); err != nil || math.Float32bits(got.Real) != 0x7f800001 {
		t.Errorf("got %#x, %v", math.Float32bits(got.Real), err)
	}
}

func TestErrorsNameTheField(t *testing.T) {
	for text, want := range map[string]string{
		``:                                "not JSON",
		"{\n\n,}":                         "line 3",
		`[1]`:                             "the text is [1], not an object",
		`{"list": [{}, {"cuont": 1}]}`:    `unknown field "list[1].cuont"; did you mean "count"?`,
		`{"Name": "x"}`:                   `did you mean "name"?`,
		`{"elephant": 1}`:                 "the fields are count, list,",
		`{"count": 256}`:                  "count is 256, not an unsigned 8-bit integer",
		`{"count": "0x100"}`:              "not a hex number of 8 bits",
		`{"signed": 1.5}`:                 "signed is 1.5, not a signed 16-bit integer",
		`{"real": 1e39}`:                  "real is 1e39, not a 32-bit float",
		`{"size": [1]}`:                   "size is [1], not a list of 2",
		`{"list": 1}`:                     "list is 1, not a list",
		`{"named": {"a": {"count": []}}}`: "named.a.count is []",
		`{"on": "yes"}`:                   "not true or false",
		`{"named": {"a": {}, "a": {}}}`:   `"named.a" is given twice`,
		`{"on": true, "on": null}`:        `"on" is given twice`,
		`{"signed": "0x0"}`:               "signed cannot be 0",
		`{"name": 1}`:                     "name is 1, not a string",
	} {
		err := DecodeJSON([]byte(text), new(sample))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
