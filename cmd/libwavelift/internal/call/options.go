package call

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/textfile"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
)

// options is [translate.Options] as C programs write it.
type options struct {
	Model              reflection.WaveModel     `json:"wave_model"`
	Addressing         reflection.Addressing    `json:"addressing"`
	Device             device                   `json:"device"`
	GroupSize          [3]uint32                `json:"group_size"`
	PartialGroups      bool                     `json:"partial_groups"`
	GridInParts        bool                     `json:"grid_in_parts"`
	DynamicLDS         uint32                   `json:"dynamic_lds"`
	DynamicStack       uint32                   `json:"dynamic_stack"`
	PointerAlignment   uint32                   `json:"pointer_alignment"`
	ExactDenormals     bool                     `json:"exact_denormals"`
	Precision          reflection.Precision     `json:"precision"`
	PixelLDS           translate.LDSPlacement   `json:"pixel_lds"`
	Profile            string                   `json:"profile"`
	Colors             []reflection.ColorNumber `json:"colors"`
	Varyings           []reflection.Varying     `json:"varyings"`
	Points             bool                     `json:"points"`
	Lines              bool                     `json:"lines"`
	PushOffset         uint32                   `json:"push_offset"`
	Set                uint32                   `json:"set"`
	Snapshot           reflection.Snapshot      `json:"snapshot"`
	BindBuffers        bool                     `json:"bind_buffers"`
	Buffers            reflection.BufferMode    `json:"buffers"`
	UniformBufferBytes uint32                   `json:"uniform_buffer_bytes"`
	WideBuffers        bool                     `json:"wide_buffers"`
	ListRanges         bool                     `json:"list_ranges"`
	MarkPages          reflection.Marks         `json:"mark_pages"`
	MarkOnce           bool                     `json:"mark_once"`
	ReportMisses       bool                     `json:"report_misses"`
	Debug              bool                     `json:"debug"`
}

type device struct {
	SubgroupSize         uint32               `json:"subgroup_size"`
	PushConstantBytes    uint32               `json:"push_constant_bytes"`
	WorkgroupBytes       uint32               `json:"workgroup_bytes"`
	WorkgroupInvocations uint32               `json:"workgroup_invocations"`
	Features             []reflection.Feature `json:"features"`
	IndependentDenormals independence         `json:"independent_denormals"`
	IndependentRounding  independence         `json:"independent_rounding"`
	Driver               translate.DriverID   `json:"driver_id"`

	WorkgroupSubgroups      uint32           `json:"workgroup_subgroups"`
	WithoutSubgroups        translate.Stages `json:"without_subgroups"`
	MeshWorkgroupBytes      uint32           `json:"mesh_workgroup_bytes"`
	VertexOutputComponents  uint32           `json:"vertex_output_components"`
	MeshOutputComponents    uint32           `json:"mesh_output_components"`
	FragmentInputComponents uint32           `json:"fragment_input_components"`
	GatherOffsets           [2]int32         `json:"gather_offsets"`

	UnsampledFormats  []reflection.Format `json:"unsampled_formats"`
	UnstorableFormats []reflection.Format `json:"unstorable_formats"`
}

// independence is spelt out, since Vulkan numbers the degrees in another order.
type independence translate.Independence

func (i *independence) UnmarshalText(text []byte) error {
	switch string(text) {
	case "none":
		*i = independence(translate.IndependentNone)
	case "32_bit_only":
		*i = independence(translate.Independent32Only)
	case "all":
		*i = independence(translate.IndependentAll)
	default:
		return fmt.Errorf("%.40q is not none, 32_bit_only or all", text)
	}
	return nil
}

// options gives the options in whichever form they came. A snapshot may come in any order.
func (r *Request) options() (o translate.Options, err error) {
	if r.TypedOptions != nil {
		o = *r.TypedOptions
	} else {
		o, err = parseOptions(r.Options)
	}
	slices.SortStableFunc(o.Snapshot, func(a, b reflection.Sighting) int { return cmp.Compare(a.Offset, b.Offset) })
	return o, err
}

func parseOptions(text string) (translate.Options, error) {
	var o options
	if text != "" {
		if err := textfile.DecodeJSON([]byte(text), &o); err != nil {
			return translate.Options{}, err
		}
	}
	d := &o.Device
	out := translate.Options{
		Model: o.Model, Addressing: o.Addressing, GroupSize: o.GroupSize, PartialGroups: o.PartialGroups, GridInParts: o.GridInParts,
		DynamicLDS: o.DynamicLDS, DynamicStack: o.DynamicStack, PointerAlignment: o.PointerAlignment,
		ExactDenormals: o.ExactDenormals, Varyings: o.Varyings, Points: o.Points, Lines: o.Lines, PushOffset: o.PushOffset, Set: o.Set,
		Snapshot: o.Snapshot, BindBuffers: o.BindBuffers, WideBuffers: o.WideBuffers, ReportMisses: o.ReportMisses, Debug: o.Debug,
		Buffers: o.Buffers, UniformBufferBytes: o.UniformBufferBytes, ListRanges: o.ListRanges, MarkPages: o.MarkPages, MarkOnce: o.MarkOnce, PixelLDS: o.PixelLDS,
		Precision: o.Precision,
		Device: translate.Device{
			SubgroupSize: d.SubgroupSize, PushConstantBytes: d.PushConstantBytes, Features: d.Features,
			WorkgroupBytes: d.WorkgroupBytes, WorkgroupInvocations: d.WorkgroupInvocations,
			IndependentDenormals: translate.Independence(d.IndependentDenormals),
			IndependentRounding:  translate.Independence(d.IndependentRounding),
			Driver:               d.Driver,
			WorkgroupSubgroups:   d.WorkgroupSubgroups, WithoutSubgroups: d.WithoutSubgroups, MeshWorkgroupBytes: d.MeshWorkgroupBytes,
			VertexOutputComponents: d.VertexOutputComponents, MeshOutputComponents: d.MeshOutputComponents,
			FragmentInputComponents: d.FragmentInputComponents, GatherOffsets: d.GatherOffsets,
			UnsampledFormats: d.UnsampledFormats, UnstorableFormats: d.UnstorableFormats,
		},
	}
	if copy(out.Colors[:], o.Colors) < len(o.Colors) {
		return out, fmt.Errorf("colors has %d entries, but there are %d render targets", len(o.Colors), len(out.Colors))
	}
	if o.Profile == "" {
		return out, nil
	}
	p, err := findProfile(o.Profile)
	for field, given := range reflect.ValueOf(&out.Device).Elem().Fields() {
		if given.IsZero() {
			given.Set(reflect.ValueOf(p.Device).FieldByIndex(field.Index))
		}
	}
	return out, err
}

func findProfile(nameOrJSON string) (profile.Profile, error) {
	if strings.ContainsAny(nameOrJSON, "{[") {
		return profile.Parse([]byte(nameOrJSON))
	}
	return profile.Named(nameOrJSON)
}

// Profile is wavelift_profile.
func Profile(nameOrJSON string) (Result, error) {
	p, err := findProfile(nameOrJSON)
	return Result{TypedOptions: &translate.Options{Device: p.Device}}, as(BadOptions, err)
}
