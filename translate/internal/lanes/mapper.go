package lanes

import (
	"math"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Mapper turns guest IR into host IR. It keeps its storage between uses.
type Mapper struct {
	u        *unit.Unit
	from, to *ir.Func
	schedule *ir.Schedule
	layout   Layout
	// direct is the copy that the lanes are mapped in, unless the mapper makes its own.
	direct *ir.Rewriter

	// copies has what each value became: one for a uniform value or within a
	// loop over the lanes, else one for each element.
	copies [][maxUnrolled]ir.Value
	// first and last are the new blocks that each old one starts and ends with.
	first, last []ir.BlockID
	// loop is the new header of the innermost open loop, and oldLoops the old headers of all.
	loop     ir.BlockID
	oldLoops []ir.BlockID
	args     []ir.Value

	runs
}

// IsDirect reports whether each value of a function can be mapped where it stands, by [Mapper.Direct].
func IsDirect(u *unit.Unit, layout Layout) bool { return layout.Sharers == 0 && !u.Partial }

// StartDirect prepares to map the lanes as part of another pass's copy.
func (m *Mapper) StartDirect(u *unit.Unit, r *ir.Rewriter, layout Layout) {
	m.u, m.from, m.to, m.direct, m.layout = u, r.From, r.To, r, layout
}

// Direct returns what v becomes in that copy.
func (m *Mapper) Direct(v ir.Value) ir.Value {
	switch op := m.from.Op(v); {
	case op >= ir.LaneID && op <= ir.Present, op == ir.LaneBit, op == ir.WriteLane, op.Is(ir.CrossLane):
		return m.value(v, ir.Zero)
	}
	return m.direct.Copy(v)
}

// Map builds to from from, which the schedule describes.
func (m *Mapper) Map(u *unit.Unit, from *ir.Func, schedule *ir.Schedule, layout Layout, to *ir.Func) {
	m.u, m.from, m.to, m.schedule, m.layout, m.loop, m.direct = u, from, to, schedule, layout, ir.NoBlock, nil
	to.Reset(len(from.Insts) * int(min(layout.Lanes, maxUnrolled)))
	to.Floats, to.Expand, to.Divergent = from.Floats, from.Expand, true
	m.copies = ir.Cleared(m.copies, len(from.Insts))
	m.first, m.last = ir.Cleared(m.first, len(from.Blocks)), ir.Cleared(m.last, len(from.Blocks))
	if layout.looped() {
		m.planRuns()
	}

	m.oldLoops, m.args = m.oldLoops[:0], m.args[:0]
	m.open(1)
	guard := m.launched()
	for b := range ir.BlockID(len(from.Blocks)) {
		if from.Blocks[b].Kind != ir.Dead && (b == 0 || len(from.Blocks[b].Preds) > 0) {
			m.block(b)
		}
		for m.loop != ir.NoBlock && from.Blocks[m.oldLoops[len(m.oldLoops)-1]].End == b {
			to.Blocks[m.loop].End, m.loop = to.Current(), to.Blocks[m.loop].Outer
			m.oldLoops = m.oldLoops[:len(m.oldLoops)-1]
		}
	}
	m.link(guard)
}

// open starts a new block with room for its predecessors. It jumps to the next unless that is changed.
func (m *Mapper) open(preds int) *ir.Block {
	b := ir.BlockID(len(m.to.Blocks))
	m.to.Blocks = append(m.to.Blocks, ir.Block{
		Kind: ir.Jump, Succs: [2]ir.BlockID{b + 1}, Preds: m.to.NewPreds(preds), Loop: m.loop, Outer: m.loop, Site: m.to.Site,
	})
	m.to.Open(b)
	return &m.to.Blocks[b]
}

func (m *Mapper) block(b ir.BlockID) {
	old := &m.from.Blocks[b]
	block := m.open(max(len(old.Preds), 1))
	m.first[b] = m.to.Current()
	if b == 0 {
		block.Preds = append(block.Preds, 0)
	}
	for _, p := range old.Preds {
		block.Preds = append(block.Preds, m.last[p]) // a back edge's is set later
	}
	if m.from.IsHeader(b) {
		m.loop, m.oldLoops = m.first[b], append(m.oldLoops, b)
		block.Loop, block.End = m.loop, math.MaxInt32
	}

	if m.layout.looped() {
		m.loopedValues(b)
	} else {
		for _, v := range m.schedule.Values(b) {
			m.unrolled(v)
		}
	}
	m.last[b] = m.to.Current()
	end := &m.to.Blocks[m.last[b]]
	end.Kind, end.Succs, end.Site = old.Kind, old.Succs, old.Site
	if old.Kind == ir.Branch {
		end.Cond = m.get(old.Cond, ir.Zero)
	}
}

// link points the branches at the new blocks, completes the loop phis, and adds the exit.
func (m *Mapper) link(guard ir.Value) {
	from, to := m.from, m.to
	exit := ir.BlockID(len(to.Blocks))
	block := m.open(2)
	block.Kind = ir.Exit
	if guard != ir.True {
		block.Preds = append(block.Preds, 0)
		to.Blocks[0].Kind, to.Blocks[0].Cond, to.Blocks[0].Succs[1] = ir.Branch, guard, exit
	}
	for b := range ir.BlockID(len(from.Blocks)) {
		if m.last[b] == 0 {
			continue
		}
		end := &to.Blocks[m.last[b]]
		for i, s := range from.Blocks[b].Targets() {
			end.Succs[i] = m.first[s]
		}
		if end.Kind == ir.Exit {
			end.Kind, end.Succs[0] = ir.Jump, exit
			block.Preds = append(block.Preds, m.last[b])
		}
		if from.IsHeader(b) {
			m.closeLoop(b)
		}
	}
	to.Close()
	m.dropEmptyExit()
}

// dropEmptyExit makes the old exit the exit again if nothing else leads to the new one.
func (m *Mapper) dropEmptyExit() {
	to := m.to
	last := len(to.Blocks) - 1
	if preds := to.Blocks[last].Preds; len(preds) == 1 && int(preds[0]) == last-1 {
		to.Blocks[last-1].Kind, to.Blocks[last-1].Last = ir.Exit, to.Blocks[last].Last
		to.Blocks = to.Blocks[:last]
	}
}

func (m *Mapper) closeLoop(header ir.BlockID) {
	preds := m.from.Blocks[header].Preds
	for i, p := range preds {
		m.to.Blocks[m.first[header]].Preds[i] = m.last[p]
	}
	for _, v := range m.schedule.Values(header) {
		if m.from.Op(v) != ir.Phi {
			return
		}
		if m.layout.looped() && m.from.At(v).Varying {
			continue
		}
		for element := range m.elements(v) {
			for i, a := range m.from.Args(v) {
				arg := m.get(a, m.to.U32(element))
				m.to.Args(m.copies[v][element])[i] = arg
			}
		}
	}
}

// elements is the number of times that v is written out.
func (m *Mapper) elements(v ir.Value) uint32 {
	if m.from.At(v).Varying && !m.layout.looped() {
		return m.layout.Lanes
	}
	return 1
}

// get returns an element of what v became.
func (m *Mapper) get(v, element ir.Value) ir.Value {
	switch {
	case m.direct != nil:
		return m.direct.Get(v)
	case !m.from.At(v).Varying || m.layout.Lanes == 1:
		return m.copies[v][0]
	case m.layout.looped():
		return m.fetch(v, element)
	}
	if k, constant := m.to.Constant(element); constant {
		return m.copies[v][k]
	}
	return m.to.Select(m.to.EqK(element, 0), m.copies[v][0], m.copies[v][1])
}

func (m *Mapper) unrolled(v ir.Value) {
	m.to.Site = m.from.At(v).Site
	if op := m.from.Op(v); op == ir.Ballot || op == ir.Any {
		votes := m.to.ZeroOf(m.from.Type(v))
		for element := range m.layout.Lanes {
			votes = m.vote(v, votes, m.to.U32(element))
		}
		m.copies[v][0] = m.tally(v, votes)
		return
	}
	for element := range m.elements(v) {
		m.copies[v][element] = m.value(v, m.to.U32(element))
	}
}

// value makes one element of v, which is not a vote.
func (m *Mapper) value(v, element ir.Value) ir.Value {
	f, in := m.to, m.from.At(v)
	switch in.Op {
	case ir.Const:
		return f.Const(in.Type, in.Max)
	case ir.Phi:
		return m.phi(v, element)
	case ir.ReadLane:
		return m.readLane(in.Args[0], m.get(in.Args[1], element))
	case ir.Shuffle:
		return m.shuffle(in, element)
	case ir.QuadAny:
		return m.quadOr(m.get(in.Args[0], element))
	case ir.WriteLane:
		here := f.Eq(m.laneID(element), m.get(in.Args[2], element))
		return f.Select(here, m.get(in.Args[1], element), m.get(in.Args[0], element))
	case ir.ScratchLane:
		return f.Add(f.MulK(m.get(in.Args[0], element), m.layout.Lanes), element)
	case ir.WaveSync:
		if m.layout.Subgroup == 0 {
			return ir.None // one invocation sees its own accesses in order
		}
	}
	if local := m.local(v, element); local != ir.None {
		return local
	}
	base := len(m.args)
	for _, a := range m.from.Args(v) {
		arg := m.get(a, element)
		m.args = append(m.args, arg)
	}
	args := m.args[base:]
	m.args = m.args[:base]
	if in.Op.Is(ir.Predicated) && in.Varying {
		args[0] = f.And(args[0], m.busy())
	}
	if in.Op.Is(ir.Listed) {
		return f.MakeListed(in.Op, in.Type, in.Imm, args)
	}
	return f.Make(in.Op, in.Type, in.Imm, args...)
}

func (m *Mapper) phi(v, element ir.Value) ir.Value {
	old, args := m.from.At(v), m.from.Args(v)
	if m.from.IsHeader(old.Block) {
		made := m.to.LoopPhi(m.get(args[0], element), true)
		m.to.At(made).Max, m.to.At(made).Align = old.Max, old.Align
		return made
	}
	m.args = m.args[:0]
	for _, a := range args {
		m.args = append(m.args, m.get(a, element))
	}
	return m.to.Phi(m.args)
}
