package lockstep

// A space is a region of global memory, a group's LDS, or a lane's scratch memory.
type space struct {
	Region
	// history has an entry for each byte, if the run must be unique.
	history []history
	// blank says that the bytes start undefined.
	blank bool
	// lanesRace says that only a barrier orders the lanes of a wave. The
	// translator assumes that of global memory in a group of several waves.
	lanesRace bool
}

func (g *Group) newSpace(r Region) *space {
	s := &space{Region: r}
	if g.Unique {
		s.history = make([]history, len(r.Data))
	}
	return s
}

func (g *Group) blankSpace(bytes uint32) *space {
	s := g.newSpace(Region{Data: make([]byte, bytes)})
	s.blank = true
	return s
}

// A place is some bytes of a space. Without a space it is out of range: it reads as zero and drops writes.
type place struct {
	space     *space
	at, bytes int
}

// part returns some of the bytes of a place.
func (p place) part(at, bytes int) place { return place{p.space, p.at + at, bytes} }

func (w *wave) inGlobal(address uint64, bytes int) place {
	for _, s := range w.global {
		if at := address - s.Address; at < uint64(len(s.Data)) && int(at)+bytes <= len(s.Data) {
			return place{s, int(at), bytes}
		}
	}
	if w.err == nil {
		w.err = ErrAstray
	}
	return place{bytes: bytes}
}

// below returns a place in LDS or scratch memory, which ends at limit if not before.
func (w *wave) below(s *space, limit, address uint32, bytes int) place {
	end := min(int(limit), len(s.Data))
	if int(address)+bytes <= end {
		return place{s, int(address), bytes}
	}
	w.openIf(int(address) < end || address+uint32(bytes) < address, "the access is partly out of range")
	return place{bytes: bytes}
}

const noLimit = 1<<32 - 1

func (w *wave) inScratch(lane int, address uint32, bytes int) place {
	if w.scratch[lane] == nil {
		w.scratch[lane] = w.blankSpace(w.Program.Context.ScratchBytes)
	}
	return w.below(w.scratch[lane], noLimit, address, bytes)
}

// A manner is how a write is made. Writes in the same manner commute, unless that is ordered.
type manner uint8

const ordered manner = 0

// several stands for more than one wave or lane.
const several = -1

// A party is the lanes that made some accesses to a byte.
type party struct {
	wave, lane int8
	manner     manner
}

func (p party) with(q party) party {
	if p.wave != q.wave {
		p.wave = several
	}
	if p.lane != q.lane {
		p.lane = several
	}
	if p.manner != q.manner {
		p.manner = ordered
	}
	return p
}

// A record sums up the reads or the writes of a byte: those since the last
// barrier, and those of the last instruction that made any.
type record struct {
	step            uint32
	epoch           uint16
	inEpoch, inStep party
}

type history struct{ reads, writes record }

func (w *wave) note(r *record, p party) {
	next := record{w.step, w.epoch, p, p}
	if r.epoch == w.epoch {
		next.inEpoch = r.inEpoch.with(p)
	}
	if r.step == w.step {
		next.inStep = r.inStep.with(p)
	}
	*r = next
}

// races reports whether an access could come before or after the recorded ones, with different outcomes.
func (w *wave) races(s *space, r *record, p party) bool {
	commutes := func(q party) bool { return p.manner != ordered && p.manner == q.manner }
	apart := r.inEpoch.wave != p.wave || s.lanesRace && r.inEpoch.lane != p.lane
	return r.epoch == w.epoch && apart && !commutes(r.inEpoch) || r.step == w.step && r.inStep.lane != p.lane && !commutes(r.inStep)
}

// touch holds an access to those before it, and records it.
func (w *wave) touch(p place, lane int, reads, writes bool, m manner) {
	if p.space.history == nil {
		return
	}
	who := party{int8(w.index), int8(lane), m}
	for i := range p.bytes {
		h := &p.space.history[p.at+i]
		w.openIf(reads && p.space.blank && h.writes.epoch == 0, "it reads what nothing wrote")
		w.openIf(w.races(p.space, &h.writes, who) || writes && w.races(p.space, &h.reads, who), "it races with another access")
		if writes {
			w.note(&h.writes, who)
		} else {
			w.note(&h.reads, who)
		}
	}
}

// get and set move up to eight bytes.
func (p place) get() (x uint64) {
	for i, b := range p.space.Data[p.at:][:p.bytes] {
		x |= uint64(b) << (8 * i)
	}
	return x
}

func (p place) set(x uint64) {
	for i := range p.bytes {
		p.space.Data[p.at+i] = byte(x >> (8 * i))
	}
}

func (w *wave) load(p place, lane int) uint64 {
	if p.space == nil {
		return 0
	}
	w.touch(p, lane, true, false, ordered)
	return p.get()
}

func (w *wave) store(p place, lane int, x uint64) {
	if p.space != nil {
		w.touch(p, lane, false, true, ordered)
		p.set(x)
	}
}
