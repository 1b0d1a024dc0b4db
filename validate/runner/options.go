package runner

import (
	"cmp"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Options completes o for running a job on this device. It fills only what is
// zero: the device, paged addressing, reports of missed descriptors, wide buffers, and what follows from the job.
func (r *Runner) Options(p *program.Program, job *Job, o translate.Options) (translate.Options, error) {
	l, err := newLaunch(p, job)
	if err != nil {
		return o, err
	}
	if o.GroupSize = cmp.Or(o.GroupSize, l.group); o.GroupSize != l.group {
		return o, badJob("the group is %v, but the options ask for %v", l.group, o.GroupSize)
	}
	o.PartialGroups = o.PartialGroups || l.ragged()
	o.DynamicLDS = max(o.DynamicLDS, l.dynamicLDS)
	o.PointerAlignment = cmp.Or(o.PointerAlignment, l.pointerAlignment())
	return r.deviceOptions(o), nil
}

func (r *Runner) deviceOptions(o translate.Options) translate.Options {
	o.Addressing, o.ReportMisses, o.Snapshot = cmp.Or(o.Addressing, reflection.Paged), true, slices.Clone(o.Snapshot)
	o.WideBuffers = o.WideBuffers || o.Binds() && o.Buffers != "" // a region has the same place in a page on both sides
	o.UniformBufferBytes = cmp.Or(o.UniformBufferBytes, r.adapter.Limits.MaxUniformBufferRange)
	d, own := &o.Device, r.Info().Device
	d.SubgroupSize = cmp.Or(d.SubgroupSize, own.SubgroupSize)
	d.Driver = cmp.Or(d.Driver, own.Driver)
	d.PushConstantBytes = cmp.Or(d.PushConstantBytes, own.PushConstantBytes)
	d.MeshWorkgroupBytes = cmp.Or(d.MeshWorkgroupBytes, d.WorkgroupBytes, own.MeshWorkgroupBytes)
	d.WorkgroupBytes = cmp.Or(d.WorkgroupBytes, own.WorkgroupBytes)
	d.WorkgroupInvocations = cmp.Or(d.WorkgroupInvocations, own.WorkgroupInvocations)
	d.WorkgroupSubgroups = cmp.Or(d.WorkgroupSubgroups, own.WorkgroupSubgroups)
	d.WithoutSubgroups |= own.WithoutSubgroups
	d.VertexOutputComponents = cmp.Or(d.VertexOutputComponents, own.VertexOutputComponents)
	d.MeshOutputComponents = cmp.Or(d.MeshOutputComponents, own.MeshOutputComponents)
	d.FragmentInputComponents = cmp.Or(d.FragmentInputComponents, own.FragmentInputComponents)
	d.GatherOffsets = cmp.Or(d.GatherOffsets, own.GatherOffsets)
	if d.UnsampledFormats == nil && d.UnstorableFormats == nil {
		d.UnsampledFormats, d.UnstorableFormats = own.UnsampledFormats, own.UnstorableFormats
	}
	if d.Features == nil {
		d.Features, d.IndependentDenormals, d.IndependentRounding = own.Features, own.IndependentDenormals, own.IndependentRounding
	}
	return o
}
