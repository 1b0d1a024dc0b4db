package ir

import "fmt"

var typeNames = [NumTypes]string{"void", "bool", "i32", "i64", "f16", "f32", "f64", "vec2", "vec3", "vec4"}

func (t Type) String() string { return typeNames[t] }

// String prints the live values as scheduled, numbered in that order.
func (f *Func) String() string {
	var s Schedule
	s.Build(f)
	names := make([]int, len(f.Insts))
	n := 0
	for b := range f.Blocks {
		for _, v := range s.Values(BlockID(b)) {
			if in := &f.Insts[v]; in.Op != Const && in.Op != Undef && in.Type != Void {
				n++
				names[v] = n
			}
		}
	}
	var out []byte
	for b := range BlockID(len(f.Blocks)) {
		if f.Blocks[b].Kind != Dead {
			out = f.printBlock(out, b, s.Values(b), names)
		}
	}
	return string(out)
}

func (f *Func) printBlock(out []byte, b BlockID, values []Value, names []int) []byte {
	block := &f.Blocks[b]
	out = fmt.Appendf(out, "b%d:", b)
	if len(block.Preds) > 0 {
		out = append(out, " from"...)
	}
	for _, p := range block.Preds {
		out = fmt.Appendf(out, " b%d", p)
	}
	if f.IsHeader(b) {
		out = fmt.Appendf(out, ", loop to b%d", block.End)
	}
	out = append(out, '\n')
	for _, v := range values {
		in := &f.Insts[v]
		if in.Op == Const || in.Op == Undef {
			continue
		}
		out = append(out, '\t')
		if in.Type != Void {
			out = fmt.Appendf(f.printName(out, v, names), " %s = ", in.Type)
		}
		out = f.printOperation(out, v, names)
		out = fmt.Appendf(out, " @%x\n", in.Site)
	}
	switch block.Kind {
	case Jump:
		return fmt.Appendf(out, "\tjump b%d\n", block.Succs[0])
	case Branch:
		out = f.printName(append(out, "\tif "...), block.Cond, names)
		return fmt.Appendf(out, " b%d else b%d\n", block.Succs[0], block.Succs[1])
	}
	return append(out, "\texit\n"...)
}

// printOperation prints what defines v. It leaves out the named operands that are zero, of which an image access has many.
func (f *Func) printOperation(out []byte, v Value, names []int) []byte {
	in := f.At(v)
	out = append(out, in.Op.String()...)
	if immediate := f.describeImmediate(in); immediate != "" {
		out = fmt.Appendf(out, "[%s]", immediate)
	}
	labels := ops[in.Op].signature.names
	for i, a := range f.Args(v) {
		switch {
		case i >= len(labels) || labels[i] == "":
			out = f.printName(append(out, ' '), a, names)
		case a != Zero:
			out = f.printName(fmt.Appendf(out, " %s=", labels[i]), a, names)
		}
	}
	return out
}

// printName calls a uniform value s and a varying one v, as the guest does its registers.
func (f *Func) printName(out []byte, v Value, names []int) []byte {
	switch in := &f.Insts[v]; {
	case v == None:
		return append(out, '-')
	case in.Op == Undef:
		return append(out, "undef"...)
	case in.Op == Const && in.Type == Bool:
		return fmt.Append(out, v == True)
	case in.Op == Const && in.Max < 10:
		return fmt.Append(out, in.Max)
	case in.Op == Const:
		return fmt.Appendf(out, "%#x", in.Max)
	case in.Varying:
		return fmt.Appendf(out, "v%d", names[v])
	}
	return fmt.Appendf(out, "s%d", names[v])
}
