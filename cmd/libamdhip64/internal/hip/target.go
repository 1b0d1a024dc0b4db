package hip

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// traits is what decides how fast an instruction set's code runs here.
type traits struct {
	// wave is the size that HIP compiles for.
	wave isa.Wave
	// matrix says that libraries would use matrix instructions, which are slow without hardware for them.
	matrix bool
}

var traitsOf = sync.OnceValue(func() map[isa.Arch]traits {
	all := map[isa.Arch]traits{}
	for _, arch := range isa.Archs() {
		t, narrow := traits{wave: isa.Wave64}, program.DefaultContext(arch, program.StageCompute)
		if narrow.Wave = isa.Wave32; narrow.Validate() == nil {
			t.wave = isa.Wave32
		}
		for op := range arch.Ops() {
			t.matrix = t.matrix || op.Family() == isa.FamilyMatrix
		}
		all[arch] = t
	}
	return all
})

// archOf gives a target's instruction set, or zero if that is not translated.
func archOf(target string) isa.Arch {
	arch, _ := isa.ParseArch(target)
	return arch
}

func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// bySpeed orders targets for a subgroup size, the fastest first. A wave that fits a subgroup needs no splitting, and
// leaves no invocation idle. Newer code has fewer instructions, and code without XNACK need not be safe to repeat.
func bySpeed(subgroup uint32) func(a, b string) int {
	fitting := isa.Wave32
	if subgroup >= uint32(isa.Wave64) {
		fitting = isa.Wave64
	}
	return func(a, b string) int {
		x, y := archOf(a), archOf(b)
		s, t := traitsOf()[x], traitsOf()[y]
		return cmp.Or(
			prefer(s.wave == fitting, t.wave == fitting), prefer(!s.matrix, !t.matrix), y.Generation()-x.Generation(), cmp.Compare(y, x),
			prefer(!strings.Contains(a, "xnack+"), !strings.Contains(b, "xnack+")), prefer(!strings.Contains(a, "generic"), !strings.Contains(b, "generic")),
			strings.Compare(a, b))
	}
}

func translatable(targets []string) []string {
	return slices.DeleteFunc(slices.Clone(targets), func(t string) bool { return archOf(t) == 0 })
}

// choose gives the processor to present, given the targets of each fat binary: the fastest of those that the most have.
func choose(binaries [][]string, subgroup uint32) string {
	having, targets := map[isa.Arch]int{}, map[string]bool{}
	for _, binary := range binaries {
		archs := map[isa.Arch]bool{}
		for _, t := range translatable(binary) {
			archs[archOf(t)], targets[t] = true, true
		}
		for arch := range archs {
			having[arch]++
		}
	}
	if len(targets) == 0 {
		for _, arch := range isa.Archs() {
			targets[arch.String()] = true
		}
	}
	best := slices.MinFunc(slices.Collect(maps.Keys(targets)), func(a, b string) int {
		return cmp.Or(having[archOf(b)]-having[archOf(a)], bySpeed(subgroup)(a, b))
	})
	if strings.Contains(best, "generic") {
		return archOf(best).String()
	}
	return best
}

func (r *Runtime) chooseTarget() string {
	if r.settings.target != "" {
		return r.settings.target
	}
	var binaries [][]string
	for _, m := range r.fatBinaries() {
		// One that cannot be read is reported when it is used.
		targets, _ := m.targets()
		binaries = append(binaries, targets)
	}
	return choose(binaries, r.runner.Info().Device.SubgroupSize)
}

// pick gives the one of an image's targets that is nearest to the presented processor. Only
// a processor that the user has chosen rules out the code for other instruction sets.
func (r *Runtime) pick(targets []string) (string, error) {
	presented, usable := r.target(), translatable(targets)
	if len(usable) == 0 {
		return "", explain(ErrNoBinaryForGpu, "the program has code for %v, none of which is translated", targets)
	}
	processor := func(target string) string { return strings.Split(target, ":")[0] }
	arch, faster := archOf(presented), bySpeed(r.runner.Info().Device.SubgroupSize)
	best := slices.MinFunc(usable, func(a, b string) int {
		return cmp.Or(
			prefer(a == presented, b == presented), prefer(processor(a) == processor(presented), processor(b) == processor(presented)),
			prefer(archOf(a) == arch, archOf(b) == arch),
			prefer(traitsOf()[archOf(a)].wave == traitsOf()[arch].wave, traitsOf()[archOf(b)].wave == traitsOf()[arch].wave), faster(a, b))
	})
	if r.settings.target != "" && archOf(best) != arch {
		return "", explain(ErrNoBinaryForGpu, "%sARCH is %s, but the program has code for %v", prefix, presented, targets)
	}
	return best, nil
}
