package spirv

// plain drops the ID that Into chose, for the instructions that a helper needs first.
func (b Builder) plain() Builder { return Builder{m: b.m} }

// ConstBool returns a boolean constant.
func (b Builder) ConstBool(v bool) Value {
	if v {
		return b.ConstantTrue(b.plain().TypeBool())
	}
	return b.ConstantFalse(b.plain().TypeBool())
}

// smallConstants holds the unsigned 32-bit type and its first few constants, or zero for those not yet asked for.
type smallConstants struct {
	word   Type
	values [33]Value
}

// ConstU32 returns an unsigned 32-bit constant.
func (b Builder) ConstU32(v uint32) Value {
	small := &b.m.small
	if small.word == 0 {
		small.word = b.plain().TypeInt(32, 0)
	}
	if v >= uint32(len(small.values)) || b.into != 0 {
		return Value(b.emit(OpConstant, uint32(small.word), 0, v))
	}
	if small.values[v] == 0 {
		small.values[v] = Value(b.emit(OpConstant, uint32(small.word), 0, v))
	}
	return small.values[v]
}

// ConstI32 returns a signed 32-bit constant.
func (b Builder) ConstI32(v int32) Value { return b.Constant(b.plain().TypeInt(32, 1), uint64(v)) }

// ConstU64 returns an unsigned 64-bit constant.
func (b Builder) ConstU64(v uint64) Value { return b.Constant(b.plain().TypeInt(64, 0), v) }

// ConstI64 returns a signed 64-bit constant.
func (b Builder) ConstI64(v int64) Value { return b.Constant(b.plain().TypeInt(64, 1), uint64(v)) }

// ConstF16Bits returns the 16-bit float with the given bits.
func (b Builder) ConstF16Bits(bits uint16) Value {
	return b.Constant(b.plain().TypeFloat(16), uint64(bits))
}

// ConstF32Bits returns the 32-bit float with the given bits.
func (b Builder) ConstF32Bits(bits uint32) Value {
	return b.Constant(b.plain().TypeFloat(32), uint64(bits))
}

// ConstF64Bits returns the 64-bit float with the given bits.
func (b Builder) ConstF64Bits(bits uint64) Value { return b.Constant(b.plain().TypeFloat(64), bits) }

// ConstScope returns the constant for a scope operand.
func (b Builder) ConstScope(scope Scope) Value { return b.ConstU32(uint32(scope)) }

// ConstSemantics returns the constant for a memory semantics operand.
func (b Builder) ConstSemantics(semantics MemorySemantics) Value {
	return b.ConstU32(uint32(semantics))
}
