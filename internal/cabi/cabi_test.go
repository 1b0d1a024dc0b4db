package cabi

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Values lists an enumeration's values by their numbers in C, for the tests outside the package.
func Values[T any]() []T {
	for _, e := range enumerations {
		if values, ok := e.Interface().([]T); ok {
			return values
		}
	}
	return nil
}

// Random gives a value in which any field can have any of its values.
func Random[T any](random *rand.Rand) (value T) {
	fill(reflect.ValueOf(&value).Elem(), random, 0)
	return value
}

func fill(v reflect.Value, random *rand.Rand, depth int) {
	for _, e := range enumerations {
		if e.Type().Elem() == v.Type() {
			v.Set(e.Index(random.IntN(e.Len())))
			return
		}
	}
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(random.Int64() - 1<<62)
	case v.CanUint():
		v.SetUint(random.Uint64())
	case v.CanFloat():
		v.SetFloat(float64(random.Float32()))
	case kind == reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case kind == reflect.String:
		v.SetString(strings.Repeat("é", random.IntN(9)))
	case v.Type() == reflect.TypeFor[program.Origin]():
		v.SetBytes(fmt.Appendf(nil, `{"n": %d}`, random.Int()))
	case (kind == reflect.Pointer || kind == reflect.Slice) && (random.IntN(4) == 0 || depth > 6):
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), random, depth+1)
	case kind == reflect.Slice || kind == reflect.Array:
		if n := random.IntN(4); kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			fill(v.Index(i), random, depth+1)
		}
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("c") != "-" {
				fill(value, random, depth+1)
			}
		}
		if r, ok := v.Addr().Interface().(*reflection.Reflection); ok {
			r.Arch, r.Stage = nameOf(Random[isa.Arch](random)), string(Random[program.Stage](random))
		}
	}
}

func comesBack[T any](t *testing.T, write func(*Writer, *T) Address, read func(Address) T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		want, w := Random[T](random), NewWriter()
		at := write(w, &want)
		if got := read(at); !reflect.DeepEqual(want, got) {
			t.Fatal(cmp.Diff(want, got))
		}
		runtime.KeepAlive(w)
	}
}

func TestEveryFieldComesBack(t *testing.T) {
	comesBack(t, (*Writer).ProgramContext, Address.ProgramContext)
	comesBack(t, (*Writer).TranslateOptions, Address.TranslateOptions)
	comesBack(t, (*Writer).ReflectionReflection, Address.ReflectionReflection)
}

func TestMirrorsLieAsTheCompilerLaysOutTheHeader(t *testing.T) {
	var text strings.Builder
	text.WriteString("#include <wavelift.h>\n")
	check := func(name string, mirror reflect.Type) {
		fmt.Fprintf(&text, "_Static_assert(sizeof(%s) == %d, \"\");\n", name, mirror.Size())
		var end uintptr
		for field := range mirror.Fields() {
			member := strings.Replace(strings.ToLower(field.Name), "structsize", "struct_size", 1)
			fmt.Fprintf(&text, "_Static_assert(offsetof(%s, %s) == %d && sizeof((%[1]s *)0)->%[2]s == %[4]d, \"\");\n", name, member, field.Offset, field.Type.Size())
			end = field.Offset + field.Type.Size()
		}
		if end != mirror.Size() {
			t.Errorf("%s ends in padding, which an initializer need not zero", name)
		}
	}
	for name, mirror := range mirrors {
		check(name, mirror)
	}
	check("wavelift_registers", reflect.TypeFor[cRegisters]())
	cc := exec.CommandContext(t.Context(), testenv.Tool(t, "cc"), "-I", filepath.Join(testenv.Root(), "cmd", "libwavelift"), "-fsyntax-only", "-xc", "-")
	cc.Stdin = strings.NewReader(text.String())
	if out, err := cc.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func complaint(read func()) (message string) {
	defer func() {
		fault, _ := recover().(Error)
		message = string(fault)
	}()
	read()
	return ""
}

func TestStructuresOfOtherVersions(t *testing.T) {
	w := NewWriter()
	defer runtime.KeepAlive(w)
	type later struct {
		cTranslateOptions
		added uint64
	}
	c, at := newStructure[later](w)
	c.Wave_model, c.Set = 2, 3
	if o := at.TranslateOptions(); o.Model != reflection.Lane || o.Set != 3 {
		t.Errorf("a later structure gives %+v", o)
	}
	c.added = 1
	if got := complaint(func() { at.TranslateOptions() }); !strings.Contains(got, "too old") {
		t.Errorf("a member that is not known gives %q", got)
	}
	c.structSize = unsafe.Offsetof(c.Device)
	if o := at.TranslateOptions(); !reflect.DeepEqual(o, translate.Options{Model: reflection.Lane}) {
		t.Errorf("an earlier structure gives %+v", o)
	}
}

func TestBadStructures(t *testing.T) {
	w := NewWriter()
	defer runtime.KeepAlive(w)
	for want, spoil := range map[string]func(*cTranslateOptions){
		"struct_size is 0, not sizeof(wavelift_options)": func(c *cTranslateOptions) { c.structSize = 0 },
		"struct_size is 0, not sizeof(wavelift_device)":  func(c *cTranslateOptions) { c.Device = w.take(64) },
		"wavelift_options.wave_model is 99":              func(c *cTranslateOptions) { c.Wave_model = 99 },
		"wavelift_options.colors is 9":                   func(c *cTranslateOptions) { c.Colors[7] = 9 },
		"a wavelift_device is at 0x8":                    func(c *cTranslateOptions) { c.Device = 8 },
		"wavelift_options.varyings is at 0x0":            func(c *cTranslateOptions) { c.Varying_count = 1 },
		"wavelift_options.snapshot has a count of":       func(c *cTranslateOptions) { c.Snapshot_count = 1 << 40 },
		"wavelift_options.varyings has NULL at 0":        func(c *cTranslateOptions) { c.Varyings, c.Varying_count = w.take(8), 1 },
	} {
		c, at := newStructure[cTranslateOptions](w)
		spoil(c)
		if got := complaint(func() { at.TranslateOptions() }); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
