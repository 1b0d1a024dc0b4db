package runner

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/textfile"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/internal/npy"
)

const (
	maxJobBytes    = 16 << 20
	maxBufferBytes = 16 << 30
)

type jobFile struct {
	Kernel       string                      `json:"kernel"`
	Grid         []uint32                    `json:"grid"`
	Group        []uint32                    `json:"group"`
	Offset       []uint64                    `json:"offset"`
	Dispatches   []dispatchSpec              `json:"dispatches"`
	Buffers      map[string]bufferSpec       `json:"buffers"`
	Args         []argSpec                   `json:"args"`
	PixelArgs    []argSpec                   `json:"pixel_args"`
	GDS          string                      `json:"gds"`
	Draw         *Draw                       `json:"draw"`
	BorderColors [][4]uint32                 `json:"border_colors"`
	Stages       map[program.Stage]stageSpec `json:"stages"`
}

type stageSpec struct {
	Args            []argSpec `json:"args"`
	UserDataAddress string    `json:"user_data_address"`
}

type dispatchSpec struct {
	Kernel string    `json:"kernel"`
	Grid   []uint32  `json:"grid"`
	Group  []uint32  `json:"group"`
	Offset []uint64  `json:"offset"`
	Args   []argSpec `json:"args"`
}

type bufferSpec struct {
	File    string   `json:"file"`
	Tile    string   `json:"tile"`
	Words   []uint32 `json:"words"`
	Bytes   *uint64  `json:"bytes"`
	Address uint64   `json:"address" zero:"default"`

	Variable string   `json:"variable"`
	Type     string   `json:"type"`
	Shape    []uint64 `json:"shape"`
}

type argSpec struct {
	Buffer *string  `json:"buffer"`
	Offset uint64   `json:"offset"`
	Local  *uint32  `json:"local"`
	Hex    *string  `json:"hex"`
	I8     *int8    `json:"i8"`
	U8     *uint8   `json:"u8"`
	I16    *int16   `json:"i16"`
	U16    *uint16  `json:"u16"`
	I32    *int32   `json:"i32"`
	U32    *uint32  `json:"u32"`
	I64    *int64   `json:"i64"`
	U64    *uint64  `json:"u64"`
	F32    *float32 `json:"f32"`
	F64    *float64 `json:"f64"`
}

// ReadJob reads a job file and the files that it names. Buffers come in the
// order of their names, each of which is safe to use as a file's name. Errors wrap [ErrJob].
func ReadJob(path string) (*Job, error) {
	text, err := readFile(path, maxJobBytes)
	if err != nil {
		return nil, badJob("%w", err)
	}
	job, err := parseJob(text, filepath.Dir(path), func(name string) ([]byte, error) {
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a regular file", name)
		}
		return readFile(name, maxBufferBytes)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return job, nil
}

func readFile(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // The file is only read.
	tooLarge := fmt.Errorf("%s is over the limit of %d bytes", path, limit)
	if info, err := f.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, err
}

func parseJob(text []byte, dir string, read func(name string) ([]byte, error)) (*Job, error) {
	var f jobFile
	if err := textfile.DecodeJSON(text, &f); err != nil {
		return nil, badJob("%w", err)
	}
	own, err := dispatchSpec{f.Kernel, f.Grid, f.Group, f.Offset, f.Args}.dispatch(f.Draw == nil && len(f.Dispatches) == 0)
	if err != nil {
		return nil, err
	}
	job := &Job{
		Kernel: own.Kernel, Grid: own.Grid, Group: own.Group, Dimensions: own.Dimensions, Offset: own.Offset, Args: own.Args,
		GDS: f.GDS, Draw: f.Draw, BorderColors: f.BorderColors,
	}
	for i, spec := range f.Dispatches {
		d, err := spec.dispatch(true)
		if err != nil {
			return nil, fmt.Errorf("%w, in dispatches[%d]", err, i)
		}
		job.Dispatches = append(job.Dispatches, d)
	}
	folded := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(f.Buffers)) {
		if !isFileName(name) || folded[strings.ToLower(name)] {
			return nil, badJob("the buffer name %q cannot be the name of a file of its own", name)
		}
		folded[strings.ToLower(name)] = true
		b, err := f.Buffers[name].buffer(dir, read)
		if err != nil {
			return nil, badJob("buffer %q: %w", name, err)
		}
		b.Name = name
		job.Buffers = append(job.Buffers, b)
	}
	if f.Draw != nil {
		f.Draw.trimFormats()
		f.Draw.PixelArgs, err = parseArgs("pixel_args", f.PixelArgs)
	} else if f.PixelArgs != nil {
		err = badJob("it has pixel_args but no draw")
	}
	if err := cmp.Or(err, f.parseStages()); err != nil {
		return nil, err
	}
	return job, job.check()
}

func (f *jobFile) parseStages() error {
	if f.Stages == nil {
		return nil
	} else if f.Draw == nil {
		return badJob("it has stages but no draw")
	}
	f.Draw.Stages = map[program.Stage]StageArgs{}
	for _, name := range slices.Sorted(maps.Keys(f.Stages)) {
		args, err := parseArgs(fmt.Sprintf("stages.%s.args", name), f.Stages[name].Args)
		if err != nil {
			return err
		}
		f.Draw.Stages[name] = StageArgs{args, f.Stages[name].UserDataAddress}
	}
	return nil
}

func (s dispatchSpec) dispatch(needsGrid bool) (d Dispatch, err error) {
	if len(s.Grid) == 0 && needsGrid || len(s.Grid) > 3 || len(s.Group) > 3 || slices.Contains(s.Grid, 0) || slices.Contains(s.Group, 0) {
		return d, badJob("grid is %v and group %v, but each is one to three sizes above zero", s.Grid, s.Group)
	}
	if len(s.Offset) > len(s.Grid) {
		return d, badJob("offset is %v, with more dimensions than the grid %v", s.Offset, s.Grid)
	}
	d = Dispatch{Kernel: s.Kernel, Dimensions: uint32(len(s.Grid))}
	copy(d.Grid[:], s.Grid)
	copy(d.Group[:], s.Group)
	copy(d.Offset[:], s.Offset)
	d.Args, err = parseArgs("args", s.Args)
	return d, err
}

// trimFormats lets a file give a format by its whole name.
func (d *Draw) trimFormats() {
	const prefix = "VK_FORMAT_"
	d.Depth.Format = strings.TrimPrefix(d.Depth.Format, prefix)
	for i, t := range d.Targets {
		d.Targets[i].Format = strings.TrimPrefix(t.Format, prefix)
	}
}

func parseArgs(field string, specs []argSpec) (args []Arg, err error) {
	for i, spec := range specs {
		arg, err := spec.arg()
		if err != nil {
			return nil, badJob("%s[%d]: %w", field, i, err)
		}
		args = append(args, arg)
	}
	return args, nil
}

func isFileName(name string) bool {
	return len(name) <= 200 && filepath.IsLocal(name) && !strings.HasPrefix(name, ".") &&
		!strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || strings.ContainsRune(`/\:`, r) })
}

func (s bufferSpec) buffer(dir string, read func(name string) ([]byte, error)) (Buffer, error) {
	b, err := s.content(dir, read)
	if err == nil && strings.EqualFold(filepath.Ext(b.Path), ".npy") {
		if b.NumPy, b.Data, err = npy.Split(b.Data); err != nil {
			return b, fmt.Errorf("%s: %w", b.Path, err)
		}
		// The file's header no longer describes a buffer of another size.
		if b.size() != uint64(len(b.Data)) {
			b.NumPy = nil
		} else if b.Size == 0 {
			b.Size = b.size()
		}
	}
	if err != nil || s.Type == "" && s.Shape == nil {
		return b, err
	}
	header, size, err := npy.Header(s.Type, s.Shape, b.size())
	if err == nil && (size == 0 && s.Shape == nil || b.size() != 0 && b.size() != size) {
		err = fmt.Errorf("it has %d bytes, which is no array of %s with the shape %v", b.size(), s.Type, s.Shape)
	}
	b.NumPy, b.Size = header, size
	return b, err
}

func (s bufferSpec) content(dir string, read func(name string) ([]byte, error)) (b Buffer, err error) {
	b.Address, b.Tile, b.Variable = s.Address, s.Tile != "", s.Variable
	if s.Bytes != nil {
		b.Size = *s.Bytes
	}
	switch {
	case s.File != "" && b.Tile:
		return b, errors.New("it has both file and tile")
	case s.Words != nil && (s.File != "" || b.Tile):
		return b, errors.New("it has words as well as a file")
	case s.Words != nil:
		b.Data = spirv.Bytes(s.Words)
		return b, nil
	case s.File == "" && s.Bytes == nil && s.Shape == nil && s.Variable == "" || b.Tile && b.Size == 0:
		return b, errors.New("it needs file, or bytes")
	case s.File == "" && !b.Tile:
		return b, nil
	}
	if b.Path = cmp.Or(s.File, s.Tile); !filepath.IsAbs(b.Path) {
		b.Path = filepath.Join(dir, b.Path)
	}
	b.Data, err = read(b.Path)
	return b, err
}

func (s argSpec) arg() (Arg, error) {
	args := slices.Concat(scalar(s.I8), scalar(s.U8), scalar(s.I16), scalar(s.U16), scalar(s.I32),
		scalar(s.U32), scalar(s.I64), scalar(s.U64), scalar(s.F32), scalar(s.F64))
	if s.Buffer != nil {
		args = append(args, Arg{Buffer: *s.Buffer, Offset: s.Offset})
	}
	if s.Local != nil {
		args = append(args, Arg{Local: *s.Local})
	}
	if s.Hex != nil {
		value, err := hex.DecodeString(strings.Join(strings.Fields(*s.Hex), ""))
		if err != nil {
			return Arg{}, fmt.Errorf("hex is not pairs of hex digits: %w", err)
		}
		args = append(args, Arg{Value: value})
	}
	if len(args) != 1 || s.Offset != 0 && s.Buffer == nil {
		return Arg{}, errors.New("it needs exactly one of buffer, local, hex and a scalar type; only buffer takes an offset")
	}
	return args[0], nil
}

func scalar[T number](value *T) []Arg {
	if value == nil {
		return nil
	}
	return []Arg{Scalar(*value)}
}
