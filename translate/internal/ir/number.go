package ir

// Floating values are numbered: making one again gives the first. A value is
// listed with its latest operand, which has few users and is likely in the
// cache. Leaves, and the users for which a list has no room, are in a hash table.

// maxListed is the longest that a list of users gets.
const maxListed = 6

// unlisted is the owner of a value that is not numbered.
const unlisted Value = -1

type numbering struct {
	// table is open addressing over hashed.
	table, hashed []Value
}

func (n *numbering) reset(hint int) {
	size := 128
	for size < hint/4 {
		size *= 2
	}
	n.table, n.hashed = Cleared(n.table, size), n.hashed[:0]
}

func (in *Inst) sameAs(other *Inst) bool {
	return in.Args[0] == other.Args[0] && in.Args[1] == other.Args[1] && in.Op == other.Op &&
		in.Args[2] == other.Args[2] && in.Args[3] == other.Args[3] && in.Type == other.Type && in.Imm == other.Imm
}

// find returns the value that in describes. If there is none, it returns the
// operand to list it with, or None if it belongs in the table.
func (f *Func) find(in *Inst) (found, owner Value) {
	if isPlainArithmetic(in.Op, in.Type) {
		return None, unlisted
	}
	if owner = max(in.Args[0], in.Args[1], in.Args[2], in.Args[3]); owner != None {
		listed := 0
		for v := f.Insts[owner].user; v != None; v = f.Insts[v].nextUser {
			if in.sameAs(&f.Insts[v]) {
				return v, None
			}
			listed++
		}
		if listed < maxListed {
			return None, owner
		}
	}
	return *f.slot(in), None
}

// enter records a new value where find said.
func (f *Func) enter(v, owner Value) {
	switch owner {
	case unlisted:
	case None:
		f.fill(f.slot(&f.Insts[v]), v)
	default:
		f.Insts[v].nextUser, f.Insts[owner].user = f.Insts[owner].user, v
	}
}

// fill puts a value in its empty entry of the table.
func (f *Func) fill(slot *Value, v Value) {
	*slot = v
	if f.hashed = append(f.hashed, v); 2*len(f.hashed) > len(f.table) {
		f.table = Cleared(f.table, 4*len(f.table))
		for _, w := range f.hashed {
			*f.slot(&f.Insts[w]) = w
		}
	}
}

func spread(h uint64) uint32 { return uint32((h ^ h>>31) * 0x9e3779b97f4a7c15 >> 40) }

// slot returns the table entry that holds in, or the empty one where it belongs.
func (f *Func) slot(in *Inst) *Value {
	if in.Op == Const {
		return f.constantSlot(in.Type, in.Max)
	}
	h := (uint64(in.Op) | uint64(in.Type)<<8 | uint64(in.Imm)<<16 ^ uint64(in.Args[0])<<40) * 0xff51afd7ed558ccd
	mask := uint32(len(f.table) - 1)
	for i := spread(h^uint64(in.Args[1])^uint64(in.Args[2])<<21^uint64(in.Args[3])<<42) & mask; ; i = (i + 1) & mask {
		if slot := &f.table[i]; *slot == None || in.sameAs(&f.Insts[*slot]) {
			return slot
		}
	}
}

func (f *Func) constantSlot(t Type, value uint64) *Value {
	mask := uint32(len(f.table) - 1)
	for i := spread(value*0xc4ceb9fe1a85ec53+uint64(t)) & mask; ; i = (i + 1) & mask {
		slot := &f.table[i]
		if old := &f.Insts[*slot]; *slot == None || old.Max == value && old.Op == Const && old.Type == t {
			return slot
		}
	}
}
