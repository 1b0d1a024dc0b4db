package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

// largeObject is a gfx1030 code object whose kernels take 10 KiB each.
func largeObject(b *testing.B, kernels int) []byte {
	var code, notes strings.Builder
	for i := range kernels {
		fmt.Fprintf(&code, ".text\n.p2align 8\n.globl k%d\n.type k%[1]d,@function\nk%[1]d:\ns_endpgm\n.space 10236\n.rodata\n.p2align 6\n"+
			".amdhsa_kernel k%[1]d\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel\n", i)
		fmt.Fprintf(&notes, "- {.name: k%d, .symbol: k%[1]d.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0, "+
			".private_segment_fixed_size: 0, .wavefront_size: 32, .sgpr_count: 1, .vgpr_count: 1, .max_flat_workgroup_size: 64, "+
			".args: [{.offset: 0, .size: 8, .value_kind: global_buffer}]}\n", i)
	}
	source, object := filepath.Join(work, "large.s"), filepath.Join(work, "large.o")
	text := code.String() + ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n" + notes.String() + "...\n.end_amdgpu_metadata\n"
	if err := os.WriteFile(source, []byte(text), 0o666); err != nil {
		b.Fatal(err)
	}
	build(b, "large.o", testenv.Tool(b, "llvm-mc-22"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-filetype=obj", source, "-o", object)
	data, err := os.ReadFile(object)
	if err != nil {
		b.Fatal(err)
	}
	return data
}

// BenchmarkLargeLibrary loads a fat binary of a gigabyte, with 10,000 kernels for each of ten processors. All but one's are holes in the file.
func BenchmarkLargeLibrary(b *testing.B) {
	const kernels, first = 10_000, 4096
	object := largeObject(b, kernels)
	targets := strings.Fields("gfx1030 gfx700 gfx803 gfx900 gfx902 gfx904 gfx906 gfx908 gfx90a gfx1010")
	header := binary.LittleEndian.AppendUint64([]byte("__CLANG_OFFLOAD_BUNDLE__"), uint64(len(targets)))
	for i, target := range targets {
		id := "hipv4-amdgcn-amd-amdhsa--" + target
		header, _ = binary.Append(header, binary.LittleEndian, []int64{int64(first + i*len(object)), int64(len(object)), int64(len(id))})
		header = append(header, id...)
	}
	path := filepath.Join(work, "large")
	content := append(append(header, make([]byte, first-len(header))...), object...)
	if err := errors.Join(os.WriteFile(path, content, 0o666), os.Truncate(path, int64(first+len(targets)*len(object)))); err != nil {
		b.Fatal(err)
	}
	host := build(b, "register", "cc", "cmd/libamdhip64/testdata/register.c", realLibrary(b, 5), "-o", filepath.Join(work, "register"))
	ourLibraries(b)
	var sums [4]float64
	for b.Loop() {
		printed := strings.NewReader(run(b, host, path, fmt.Sprint(kernels), "WAVELIFT_VALIDATION_LAYER=").stdout)
		for i := range sums {
			var milliseconds float64
			if _, err := fmt.Fscan(printed, &milliseconds); err != nil {
				b.Fatal(err)
			}
			sums[i] += milliseconds
		}
	}
	for i, unit := range []string{"ms/load", "ms/first-launch", "cpu-ms/load", "cpu-ms/first-launch"} {
		b.ReportMetric(sums[i]/float64(b.N), unit)
	}
}
