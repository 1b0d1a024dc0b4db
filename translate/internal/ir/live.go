package ir

// Liveness says which values of a function are needed. It keeps its storage between uses.
type Liveness struct {
	live  []bool
	stack []Value
	// ops marks the operations of the values that Mark has marked.
	ops [256]bool
}

// markLive adds the effects, the branch conditions, and all that live values use.
func (l *Liveness) markLive(f *Func, same []Value) {
	all := f.Insts
	live := l.live[:len(all)]
	for b := range f.Blocks {
		live[f.Blocks[b].Cond] = true
	}
	for _, v := range f.Pinned {
		live[v] = live[v] || all[v].Op.Is(Effect)
	}
	l.ops = [256]bool{}
	for v := len(all) - 1; v > 0; v-- {
		if !live[v] {
			continue
		}
		in := &all[v]
		if l.ops[in.Op] = true; in.Op.Is(Listed) || v < len(same) && same[v] != None {
			l.follow(f, Value(v), same)
			continue
		}
		if live[in.Args[0]], live[in.Args[1]] = true, true; in.Args[2] != None {
			live[in.Args[2]], live[in.Args[3]] = true, true
		}
	}
	live[None] = false
}

// follow marks what v uses. A back edge reaches values that the sweep has passed, which are followed at once.
func (l *Liveness) follow(f *Func, v Value, same []Value) {
	live, stack := l.live, l.stack[:0]
	for top := v; ; top, stack = stack[len(stack)-1], stack[:len(stack)-1] {
		uses := f.Args(top)
		if l.ops[f.Op(top)] = true; same != nil && same[top] != None {
			uses = same[top:][:1]
		}
		for _, a := range uses {
			if a > v && !live[a] {
				stack = append(stack, a)
			}
			live[a] = true
		}
		if len(stack) == 0 {
			break
		}
	}
	if cap(stack) != cap(l.stack) {
		l.stack = stack
	}
}

// Find marks the effects, the branch conditions, each loop's EXEC, and all that those use.
func (l *Liveness) Find(f *Func) {
	l.live = Cleared(l.live, len(f.Insts))
	l.Mark(f, nil)
}

// Mark is Find, but adds to the marks that there are. If same is not nil, a value v with same[v] set uses only that.
func (l *Liveness) Mark(f *Func, same []Value) {
	for b := range f.Blocks {
		l.live[f.Blocks[b].Exec] = true
	}
	l.markLive(f, same)
}

// Keep marks v alone.
func (l *Liveness) Keep(v Value) { l.live[v] = true }

// Live reports whether v is marked.
func (l *Liveness) Live(v Value) bool { return l.live[v] }

// HasAny reports whether Mark has found a live value of any of the operations.
func (l *Liveness) HasAny(ops ...Op) bool {
	for _, op := range ops {
		if l.ops[op] {
			return true
		}
	}
	return false
}

// MarkUsed returns, in the storage of used, whether a live value has each value as an operand.
func (l *Liveness) MarkUsed(f *Func, used []bool) []bool {
	used = Cleared(used, len(f.Insts))
	for v := False; v < f.Next(); v++ {
		if l.live[v] {
			for _, a := range f.Args(v) {
				used[a] = true
			}
		}
	}
	return used
}
