package lift

import "github.com/wavelift/wavelift/isa"

// relations has the scalar and vector comparisons. Their operands give the type,
// and say whether EXEC is written. The signalling forms differ only in exceptions.
var relations = [isa.NumOps]relation{
	isa.VCmpFF16: never, isa.VCmpFF32: never, isa.VCmpFF64: never, isa.VCmpFI16: never, isa.VCmpFI32: never, isa.VCmpFI64: never,
	isa.VCmpFU16: never, isa.VCmpFU32: never, isa.VCmpFU64: never, isa.VCmpsFF32: never, isa.VCmpsFF64: never,
	isa.VCmpsxFF32: never, isa.VCmpsxFF64: never, isa.VCmpxFF16: never, isa.VCmpxFF32: never, isa.VCmpxFF64: never,
	isa.VCmpxFI16: never, isa.VCmpxFI32: never, isa.VCmpxFI64: never, isa.VCmpxFU16: never, isa.VCmpxFU32: never,
	isa.VCmpxFU64: never,

	isa.SCmpLtI32: less, isa.SCmpLtU32: less, isa.SCmpkLtI32: less, isa.SCmpkLtU32: less, isa.VCmpLtF16: less, isa.VCmpLtF32: less,
	isa.VCmpLtF64: less, isa.VCmpLtI16: less, isa.VCmpLtI32: less, isa.VCmpLtI64: less, isa.VCmpLtU16: less, isa.VCmpLtU32: less,
	isa.VCmpLtU64: less, isa.VCmpsLtF32: less, isa.VCmpsLtF64: less, isa.VCmpsxLtF32: less, isa.VCmpsxLtF64: less,
	isa.VCmpxLtF16: less, isa.VCmpxLtF32: less, isa.VCmpxLtF64: less, isa.VCmpxLtI16: less, isa.VCmpxLtI32: less,
	isa.VCmpxLtI64: less, isa.VCmpxLtU16: less, isa.VCmpxLtU32: less, isa.VCmpxLtU64: less,

	isa.SCmpEqI32: equal, isa.SCmpEqU32: equal, isa.SCmpEqU64: equal, isa.SCmpkEqI32: equal, isa.SCmpkEqU32: equal,
	isa.VCmpEqF16: equal, isa.VCmpEqF32: equal, isa.VCmpEqF64: equal, isa.VCmpEqI16: equal, isa.VCmpEqI32: equal,
	isa.VCmpEqI64: equal, isa.VCmpEqU16: equal, isa.VCmpEqU32: equal, isa.VCmpEqU64: equal, isa.VCmpsEqF32: equal,
	isa.VCmpsEqF64: equal, isa.VCmpsxEqF32: equal, isa.VCmpsxEqF64: equal, isa.VCmpxEqF16: equal, isa.VCmpxEqF32: equal,
	isa.VCmpxEqF64: equal, isa.VCmpxEqI16: equal, isa.VCmpxEqI32: equal, isa.VCmpxEqI64: equal, isa.VCmpxEqU16: equal,
	isa.VCmpxEqU32: equal, isa.VCmpxEqU64: equal,

	isa.SCmpLeI32: atMost, isa.SCmpLeU32: atMost, isa.SCmpkLeI32: atMost, isa.SCmpkLeU32: atMost, isa.VCmpLeF16: atMost,
	isa.VCmpLeF32: atMost, isa.VCmpLeF64: atMost, isa.VCmpLeI16: atMost, isa.VCmpLeI32: atMost, isa.VCmpLeI64: atMost,
	isa.VCmpLeU16: atMost, isa.VCmpLeU32: atMost, isa.VCmpLeU64: atMost, isa.VCmpsLeF32: atMost, isa.VCmpsLeF64: atMost,
	isa.VCmpsxLeF32: atMost, isa.VCmpsxLeF64: atMost, isa.VCmpxLeF16: atMost, isa.VCmpxLeF32: atMost, isa.VCmpxLeF64: atMost,
	isa.VCmpxLeI16: atMost, isa.VCmpxLeI32: atMost, isa.VCmpxLeI64: atMost, isa.VCmpxLeU16: atMost, isa.VCmpxLeU32: atMost,
	isa.VCmpxLeU64: atMost,

	isa.SCmpGtI32: greater, isa.SCmpGtU32: greater, isa.SCmpkGtI32: greater, isa.SCmpkGtU32: greater, isa.VCmpGtF16: greater,
	isa.VCmpGtF32: greater, isa.VCmpGtF64: greater, isa.VCmpGtI16: greater, isa.VCmpGtI32: greater, isa.VCmpGtI64: greater,
	isa.VCmpGtU16: greater, isa.VCmpGtU32: greater, isa.VCmpGtU64: greater, isa.VCmpsGtF32: greater, isa.VCmpsGtF64: greater,
	isa.VCmpsxGtF32: greater, isa.VCmpsxGtF64: greater, isa.VCmpxGtF16: greater, isa.VCmpxGtF32: greater, isa.VCmpxGtF64: greater,
	isa.VCmpxGtI16: greater, isa.VCmpxGtI32: greater, isa.VCmpxGtI64: greater, isa.VCmpxGtU16: greater, isa.VCmpxGtU32: greater,
	isa.VCmpxGtU64: greater,

	isa.SCmpLgI32: unequal, isa.SCmpLgU32: unequal, isa.SCmpLgU64: unequal, isa.SCmpkLgI32: unequal, isa.SCmpkLgU32: unequal,
	isa.VCmpLgF16: unequal, isa.VCmpLgF32: unequal, isa.VCmpLgF64: unequal, isa.VCmpNeI16: unequal, isa.VCmpNeI32: unequal,
	isa.VCmpNeI64: unequal, isa.VCmpNeU16: unequal, isa.VCmpNeU32: unequal, isa.VCmpNeU64: unequal, isa.VCmpsLgF32: unequal,
	isa.VCmpsLgF64: unequal, isa.VCmpsxLgF32: unequal, isa.VCmpsxLgF64: unequal, isa.VCmpxLgF16: unequal, isa.VCmpxLgF32: unequal,
	isa.VCmpxLgF64: unequal, isa.VCmpxNeI16: unequal, isa.VCmpxNeI32: unequal, isa.VCmpxNeI64: unequal, isa.VCmpxNeU16: unequal,
	isa.VCmpxNeU32: unequal, isa.VCmpxNeU64: unequal,

	isa.SCmpGeI32: atLeast, isa.SCmpGeU32: atLeast, isa.SCmpkGeI32: atLeast, isa.SCmpkGeU32: atLeast, isa.VCmpGeF16: atLeast,
	isa.VCmpGeF32: atLeast, isa.VCmpGeF64: atLeast, isa.VCmpGeI16: atLeast, isa.VCmpGeI32: atLeast, isa.VCmpGeI64: atLeast,
	isa.VCmpGeU16: atLeast, isa.VCmpGeU32: atLeast, isa.VCmpGeU64: atLeast, isa.VCmpsGeF32: atLeast, isa.VCmpsGeF64: atLeast,
	isa.VCmpsxGeF32: atLeast, isa.VCmpsxGeF64: atLeast, isa.VCmpxGeF16: atLeast, isa.VCmpxGeF32: atLeast, isa.VCmpxGeF64: atLeast,
	isa.VCmpxGeI16: atLeast, isa.VCmpxGeI32: atLeast, isa.VCmpxGeI64: atLeast, isa.VCmpxGeU16: atLeast, isa.VCmpxGeU32: atLeast,
	isa.VCmpxGeU64: atLeast,

	isa.VCmpOF16: ordered, isa.VCmpOF32: ordered, isa.VCmpOF64: ordered, isa.VCmpTI16: ordered, isa.VCmpTI32: ordered,
	isa.VCmpTI64: ordered, isa.VCmpTU16: ordered, isa.VCmpTU32: ordered, isa.VCmpTU64: ordered, isa.VCmpsOF32: ordered,
	isa.VCmpsOF64: ordered, isa.VCmpsxOF32: ordered, isa.VCmpsxOF64: ordered, isa.VCmpxOF16: ordered, isa.VCmpxOF32: ordered,
	isa.VCmpxOF64: ordered, isa.VCmpxTI16: ordered, isa.VCmpxTI32: ordered, isa.VCmpxTI64: ordered, isa.VCmpxTU16: ordered,
	isa.VCmpxTU32: ordered, isa.VCmpxTU64: ordered,

	isa.VCmpUF16: unordered, isa.VCmpUF32: unordered, isa.VCmpUF64: unordered, isa.VCmpsUF32: unordered, isa.VCmpsUF64: unordered,
	isa.VCmpsxUF32: unordered, isa.VCmpsxUF64: unordered, isa.VCmpxUF16: unordered, isa.VCmpxUF32: unordered,
	isa.VCmpxUF64: unordered,

	isa.VCmpNgeF16: unordered | less, isa.VCmpNgeF32: unordered | less, isa.VCmpNgeF64: unordered | less,
	isa.VCmpsNgeF32: unordered | less, isa.VCmpsNgeF64: unordered | less, isa.VCmpsxNgeF32: unordered | less,
	isa.VCmpsxNgeF64: unordered | less, isa.VCmpxNgeF16: unordered | less, isa.VCmpxNgeF32: unordered | less,
	isa.VCmpxNgeF64: unordered | less,

	isa.VCmpNlgF16: unordered | equal, isa.VCmpNlgF32: unordered | equal, isa.VCmpNlgF64: unordered | equal,
	isa.VCmpsNlgF32: unordered | equal, isa.VCmpsNlgF64: unordered | equal, isa.VCmpsxNlgF32: unordered | equal,
	isa.VCmpsxNlgF64: unordered | equal, isa.VCmpxNlgF16: unordered | equal, isa.VCmpxNlgF32: unordered | equal,
	isa.VCmpxNlgF64: unordered | equal,

	isa.VCmpNgtF16: unordered | atMost, isa.VCmpNgtF32: unordered | atMost, isa.VCmpNgtF64: unordered | atMost,
	isa.VCmpsNgtF32: unordered | atMost, isa.VCmpsNgtF64: unordered | atMost, isa.VCmpsxNgtF32: unordered | atMost,
	isa.VCmpsxNgtF64: unordered | atMost, isa.VCmpxNgtF16: unordered | atMost, isa.VCmpxNgtF32: unordered | atMost,
	isa.VCmpxNgtF64: unordered | atMost,

	isa.VCmpNleF16: unordered | greater, isa.VCmpNleF32: unordered | greater, isa.VCmpNleF64: unordered | greater,
	isa.VCmpsNleF32: unordered | greater, isa.VCmpsNleF64: unordered | greater, isa.VCmpsxNleF32: unordered | greater,
	isa.VCmpsxNleF64: unordered | greater, isa.VCmpxNleF16: unordered | greater, isa.VCmpxNleF32: unordered | greater,
	isa.VCmpxNleF64: unordered | greater,

	isa.VCmpNeqF16: unordered | unequal, isa.VCmpNeqF32: unordered | unequal, isa.VCmpNeqF64: unordered | unequal,
	isa.VCmpsNeqF32: unordered | unequal, isa.VCmpsNeqF64: unordered | unequal, isa.VCmpsxNeqF32: unordered | unequal,
	isa.VCmpsxNeqF64: unordered | unequal, isa.VCmpxNeqF16: unordered | unequal, isa.VCmpxNeqF32: unordered | unequal,
	isa.VCmpxNeqF64: unordered | unequal,

	isa.VCmpNltF16: unordered | atLeast, isa.VCmpNltF32: unordered | atLeast, isa.VCmpNltF64: unordered | atLeast,
	isa.VCmpsNltF32: unordered | atLeast, isa.VCmpsNltF64: unordered | atLeast, isa.VCmpsxNltF32: unordered | atLeast,
	isa.VCmpsxNltF64: unordered | atLeast, isa.VCmpxNltF16: unordered | atLeast, isa.VCmpxNltF32: unordered | atLeast,
	isa.VCmpxNltF64: unordered | atLeast,

	isa.VCmpTruF16: unordered | ordered, isa.VCmpTruF32: unordered | ordered, isa.VCmpTruF64: unordered | ordered,
	isa.VCmpsTruF32: unordered | ordered, isa.VCmpsTruF64: unordered | ordered, isa.VCmpsxTruF32: unordered | ordered,
	isa.VCmpsxTruF64: unordered | ordered, isa.VCmpxTruF16: unordered | ordered, isa.VCmpxTruF32: unordered | ordered,
	isa.VCmpxTruF64: unordered | ordered,

	isa.VCmpClassF16: inClass, isa.VCmpClassF32: inClass, isa.VCmpClassF64: inClass, isa.VCmpxClassF16: inClass,
	isa.VCmpxClassF32: inClass, isa.VCmpxClassF64: inClass,

	isa.SCmpLtF16: less, isa.SCmpLtF32: less,
	isa.SCmpEqF16: equal, isa.SCmpEqF32: equal,
	isa.SCmpLeF16: atMost, isa.SCmpLeF32: atMost,
	isa.SCmpGtF16: greater, isa.SCmpGtF32: greater,
	isa.SCmpLgF16: unequal, isa.SCmpLgF32: unequal,
	isa.SCmpGeF16: atLeast, isa.SCmpGeF32: atLeast,
	isa.SCmpOF16: ordered, isa.SCmpOF32: ordered,
	isa.SCmpUF16: unordered, isa.SCmpUF32: unordered,
	isa.SCmpNgeF16: unordered | less, isa.SCmpNgeF32: unordered | less,
	isa.SCmpNlgF16: unordered | equal, isa.SCmpNlgF32: unordered | equal,
	isa.SCmpNgtF16: unordered | atMost, isa.SCmpNgtF32: unordered | atMost,
	isa.SCmpNleF16: unordered | greater, isa.SCmpNleF32: unordered | greater,
	isa.SCmpNeqF16: unordered | unequal, isa.SCmpNeqF32: unordered | unequal,
	isa.SCmpNltF16: unordered | atLeast, isa.SCmpNltF32: unordered | atLeast,
}
