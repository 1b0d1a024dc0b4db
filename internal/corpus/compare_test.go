package corpus

import (
	"encoding/binary"
	"encoding/json"
	"testing"

	_ "github.com/wavelift/wavelift/internal/testenv" // turns the IR verifier on
)

func TestCompare(t *testing.T) {
	for _, test := range []struct {
		element   ElementType
		tolerance string
		got, want uint64
		passes    bool
	}{
		{"u32", `{"ulp": 4}`, 1, 2, false},
		{"f32", `"exact"`, 0x80000000, 0, false},
		{"f32", `{"ulp": 0}`, 0x80000000, 0, true},
		{"f32", `"exact"`, 0xffc00001, 0x7fc00000, true},
		{"f32", `{"abs": 1e38}`, 0x7fc00000, 0, false},
		{"f32", `{"ulp": 1}`, 0x7f800000, 0x7f7fffff, false},
		{"f32", `{"ulp": 2}`, 0x3f800002, 0x3f800000, true},
		{"f32", `{"ulp": 2}`, 0x3f800003, 0x3f800000, false},
		{"f32", `{"ulp": 1}`, 0x80000001, 0x00000001, false},
		{"f64", `{"rel": 0.5}`, 0x4008000000000000, 0x4000000000000000, true},
		{"f64", `{"rel": 0.4}`, 0x4008000000000000, 0x4000000000000000, false},
		{"f16", `{"abs": 0.5}`, 0x3e00, 0x3c00, true},
		{"f16", `{"abs": 0.5}`, 0x3e01, 0x3c00, false},
		{"f16", `"exact"`, 0x7e00, 0x7c00, false},
	} {
		var tolerance Tolerance
		if err := json.Unmarshal([]byte(test.tolerance), &tolerance); err != nil {
			t.Fatal(err)
		}
		got, want := binary.LittleEndian.AppendUint64(nil, test.got), binary.LittleEndian.AppendUint64(nil, test.want)
		if err := Compare(got, want, test.element, tolerance); (err == nil) != test.passes {
			t.Errorf("%+v: %v", test, err)
		}
	}
	if Compare(nil, []byte{1}, "u8", Tolerance{}) == nil {
		t.Error("a missing buffer passes")
	}
}
