// Package profile describes devices that are not at hand: the built-in classes of them,
// and any of which a user sent the output of `wavelift devices --json`.
package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Profile is a device to translate for.
type Profile struct {
	Name string `json:"name"`
	// Source says where the figures come from: a report, or the driver that was asked.
	Source string `json:"source"`
	// Default marks the one of a machine's devices that [Parse] takes.
	Default bool             `json:"default,omitempty"`
	Device  translate.Device `json:"-"`
}

// Named returns one of [All], in any letter case.
func Named(name string) (Profile, error) {
	var names []string
	for _, p := range All() {
		if strings.EqualFold(p.Name, name) {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return Profile{}, fmt.Errorf("no profile is named %.40q; there are %s", name, strings.Join(names, ", "))
}

// Parse reads a profile as JSON, or a list of them, of which it takes the only one or the default.
func Parse(text []byte) (Profile, error) {
	list := make([]Profile, 1)
	var err error
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		err = decode(text, &list)
	} else {
		err = decode(text, &list[0])
	}
	switch i := slices.IndexFunc(list, func(p Profile) bool { return p.Default }); {
	case err != nil:
		return Profile{}, fmt.Errorf("not a profile as `wavelift devices --json` prints it: %w", err)
	case i >= 0:
		return list[i], nil
	case len(list) != 1:
		return Profile{}, fmt.Errorf(`the list has %d devices, and none with "default": true`, len(list))
	}
	return list[0], nil
}

func decode[T any](text []byte, v *T) error {
	d := json.NewDecoder(bytes.NewReader(text))
	d.DisallowUnknownFields()
	if err := d.Decode(v); err != nil {
		return err
	}
	if _, err := d.Token(); err != io.EOF {
		return errors.New("more text follows it")
	}
	return nil
}

// entry is a profile's JSON. Its device is also what the C library's options take.
type entry struct {
	plain
	Device *device `json:"device"`
}

// plain is a profile without its methods.
type plain Profile

type device struct {
	limits
	// These are spelt out, since Vulkan numbers the degrees in another order.
	IndependentDenormals independence `json:"independent_denormals"`
	IndependentRounding  independence `json:"independent_rounding"`
}

// limits converts to and from [translate.Device], so the compiler sees that it has every field.
type limits struct {
	SubgroupSize         uint32                 `json:"subgroup_size"`
	PushConstantBytes    uint32                 `json:"push_constant_bytes"`
	WorkgroupBytes       uint32                 `json:"workgroup_bytes"`
	WorkgroupInvocations uint32                 `json:"workgroup_invocations"`
	Features             []reflection.Feature   `json:"features"`
	IndependentDenormals translate.Independence `json:"-"`
	IndependentRounding  translate.Independence `json:"-"`
	Driver               translate.DriverID     `json:"driver_id"`

	WorkgroupSubgroups      uint32           `json:"workgroup_subgroups"`
	WithoutSubgroups        translate.Stages `json:"without_subgroups"`
	MeshWorkgroupBytes      uint32           `json:"mesh_workgroup_bytes"`
	VertexOutputComponents  uint32           `json:"vertex_output_components"`
	MeshOutputComponents    uint32           `json:"mesh_output_components"`
	FragmentInputComponents uint32           `json:"fragment_input_components"`
	GatherOffsets           [2]int32         `json:"gather_offsets"`

	UnsampledFormats  []reflection.Format `json:"unsampled_formats,omitempty"`
	UnstorableFormats []reflection.Format `json:"unstorable_formats,omitempty"`
}

// MarshalJSON writes the profile as [Parse] reads it.
func (p Profile) MarshalJSON() ([]byte, error) {
	d := &p.Device
	return json.Marshal(entry{plain(p), &device{limits(*d), independence(d.IndependentDenormals), independence(d.IndependentRounding)}})
}

// UnmarshalJSON refuses a field that it does not know, since that may be a limit.
func (p *Profile) UnmarshalJSON(text []byte) error {
	var e entry
	if err := decode(text, &e); err != nil {
		return err
	}
	if e.Device == nil {
		return errors.New(`it has no "device"`)
	}
	*p = Profile(e.plain)
	p.Device = translate.Device(e.Device.limits)
	p.Device.IndependentDenormals = translate.Independence(e.Device.IndependentDenormals)
	p.Device.IndependentRounding = translate.Independence(e.Device.IndependentRounding)
	return nil
}

type independence translate.Independence

var independenceNames = []string{translate.IndependentNone: "none", translate.Independent32Only: "32_bit_only", translate.IndependentAll: "all"}

func (i independence) MarshalText() ([]byte, error) {
	if int(i) >= len(independenceNames) {
		return nil, fmt.Errorf("%d is no degree of independence", i)
	}
	return []byte(independenceNames[i]), nil
}

func (i *independence) UnmarshalText(text []byte) error {
	n := slices.Index(independenceNames, string(text))
	if n < 0 {
		return fmt.Errorf("%.40q is not none, 32_bit_only or all", text)
	}
	*i = independence(n)
	return nil
}
