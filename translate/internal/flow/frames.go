package flow

import "github.com/wavelift/wavelift/isa"

// copyBudget is how many instructions calls may copy. Past it, and where a
// function calls itself, callers share one copy, which picks its way back by
// the return address.
const copyBudget = 40_000

// maxAncestors is how far up a chain of calls anything is looked for.
const maxAncestors = 64

// A frame is one copy of a function. Frame 0 is the program's own code.
// Which copy a wave runs never matters to its result, only to what is known there.
type frame struct {
	start         uint32
	parent, depth int32
	// link is the SGPR in which the first caller left the return address.
	link    isa.Reg
	returns []destination
	// exits lists the jumps that are offered every one of the returns.
	exits []*site
	// guesses says that it, or a callee, has a call whose target must be guessed. Such a call may lead
	// back to the function, so each further copy would bring copies of all the others: it gets none.
	guesses bool
}

type location struct {
	frame  int32
	offset uint32
}

// A destination is where a wave goes if its pointer stands for an offset.
type destination struct {
	offset uint32
	to     location
}

type frameSet struct {
	frames []frame
	// latest has the last frame of each function.
	latest map[uint32]int32
	// backTo has where each return address of a frame leads.
	backTo map[location]location
	// shares says that some frame has several callers, so that what they know is mingled.
	shares bool
}

func (g *Graph) startFrames() {
	g.frameSet = frameSet{frames: []frame{{start: g.u.Program.Entry, parent: -1}}, latest: map[uint32]int32{}, backTo: map[location]location{}}
}

// call returns the entry of the copy of a function that a call goes to.
func (g *Graph) call(s *site, start uint32) location {
	callee := g.frameToShare(s.frame, start)
	back := destination{s.step.next(), location{s.frame, s.step.onward}}
	// The return address could not tell two copies of one call apart.
	if _, ambiguous := g.backTo[location{callee, back.offset}]; callee == 0 || ambiguous {
		callee = int32(len(g.frames))
		g.frames = append(g.frames, frame{start: start, parent: s.frame, depth: g.frames[s.frame].depth + 1, link: s.link})
		g.latest[start] = callee
	} else {
		g.shares = true
	}
	g.backTo[location{callee, back.offset}] = back.to
	g.frames[callee].returns = append(g.frames[callee].returns, back)
	for _, exit := range g.frames[callee].exits {
		g.offer(exit, back)
	}
	return location{callee, start}
}

// frameToShare returns the copy of a function that a call is to use, or 0 if it gets a new one.
func (g *Graph) frameToShare(caller int32, start uint32) int32 {
	latest := g.latest[start]
	if latest == 0 {
		return 0
	}
	f := caller
	for n := 0; f > 0 && n < maxAncestors; f, n = g.frames[f].parent, n+1 {
		if g.frames[f].start == start {
			return f
		}
	}
	if f > 0 || g.frames[latest].guesses || g.copies > len(g.steps)+copyBudget {
		return latest
	}
	return 0
}

// returnTo returns where a return address leads from a frame: to its caller, or past that to an earlier one.
func (g *Graph) returnTo(from int32, offset uint32) (location, bool) {
	for f, n := from, 0; f > 0 && n < maxAncestors; f, n = g.frames[f].parent, n+1 {
		if to, found := g.backTo[location{f, offset}]; found || g.shares {
			return to, found
		}
	}
	return location{}, false
}
