package guest

import (
	"iter"
	"strconv"
	"strings"
)

// Address is the address, in words, of a register that a driver sets.
type Address uint32

// FieldName is the name of a field in such a register.
type FieldName uint16

func (n FieldName) String() string { return fieldNames[n] }

// A DriverRegister is a register that a driver sets, or a numbered run of them.
type DriverRegister struct {
	name          string
	first         Address
	count, stride Address
	// restHarmless says that the bits in no field are harmless, not reserved.
	restHarmless bool
	fields       []RegisterField
}

// A RegisterField is a field of a [DriverRegister].
type RegisterField struct {
	Name     FieldName
	Bits     Field
	from, to Registers
	// Harmless says that it cannot change what a module computes.
	Harmless bool
}

// DriverRegisters gives the address and the name of each register in the grammar.
func DriverRegisters() iter.Seq2[Address, string] {
	return func(yield func(Address, string) bool) {
		for i := range driverRegisters {
			r := &driverRegisters[i]
			for n := range r.count {
				if !yield(r.first+n*r.stride, r.nameOf(n)) {
					return
				}
			}
		}
	}
}

func (r *DriverRegister) nameOf(n Address) string {
	return strings.Replace(r.name, "n", strconv.Itoa(int(n)), 1)
}

// Register returns the register at the address, or nil if the grammar has none.
func (a Address) Register() *DriverRegister {
	for i := range driverRegisters {
		r := &driverRegisters[i]
		if n := a - r.first; n < r.count*r.stride && n%r.stride == 0 {
			return r
		}
	}
	return nil
}

// Nth returns the address of register n of the run that starts at a.
func (a Address) Nth(n uint32) Address { return a + Address(n)*a.Register().stride }

// String returns the register's name, or else the address in hex.
func (a Address) String() string {
	if r := a.Register(); r != nil {
		return r.nameOf((a - r.first) / r.stride)
	}
	return "0x" + strconv.FormatUint(uint64(a), 16)
}

// Fields gives the fields that the register has on a chip.
func (r *DriverRegister) Fields(c *Chip) iter.Seq[RegisterField] {
	return func(yield func(RegisterField) bool) {
		for _, f := range r.fields {
			if f.from <= c.Registers && c.Registers <= f.to && !yield(f) {
				return
			}
		}
	}
}

// Field returns the bits of a field, which are none if the chip lacks it.
func (r *DriverRegister) Field(c *Chip, name FieldName) Field {
	for f := range r.Fields(c) {
		if f.Name == name {
			return f.Bits
		}
	}
	return 0
}

// Reserved has the bits that mean nothing on a chip. If it lacks the whole register, there are none.
func (r *DriverRegister) Reserved(c *Chip) uint32 {
	var known uint32
	for f := range r.Fields(c) {
		known |= f.Bits.Mask()
	}
	if r.restHarmless || known == 0 {
		return 0
	}
	return ^known
}

// Field returns the bits of a register's field, which are none if the chip lacks either.
func (c *Chip) Field(register Address, name FieldName) Field {
	if r := register.Register(); r != nil {
		return r.Field(c, name)
	}
	return 0
}
