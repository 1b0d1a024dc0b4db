package memory

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// A bufferFormat is a data format and a number format, by the manual's names.
type bufferFormat struct {
	data, number string
	// field is its value in a descriptor.
	field uint32
}

// bufferFormats lists a generation's formats. From generation 10 they are numbered in this order.
func bufferFormats(generation int) (all []bufferFormat) {
	for d, data := range strings.Fields("8 16 8_8 32 16_16 10_11_11 11_11_10 10_10_10_2 2_10_10_10 8_8_8_8 32_32 16_16_16_16 32_32_32 32_32_32_32") {
		for n, number := range strings.Fields("UNORM SNORM USCALED SSCALED UINT SINT SNORM_OGL FLOAT") {
			f := bufferFormat{data, number, uint32((d+1)<<3 | n)}
			if generation >= 10 {
				f.field = uint32(len(all) + 1)
			}
			narrowest := slices.Min(f.widths())
			if narrowest == 32 && n != 4 && n != 5 && n != 7 || number == "FLOAT" && narrowest < 10 || n == 6 && generation >= 10 {
				continue
			}
			if generation >= 11 && (strings.Contains(data, "11") && number != "FLOAT" || data == "10_10_10_2" && strings.HasSuffix(number, "SCALED")) {
				continue
			}
			all = append(all, f)
		}
	}
	return all
}

// widths are from the lowest bit, which a name has last.
func (f bufferFormat) widths() (out []int) {
	for _, word := range slices.Backward(strings.Split(f.data, "_")) {
		width, _ := strconv.Atoi(word)
		out = append(out, width)
	}
	return out
}

func (f bufferFormat) isInteger() bool { return strings.HasSuffix(f.number, "INT") }

func (f bufferFormat) isStored() bool {
	return !strings.HasSuffix(f.number, "SCALED") && f.number != "SNORM_OGL"
}

func (f bufferFormat) limits(width int) (least, most float64) {
	if f.number[0] == 'S' {
		return -math.Ldexp(1, width-1), math.Ldexp(1, width-1) - 1
	}
	return 0, math.Ldexp(1, width) - 1
}

// smallFloatValue reads a float of 10, 11 or 16 bits.
func smallFloatValue(width int, bits uint32) float64 {
	fraction := min(width-5, 10)
	exponent, digits := int(bits>>fraction&31), float64(bits&(1<<fraction-1))
	v := math.Ldexp(digits+math.Ldexp(float64(min(exponent, 1)), fraction), max(exponent, 1)-15-fraction)
	if exponent == 31 {
		if v = math.Inf(1); digits != 0 {
			return math.NaN()
		}
	}
	return v * float64(1-2*int(bits>>15))
}

// smallFloatBits finds the nearest float of 10, 11 or 16 bits, or the next toward zero.
func smallFloatBits(width int, v float64, truncate bool) uint32 {
	infinity := uint32(31) << min(width-5, 10)
	switch {
	case math.Signbit(v) && width < 16:
		return 0
	case math.Signbit(v):
		return 0x8000 | smallFloatBits(width, -v, truncate)
	}
	below := uint32(0)
	for step := uint32(1 << 14); step > 0; step /= 2 {
		if below+step <= infinity && smallFloatValue(width, below+step) <= v {
			below += step
		}
	}
	middle := (smallFloatValue(width, below) + min(smallFloatValue(width, below+1), 1<<16)) / 2
	return below + suite.BitIf(!truncate && below < infinity && (v > middle || v == middle && below%2 == 1), 0)
}

// asLoaded returns the format in which a channel is read. Mesa knows that up to gfx8, but for Stoney, a 2-bit alpha has no sign.
func (f bufferFormat) asLoaded(arch isa.Arch, channel int) bufferFormat {
	if arch <= isa.GFX803 && f.data == "2_10_10_10" && channel == 3 && f.number != "SNORM_OGL" {
		f.number = "U" + f.number[1:]
	}
	return f
}

// load returns what a register gets from a channel. It is never given a NaN.
func (f bufferFormat) load(width int, bits uint32, d16 bool) uint32 {
	_, most := f.limits(width)
	v := float64(bits)
	if v > most {
		v -= math.Ldexp(1, width)
	}
	switch {
	case f.isInteger() && d16:
		return uint32(uint16(int64(v)))
	case f.isInteger():
		return uint32(int64(v))
	case width == 32:
		v = float64(math.Float32frombits(bits))
	case f.number == "FLOAT":
		v = smallFloatValue(width, bits)
	case f.number == "SNORM_OGL":
		v = (2*v + 1) / (2*most + 1)
	case strings.HasSuffix(f.number, "NORM"):
		v = max(v/most, -1)
	}
	if d16 {
		return smallFloatBits(16, v, width == 32)
	}
	return math.Float32bits(float32(v))
}

// store returns what a channel gets from a register.
func (f bufferFormat) store(width int, register uint32, d16 bool) uint32 {
	least, most := f.limits(width)
	v := float64(math.Float32frombits(register))
	switch {
	case f.number == "UINT":
		v = float64(register)
	case f.number == "SINT" && d16:
		v = float64(int16(register))
	case f.number == "SINT":
		v = float64(int32(register))
	case d16:
		v = smallFloatValue(16, register)
	}
	switch {
	case f.number == "FLOAT" && width == 32:
		return math.Float32bits(float32(v))
	case f.number == "FLOAT":
		return smallFloatBits(width, v, false)
	case math.IsNaN(v):
		return 0
	case !f.isInteger():
		v, least = math.RoundToEven(v*most), max(least, -most)
	}
	return uint32(int64(min(max(v, least), most)) & (1<<width - 1))
}

// join puts a value for each channel into an element.
func (f bufferFormat) join(channel func(c, width int) uint32) []byte {
	all, at := new(big.Int), 0
	for c, width := range f.widths() {
		all.Or(all, new(big.Int).Lsh(big.NewInt(int64(channel(c, width))), uint(at)))
		at += width
	}
	out := all.FillBytes(make([]byte, at/8))
	slices.Reverse(out)
	return out
}

// randomChannel favours the ends of the range, and is no NaN.
func (r *memoryRig) randomChannel(f bufferFormat, width int) uint32 {
	for {
		bits := []uint32{r.Uint32(), r.Uint32(), r.Uint32() >> r.IntN(32), 0, 1<<32 - 1, 1 << 31, 1<<31 - 1}[r.IntN(7)] >> (32 - width)
		if f.number != "FLOAT" || width == 32 && bits<<1 <= 0xff000000 || width < 32 && !math.IsNaN(smallFloatValue(width, bits)) {
			return bits
		}
	}
}

func (r *memoryRig) randomRegister(f bufferFormat, d16 bool) uint32 {
	switch {
	case d16:
		return r.randomChannel(bufferFormat{number: map[bool]string{false: "FLOAT"}[f.isInteger()]}, 16)
	case f.isInteger():
		return uint32(int32(r.Uint32()) >> r.IntN(32))
	case r.IntN(8) == 0:
		return r.randomChannel(f, 32)
	}
	// Short fractions make ties.
	return math.Float32bits(float32(math.Ldexp(r.NormFloat64(), r.IntN(2)*(r.IntN(48)-28)))) &^ (1<<r.IntN(24) - 1)
}

// A formatUse is a format with the selection of components that goes with it.
type formatUse struct {
	bufferFormat
	selects [4]uint32
}

// A formatAccess is the end of a mnemonic.
type formatAccess string

func (a formatAccess) d16() bool       { return strings.HasPrefix(string(a), "d16") }
func (a formatAccess) components() int { return len(a) - 1 - strings.LastIndex(string(a), "_") }

// place returns the register and the lowest bit of a component.
func (a formatAccess) place(arch isa.Arch, c int) (register, shift int) {
	switch {
	case a == "d16_hi_x":
		return 0, 16
	case a.d16() && arch != isa.GFX803:
		return c / 2, c % 2 * 16
	}
	return c, 0
}

// formatted loads each thread's element, and then stores another in its place. The last thread of each group is out of range.
func (r *memoryRig) formatted(family, operands string, a formatAccess, start int, use func(thread int) formatUse) {
	last, _ := a.place(r.Arch, a.components()-1)
	channels, registers := make([][4]uint32, r.threads), make([][4]uint32, r.threads)
	for i := range r.threads {
		f := use(i)
		element := f.join(func(c, width int) uint32 {
			bits := r.randomChannel(f.bufferFormat, width)
			channels[i][c] = f.asLoaded(r.Arch, c).load(width, bits, a.d16()) * suite.BitIf(i%r.group != r.group-1, 0)
			return bits
		})
		r.memory.write(start+16*i, element)
		r.initial.write(start+16*i, element)
	}
	for w := range last + 1 {
		r.do("v_mov_b32 v%d, 0x12345678", 8+w)
	}
	r.do("%s_load_format_%s %s, %s", family, a, vgprRange(8, last+1), operands)
	for w := range last + 1 {
		r.expect(fmt.Sprint(a, " ", operands), 8+w, func(i int) uint32 {
			f, word := use(i), uint32(0x12345678)
			one := map[bool]uint32{false: 0x3f800000, true: 0x3c00}[a.d16()]
			if f.isInteger() {
				one = 1
			}
			for c := range a.components() {
				v := append([]uint32{0, one, 0, 0}, channels[i][:]...)[f.selects[c]]
				if register, shift := a.place(r.Arch, c); register == w && a.d16() && r.Arch != isa.GFX803 {
					word = word&^(0xffff<<shift) | v<<shift
				} else if register == w {
					word = v
				}
			}
			return word
		})
	}

	stored := make([]bool, r.threads)
	for i := range r.threads {
		f := use(i)
		var values [5]uint32
		for c := range a.components() {
			register, shift := a.place(r.Arch, c)
			values[1+c] = r.randomRegister(f.bufferFormat, a.d16())
			registers[i][register] |= values[1+c] << shift
		}
		if stored[i] = f.isStored(); stored[i] && i%r.group != r.group-1 {
			r.memory.write(start+16*i, f.join(func(c, width int) uint32 {
				return f.store(width, values[1+slices.Index(f.selects[:], uint32(4+c))], a.d16())
			}))
		}
	}
	for w := range last + 1 {
		r.set(8+w, func(i int) uint32 { return registers[i][w] })
	}
	// The formats that cannot be stored get an index that is out of range.
	r.set(4, func(i int) uint32 { return uint32(i%r.group) | suite.BitIf(!stored[i], 20) })
	r.do("%s_store_format_%s %s, %s", family, a, vgprRange(8, last+1), strings.Replace(operands, "v0", "v4", 1))
}

// useElements describes, in s[20:22], a record for each thread of the group but the last.
func (r *memoryRig) useElements() {
	records := r.group - 1
	if r.generation() == 8 {
		records *= 16
	}
	r.do("s_lshl_b32 s20, s19, 2\ns_add_u32 s20, s20, s4\ns_addc_u32 s21, s5, 0\ns_and_b32 s21, s21, 0xffff")
	r.do("s_or_b32 s21, s21, 16<<16\ns_mov_b32 s22, %d", records)
}

// TestBufferFormats has a group for each format and selection, which only the descriptor tells.
func TestBufferFormats(t *testing.T) {
	t.Parallel()
	for n, c := range []struct {
		kit.Target
		access formatAccess
	}{
		{kit.GFX700, "xyzw"}, {kit.GFX803, "d16_xyz"}, {kit.GFX900, "d16_xyzw"}, {kit.GFX900, "d16_hi_x"},
		{kit.GFX1030W32, "xyzw"}, {kit.GFX1030W32, "xy"}, {kit.GFX1030W64, "d16_xyz"}, {kit.GFX1013W64, "d16_x"},
		{kit.GFX1100W32, "xyzw"},
	} {
		t.Run(fmt.Sprint(c.Target, " ", c.access), func(t *testing.T) {
			var uses []formatUse
			for _, f := range bufferFormats(c.Arch.Generation()) {
				uses = append(uses, formatUse{f, [4]uint32{4, 5, 6, 7}}, formatUse{f, [4]uint32{6, 5, 4, 1}}, formatUse{f, [4]uint32{5, 0, 7, 4}})
			}
			r := newMemoryRigOf(t, c.Target, len(uses), 128, 16*128*len(uses))
			r.useElements()
			r.setScalar(23, func(g int) uint32 {
				s := uses[g].selects
				return s[0] | s[1]<<3 | s[2]<<6 | s[3]<<9 | uses[g].field<<12
			})
			r.formatted("buffer", "v0, s[20:23], 0 idxen", c.access, 0, func(i int) formatUse { return uses[i/r.group] })
			r.run(optionsFor(c.Target, n))
		})
	}
}

// TestTypedBuffers names each format in an instruction, so that the assembler numbers it.
func TestTypedBuffers(t *testing.T) {
	t.Parallel()
	for turn, tg := range []kit.Target{kit.GFX900, kit.GFX1030W32} {
		for _, some := range testenv.Sample(t, 2, slices.Collect(slices.Chunk(bufferFormats(tg.Arch.Generation()), 10))) {
			r := newMemoryRigOf(t, tg, 1, 128, 2048*len(some))
			r.useElements()
			r.do("s_and_b32 s20, s20, -16\ns_mov_b32 s23, 0x24000")
			for n, f := range some {
				name := fmt.Sprintf("BUF_DATA_FORMAT_%s,BUF_NUM_FORMAT_%s", f.data, f.number)
				if r.generation() >= 10 {
					name = fmt.Sprintf("BUF_FMT_%s_%s", f.data, f.number)
				} else if f.number == "SNORM_OGL" || n%2 == 0 {
					continue // the conversions are those of generation 10
				}
				access := formatAccess([]string{"", "d16_"}[(n/3+turn)%2] + "xyzw"[:len(f.widths())])
				r.do("s_mov_b32 s24, %d", 2048*n)
				r.formatted("tbuffer", "v0, s[20:23], s24 format:["+name+"] idxen", access, 2048*n, func(int) formatUse {
					return formatUse{f, [4]uint32{4, 5, 6, 7}}
				})
			}
			r.run(memoryOptions[0])
		}
	}
}
