package ir

// A signature gives the types of an operation's result and operands.
type signature struct {
	result   typeRule
	operands []typeRule
	// optional is how many of the last operands may be left out.
	optional int
	// more is the rule for any number of further operands, if there may be any.
	more typeRule
	// names has a name for each operand whose place would not tell a reader what it is.
	names []string
}

func gives(result typeRule, operands ...typeRule) signature {
	return signature{result: result, operands: operands}
}

func (s signature) orFewer(n int) signature {
	s.optional = n
	return s
}

func (s signature) andMore(rule typeRule) signature {
	s.more = rule
	return s
}

func (s signature) named(names []string) signature {
	s.names = names
	return s
}

// ofRoutine stands for the signature of the routine that a value calls.
var ofRoutine signature

// signature returns that of a value's operation, or of the routine that it calls.
func (in *Inst) signature() signature {
	if ops[in.Op].immediate != aRoutine {
		return ops[in.Op].signature
	}
	s := in.Routine().signature()
	if in.Op.Is(Predicated) {
		s.operands = append([]typeRule{boolean}, s.operands...)
	}
	return s
}

// A typeRule says which types a result or an operand may have. Values are
// bits, so a rule for an operand goes by storage: a float will do for a word.
type typeRule uint8

const (
	_ typeRule = iota
	nothing
	boolean
	word
	constantWord
	wide    // 64 bits
	integer // a word, or wide
	scalar  // an integer or a boolean
	float   // F16, F32 or F64, as a result
	vector
	vec4
	texel      // four components, or the one word of a comparison
	descriptor // four words, or Zero
	anyValue
	asResult
	asFirst    // as the first operand; nothing, if there is none
	namedFloat // as the float type in Imm
	address    // 64 bits in global or flat memory, and a word elsewhere or in a bound buffer
	moved      // as the size in the Access calls for
)

var typeRuleNames = [...]string{
	nothing: "nothing", boolean: "a boolean", word: "a word", constantWord: "a constant word", wide: "64 bits",
	integer: "an integer", scalar: "an integer or a boolean", float: "a float", vector: "a vector", vec4: "four words",
	texel: "a texel", descriptor: "a descriptor", anyValue: "a value", asResult: "as the result", asFirst: "as the first operand",
	namedFloat: "the float that it names", address: "an address", moved: "of the size that it moves",
}

// ruleFor returns the rule that admits just the storage of one type.
func ruleFor(t Type) typeRule {
	return [NumTypes]typeRule{Void: nothing, Bool: boolean, I32: word, I64: wide, Vec4: vec4}[t.Bits()]
}

// admits reports whether v suits a rule, as the result or an operand of user.
func (f *Func) admits(rule typeRule, v, user Value) bool {
	in, t := f.At(user), f.Type(v).Bits()
	switch rule {
	case nothing:
		return t == Void
	case boolean:
		return t == Bool
	case word:
		return t == I32
	case constantWord:
		return t == I32 && f.Op(v) == Const
	case wide:
		return t == I64
	case integer:
		return t == I32 || t == I64
	case scalar:
		return t == Bool || t == I32 || t == I64
	case float:
		return f.Type(v).IsFloat()
	case vector:
		return t >= Vec2
	case vec4:
		return t == Vec4
	case texel:
		return t == Vec4 || t == I32
	case descriptor:
		return t == Vec4 || v == Zero
	case anyValue:
		return t != Void
	case asResult:
		return t == in.Type.Bits()
	case asFirst:
		return t == f.Type(in.Args[0]).Bits()
	case namedFloat:
		return t == Type(in.Imm).Bits()
	case address:
		if in.Access().ReachesGlobal() && (!in.Op.IsAccess() || in.Buffer() == 0) {
			// A scalar load whose pointer is traced keeps only its offset.
			return t == I64 || t == I32 && in.Op == Load && in.Access().Has(Scalar)
		}
		return t == I32
	case moved:
		return t == in.Access().Type()
	}
	return false
}
