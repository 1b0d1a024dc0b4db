package ray

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

const (
	// The hierarchy lies above 2^40, so that its address takes both words.
	treeAddress = 0x123_4567_0000
	laneWords   = 16

	sorted, barycentrics = 1 << 31, 1 << 24
)

type ray struct {
	origin, direction vector
	extent            float64
}

// A form is one of the two instructions, with or without halves for the direction and its inverse.
type form struct {
	kit.Target
	wide, a16 bool
}

// address is what follows the pointer.
func (f form) address(r ray) []uint32 {
	d := r.direction
	encode := map[bool]func(...float64) []uint32{true: halves, false: floats}[f.a16]
	if f.a16 && f.Arch.Generation() >= 11 {
		return append(floats(r.extent, r.origin[0], r.origin[1], r.origin[2]), halves(d[0], 1/d[0], d[1], 1/d[1], d[2], 1/d[2])...)
	}
	return append(floats(r.extent, r.origin[0], r.origin[1], r.origin[2]), encode(d[0], d[1], d[2], 1/d[0], 1/d[1], 1/d[2])...)
}

// instruction takes a pointer that ends in v5, and the rest from v6 on.
func (f form) instruction() string {
	name, first, last, suffix := "bvh", 5, 15, ""
	if f.wide {
		name, first = "bvh64", 4
	}
	if f.a16 {
		last, suffix = 12, "a16"
	}
	return fmt.Sprintf("image_%s_intersect_ray v[20:23], v[%d:%d], s[0:3] %s\ns_waitcnt 0\n", name, first, last, suffix)
}

// run loads each lane's words into v4 to v19, runs the code, and returns each lane's v20 to v23.
func (f form) run(t *testing.T, code string, nodes []uint32, descriptor [4]uint32, lanes [][]uint32, o translate.Options) [][4]uint32 {
	t.Helper()
	p := f.Assemble(t, `
		v_lshl_or_b32 v1, s16, 6, v0
		v_lshlrev_b32 v1, 6, v1
		.irp i, 0, 1, 2, 3
		global_load_dwordx4 v[4+4*\i:7+4*\i], v1, s[4:5] offset:16*\i
		.endr
		s_waitcnt 0
	`+strings.ReplaceAll(code, "INTERSECT", f.instruction())+`
		global_store_dwordx4 v1, v[20:23], s[4:5]
		s_endpgm`, kit.Group(64, 1, 1), kit.Scratch(256))
	grid := (len(lanes) + 63) &^ 63
	io := make([]uint32, laneWords*grid)
	for n := range grid {
		copy(io[laneWords*n:], lanes[n%len(lanes)])
	}
	job := &runner.Job{
		Grid: [3]uint32{uint32(grid)}, Buffers: []runner.Buffer{{Name: "tree", Data: kit.Bytes(nodes), Address: treeAddress}, {Name: "io", Data: kit.Bytes(io)}},
		Args: []runner.Arg{{Value: kit.Bytes(descriptor[:])}, {Buffer: "io"}},
	}
	out, err := kit.Dispatch(t, p, job, o)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(out.Reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnUnconfirmed }) {
		t.Errorf("the warnings are %v", out.Reflection.Warnings)
	}
	results := make([][4]uint32, len(lanes))
	for n := range results {
		results[n] = [4]uint32(out.Buffers["io"][laneWords*n:])
	}
	return results
}

// describe lays the fields out as the manual's table does.
func describe(base uint64, units uint64, word1, word3 uint32) [4]uint32 {
	return [4]uint32{uint32(base >> 8), uint32(base>>40) | word1, uint32(units - 1), uint32((units-1)>>32) | word3 | 8<<28}
}

// traverse finds the nearest hit, with a stack in scratch memory. The node is in v16, and the stack's top in v2. It leaves the
// triangle, the distance and the two weights, with the denominator's sign on the distance.
const traverse = `
	.macro when condition:vararg
	s_mov_b64 exec, s[20:21]
	\condition
	.endm
	v_mov_b32 v2, 0
	v_mov_b32 v24, -1
	s_mov_b64 s[22:23], exec
	s_mov_b64 s[20:21], exec
next:
	POINTER
	INTERSECT
	v_and_b32 v3, 4, v16
	.irp i, 23, 22, 21, 20
	when v_cmpx_ne_u32 0, v3
	v_cmpx_ne_u32 -1, v\i
	scratch_store_dword v2, v\i, off
	v_add_nc_u32 v2, 4, v2
	.endr
	when v_cmpx_eq_u32 0, v3
	v_rcp_f32 v28, v21
	v_mul_f32 v20, v20, v28
	v_cmpx_lt_f32 v20, v6
	v_mov_b32 v6, v20
	v_mov_b32 v24, v16
	v_bfi_b32 v25, 0x7fffffff, v20, v21
	v_mul_f32 v26, v22, v28
	v_mul_f32 v27, v23, v28
	when v_cmpx_ne_u32 0, v2
	v_subrev_nc_u32 v2, 4, v2
	scratch_load_dword v16, v2, off
	s_waitcnt 0
	s_mov_b64 s[20:21], exec
	s_cbranch_execnz next
	s_mov_b64 exec, s[22:23]
	.irp i, 0, 1, 2, 3
	v_mov_b32 v[20+\i], v[24+\i]
	.endr`

func TestTraversal(t *testing.T) {
	t.Parallel()
	r, scene := rand.New(rand.NewPCG(3, 4)), new(tree)
	var leaves []child
	for range 60 {
		centre := near(r, vector{}, 4)
		leaves = append(leaves, scene.addPair([4]vector{near(r, centre, 1.5), near(r, centre, 1.5), near(r, centre, 1.5), near(r, centre, 1.5)})...)
	}
	root := scene.build(leaves, 0).pointer
	rays := make([]ray, 512)
	for n := range rays {
		// Powers of two have exact inverses as halves, and some rays run along a plane or an axis.
		var direction vector
		for direction == (vector{}) {
			for i := range direction {
				direction[i] = []float64{-2, -1, -0.5, -0.25, 0, 0.25, 0.5, 1, 2}[r.IntN(9)]
			}
		}
		origin := near(r, vector{0.003, 0.005, 0.007}, 4)
		for i, x := range origin {
			origin[i] = float64(float32(x))
		}
		rays[n] = ray{origin, direction, []float64{math.Inf(1), 3}[n%2]}
	}
	for n, f := range []form{{kit.GFX1013W64, false, false}, {kit.GFX1030W64, true, false}, {kit.GFX1030W64, false, true}, {kit.GFX1013W64, true, true}, {suite.LoadingTargets[0], false, true}} {
		t.Run(fmt.Sprintf("%v,wide=%v,a16=%v", f.Target, f.wide, f.a16), func(t *testing.T) {
			t.Parallel()
			pointer, base, units := "v_mov_b32 v5, v16", uint64(treeAddress), uint64(len(scene.words)/nodeWords)
			if f.wide {
				// The pointer's high word counts 2^35 bytes.
				pointer, base, units = "v_mov_b32 v4, v16\nv_mov_b32 v5, 3", base-3<<35, units+3<<29
			}
			var lanes [][]uint32
			for _, ray := range rays {
				words := make([]uint32, laneWords)
				copy(words[2:], f.address(ray))
				words[12] = root
				lanes = append(lanes, words)
			}
			results := f.run(t, strings.Replace(traverse, "POINTER", pointer, 1), scene.words, describe(base, units, sorted|6<<23, barycentrics), lanes,
				translate.Options{Model: kit.Models()[n%3]})
			hits := 0
			for i, got := range results {
				if checkNearest(t, scene, rays[i], got) {
					hits++
				}
			}
			if hits < len(rays)/5 || hits > len(rays)*4/5 {
				t.Errorf("%d of %d rays hit, which tests too little", hits, len(rays))
			}
		})
	}
}

// checkNearest tries the ray against every triangle, and reports whether it hits one.
func checkNearest(t *testing.T, scene *tree, r ray, got [4]uint32) bool {
	t.Helper()
	nearest, best := uint32(noNode), hit{distance: r.extent}
	for pointer, corners := range scene.triangles {
		if h, ok := intersect(r.origin, r.direction, corners); ok && h.distance < best.distance {
			nearest, best = pointer, h
		}
	}
	if got[0] != nearest {
		t.Fatalf("%+v hits %#x, want %#x at %v", r, got[0], nearest, best)
	}
	want := vector{best.sign * best.distance, best.weights[1], best.weights[2]}
	if nearest&1 != 0 {
		want[1], want[2] = best.weights[2], best.weights[0]
	}
	for i, x := range want {
		if value := float64(math.Float32frombits(got[1+i])); nearest != noNode && !(math.Abs(value-x) < 1e-4*max(1, math.Abs(x))) {
			t.Fatalf("%+v: result %d is %v, want %v", r, 1+i, value, x)
		}
	}
	return nearest != noNode
}

// TestSingleNodes covers what a traversal does not show: the order of the children, the first result mode, and what misses.
func TestSingleNodes(t *testing.T) {
	t.Parallel()
	var scene tree
	slab := func(pointer uint32, from, to float64) child {
		return child{pointer, vector{-1, -1, from}, vector{1, 1, to}}
	}
	pair := scene.addPair([4]vector{{0, 0, 2}, {0, 1, 2}, {1, 0, 2}, {1, 1, 2}})[0].pointer
	row := scene.addBox(box32, []child{slab(10, 5, 6), slab(20, -3, -2), slab(30, 1, 9), slab(40, 1, 2)}).pointer
	// The ray leaves this box two floats before it enters.
	grazed := scene.addBox(box32, []child{{50, vector{-1, -1, 1}, vector{1 - 0x1p-23, 1, 2}}}).pointer
	beyond := scene.addBox(box16, []child{slab(60, 1, 2)}).pointer
	units := uint64(len(scene.words)/nodeWords - 1)

	up := func(x, y, extent float64) ray { return ray{vector{x, y, 0}, vector{0, 0, 1}, extent} }
	none, inf, one := [4]uint32{noNode, noNode, noNode, noNode}, floats(math.Inf(1))[0], floats(1)[0]
	cases := []struct {
		name    string
		pointer uint32
		ray
		// The results without and with sorting, barycentrics and growth.
		plain, full [4]uint32
	}{
		{"order", row, up(0, 0, 99), [4]uint32{10, noNode, 30, 40}, [4]uint32{30, 40, 10, noNode}},
		{"extent", row, up(0.5, 0, 5), [4]uint32{noNode, noNode, 30, 40}, [4]uint32{30, 40, noNode, noNode}},
		{"growth", grazed, ray{vector{}, vector{1, 0, 1}, 99}, none, [4]uint32{50, noNode, noNode, noNode}},
		{"past the size", beyond, up(0, 0, 99), none, none},
		{"no node", noNode, up(0, 0, 99), none, none},
		{"front face", pair, up(0.25, 0.5, 1), [4]uint32{floats(2)[0], one, triangleIDWord, 1}, [4]uint32(floats(2, 1, 0.5, 0.25))},
		{"beside", pair, up(0.75, 0.5, 99), [4]uint32{inf, one, triangleIDWord, 0}, [4]uint32{inf, one}},
		{"behind", pair, ray{vector{0.25, 0.25, 3}, vector{0, 0, 1}, 99}, [4]uint32{inf, one, triangleIDWord, 0}, [4]uint32{inf, one}},
		{"on the edge, first", pair, up(0.5, 0.5, 99), [4]uint32{floats(2)[0], one, triangleIDWord, 1}, [4]uint32(floats(2, 1, 0.5, 0.5))},
		{"on the edge, second", pair | 1, up(0.5, 0.5, 99), [4]uint32{floats(2)[0], one, triangleIDWord, 1}, [4]uint32(floats(2, 1, 0.5, 0.5))},
	}
	f := form{Target: kit.GFX1030W32}
	var lanes [][]uint32
	for _, c := range cases {
		lanes = append(lanes, append([]uint32{0, c.pointer}, f.address(c.ray)...))
	}
	plain := f.run(t, "INTERSECT", scene.words, describe(treeAddress, units, 0, 0), lanes, translate.Options{})
	full := f.run(t, "INTERSECT", scene.words, describe(treeAddress, units, sorted|4<<23, barycentrics), lanes, translate.Options{})
	for i, c := range cases {
		if plain[i] != c.plain || full[i] != c.full {
			t.Errorf("%s: got %x and %x, want %x and %x", c.name, plain[i], full[i], c.plain, c.full)
		}
	}
}
