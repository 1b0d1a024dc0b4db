package isa_test

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
)

func glob(tb testing.TB, elem ...string) []string {
	tb.Helper()
	paths, err := filepath.Glob(testenv.Testdata(elem...))
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no files match %v: %v", elem, err)
	}
	return paths
}

func readFile(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// corpus returns the code of every kernel and shader in testdata, one piece for each file.
func corpus(tb testing.TB) map[target][][]byte {
	tb.Helper()
	pieces := map[target][][]byte{}
	add := func(processor string, wave isa.Wave, code []byte) {
		arch, err := isa.ParseArch(processor)
		if e, ok := errors.AsType[*isa.ArchError](err); ok && e.Unsupported {
			return
		} else if err != nil {
			tb.Fatal(err)
		}
		if arch.Generation() < 10 {
			wave = isa.Wave64
		}
		pieces[target{arch, wave}] = append(pieces[target{arch, wave}], code)
	}
	for _, path := range glob(tb, "kernels", "*", "*.hsaco") {
		object, err := elf.NewFile(bytes.NewReader(readFile(tb, path)))
		if err != nil {
			tb.Fatal(err)
		}
		code, err := object.Section(".text").Data()
		if err != nil {
			tb.Fatal(err)
		}
		name, wave := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".hsaco"), "O0"), isa.Wave32
		if processor, ok := strings.CutSuffix(name, "w64"); ok {
			name, wave = processor, isa.Wave64
		}
		add(name, wave, code)
	}
	for _, path := range glob(tb, "shaders", "store", "*", "*.bin") {
		var context struct {
			Arch   string
			Wave   isa.Wave
			Origin struct {
				CodeBytes int `json:"code_bytes"`
			}
		}
		if err := json.Unmarshal(readFile(tb, strings.TrimSuffix(path, ".bin")+".json"), &context); err != nil {
			tb.Fatal(err)
		}
		add(context.Arch, context.Wave, readFile(tb, path)[:context.Origin.CodeBytes])
	}
	return pieces
}

// distinct decodes pieces of code, and returns each instruction that occurs once.
func (tg target) distinct(tb testing.TB, pieces [][]byte) (samples []sample, total int) {
	tb.Helper()
	seen := map[string]sample{}
	for _, code := range pieces {
		for ; len(code) > 0; total++ {
			inst := mustDecode(tb, tg, code)
			seen[string(code[:inst.Size])], code = sample{inst, code[:inst.Size]}, code[inst.Size:]
		}
	}
	for _, key := range slices.Sorted(maps.Keys(seen)) {
		samples = append(samples, seen[key])
	}
	return samples, total
}

// Everything that clang and ACO wrote decodes, and both Encode and llvm-mc give
// the compiler's bytes back.
func TestCorpus(t *testing.T) {
	for tg, pieces := range corpus(t) {
		t.Run(tg.String(), func(t *testing.T) {
			t.Parallel()
			samples, total := tg.distinct(t, pieces)
			t.Logf("%d instructions, %d distinct", total, len(samples))
			tg.checkCompiled(&failures{T: t}, samples)
		})
	}
}

func (tg target) checkCompiled(t *failures, samples []sample) {
	texts := make([]string, len(samples))
	for i, s := range samples {
		texts[i] = s.inst.String()
	}
	for i, theirs := range tg.assemble(t.T, texts) {
		s := samples[i]
		if err := isa.Check(s.code, &s.inst); err != nil {
			t.add("%s: %v", texts[i], err)
		}
		code, err := isa.Encode(nil, &s.inst)
		switch {
		case err != nil:
			t.add("%v", err)
		case !bytes.Equal(code, s.code) && !ignoredBits(s, code):
			t.add("%s: % x is encoded as % x", texts[i], s.code, code)
		case beyondLLVM(s.inst):
			if bytes.Equal(theirs.code, code) {
				t.add("%s: llvm-mc takes it, so it needs no exception", texts[i])
			}
		case !bytes.Equal(theirs.code, code):
			t.add("%s: we encode % x; llvm-mc gives % x, %s", texts[i], code, theirs.code, theirs.text)
		case !sameText(texts[i], theirs.text):
			t.add("%s: llvm-mc prints %s", texts[i], theirs.text)
		}
	}
}

// ignoredBits reports whether a compiler's bytes differ from ours only where the hardware does not look.
func ignoredBits(s sample, ours []byte) bool {
	theirs, args := slices.Clone(s.code), &s.inst.Args
	switch s.inst.Encoding {
	case isa.MUBUF, isa.MTBUF, isa.SCRATCH: // VADDR when it is off
		if args[isa.Addr].Kind == isa.None {
			theirs[4] = 0
		}
	case isa.EXP: // sources that are off
		for i := range isa.Role(4) {
			if args[isa.Src0+i].Kind == isa.None {
				theirs[4+i] = 0
			}
		}
	case isa.VOP3P: // OP_SEL_HI of a third source that the operation lacks
		if args[isa.Src2].Kind == isa.None {
			theirs[1] |= 0x40
		}
	}
	return bytes.Equal(theirs, ours)
}

// beyondLLVM reports what the hardware runs and LLVM cannot spell: a range from SGPRs into VCC, and
// the code of exec_hi as a scratch instruction's scalar address, where it stands for none.
func beyondLLVM(inst isa.Inst) bool {
	dst, base := inst.Args[isa.Dst], inst.Args[isa.Base]
	if inst.Encoding == isa.SCRATCH && base.Kind == isa.Scalar && base.Reg == isa.ExecHi {
		return true
	}
	return dst.Kind == isa.Scalar && dst.Reg < isa.VCCLo && dst.Reg+isa.Reg(dst.Width) > isa.VCCLo
}
