// Package resources gives images, samplers and buffers their bindings. A descriptor that
// can be traced to the host's parameters gets one of its own; any other is
// looked up at run time, and picks an element of an array, or if it is a buffer's, is used as an address.
package resources

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// firstBinding follows that of the parameters.
const firstBinding = 1

// Binder binds resources. It keeps its storage between uses.
type Binder struct {
	u      *unit.Unit
	report *report.Report
	tracer
	liveness ir.Liveness

	accesses []ir.Value
	// questions lists the values that ask whether a load reads a storage image.
	questions []ir.Value
	// written lists the descriptors that the program stores through.
	written []origin
	// slots has what tells each binding from the others, and bound the slot of each descriptor, plus one.
	slots []slot
	bound []int32
	// users pairs a slot with an instruction's offset.
	users []user

	planner planner
}

// path has the steps of a descriptor's words, or is untraced.
type path [8]step

var untraced = path{lost}

// origin tells descriptors apart: by their path, or else by the value behind their first word.
type origin struct {
	path  path
	value ir.Value
}

type slot struct {
	path path
	use  ir.Use
	// format is that of an image that the module converts, as [reflection.Expectation] holds it.
	format uint32
}

type user struct {
	slot int
	site uint32
}

// Result is what the reflection says of resources, and the plan for lowering.
type Result struct {
	// Bindings has the images and samplers, then the buffers, the page marks and the descriptor table.
	Bindings          []reflection.Binding
	Trace             []reflection.Step
	Ranges            []reflection.Range
	Unlisted, Unbound []reflection.Access
	Key               []reflection.KeyWord
	Buffers           Plan
}

// Bind changes f in place, so that every value keeps its number; no value may be made in f afterwards.
func (b *Binder) Bind(u *unit.Unit, f *ir.Func, to *report.Report) (out Result) {
	b.u, b.report = u, to
	b.accesses, b.questions, b.bound, b.slots = b.accesses[:0], b.questions[:0], b.bound[:0], b.slots[:0]
	for v := range f.Next() {
		switch op := f.Op(v); {
		case op == ir.SmallOffset:
			b.settleOffset(f, v)
		case op == ir.ReadsStorage:
			b.questions = append(b.questions, v)
		case op.IsImageAccess():
			b.accesses = append(b.accesses, v)
		}
	}
	traces := len(b.accesses) > 0 || plansMemory(u)
	if traces {
		b.liveness.Find(f)
		b.start(f)
		b.keyed = u.Buffers != ""
		out.Bindings = b.bindImages(f)
	}
	b.answerQuestions(f)
	if u.ListRanges {
		b.keyImages(&out)
		b.keyTreatments(f, &out)
	}
	if plansMemory(u) {
		b.planner.plan(u, &b.tracer, &b.liveness, &out)
	}
	add := func(kind reflection.BindingKind) {
		out.Bindings = append(out.Bindings, reflection.Binding{Set: u.Set, Binding: uint32(firstBinding + len(out.Bindings)), Kind: kind})
	}
	if u.MarkPages&reflection.MarkMissed != 0 || u.MarkPages != 0 && slices.ContainsFunc(f.Pinned, func(v ir.Value) bool { return writesGlobal(f.At(v)) }) {
		add(reflection.PageMarks)
	}
	if slices.ContainsFunc(b.slots, func(s slot) bool { return s.path == untraced }) {
		add(reflection.DescriptorTable)
	}
	if traces {
		out.Trace = b.finish(&out)
		out.Buffers.nameFields(f)
	}
	return out
}

func (b *Binder) bindImages(f *ir.Func) []reflection.Binding {
	b.accesses = slices.DeleteFunc(b.accesses, func(v ir.Value) bool { return !b.liveness.Live(v) })
	if len(b.accesses) == 0 {
		return nil
	}
	b.written, b.users, b.bound = b.written[:0], b.users[:0], ir.Cleared(b.bound, len(f.Insts))
	for _, v := range b.accesses {
		if !f.Op(v).Is(ir.Effect) {
			continue
		}
		if o := b.originOf(f.Args(v)[ir.ImageImage]); !slices.Contains(b.written, o) {
			b.written = append(b.written, o)
		}
	}
	for _, v := range b.accesses {
		in, args, sampler := f.At(v), f.Args(v), 0
		image := b.bind(&args[ir.ImageImage], in.Site)
		if args[ir.ImageSampler] != ir.Zero {
			sampler = b.bind(&args[ir.ImageSampler], in.Site)
		}
		if len(b.slots) > ir.MaxBindings {
			b.report.Refuse(in.Site, fmt.Sprintf("the program needs more than %d bindings, the limit", ir.MaxBindings))
			break
		}
		if in.Imm = uint32(in.ImageAccess().Bound(image, sampler)); b.repeats(v, b.slots[image]) {
			in.Imm |= uint32(ir.ImageRepeats)
		}
	}
	return b.describe()
}

func (b *Binder) settleOffset(f *ir.Func, v ir.Value) {
	in, small := f.At(v), f.IsSmallOffset(f.Arg(v, 0))
	if !small && in.Imm != 0 {
		b.report.Warn(in.Site, reflection.WarnImage, unit.InexactOffsets)
	}
	f.Fix(v, f.At(ir.Truth(small)).Max)
}

// answerQuestions runs once the descriptors are bound. That of a dead load is not.
func (b *Binder) answerQuestions(f *ir.Func) {
	for _, v := range b.questions {
		descriptor := f.Arg(v, 0)
		storage := int(descriptor) < len(b.bound) && b.bound[descriptor] != 0 && b.slots[b.bound[descriptor]-1].use.Has(ir.UseStorage)
		f.Fix(v, f.At(ir.Truth(storage)).Max)
	}
}

func (b *Binder) pathOf(descriptor ir.Value) (p path) {
	in := b.f.At(descriptor)
	for i := range p {
		if p[i] = b.element(in.Args[i/4], i%4); p[i] == lost {
			return untraced
		}
	}
	return p
}

func (b *Binder) originOf(descriptor ir.Value) origin {
	if p := b.pathOf(descriptor); p != untraced {
		return origin{path: p}
	}
	return origin{untraced, b.f.DescriptorSource(descriptor)}
}

// settle decides whether a load reads a storage image, as it must to see the program's stores.
// A sampled image is taken where possible, since only that can be swizzled or compressed.
func (b *Binder) settle(use ir.Use, o origin, site uint32) ir.Use {
	switch {
	case !use.Has(ir.UseLoad) || len(b.written) == 0:
	case use.Has(ir.UseCoherent) || slices.Contains(b.written, o):
		use |= ir.UseStorage
	case o.path == untraced || slices.ContainsFunc(b.written, func(w origin) bool { return w.path == untraced }):
		b.report.Warn(site, reflection.WarnImage, "descriptors are chosen at run time, and a load without GLC is taken not to read what the program stores")
	}
	if !use.Has(ir.UseStorage) {
		use &^= ir.UsePerLevel
	}
	if use.Has(ir.UseStorage) && use.Has(ir.UseConvertedStorage) {
		use |= ir.UseConverted
	}
	return use &^ (ir.UseLoad | ir.UseCoherent | ir.UseConvertedStorage)
}

// bind replaces a descriptor by the element of its binding, and returns the binding's place in the list.
func (b *Binder) bind(operand *ir.Value, site uint32) int {
	descriptor := *operand
	if b.bound[descriptor] == 0 {
		in, o := b.f.At(descriptor), b.originOf(descriptor)
		s := slot{path: o.path, use: b.settle(ir.Use(in.Imm), o, site)}
		s.format = b.convertedFormat(s.use, site)
		i := slices.Index(b.slots, s)
		if i < 0 {
			i, b.slots = len(b.slots), append(b.slots, s)
		}
		if b.bound[descriptor] = int32(i + 1); s.path == untraced {
			in.Op, in.Imm = ir.ImageLookup, uint32(i)
		}
	}
	if b.f.Op(descriptor) != ir.ImageLookup {
		*operand = ir.Zero
	}
	i := int(b.bound[descriptor] - 1)
	b.users = append(b.users, user{i, site})
	return i
}

// describe lists the bindings of images and samplers.
func (b *Binder) describe() []reflection.Binding {
	slices.SortFunc(b.users, func(x, y user) int {
		if x.slot != y.slot {
			return x.slot - y.slot
		}
		return int(x.site) - int(y.site)
	})
	users := slices.Compact(b.users)
	bindings := make([]reflection.Binding, len(b.slots), len(b.slots)+4)
	numbers := make([]uint32, 0, len(path{})*len(b.slots)+len(users))
	take := func(from int) []uint32 { return numbers[from:len(numbers):len(numbers)] }
	for i, s := range b.slots {
		binding, words := &bindings[i], s.path[:]
		*binding = describeUse(s.use)
		binding.Set, binding.Binding = b.u.Set, uint32(firstBinding+i)
		if s.use.Has(ir.UseSampler) {
			words = words[:4]
		}
		if s.path != untraced {
			for _, word := range words {
				numbers = append(numbers, uint32(word))
			}
			binding.Words = take(len(numbers) - len(words))
		}
		from := len(numbers)
		for ; len(users) > 0 && users[0].slot == i; users = users[1:] {
			numbers = append(numbers, users[0].site)
		}
		binding.Offsets = take(from)
		b.describeTreatment(binding, s)
	}
	return bindings
}

func describeUse(use ir.Use) reflection.Binding {
	b := reflection.Binding{Kind: reflection.SampledImage, Assumed: use.Has(ir.UseAssumed)}
	if use.Has(ir.UseSampler) {
		b.Kind, b.Compare, b.Expects.Unnormalized = reflection.Sampler, use.Has(ir.UseCompare), use.Has(ir.UseUnnormalized)
		b.Integer = use.Has(ir.UseUint)
		return b
	}
	view, guest := use.Shapes()
	b.View = reflection.View{Dim: unit.Dims[view], Number: reflection.Float, Raw: use.Has(ir.UseRaw), PerLevel: use.Has(ir.UsePerLevel)}
	if use.Has(ir.UseStorage) {
		b.Kind = reflection.StorageImage
	}
	if use.Has(ir.UseUint) {
		b.View.Number = reflection.Uint
	} else if use.Has(ir.UseSint) {
		b.View.Number = reflection.Sint
	}
	if use.Has(ir.UseAtomic32) {
		b.View.AtomicBits = 32
	} else if use.Has(ir.UseAtomic64) {
		b.View.AtomicBits = 64
	}
	if use.Has(ir.UseTyped) {
		b.Expects.Number = b.View.Number
	}
	if use.Has(ir.UseShaped) {
		b.Expects.Dim = unit.Dims[guest]
	}
	return b
}
