package ir

// markLive adds to live the effects, the branch conditions, and all that live
// values use. If same is not nil, a value v with same[v] set uses only that.
// It returns the stack, which it uses for storage.
func (f *Func) markLive(live []bool, same, stack []Value) []Value {
	for b := range f.Blocks {
		live[f.Blocks[b].Cond] = true
	}
	for v := f.Next() - 1; v > None; v-- {
		in := &f.Insts[v]
		switch {
		case !live[v] && !in.Op.Is(Effect):
		case !in.Op.Is(Listed) && (same == nil || same[v] == None):
			live[v], live[in.Args[0]], live[in.Args[1]], live[in.Args[2]], live[in.Args[3]] = true, true, true, true, true
		default:
			// A back edge reaches values that the sweep has passed, which are followed at once.
			live[v] = true
			for stack = append(stack[:0], v); len(stack) > 0; {
				top := stack[len(stack)-1]
				stack = stack[:len(stack)-1]
				uses := f.Args(top)
				if same != nil && same[top] != None {
					uses = same[top:][:1]
				}
				for _, a := range uses {
					if a > v && !live[a] {
						stack = append(stack, a)
					}
					live[a] = true
				}
			}
		}
	}
	live[None] = false
	return stack
}

// Liveness says which values of a function are needed. It keeps its storage between uses.
type Liveness struct {
	live  []bool
	stack []Value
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
	l.stack = f.markLive(l.live, same, l.stack)
}

// Live reports whether v is marked.
func (l *Liveness) Live(v Value) bool { return l.live[v] }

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
