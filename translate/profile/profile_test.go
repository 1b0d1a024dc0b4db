package profile_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	_ "github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
)

func Example() {
	p, err := profile.Named("adreno")
	if err != nil {
		panic(err)
	}
	options := translate.Options{Device: p.Device}
	fmt.Println(options.Device.SubgroupSize, slices.Contains(options.Device.Features, reflection.ShaderInt64))
	// Output: 64 false
}

func TestEveryProfileSurvivesJSON(t *testing.T) {
	for _, p := range profile.All() {
		text, err := json.Marshal(p)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := profile.Parse(text); err != nil || !reflect.DeepEqual(got, p) {
			t.Errorf("%s became %+v, %v", text, got, err)
		}
		if sorted := slices.Sorted(slices.Values(p.Device.Features)); p.Source == "" || len(slices.Compact(sorted)) != len(p.Device.Features) {
			t.Errorf("%s has no source, or a feature twice", p.Name)
		}
	}
}

func TestProfilesLackRareFormatsOnly(t *testing.T) {
	const rgba8, rgba8SRGB, rgb32 reflection.Format = 37, 43, 106
	for _, p := range profile.All() {
		for format, want := range map[reflection.Format][2]bool{rgba8: {false, false}, rgba8SRGB: {false, true}, rgb32: {true, true}} {
			if got := [2]bool{slices.Contains(p.Device.UnsampledFormats, format), slices.Contains(p.Device.UnstorableFormats, format)}; got != want {
				t.Errorf("%s lacks format %d for sampling and for storage: %v, want %v", p.Name, format, got, want)
			}
		}
	}
}

func TestParse(t *testing.T) {
	const small, large = `{"device": {"subgroup_size": 8}}`, `{"default": true, "device": {"subgroup_size": 64, "independent_rounding": "all"}}`
	for text, want := range map[string]translate.Device{
		small:                           {SubgroupSize: 8},
		" [" + small + "]\n":            {SubgroupSize: 8},
		"[" + small + "," + large + "]": {SubgroupSize: 64, IndependentRounding: translate.IndependentAll},
	} {
		if got, err := profile.Parse([]byte(text)); err != nil || !reflect.DeepEqual(got.Device, want) {
			t.Errorf("%s: got %+v, %v", text, got.Device, err)
		}
	}
	for text, want := range map[string]string{
		"":                              "not a profile",
		"null":                          `no "device"`,
		"[]":                            "0 devices",
		"[" + small + "," + small + "]": "2 devices",
		small + small:                   "more text",
		`{"name": "x"}`:                 `no "device"`,
		`{"device": {"subgroup": 8}}`:   `"subgroup"`,
		`{"device": {"independent_rounding": "some"}}`: "32_bit_only",
		`{"device": {"subgroup_size": -1}}`:            "subgroup_size",
	} {
		if _, err := profile.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %s", text, err, want)
		}
	}
	if _, err := profile.Named("mali"); err == nil || !strings.Contains(err.Error(), "moltenvk, adreno") {
		t.Errorf("an unknown name gave %v", err)
	}
}
