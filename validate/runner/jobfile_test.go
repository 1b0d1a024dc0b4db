package runner

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const fullJob = `{"kernel": "k", "grid": ["0x100", 2], "group": [64],
	"buffers": {"in": {"file": "a"}, "out": {"bytes": 6, "address": "0x8000"}, "big": {"bytes": 9, "tile": "a"}},
	"args": [{"buffer": "in", "offset": 2}, {"i8": -1}, {"u16": "0x1234"}, {"f32": 1.5}, {"f64": "-inf"},
		{"u64": 18446744073709551614}, {"hex": "01 02"}, {"local": 64}]}`

func readA(name string) ([]byte, error) {
	if name != "a" {
		return nil, fs.ErrNotExist
	}
	return []byte("abcd"), nil
}

func TestParseJob(t *testing.T) {
	got, err := parseJob([]byte("\ufeff"+fullJob), ".", readA)
	want := &Job{
		Kernel: "k", Grid: [3]uint32{256, 2}, Group: [3]uint32{64}, Dimensions: 2,
		Buffers: []Buffer{
			{Name: "big", Data: []byte("abcd"), Tile: true, Size: 9, Path: "a"}, {Name: "in", Data: []byte("abcd"), Path: "a"},
			{Name: "out", Size: 6, Address: 0x8000},
		},
		Args: []Arg{
			{Buffer: "in", Offset: 2}, {Value: []byte{0xff}}, {Value: []byte{0x34, 0x12}}, {Value: []byte{0, 0, 0xc0, 0x3f}},
			{Value: []byte{0, 0, 0, 0, 0, 0, 0xf0, 0xff}}, {Value: []byte("\xfe\xff\xff\xff\xff\xff\xff\xff")}, {Value: []byte{1, 2}}, {Local: 64},
		},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestFormatsByTheirWholeNames(t *testing.T) {
	job, err := parseJob([]byte(`{"draw": {"count": 3, "width": 1, "height": 1,
		"targets": [{"format": "VK_FORMAT_R8G8B8A8_UNORM"}], "depth": {"format": "VK_FORMAT_D32_SFLOAT"}}}`), ".", readA)
	if err != nil {
		t.Fatal(err)
	}
	if d := job.Draw; d.Targets[0].Format != "R8G8B8A8_UNORM" || d.Depth.Format != "D32_SFLOAT" {
		t.Errorf("got %+v", d)
	}
}

func TestBadJobs(t *testing.T) {
	for fields, want := range map[string]string{
		`"gruop": [1]`:                                      `unknown field "gruop"; did you mean "group"?`,
		`"group": [0]`:                                      "sizes above zero",
		`"buffers": {"../x": {"bytes": 1}}`:                 `"../x" cannot be the name of a file`,
		`"buffers": {"/x": {"bytes": 1}}`:                   "cannot be the name of a file",
		`"buffers": {"a\\b": {"bytes": 1}}`:                 "cannot be the name of a file",
		`"buffers": {"": {"bytes": 1}}`:                     "cannot be the name of a file",
		`"buffers": {"x": {"bytes": 1}, "X": {"bytes": 1}}`: "a file of its own",
		`"buffers": {"x": {}}`:                              "needs file, or bytes",
		`"buffers": {"x": {"file": "b"}}`:                   "does not exist",
		`"buffers": {"x": {"file": "a", "bytes": 2}}`:       "4 bytes of data but a size of 2",
		`"buffers": {"x": {"bytes": "0xffffffffffffffff"}}`: "over the limit",
		`"args": [{"buffer": "x"}]`:                         `the buffer "x", which the job does not have`,
		`"args": [{"u8": 1, "u16": 1}]`:                     "args[0]: it needs exactly one",
		`"args": [{"u8": 256}]`:                             "args[0].u8 is 256",
		`"buffers": {"x": {"bytes": 1}, "x": {"bytes": 2}}`: `"buffers.x" is given twice`,
		`"buffers": {"x": {"bytes": 1, "address": 0}}`:      "buffers.x.address cannot be 0",
		`"draw": {"instances": 0}`:                          "draw.instances cannot be 0",
		`"draw": {"layers": 0}`:                             "draw.layers cannot be 0",
		`"draw": {"targets": [{"mask": 0}]}`:                "draw.targets[0].mask cannot be 0",
		`"args": [{"hex": "123"}]`:                          "pairs of hex digits",
	} {
		_, err := parseJob([]byte(`{"grid": [1], `+fields+`}`), ".", readA)
		if !errors.Is(err, ErrJob) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fields, err, want)
		}
	}
}

func FuzzParseJob(f *testing.F) {
	f.Add([]byte(fullJob))
	f.Fuzz(func(t *testing.T, text []byte) {
		job, err := parseJob(text, ".", readA)
		if err != nil {
			return
		}
		for _, b := range job.Buffers {
			if strings.ContainsAny(b.Name, `/\`) || b.Name == ".." {
				t.Errorf("the name %q leaves its folder", b.Name)
			}
		}
	})
}
