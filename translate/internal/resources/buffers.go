package resources

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// traced is a buffer descriptor that is being planned.
type traced struct {
	Buffer
	steps source
	all   []access
	usage
	// seen is the descriptor that the snapshot has, or else that is assumed.
	seen    [guest.BufferWords]uint32
	assumed bool
	stride  uint32
}

func (p *planner) findDescriptor(x *access) (s source, found bool) {
	if !isBufferAccess(x.op) {
		return s, false
	}
	for i := range s {
		if s[i] = p.element(p.f.Args(x.value)[ir.BufferDescriptor], i); s[i] == lost {
			p.lose(x, reflection.ReasonUntraced)
			p.leaveUnbound(x, reflection.ReasonUntraced)
			return s, false
		}
	}
	return s, true
}

func (p *planner) planDescriptor(s source, all []access) {
	d := traced{steps: s, all: all, usage: p.usageOf(all)}
	p.see(&d)
	bytes := lost
	switch {
	case len(p.buffers) >= maxBuffers:
		p.refuse(&d, reflection.ReasonTooMany)
	case p.u.BindBuffers:
		p.bindWhole(&d)
	case p.u.Buffers != "":
		bytes = p.specialize(&d)
	}
	if !p.u.ListRanges {
		return
	}
	if bytes == lost {
		bytes = p.extent(&d)
	}
	low, high := s[0], p.opK(reflection.StepAnd, s[1], p.addressMask())
	if !d.Aligned {
		low = p.opK(reflection.StepAnd, low, ^uint32(3))
	}
	p.addRange(reflection.Range{Low: uint32(low), High: uint32(high), Bytes: uint32(bytes), Words: s.words()}, all)
}

func (s source) words() []uint32 {
	return []uint32{uint32(s[0]), uint32(s[1]), uint32(s[2]), uint32(s[3])}
}

// addressMask has the bits of word 1 that are the top of the address.
func (p *planner) addressMask() uint32 {
	_, high := p.chip.Buffer.BaseAddress.Split()
	return high.Mask()
}

func (p *planner) refuse(d *traced, reason reflection.Reason) {
	for i := range d.all {
		p.leaveUnbound(&d.all[i], reason)
	}
}

// see finds the descriptor in the snapshot. Without one it assumes a plain buffer: of bytes, or
// for a host that checks the key, of records if the code gives an index.
func (p *planner) see(d *traced) {
	for i := range d.all {
		if seen := p.u.Snapshot.At(d.all[i].site).Buffer; len(seen) > 0 {
			copy(d.seen[:], seen)
			return
		}
	}
	format, check := guest.Format{Data: guest.Data32, Num: guest.NumFloat}, guest.OOBSelectRaw
	if indexed := &d.classes[byIndex]; indexed.used && p.u.Buffers != "" {
		format.Data, check = guest.Data32_32_32_32, guest.OOBSelectIndex
		p.chip.Buffer.Stride.Put(d.seen[:], uint32(min(indexed.end+indexed.scalarOffset, 1024)+15)&^15)
	}
	d.seen[3], d.assumed = p.chip.Buffer.EveryChannel()|p.chip.BufferWord(format, check), true
}

// isSwizzled reports whether the lanes' bytes lie in another way than index × stride + offset.
func (p *planner) isSwizzled(words []uint32) bool {
	return p.chip.Buffer.SwizzleEnable.IsSet(words) || p.chip.Buffer.AddTIDEnable.IsSet(words) || p.chip.Buffer.StrideScale.IsSet(words)
}

// fix compiles in the stride, the swizzle and some bits of the last word.
func (p *planner) fix(d *traced, word3, mask uint32) {
	fields := &p.chip.Buffer
	d.Fixed, d.Word1, d.Word3 = true, d.seen[1]&(fields.Stride.Mask()|fields.SwizzleEnable.Mask()|fields.WideElements.Mask()), word3
	d.stride = fields.Stride.In(d.Word1)
	p.fixed = append(p.fixed, fixedWord{d.steps[3], mask, word3})
}

// bindWhole makes a StorageBuffer, which is all that the descriptor covers, for the accesses that the device can check.
func (p *planner) bindWhole(d *traced) {
	expects := reflection.DescribeBuffer(p.u.Context.Arch, d.seen[:])
	_, bytes := reflection.BufferRange(p.u.Context.Arch, d.seen[:])
	// One that the code builds needs no snapshot to be plain, and is seldom aligned.
	_, built := p.valueOf(d.steps[3])
	switch {
	case d.shared:
		p.refuse(d, reflection.ReasonShared)
	case p.isSwizzled(d.seen[:]):
		p.refuse(d, reflection.ReasonSwizzled)
	case bytes >= reflection.MaxBufferBytes:
		p.refuse(d, reflection.ReasonTooLarge)
	case built || expects.Format == 0:
		p.refuse(d, reflection.ReasonNeedsOffset)
	case p.bound == ir.MaxBuffers:
		p.refuse(d, reflection.ReasonTooMany)
	default:
		p.fix(d, expects.Format, ^uint32(0))
		d.Aligned = true
		p.bind(&d.Buffer, reflection.Binding{Kind: reflection.StorageBuffer, Words: d.steps.words(), Expects: expects, Assumed: d.assumed}, d.all)
		p.routeAll(d, func(x *access) Way { return p.deviceCheck(d, x) })
		if p.u.ListRanges {
			p.keyWhole(d)
		}
	}
}

// specialize gives the module the descriptor as constants and parameters, and binds it if that is asked for.
// It returns the size of the range, or lost if the binding does not settle that.
func (p *planner) specialize(d *traced) step {
	// The key holds the host to the words that the code sets, whatever the snapshot says.
	for i, s := range d.steps {
		if word, known := p.valueOf(s); known {
			d.seen[i] = word
		}
		d.Words[i] = p.operand(s)
	}
	if d.Given = true; d.classes[scalar].used {
		d.Size = p.operand(p.size(d, d.steps[1]))
	}
	// A snapshot has one descriptor for each instruction, so none of a shared instruction's can be in the key.
	if d.isVector() && !d.shared {
		p.keyLayout(d)
	}
	bytes, reason := lost, reflection.Reason("")
	switch fits := !p.binds() || d.shared || p.keyFits(d, reflection.MaxBufferBytes-1); {
	case !p.binds():
	case d.shared && (d.isVector() || d.reach() >= reflection.MaxBufferBytes):
		reason = reflection.ReasonShared
	case d.isVector() && p.isSwizzled(d.seen[:]):
		reason = reflection.ReasonSwizzled
	case !fits:
		reason = reflection.ReasonTooLarge
	case p.bound == ir.MaxBuffers:
		reason = reflection.ReasonTooMany
	}
	if p.binds() {
		bytes, reason = p.bindRange(d, reason)
	}
	if d.Number == 0 {
		p.refuse(d, reason)
		p.buffers = append(p.buffers, d.Buffer)
		for i := range d.all {
			p.routeThrough(d, &d.all[i], ByAddress)
		}
	}
	return bytes
}

// bindRange makes an OffsetBuffer or a UniformBuffer, unless there is a reason not to. Its words
// of the key are added either way, so that all the modules of a program have the same ones.
func (p *planner) bindRange(d *traced, reason reflection.Reason) (step, reflection.Reason) {
	whole := !d.isVector() || d.shared || p.keyWholeWords(d)
	static := d.reach() <= uint64(p.u.UniformBytes)
	uniform := p.u.Buffers == reflection.Uniform && p.holdsConstants(d) && (static || p.robust && !d.shared && p.keyFits(d, p.u.UniformBytes))
	wide := p.mayWiden(d) && p.keyWholeRows(d)
	if reason != "" {
		return lost, reason
	}
	checks := whole && (d.Aligned || !d.isVector()) && !slices.ContainsFunc(d.all, func(x access) bool { return p.deviceCheck(d, &x) == ByAddress })
	binding := reflection.Binding{Kind: reflection.OffsetBuffer, Assumed: d.assumed && d.isVector()}
	if uniform = uniform && checks && p.uniform < maxUniformBuffers; uniform {
		binding.Kind, binding.Bytes = reflection.UniformBuffer, uint32(min(d.reach(), uint64(p.u.UniformBytes))+15)&^15
	}
	// The host's zeros end a uniform buffer, on any device.
	checks = checks && (p.robust || uniform)
	if !checks && p.overhang(d) >= reflection.MaxBufferBytes/4 {
		return lost, reflection.ReasonTooLarge
	}
	d.Wide = wide && checks && !uniform
	p.bind(&d.Buffer, binding, d.all)
	p.routeAll(d, func(x *access) Way {
		if checks {
			return p.deviceCheck(d, x)
		}
		return ModuleChecks
	})
	if checks {
		return p.checkedSize(d), ""
	}
	return lost, ""
}

// mayWiden reports, from the code alone, whether a storage buffer would gain by moving several words at once.
func (p *planner) mayWiden(d *traced) bool {
	return p.u.WideBuffers && p.robust && !d.shared && (p.u.Buffers != reflection.Uniform || !p.holdsConstants(d)) &&
		slices.ContainsFunc(d.all, func(x access) bool { return !x.op.IsAtomic() && (x.Bytes() > 4 || x.Has(ir.Formatted)) })
}

// holdsConstants reports whether a copy of the buffer would serve. The scalar cache need not see the program's own stores.
func (p *planner) holdsConstants(d *traced) bool {
	return d.classes[scalar].used && !d.changes && !p.watches && (!d.isVector() || !p.writes)
}

// routeAll adds a bound buffer. An access takes the way that the function gives, if a binding can make it at all.
func (p *planner) routeAll(d *traced, wayOf func(*access) Way) {
	p.buffers = append(p.buffers, d.Buffer)
	for i := range d.all {
		x := &d.all[i]
		way, reason := wayOf(x), p.obstacle(d, x)
		if reason == "" && way == ByAddress {
			reason = reflection.ReasonNeedsOffset
		}
		if reason != "" {
			way = ByAddress
			p.leaveUnbound(x, reason)
		}
		p.routeThrough(d, x, way)
	}
}

// routeThrough also cuts an access off from the words of the descriptor that it no longer needs.
func (p *planner) routeThrough(d *traced, x *access, way Way) {
	p.route(x, Route{Way: way})
	args := p.f.Args(x.value)
	if d.Given || way != ByAddress && !x.Has(ir.Formatted) {
		args[ir.BufferDescriptor] = ir.Zero
	}
	if p.f.Op(args[ir.BufferFormat]) != ir.Const {
		args[ir.BufferFormat] = ir.Zero
		p.routes[x.value].OwnFormat = true
	}
}

// obstacle says why no binding can make an access, whose array has only words.
func (p *planner) obstacle(d *traced, x *access) reflection.Reason {
	switch bytes := p.bytes(d, x); {
	case x.op.IsAtomic() && (bytes != 4 || x.Atomic() > ir.AtomicCompareSwap):
		return reflection.ReasonAtomic
	case x.op.IsStore() && (bytes%4 != 0 || !x.Has(ir.Scalar) && !p.isRounded(x) && (!d.Aligned || !p.isAligned(d, x))):
		return reflection.ReasonPartialWord
	}
	return ""
}
