package isagen

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// A Record is one entry of a grammar file: the words of a line and of the
// indented lines after it.
type Record struct {
	Where string // file and line
	Words []string
}

// ReadRecords splits a grammar file into records, leaving out comment lines.
func ReadRecords(fsys fs.FS, name string) ([]Record, error) {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	var records []Record
	for i, line := range strings.Split(string(data), "\n") {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || line[0] == '#':
		case line[0] == '\t' && len(records) > 0:
			last := &records[len(records)-1]
			last.Words = append(last.Words, words...)
		default:
			records = append(records, Record{fmt.Sprintf("%s:%d", name, i+1), words})
		}
	}
	return records, nil
}

// EachRecord calls parse on each record of a file, and says where an error is.
func EachRecord(fsys fs.FS, name string, parse func(words []string) error) error {
	records, err := ReadRecords(fsys, name)
	if err != nil {
		return err
	}
	for _, r := range records {
		if err := parse(r.Words); err != nil {
			return fmt.Errorf("%s: %w", r.Where, err)
		}
	}
	return nil
}

// numbers parses a run of numbers and keeps the first error.
type numbers struct{ err error }

func (n *numbers) uint(s string) uint64 {
	v, err := strconv.ParseUint(s, 0, 64)
	if n.err == nil {
		n.err = err
	}
	return v
}

func (n *numbers) int(s string) int {
	v, err := strconv.Atoi(s)
	if n.err == nil {
		n.err = err
	}
	return v
}

// list splits a column that holds "-" for nothing.
func list(column, separator string) []string {
	if column == "-" {
		return nil
	}
	return strings.Split(column, separator)
}

// column is the inverse of list.
func column(items []string, separator string) string {
	if len(items) == 0 {
		return "-"
	}
	return strings.Join(items, separator)
}
