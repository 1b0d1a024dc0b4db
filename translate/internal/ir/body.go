package ir

// Body is the code of a routine: one block of host IR.
type Body struct {
	Func      Func
	Schedule  Schedule
	Arguments []Value
	// Result is None if the routine gives nothing. Type is how its bits are returned.
	Result Value
	Type   Type

	// Again, unless it is None, makes the block a loop and says whether there is another iteration.
	Again Value
	// Carried pairs each Carried value with what it is in the next iteration.
	Carried [][2]Value

	// Exact, unless it is None, says whether Result is right. Where it is not, the result is that of Fallback on the same arguments.
	Exact    Value
	Fallback Routine
}

// NewBody starts a body, whose block is open.
func NewBody() *Body {
	body := new(Body)
	body.Func.Reset(128)
	body.Func.Blocks = append(body.Func.Blocks, Block{Kind: Exit, Loop: NoBlock, Outer: NoBlock})
	body.Func.Open(0)
	return body
}

// Argument declares the next argument.
func (body *Body) Argument(t Type) Value {
	v := body.Func.Make(Argument, t, uint32(len(body.Arguments)))
	body.Arguments = append(body.Arguments, v)
	return v
}

// Count makes the routine a loop, and returns a number that goes from zero up to, but not to, end.
func (body *Body) Count(step int64, end Value) Value {
	f := &body.Func
	n := f.Make(Carried, I32, uint32(len(body.Carried)))
	next := f.AddK(n, step)
	body.Carried, body.Again = append(body.Carried, [2]Value{n, next}), f.ULt(next, end)
	return n
}

// Finish closes the block and schedules it. The body must not change afterwards.
func (body *Body) Finish(result Type) {
	f := &body.Func
	if body.Type = result; result == Void {
		body.Result = None
	}
	var kept []Value
	for _, v := range [...]Value{body.Result, body.Again, body.Exact} {
		if v != None {
			kept = append(kept, v)
		}
	}
	for _, pair := range body.Carried {
		kept = append(kept, pair[1])
	}
	f.MakeListed(Outcome, Void, 0, kept)
	f.Close()
	body.Schedule.Build(f)
}
