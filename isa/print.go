package isa

import (
	"math"
	"strconv"
	"strings"
)

// String returns the instruction in LLVM's assembly syntax.
func (inst Inst) String() string { return string(inst.Append(make([]byte, 0, 96))) }

// Append appends the instruction to dst in LLVM's assembly syntax.
func (inst *Inst) Append(dst []byte) []byte {
	p := printer{buf: dst, inst: inst}
	if inst.Encoding != VOPD {
		p.instruction(inst.Encoding)
		return p.buf
	}
	// Whatever can come first can come second too.
	if p.instruction(vopdY); inst.Dual.Op == 0 {
		return p.buf
	}
	second := inst.Second()
	q := printer{buf: append(p.buf, " :: "...), inst: &second}
	q.instruction(vopdY)
	return q.buf
}

func (p *printer) instruction(encoding Encoding) {
	inst := p.inst
	f := findForm(inst.Arch, inst.Op, encoding)
	if f == nil {
		p.text(inst.Op.String())
		p.text(" /* no " + inst.Encoding.String() + " form on " + inst.Arch.String() + " */")
		return
	}
	p.form, p.layout, p.shape = f, &layouts[f.layout], &shapes[f.shape]
	p.text(f.mnemonic())
	p.text(p.shape.suffix)
	if inst.Image.Variant {
		p.text("_a")
	}
	if inst.Encoding == EXP {
		p.export()
		return
	}
	separator := " "
	for i := range p.shape.operands {
		spec := &p.shape.operands[i]
		if spec.flags&hidden != 0 || spec.syntax == syntaxOperand && spec.role == Dst && inst.Args[Dst].Kind == None {
			continue
		}
		p.text(separator)
		separator = ", "
		if spec.syntax == syntaxOperand {
			p.argument(spec)
		} else {
			p.immediate(spec)
		}
	}
	p.modifiers()
}

// String returns the operand in LLVM's assembly syntax.
func (o Operand) String() string {
	var p printer
	p.operand(o, false, "")
	return string(p.buf)
}

type printer struct {
	buf    []byte
	inst   *Inst
	form   *form
	layout *layout
	shape  *shape
}

func (p *printer) text(s string) { p.buf = append(p.buf, s...) }

func (p *printer) decimal(prefix string, v int64) {
	p.buf = strconv.AppendInt(append(p.buf, prefix...), v, 10)
}

func (p *printer) hex(prefix string, v int64) {
	p.text(prefix)
	if v < 0 {
		p.text("-")
		v = -v
	}
	p.buf = strconv.AppendInt(append(p.buf, "0x"...), v, 16)
}

// symbol prints a value's name, or the prefix and the number if it has none.
func (p *printer) symbol(table []symbol, value uint16, prefix string) {
	if text := lookup(table, p.inst.Arch, value); text != "" {
		p.text(text)
	} else {
		p.decimal(prefix, int64(value))
	}
}

// argument prints an operand as its encoding wants it written.
func (p *printer) argument(spec *operandSpec) {
	inst, o := p.inst, p.inst.Args[spec.role]
	switch {
	case spec.role == SOffset && o.Kind == None:
		p.scalarOffset()
		return
	case inst.Encoding == MIMG && spec.role == Addr && inst.Image.NSA != 0:
		p.addresses()
		return
	case inst.Encoding == MIMG:
		o.Width = p.imageWidth(spec, o.Width)
	case o.Neg && p.layout.has(fieldOpSelHi) && !p.shape.mixed():
		o.Neg = false // it is printed as neg_lo
	case inst.Encoding == SOPK && o.Kind == Literal:
		if _, small := archCodes[inst.Arch].find(Operand{Kind: InlineInt, Value: o.Value}); small {
			o.Kind = InlineInt // in decimal, though it stays a literal
		}
	case o.Kind == Immediate && inst.Encoding == SOP1:
		p.symbol(symbolsReturned[:], uint16(o.Value), "")
		return
	case o.Kind == Immediate && spec.field != fieldSimm16:
		p.symbol(symbolsGprIdx[:], uint16(o.Value), "")
		return
	}
	half := ""
	if spec.flags&AllowHalf != 0 && o.Kind == Vector {
		half = [...]string{".l", ".h"}[count(inst.OpSel&opSelBit(spec.role) != 0)]
	}
	p.operand(o, o.Kind == Literal && spec.field != fieldLiteral && o.looksInline(inst.Arch), half)
}

// addresses prints the runs of an image's address registers. Generation 12 has no brackets around a single one.
func (p *printer) addresses() {
	inst, c := p.inst, coder{layout: p.layout, shape: p.shape}
	if p.shape.addresses == nil || inst.Image.Dim >= numDims {
		p.value(inst.Args[Addr])
		return
	}
	runs := c.addressRuns(inst, make([]uint8, 0, maxAddresses))
	listed, first, n := len(runs) > 1 || !p.layout.has(fieldVaddr1), inst.Args[Addr].Reg, 0
	p.flag("[", listed)
	for i, length := range runs {
		if i > 0 {
			p.text(", ")
			first = inst.Image.Addrs[n-1]
		}
		p.registers("v", first, length)
		n += int(length)
	}
	p.flag("]", listed)
}

// imageWidth returns the width that LLVM gives an image operand. Its data
// register has a status dword with TFE, even in a store, and none with LWE
// alone; its descriptor is as wide with R128 as without.
func (p *printer) imageWidth(spec *operandSpec, width uint8) uint8 {
	switch spec.role {
	case Data:
		return width + count(p.inst.TFE)
	case Dst:
		return width - count(p.inst.Image.LWE && !p.inst.TFE)
	case Resource:
		return spec.width
	}
	return width
}

// scalarOffset prints the constant that stands in place of a scalar memory instruction's SOffset.
func (p *printer) scalarOffset() {
	switch offset := p.inst.Offset; {
	case p.inst.Encoding == SMRD:
		p.hex("", int64(uint32(offset)/4))
	case p.isPrefetch(), offset == 0 && !p.layout.has(fieldImm) && !p.layout.has(fieldScope):
		p.text(regNames[Null])
	default:
		p.hex("", int64(offset))
	}
}

// isPrefetch reports whether a scalar memory instruction has its offset among its operands.
func (p *printer) isPrefetch() bool {
	operands := p.shape.operands
	return len(operands) > 0 && operands[len(operands)-1].syntax == syntaxDecimal
}

// operand prints an operand with its modifiers and the name of its half. With forceLiteral it keeps the
// assembler from choosing an inline constant.
func (p *printer) operand(o Operand, forceLiteral bool, half string) {
	if o.Sext {
		p.text("sext(")
	}
	// A minus sign before a number would be part of the number.
	function := o.Neg && !o.Abs && o.IsConstant()
	if function {
		p.text("neg(")
	} else {
		p.flag("-", o.Neg)
	}
	p.flag("|", o.Abs)
	p.flag("lit(", forceLiteral)
	// LLVM takes no modifier on the high half of an f64, only on the number.
	if f := math.Float64frombits(o.Bits()); o.Kind == Literal && o.Type == F64 && (o.Neg || o.Abs) && !math.IsNaN(f) && !math.IsInf(f, 0) {
		p.buf = strconv.AppendFloat(p.buf, f, 'e', 16, 64)
	} else {
		p.value(o)
	}
	p.flag(half, half != "")
	p.flag(")", forceLiteral)
	p.flag("|", o.Abs)
	p.flag(")", function)
	p.flag(")", o.Sext)
}

func (p *printer) value(o Operand) {
	switch o.Kind {
	case None:
		p.text("off")
	case Vector:
		p.registers("va"[count(o.Acc):][:1], o.Reg, o.Width)
	case Scalar:
		p.scalar(o.Reg, o.Width)
	case Special:
		p.text(name(regNames[:], "Reg", o.Reg))
	case InlineInt:
		p.decimal("", int64(int32(o.Value)))
	case InlineFloat:
		switch f := o.inlineFloat(); {
		case f == nil:
			p.hex("", int64(o.Value))
		case o.isWide():
			p.text(f.text64)
		default:
			p.text(f.text)
		}
	case Immediate:
		p.hex("", int64(uint16(o.Value)))
	default:
		p.hex("", int64(o.Value))
	}
}

func (p *printer) scalar(first Reg, width uint8) {
	if first >= TTMP0 && first < M0 {
		p.registers("ttmp", first-TTMP0, width)
		return
	}
	if int(first) < len(regNames) && regNames[first] != "" {
		pair, isLow := strings.CutSuffix(regNames[first], "_lo")
		switch {
		case width <= 1:
			p.text(regNames[first])
			return
		case width == 2 && isLow:
			p.text(pair)
			return
		}
	}
	p.registers("s", first, width)
}

func (p *printer) registers(file string, first Reg, width uint8) {
	if width <= 1 {
		p.decimal(file, int64(first))
		return
	}
	p.text(file)
	p.decimal("[", int64(first))
	p.decimal(":", int64(first)+int64(width)-1)
	p.text("]")
}

// immediate prints a word of the text that is no operand.
func (p *printer) immediate(spec *operandSpec) {
	inst, imm := p.inst, uint16(p.inst.SImm16)
	switch spec.syntax {
	case syntaxDecimal:
		p.decimal("", int64(imm))
	case syntaxHex:
		if spec.field == fieldOffset {
			p.hex("", int64(inst.Offset))
		} else {
			p.hex("", int64(imm))
		}
	case syntaxAttr:
		p.decimal("attr", int64(inst.Interp.Attr))
		p.buf = append(p.buf, '.', "xyzw"[inst.Interp.Chan%4])
	case syntaxParam:
		p.symbol(symbolsParam[:], uint16(inst.Interp.Param), "invalid_param_")
	case syntaxSendmsg:
		p.symbol(symbolsSendmsg[:], imm, "")
	case syntaxGprIdx:
		p.symbol(symbolsGprIdx[:], imm, "")
	case syntaxHwreg:
		p.hwreg(uint64(imm))
	case syntaxWaitcnt:
		p.waitcnt(uint64(imm))
	}
}

func (p *printer) hwreg(imm uint64) {
	fields := &p.layout.fields
	p.text("hwreg(")
	p.symbol(symbolsHwreg[:], uint16(fields[fieldHwreg].get(imm)), "")
	if offset, size := fields[fieldHwregOffset].get(imm), fields[fieldHwregSize].get(imm)+1; offset != 0 || size != 32 {
		p.decimal(", ", int64(offset))
		p.decimal(", ", int64(size))
	}
	p.text(")")
}

// waitcnt prints the counters that are waited for, or all if none is.
func (p *printer) waitcnt(imm uint64) {
	counters := [...]fieldID{fieldVmcnt, fieldExpcnt, fieldLgkmcnt}
	var all uint64
	for _, id := range counters {
		all |= p.layout.fields[id].mask()
	}
	if imm&^all != 0 {
		p.hex("", int64(imm))
		return
	}
	separator := ""
	for _, id := range counters {
		if f := &p.layout.fields[id]; imm == all || imm&f.mask() != f.mask() {
			p.text(separator)
			p.text(fieldNames[id])
			p.decimal("(", int64(f.get(imm)))
			p.text(")")
			separator = " "
		}
	}
}

func (p *printer) export() {
	e := &p.inst.Export
	p.text(" ")
	p.symbol(symbolsTarget[:], uint16(e.Target), "invalid_target_")
	separator := " "
	for i := range Role(4) {
		o := p.inst.Args[Src0+i>>count(e.Compr)]
		if e.Enable>>i&1 == 0 {
			o = Operand{}
		}
		p.text(separator)
		p.operand(o, false, "")
		separator = ", "
	}
	p.flag(" done", e.Done)
	p.flag(" compr", e.Compr)
	p.flag(" vm", e.VM)
	p.flag(" row_en", e.Row)
}
