package resources

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// convertedFormat returns the bits of the format that an instruction converts, or zero.
func (b *Binder) convertedFormat(use ir.Use, site uint32) uint32 {
	if !use.Has(ir.UseConverted) {
		return 0
	}
	f := &guest.Of(b.u.Context.Arch).Image
	return b.u.Snapshot.At(site).Image[1] & (f.Format.Mask() | f.DataFormat.Mask() | f.NumFormat.Mask())
}

// describeTreatment adds to a binding what the module and the host do about its format, its sRGB and its borders.
func (b *Binder) describeTreatment(binding *reflection.Binding, s slot) {
	if binding.Kind != reflection.Sampler && binding.Kind != reflection.SampledImage && binding.Kind != reflection.StorageImage {
		return
	}
	arch, site := b.u.Context.Arch, binding.Offsets[0]
	words := b.u.Snapshot.At(site).Image
	if binding.Kind == reflection.Sampler {
		words = b.u.Snapshot.At(site).Sampler
		binding.Expects.Gamma, binding.Expects.HalfBorder = unit.GammaOf(s.use), s.use.Has(ir.UseHalfBorder)
	} else {
		binding.View.Gamma, binding.Compared = unit.GammaOf(s.use), s.use.Has(ir.UseCompare)
		binding.Expects.Format, binding.Expects.PartialCube = s.format, s.use.Has(ir.UsePartialCube)
		if !binding.View.Raw {
			binding.Lacks = slices.Clip(b.u.Device.Lacks(binding.Kind))
		}
	}
	if chip := guest.Of(arch); s.format != 0 {
		if _, isPlain := texel.Bits(chip, chip.ImageFormat(words)); isPlain {
			binding.View.Raw, binding.View.Number = true, reflection.Uint
		}
	}
	if len(words) != 0 {
		for _, w := range binding.Caveats(arch, words) {
			b.report.Warn(site, w.Kind, w.Message)
		}
	}
}

// keyTreatments adds to the key what describeTreatment compiles in. Which bindings there are depends on
// the snapshot, so the words follow the accesses: one for each sampler, and one for each use of an image with a sampler.
func (b *Binder) keyTreatments(f *ir.Func, out *Result) {
	type use struct {
		image, sampler path
		flags          ir.Use
	}
	var done []use
	add := func(u use, word reflection.KeyWord) {
		if binding := &out.Bindings[word.Binding]; binding.Traced() && !slices.Contains(done, u) {
			word.Step, word.Value = binding.Words[0], binding.Expects.KeyValue()
			done, out.Key = append(done, u), append(out.Key, word)
		}
	}
	if len(out.Bindings) == 0 {
		return
	}
	for _, v := range b.accesses {
		image, sampler := f.At(v).ImageAccess().Bindings()
		s := b.slots[image]
		how := use{image: s.path, flags: s.use & (ir.UseStorage | ir.UseRaw | ir.UseCompare)}
		if view, _ := s.use.Shapes(); !s.use.Has(ir.UseShaped) && (view == ir.ShapeCube || s.use.Has(ir.UsePartialCube)) {
			how.flags |= ir.UsePartialCube
		}
		word := reflection.KeyWord{Kind: reflection.KeyImageFormat, Binding: uint32(image)}
		if !f.Op(v).IsTexelAccess() {
			how.sampler = b.slots[sampler].path
			add(use{sampler: how.sampler, flags: ir.UseSampler}, reflection.KeyWord{Kind: reflection.KeySampler, Binding: uint32(sampler)})
			if how.sampler != untraced && !s.use.Has(ir.UseCompare) {
				word.Sampler = uint32(sampler + 1)
			}
		}
		add(how, word)
	}
}

// repeats reports whether an access loads one texel in every iteration of a loop, as those from FMASK do in a loop over the samples.
// Nothing writes a sampled image, and a load from one cannot fault, so it may be made before the loop.
func (b *Binder) repeats(v ir.Value, image slot) bool {
	f := b.f
	loop := f.Blocks[f.At(v).Block].Loop
	if f.Op(v) != ir.ImageLoad || loop == ir.NoBlock || image.path == untraced || image.use.Has(ir.UseStorage) {
		return false
	}
	return !slices.ContainsFunc(f.Args(v)[ir.ImageCoordinates:ir.ImageLevel+1], func(x ir.Value) bool { return f.At(x).Block >= loop })
}
