package cgen

import (
	"strings"
	"testing"
	"testing/fstest"
)

const first = `package toy

// Kind is a sort of [Thing].
type Kind string

// The kinds.
const (
	Round  Kind = "round" // as a ball is
	Square Kind = "square"
)

// MaxSides is the most that Sides can be.
const MaxSides = 4

// Thing has a Kind.
type Thing struct {
	// Kind is [Round] if Sides is nil.
	Kind  Kind
	Sides []uint32
	Set   bool
}
`

var toy = plan{folders: []string{"toy"}, roots: []string{"toy.Thing"}, constants: "toy"}

func generateToy(source, record string) (header, newRecord string, err error) {
	files, err := generate(fstest.MapFS{"toy/toy.go": {Data: []byte(source)}, recordPath: {Data: []byte(record)}}, &toy)
	return string(files[headerPath]), string(files[recordPath]), err
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in\n%s", part, text)
		}
	}
}

func TestHeaderHasTheCommentsInItsOwnNames(t *testing.T) {
	header, _, err := generateToy(first, "")
	if err != nil {
		t.Fatal(err)
	}
	inOrder(t, header, "/* wavelift_kind is a sort of wavelift_thing. */", "WAVELIFT_KIND_ROUND = 1, /* as a ball is */",
		"/* kind is WAVELIFT_KIND_ROUND if sides is NULL. */", "const uint32_t *sides;", "size_t side_count;", "bool set;", "uint8_t reserved[7];",
		"/* WAVELIFT_MAX_SIDES is the most that sides can be. */\n#define WAVELIFT_MAX_SIDES 4")
}

func TestWhatIsNewComesLast(t *testing.T) {
	_, record, err := generateToy(first, "")
	if err != nil {
		t.Fatal(err)
	}
	later := strings.NewReplacer("\tRound ", "\tFlat Kind = \"flat\"\n\tRound ", "\tKind  Kind", "\tParts []Thing\n\tDefault *[2]int\n\tKind  Kind").Replace(first)
	header, laterRecord, err := generateToy(later, record)
	if err != nil {
		t.Fatal(err)
	}
	inOrder(t, header, "ROUND = 1", "SQUARE = 2", "FLAT = 3", "wavelift_kind kind;", "bool set;",
		"const wavelift_thing *const *parts;", "size_t part_count;", "bool has_default_value;", "int64_t default_value[2];\n};")
	inOrder(t, laterRecord, strings.Split(record, "\n")...)
	if again, sameRecord, _ := generateToy(later, laterRecord); again != header || sameRecord != laterRecord {
		t.Error("a second run changes the files")
	}
}

func TestBreaksStop(t *testing.T) {
	_, record, err := generateToy(first, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, replacement, want string }{
		{"Set   bool", "", "toy.Thing.Set is gone"},
		{"[]uint32", "[]uint64", "toy.Thing.Sides is gone from Go or has another type"},
		{`Square Kind = "square"`, "", "toy.Kind.Square is gone"},
		{"Set   bool", "Set bool\nNames map[string]bool", "toy.Thing.Names: map[string]bool has no counterpart"},
		{"Set   bool", "Set bool\nRows [][]uint32", "toy.Thing.Rows: an element of type []uint32 has no counterpart"},
		{"Set   bool", "Set bool\nSideCount uint32", "are both wavelift_thing.side_count"},
	} {
		if _, _, err := generateToy(strings.Replace(first, c.old, c.replacement, 1), record); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.replacement, err, c.want)
		}
	}
	if _, _, err := generateToy(first, "<<<<<<< HEAD\n"+record); err == nil || !strings.Contains(err.Error(), "cannot read") {
		t.Errorf("a conflict gives %v", err)
	}
}

func TestSnake(t *testing.T) {
	for name, want := range map[string]string{
		"UserSGPRs": "user_sgprs", "DX10Clamp": "dx10_clamp", "LDSBytes": "lds_bytes", "DriverID": "driver_id",
		"GroupIDs": "group_ids", "FP16Overflow": "fp16_overflow", "PixelLDS": "pixel_lds", "A": "a",
	} {
		if got := snake(name); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}
