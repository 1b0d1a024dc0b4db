package cabi_test

import (
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/wavelift/wavelift/internal/cabi"
	"github.com/wavelift/wavelift/internal/cabi/plainc"
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// extent is a wavelift_extent.
type extent struct {
	Address, Bytes uint64
	Read, Written  bool
}

// drawCalls is wavelift_draw.h, as far as it works on a trace.
type drawCalls struct {
	plainc.Library
	evaluate       func(r, sources cabi.Address, load, user uintptr, values []uint32)
	fits           func(r cabi.Address, values []uint32) bool
	bindingFits    func(r, b cabi.Address, d *plainc.Descriptor) bool
	key            func(r cabi.Address, values, key []uint32)
	fillParameters func(r, sources cabi.Address, values, words []uint32) cabi.Address
	listRanges     func(r cabi.Address, values []uint32, extents []extent)
	bufferExtent   func(r, b cabi.Address, values []uint32) extent

	load uintptr
}

func bindDrawCalls(l plainc.Library) *drawCalls {
	c := &drawCalls{Library: l}
	l.Bind(&c.evaluate, "wavelift_evaluate")
	l.Bind(&c.fits, "wavelift_fits")
	l.Bind(&c.bindingFits, "wavelift_binding_fits")
	l.Bind(&c.key, "wavelift_key")
	l.Bind(&c.fillParameters, "wavelift_fill_parameters")
	l.Bind(&c.listRanges, "wavelift_list_ranges")
	l.Bind(&c.bufferExtent, "wavelift_buffer_extent")
	c.load = purego.NewCallback(func(user uintptr, address uint64) uint32 { return wordAt(uint64(user), address) })
	return c
}

// wordAt is guest memory. It is empty under seed 0.
func wordAt(seed, address uint64) uint32 {
	if seed == 0 {
		return 0
	}
	return edgy(rand.New(rand.NewPCG(seed, address)))
}

// edgy gives a word that is often small, sparse or at the end of a range.
func edgy(random *rand.Rand) uint32 {
	word := random.Uint32()
	return []uint32{word, word, word, word % 40, word & random.Uint32() & random.Uint32() &^ 15, 0, 1<<31 - word%2, -(word % 3)}[random.IntN(8)]
}

type sources map[reflection.Source][]uint32

func randomSources(random *rand.Rand, words func() int) sources {
	all := sources{}
	for _, source := range cabi.Values[reflection.Source]()[1:] {
		for range words() {
			all[source] = append(all[source], edgy(random))
		}
	}
	return all
}

func (s sources) word(p reflection.Parameter) uint32 {
	if p.Source == reflection.TraceValue || int(p.Index) >= len(s[p.Source]) {
		return 0
	}
	return s[p.Source][p.Index]
}

// write lays out a wavelift_sources.
func (s sources) write(w *cabi.Writer) cabi.Address {
	members := []uintptr{0}
	for _, source := range cabi.Values[reflection.Source]()[1:] {
		if source != reflection.TraceValue {
			members = append(members, uintptr(w.Words(s[source])), uintptr(len(s[source])))
		}
	}
	members[0] = 8 * uintptr(len(members))
	at, _ := cabi.WriteList(w, members, func(member *uintptr) uintptr { return *member })
	return at
}

// parameters gives the block up to the first word that cannot be filled.
func (s sources) parameters(r *reflection.Reflection, values []uint32) (words []uint32) {
	for _, p := range r.Parameters.Words {
		from, word := s[p.Source], s.word(p)
		if p.Source == reflection.TraceValue {
			from, word = values, values[p.Index]
		}
		if int(p.Index) >= len(from) && (p.Source != reflection.KernelArgument || from == nil) || word%max(p.Align, 1) != 0 {
			break
		}
		words = append(words, word)
	}
	return words
}

func junk(n int) []uint32 { return slices.Repeat([]uint32{0xdeadbeef}, n+1) }

// same compares what C wrote with what it should have, and checks that it stopped there.
func same(t *testing.T, what string, got, want []uint32) {
	t.Helper()
	if !slices.Equal(got, slices.Concat(want, junk(0))) {
		t.Fatalf("%s: C gives %x, and Go %x", what, got, want)
	}
}

// compare runs one draw in both languages, and gives Go's values and whether they fit.
func (c *drawCalls) compare(t *testing.T, r *reflection.Reflection, s sources, seed uint64) (values []uint32, fits bool) {
	t.Helper()
	c.Writer = cabi.NewWriter()
	defer runtime.KeepAlive(c.Writer)
	arch, err := isa.ParseArch(r.Arch)
	if err != nil {
		t.Fatal(err)
	}
	whole, bindings := c.Reflection(r)
	values, given := r.Evaluate(s.word, func(address uint64) uint32 { return wordAt(seed, address) }), s.write(c.Writer)
	got := junk(len(values))
	c.evaluate(whole, given, c.load, uintptr(seed), got)
	same(t, "the trace", got, values)

	if fits = !new(reflection.Snapshot).Observe(arch, r, values); c.fits(whole, got) != fits {
		t.Fatalf("C does not say that fitting is %v", fits)
	}
	key := junk(len(r.Key))
	c.key(whole, got, key)
	same(t, "the key", key, r.AppendKey(nil, arch, values))

	block, want := junk(len(r.Parameters.Words)), s.parameters(r, values)
	if bad := c.fillParameters(whole, given, got, block); len(want) == len(r.Parameters.Words) && bad == 0 {
		same(t, "the parameters", block, want)
	} else if len(want) == len(r.Parameters.Words) || bad == 0 || bad.ReflectionParameter() != r.Parameters.Words[len(want)] {
		t.Fatalf("C stops at %+v, and Go after %d of %+v", bad.ReflectionParameter(), len(want), r.Parameters.Words)
	}

	extents := make([]extent, len(r.Ranges)+1)
	c.listRanges(whole, got, extents)
	for i := range r.Ranges {
		if address, bytes := r.Ranges[i].Extent(values); extents[i] != (extent{address, uint64(bytes), r.Ranges[i].Read, r.Ranges[i].Written}) {
			t.Fatalf("range %d: C gives %+v, and Go %#x and %d", i, extents[i], address, bytes)
		}
	}
	for i, b := range r.Bindings {
		var want extent
		switch b.Kind {
		case reflection.OffsetBuffer, reflection.UniformBuffer:
			want = extents[b.Range]
		case reflection.StorageBuffer:
			want.Address, want.Bytes = reflection.BufferRange(arch, b.Descriptor(values))
			want.Read, want.Written = true, b.Written
		}
		if got := c.bufferExtent(whole, bindings[i], got); got != want {
			t.Fatalf("binding %d: C gives %+v, and Go %+v", i, got, want)
		}
	}
	return values, fits
}

func shaders(tb testing.TB, targets ...string) (all []*program.Program) {
	for _, target := range targets {
		names, err := filepath.Glob(testenv.Testdata("shaders", "store", target, "*.bin"))
		if err != nil || len(names) == 0 {
			tb.Fatalf("no shaders for %s: %v", target, err)
		}
		for _, name := range names {
			e, err := load.One(load.File(name, load.Options{}), "", "")
			if err != nil {
				tb.Fatal(err)
			}
			all = append(all, e.Program)
		}
	}
	return all
}

func TestDrawsInC(t *testing.T) {
	l := plainc.Build(t)
	c := bindDrawCalls(l)
	t.Run("corpus", c.corpus)
	t.Run("random", c.random)
	t.Run("descriptors", c.descriptors)
	t.Run("table", func(t *testing.T) { table(t, l) })
	t.Run("marks", func(t *testing.T) { marks(t, l) })
}

// corpus draws each shader with junk, translates it again for that junk, and draws once more.
func (c *drawCalls) corpus(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	modes := []translate.Options{{ListRanges: true}, {BindBuffers: true}, {Buffers: reflection.Storage}, {Buffers: reflection.Uniform}}
	for i, p := range shaders(t, "gfx700", "gfx900", "gfx1030") {
		o, s, seed := modes[i%len(modes)], randomSources(random, func() int { return 64 }), random.Uint64()
		for range 2 {
			result, err := translate.Translate(p, o)
			if err != nil {
				break
			}
			r := &result.Reflection
			if err := cabi.CheckNames(r); err != nil {
				t.Errorf("%s: %v", p.Name, err)
			}
			c.compare(t, r, s, 0)
			values, fits := c.compare(t, r, s, seed)
			if outcomes[fits]++; fits {
				break
			}
			o.Snapshot.Observe(p.Context.Arch, r, values)
		}
	}
	if outcomes[true] < 50 || outcomes[false] < 20 {
		t.Errorf("only %d draws fit, and %d did not", outcomes[true], outcomes[false])
	}
}

func pick[T any](random *rand.Rand) T {
	values := cabi.Values[T]()
	return values[1+random.IntN(len(values)-1)]
}

// randomReflection has every kind of step, source, binding and key that there is.
func randomReflection(random *rand.Rand) *reflection.Reflection {
	const steps, each = 40, 3
	r := &reflection.Reflection{Arch: pick[isa.Arch](random).String(), Trace: []reflection.Step{{Op: reflection.StepConstant, Value: edgy(random)}}}
	step := func() uint32 { return random.Uint32N(uint32(len(r.Trace))) }
	for range steps {
		s := reflection.Step{Op: pick[reflection.StepOp](random), A: step(), B: step(), C: step(), Value: edgy(random)}
		if random.IntN(3) == 0 {
			s.Op = []reflection.StepOp{reflection.StepLoad, reflection.StepParameter}[random.IntN(2)]
		}
		if s.Op == reflection.StepParameter {
			s.Source, s.Value = pick[reflection.Source](random), s.Value%5
		}
		r.Trace = append(r.Trace, s)
	}
	for range each {
		b := reflection.Binding{Kind: pick[reflection.BindingKind](random), Range: random.Uint32N(each), Written: random.IntN(2) == 0}
		for range map[reflection.BindingKind]int{reflection.SampledImage: 8, reflection.StorageImage: 8, reflection.Sampler: 4, reflection.StorageBuffer: 4}[b.Kind] {
			b.Words = append(b.Words, step())
		}
		span := cabi.Random[reflection.Range](random)
		span.Low, span.High, span.Bytes, span.Words = step(), step(), step(), nil
		r.Bindings, r.Ranges = append(r.Bindings, b), append(r.Ranges, span)
		r.Parameters.Words = append(r.Parameters.Words, reflection.Parameter{
			Source: pick[reflection.Source](random), Index: random.Uint32N(4), Align: []uint32{0, 0, 0, 1, 4}[random.IntN(5)],
		})
	}
	// The key's words name an image and a sampler.
	image, sampler := cabi.Random[reflection.Binding](random), reflection.Binding{Kind: reflection.Sampler, Words: []uint32{step(), step(), step(), step()}}
	image.Kind, image.Words = reflection.SampledImage, []uint32{step(), step(), step(), step(), step(), step()}
	image.Expects = reflection.Expectation{Format: random.Uint32N(2), PartialCube: random.IntN(2) == 0}
	image.Lacks = []reflection.Format{reflection.Format(texel.Known("R8_SRGB").Vulkan)}
	if random.IntN(2) == 0 {
		arch, _ := isa.ParseArch(r.Arch)
		words := make([]uint32, guest.ImageWords)
		guest.Of(arch).PutImageFormat(words, texel.Known("R8_UNORM").Guest())
		r.Trace = append(r.Trace, reflection.Step{Op: reflection.StepConstant, Value: words[1]})
		image.Words[1] = uint32(len(r.Trace) - 1)
	}
	r.Bindings = append(r.Bindings, image, sampler)
	for range random.IntN(each) {
		k := reflection.KeyWord{Kind: pick[reflection.KeyKind](random), Step: step(), Mask: edgy(random), Binding: each, Value: random.Uint32N(2)}
		if k.Kind == reflection.KeySampler {
			k.Binding++
		} else if random.IntN(2) == 0 {
			k.Sampler = k.Binding + 2
		}
		r.Key = append(r.Key, k)
	}
	return r
}

func (c *drawCalls) random(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 4000 {
		c.compare(t, randomReflection(random), randomSources(random, func() int { return min(random.IntN(16), 4) }), random.Uint64())
	}
}

// descriptors expects of each binding what one descriptor says, or a part of that, and offers it that one with a few bits changed.
func (c *drawCalls) descriptors(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(5, 6)), map[reflection.BindingKind]map[bool]int{}
	formats := slices.Collect(texel.Counterparts())
	for range 30_000 {
		var d plainc.Descriptor
		for i := range d {
			d[i] = edgy(random)
		}
		arch, b, words := pick[isa.Arch](random), cabi.Random[reflection.Binding](random), d[:4]
		b.Kind = []reflection.BindingKind{reflection.Sampler, reflection.StorageBuffer, reflection.SampledImage, reflection.StorageImage}[random.IntN(4)]
		switch b.Kind {
		case reflection.Sampler:
			b.Expects = b.Expectation(arch, words)
		case reflection.StorageBuffer:
			b.Expects = reflection.DescribeBuffer(arch, words)
		default:
			chip, format := guest.Of(arch), formats[random.IntN(len(formats))]
			if words, b.Lacks = d[:], nil; random.IntN(2) == 0 {
				words[1] = 0
				chip.PutImageFormat(words, format.Guest())
				b.Lacks = []reflection.Format{1, reflection.Format(format.Vulkan + random.Uint32N(2))}
			}
			if b.Expects = b.Expectation(arch, words); random.IntN(4) == 0 {
				b.Expects.Number = ""
			} else if random.IntN(4) == 0 {
				b.Expects.Dim = ""
			}
		}
		clear(d[len(words):])
		for range random.IntN(8) {
			words[random.IntN(len(words))] ^= 1 << random.IntN(32)
		}
		w := cabi.NewWriter()
		want := b.Fits(arch, words)
		if got := c.bindingFits(w.ReflectionReflection(&reflection.Reflection{Arch: arch.String()}), w.ReflectionBinding(&b), &d); got != want {
			t.Fatalf("%v: C says %v of %08x in %+v", arch, got, words, b)
		}
		runtime.KeepAlive(w)
		if outcomes[b.Kind] == nil {
			outcomes[b.Kind] = map[bool]int{}
		}
		outcomes[b.Kind][want]++
	}
	for kind, counts := range outcomes {
		if min(counts[true], counts[false]) < 50 {
			t.Errorf("%s: the cases are one-sided: %v", kind, counts)
		}
	}
}
