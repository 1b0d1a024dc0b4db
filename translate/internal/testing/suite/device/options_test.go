package device

import (
	"errors"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
)

func shader(t *testing.T, path string) *program.Program {
	e, err := load.One(load.File(path, load.Options{}), "", "")
	if err != nil {
		t.Fatal(err)
	}
	return e.Program
}

func stored(name string) string { return filepath.Join(testenv.Testdata("shaders", "store"), name) }

// eachOption has the options that are not switches one at a time, and then each switch that Options has.
func eachOption() map[string]translate.Options {
	all := map[string]translate.Options{
		"split": {Model: reflection.Split}, "whole": {Model: reflection.Whole}, "lane": {Model: reflection.Lane},
		"paged": {Addressing: reflection.Paged}, "dynamic LDS": {DynamicLDS: 512}, "dynamic stack": {DynamicStack: 64},
		"alignment": {PointerAlignment: 16}, "place": {PushOffset: 124, Set: 3}, "colors": {Colors: [8]reflection.ColorNumber{reflection.ColorFloat}},
		"varyings": {Varyings: []reflection.Varying{{Location: 31, Param: 1}}}, "no varyings": {Varyings: []reflection.Varying{}},
		"subgroup of 1": {Device: translate.Device{SubgroupSize: 1}}, "subgroup of 16": {Device: translate.Device{SubgroupSize: 16}},
		"subgroup of 128": {Device: translate.Device{SubgroupSize: 128}},
	}
	for field := range reflect.TypeFor[translate.Options]().Fields() {
		if field.Type.Kind() == reflect.Bool {
			var o translate.Options
			reflect.ValueOf(&o).Elem().FieldByIndex(field.Index).SetBool(true)
			all[field.Name] = o
		}
	}
	for _, p := range profile.All() {
		all[p.Name] = translate.Options{Device: p.Device}
	}
	return all
}

// TestEachOptionInEachStage takes a refusal only where the option is a device or a model, which may not suit the program.
func TestEachOptionInEachStage(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"gfx700/reduce.compute.gfx700.bin", "gfx700/sprite.pixel.gfx700.bin", "gfx700/sprite.vertex.gfx700.bin", "gfx1030/sprite.primitive.gfx1030.bin",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := shader(t, stored(name))
			for option, o := range eachOption() {
				_, err := kit.Validate(t, p, o)
				_, refused := errors.AsType[*translate.RefusedError](err)
				if err != nil && (!refused || o.Device.Features == nil && o.Model != reflection.Lane) {
					t.Errorf("%s: %v", option, err)
				}
			}
		})
	}
}
