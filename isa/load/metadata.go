package load

import (
	"cmp"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
)

// parseMetadata adds what a metadata note says of each kernel, by the name of its descriptor.
func parseMetadata(note []byte, kernels map[string]program.Kernel) error {
	m := &msgpack{data: note}
	for key := range m.keys() {
		if key != "amdhsa.kernels" {
			m.skip()
			continue
		}
		for range m.elements() {
			symbol, k := parseKernel(m)
			kernels[symbol] = k
		}
	}
	return m.err
}

func parseKernel(m *msgpack) (symbol string, k program.Kernel) {
	for key := range m.keys() {
		switch key {
		case ".symbol":
			symbol = m.text()
		case ".kernarg_segment_size":
			k.KernargBytes = m.number()
		case ".max_flat_workgroup_size":
			k.MaxGroupSize = m.number()
		case ".uses_dynamic_stack":
			k.DynamicStack = m.number() != 0
		case ".uniform_work_group_size":
			k.UniformGroupSize = m.number() != 0
		case ".reqd_workgroup_size":
			for axis := range m.elements() {
				k.RequiredGroupSize[min(axis, 2)] = m.number()
			}
		case ".args":
			for range m.elements() {
				k.Args = append(k.Args, parseArg(m))
			}
		default:
			m.skip()
		}
	}
	slices.SortStableFunc(k.Args, func(a, b program.Arg) int { return cmp.Compare(a.Offset, b.Offset) })
	return symbol, k
}

func parseArg(m *msgpack) (a program.Arg) {
	for key := range m.keys() {
		switch key {
		case ".name":
			a.Name = m.text()
		case ".offset":
			a.Offset = m.number()
		case ".size":
			a.Size = m.number()
		case ".value_kind":
			a.Kind = program.ArgKind(m.text())
		case ".pointee_align":
			a.PointeeAlign = m.number()
		default:
			m.skip()
		}
	}
	if a.Kind == "" {
		m.fail("an argument has no kind")
	}
	return a
}
