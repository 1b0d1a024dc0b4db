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
