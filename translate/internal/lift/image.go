package lift

import (
	"math/bits"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// imageAddress reads the address registers of an image instruction in order.
type imageAddress struct {
	l *lifter
	// whole says that derivatives are taken, from all four lanes of a quad whatever EXEC says.
	whole bool
	next  int
	// rest is a register whose high half comes next, or None.
	rest ir.Value
}

// word returns the next whole register.
func (a *imageAddress) word() ir.Value {
	r, ok := a.l.inst.AddrReg(a.next)
	a.next, a.rest = a.next+1, ir.None
	if !ok {
		a.l.refuse("its address needs more registers than it names")
		return ir.Zero
	}
	get := (*lifter).vgpr
	if a.whole {
		get = (*lifter).wholeVGPR
	}
	if !a.l.chip.InstructionDim && a.next > int(a.l.arg(isa.Addr).Width) {
		return get(a.l, r) // whether the hardware reads it depends on the descriptor, which may only be assumed
	}
	return a.l.asSource(r, get(a.l, r))
}

// part returns the next register, or if narrow the next half of one.
func (a *imageAddress) part(narrow bool) ir.Value {
	if !narrow {
		return a.word()
	}
	if rest := a.rest; rest != ir.None {
		a.rest = ir.None
		return a.l.ShrK(rest, 16)
	}
	a.rest = a.word()
	return a.l.AndK(a.rest, 0xffff)
}

// align makes the next part start a register.
func (a *imageAddress) align() { a.rest = ir.None }

func (a *imageAddress) integer() ir.Value { return a.part(a.l.inst.Image.A16) }

func (a *imageAddress) float(narrow bool) ir.Value {
	if !narrow {
		return a.word()
	}
	return a.l.FloatTo(ir.FConvert, ir.F32, ir.F16, a.part(true))
}

// imageCall is an image access being put together.
type imageCall struct {
	imageTarget
	access ir.ImageAccess
	args   [ir.ImageOperands]ir.Value
}

func (l *lifter) startImageCall() imageCall {
	c := imageCall{imageTarget: l.findImage()}
	for i := range c.args {
		c.args[i] = ir.Zero
	}
	return c
}

func (l *lifter) callImage(op ir.Op, t ir.Type, c *imageCall) ir.Value {
	if c.args[0] = l.exec(); op.Is(ir.Quad) {
		c.args[0] = ir.True
	}
	c.args[ir.ImageImage] = l.imageDescriptor(&c.imageTarget)
	return l.MakeListed(op, t, uint32(c.access), c.args[:])
}

// startTexelCall reads the address of a load, a store or an atomic.
func (l *lifter) startTexelCall() imageCall {
	c, address := l.startImageCall(), imageAddress{l: l}
	if c.shape == ir.ShapeCube {
		c.shape = ir.Shape2DArray // the third coordinate is 6 × slice + face
	}
	for i := range c.shape.Axes() {
		c.args[ir.ImageCoordinates+i] = address.integer()
	}
	if c.shape.Layered() {
		c.args[ir.ImageCoordinates+c.shape.Axes()] = address.integer()
	} else if c.spareLayer {
		address.integer()
	}
	if c.shape.Multisampled() && l.imageHas(withLevel) {
		l.refuse("a multisample image has no levels")
	} else if c.shape.Multisampled() || l.imageHas(withLevel) {
		c.args[ir.ImageLevel] = address.integer()
	}
	if l.imageHas(withLevel) && c.args[ir.ImageLevel] != ir.Zero {
		c.use |= ir.UsePerLevel
	}
	if l.imageHas(withSign) {
		c.retype(ir.UseRaw | ir.UseSint)
	} else if l.imageHas(withPacking) {
		c.retype(ir.UseRaw | ir.UseUint)
	}
	l.chooseView(&c.imageTarget, false)
	if l.imageIsCoherent() {
		c.access |= ir.ImageCoherent
	}
	if l.imageIsCoherent() || l.has(isa.Data) {
		l.issue(ir.Global)
	}
	return c
}

func (l *lifter) imageIsCoherent() bool { return l.inst.GLC || l.inst.Scope != isa.ScopeCU }

func (l *lifter) components(texel ir.Value, float bool) (all [4]ir.Value) {
	for i := range all {
		if float && l.Op(texel) != ir.Vector {
			all[i] = l.Make(ir.Component, ir.F32, uint32(i), texel)
		} else {
			all[i] = l.Word(texel, i)
		}
	}
	return all
}

// halvesPerWord is how many components a data register holds.
func (l *lifter) halvesPerWord() int {
	if l.inst.Image.D16 && !l.chip.UnpackedD16 {
		return 2
	}
	return 1
}

// imageResult writes the components in a mask to consecutive registers, and any status after them.
func (l *lifter) imageResult(all [4]ir.Value, mask uint8, float bool) {
	words, n, per := [5]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero, ir.Zero}, 0, l.halvesPerWord()
	for i, v := range all {
		if max(mask, 1)>>i&1 == 0 {
			continue
		}
		switch {
		case l.inst.Image.D16 && float:
			v = l.convert(ir.F16, ir.F32, v)
		case l.inst.Image.D16:
			v = l.AndK(v, 0xffff)
		}
		if n%per == 0 {
			words[n/per] = v
		} else {
			words[n/per] = l.Or(words[n/per], l.ShlK(v, 16))
		}
		n++
	}
	if l.inst.TFE || l.inst.Image.LWE {
		l.warnImage("every texel is reported as resident, and no level as clamped")
	}
	for i := range min(int(l.arg(isa.Dst).Width), len(words)) {
		l.writeWord(isa.Dst, i, words[i])
	}
}

func (l *lifter) warnImage(message string) { l.report.Warn(l.Site, reflection.WarnImage, message) }

func (l *lifter) startLoad() imageCall {
	c := l.startTexelCall()
	if c.use |= ir.UseLoad; l.imageIsCoherent() {
		c.use |= ir.UseCoherent
	}
	return c
}

func (l *lifter) imageLoad() {
	c := l.startLoad()
	l.imageResult(l.loadTexel(&c, max(l.inst.Image.DMask, 1)), l.inst.Image.DMask, c.isFloat())
}

// imageLoadSamples reads one component of four samples, from the one addressed on.
func (l *lifter) imageLoadSamples() {
	c := l.startLoad()
	if !c.shape.Multisampled() {
		l.refuse("it needs a multisample image")
	}
	first, component, picked := c.args[ir.ImageLevel], 0, l.inst.Image.DMask
	switch {
	case !l.chip.GathersSamples:
		l.warnImage("the manual does not say which samples and component image_msaa_load reads; DMASK is taken to pick samples of the first")
	case bits.OnesCount8(picked) != 1:
		l.refuse("its DMASK must pick one component")
	default:
		component, picked = bits.TrailingZeros8(picked), 15
	}
	var samples [4]ir.Value
	for i := range samples {
		c.args[ir.ImageLevel] = l.AddK(first, int64(i))
		samples[i] = l.loadTexel(&c, 1<<component)[component]
	}
	l.imageResult(samples, picked, c.isFloat())
}

// imageStore writes a whole texel, with zero or the first of its data in the components that DMASK leaves out.
func (l *lifter) imageStore() {
	c := l.startTexelCall()
	c.use |= ir.UseStorage
	n, per := 0, l.halvesPerWord()
	for i := range 4 {
		if l.inst.Image.DMask>>i&1 == 0 {
			continue
		}
		v, at := l.word(isa.Data, n/per), uint32(n%per*16)
		switch {
		case !l.inst.Image.D16:
		case c.use.Has(ir.UseSint):
			v = l.FieldS(v, at, 16)
		case c.use.Has(ir.UseUint):
			v = l.FieldU(v, at, 16)
		default:
			v = l.FloatTo(ir.FConvert, ir.F32, ir.F16, l.FieldU(v, at, 16))
		}
		c.args[ir.ImageData+i] = v
		n++
	}
	for i, mask := 0, l.inst.Image.DMask; i < 4 && l.chip.StoresRepeatFirst && mask != 0; i++ {
		if mask>>i&1 == 0 {
			c.args[ir.ImageData+i] = c.args[ir.ImageData+bits.TrailingZeros8(mask)]
		}
	}
	if !c.use.Has(ir.UseRaw) {
		texel := (*[4]ir.Value)(c.args[ir.ImageData:])
		if l.toChannels(texel); c.use.Has(ir.UseConvertedStorage) {
			*texel = l.encodeTexel(c.format, *texel)
		}
	}
	l.callImage(ir.ImageStore, ir.Void, &c)
}

// imageAtomic takes a texel as one number of 32 or 64 bits, as DMASK says.
func (l *lifter) imageAtomic() {
	c, op := l.startTexelCall(), imageRows[l.inst.Op].atomic
	operands, mask := 1, l.inst.Image.DMask
	if op == ir.AtomicCompareSwap || op == ir.AtomicFCompareSwap {
		operands = 2
	}
	width := bits.OnesCount8(mask) / operands
	if width < 1 || width > 2 || mask != 1<<(width*operands)-1 {
		l.refuse("its DMASK names neither a 32-bit nor a 64-bit atomic")
		return
	}
	t, use := ir.I32, ir.UseAtomic32
	if width == 2 && (op == ir.AtomicFAdd || op >= ir.AtomicFAddHalves) {
		l.refuse("a sum of floats in an image has 32 bits")
		return
	}
	if width == 2 {
		t, use = ir.I64, ir.UseAtomic64
	}
	c.retype(ir.UseStorage | ir.UseRaw | ir.UseUint | use)
	c.use &^= ir.UseConverted | ir.UseConvertedStorage
	c.args[ir.ImageData+1] = l.Const(t, 0)
	for i := range operands {
		if c.args[ir.ImageData+i] = l.word(isa.Data, i*width); width == 2 {
			c.args[ir.ImageData+i] = l.Pack(c.args[ir.ImageData+i], l.word(isa.Data, i*width+1))
		}
	}
	inMemory := l.doing(ir.Global.Sized(4*uint32(width)), op)
	if c.access = ir.ImageCoherent.Doing(inMemory.Atomic()); inMemory.Has(ir.FlushInputs) {
		c.access |= ir.ImageFlushes
	}
	switch old := l.callImage(ir.ImageAtomic, t, &c); {
	case !l.has(isa.Dst):
	case width == 1:
		l.imageResult([4]ir.Value{old}, 1, false)
	default:
		l.imageResult([4]ir.Value{l.Lo(old), l.Hi(old)}, 3, false)
	}
}
