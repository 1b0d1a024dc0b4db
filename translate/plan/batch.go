package plan

import (
	"iter"

	"github.com/wavelift/wavelift/translate/reflection"
)

// Batch is a part of a draw: some of the primitives of one instance, or all those of several.
type Batch struct {
	FirstPrimitive uint32 `json:"first_primitive"`
	Primitives     uint32 `json:"primitives"`
	FirstInstance  uint32 `json:"first_instance"`
	Instances      uint32 `json:"instances"`
}

// Amount is a size or a count as a function of a batch: Fixed, and Each for every
// group of up to Primitives primitives. With ByInstance, no group has primitives of two instances.
type Amount struct {
	Fixed      uint64 `json:"fixed,omitempty"`
	Each       uint64 `json:"each,omitempty"`
	Primitives uint32 `json:"primitives,omitempty"`
	ByInstance bool   `json:"by_instance,omitempty"`
}

// Of returns the amount for a batch.
func (a Amount) Of(b Batch) uint64 {
	primitives, instances, size := uint64(b.Primitives), uint64(b.Instances), uint64(max(a.Primitives, 1))
	if !a.ByInstance {
		primitives, instances = primitives*instances, 1
	}
	return a.Fixed + a.Each*((primitives+size-1)/size)*instances
}

// Size returns the two counts of a direct pass's command: its workgroups along x and y, or its vertices or indices and its instances.
func (p *Pass) Size(b Batch) (count, instances uint32) {
	instances = 1
	if p.Instanced {
		instances, b.Instances = b.Instances, 1
	}
	return uint32(p.Count.Of(b)), instances
}

// Primitives returns the number of primitives or patches in an instance of so many vertices or indices.
func (p *Plan) Primitives(vertices uint32) uint32 {
	if p.Quads {
		return vertices / 4 * 2
	}
	if vertices < p.Corners {
		return 0
	}
	return (vertices-p.Corners)/p.Step + 1
}

// Batches cuts up a draw of so many vertices or indices in each of its instances. Run in this order, they keep that of the primitives.
func (p *Plan) Batches(vertices, instances uint32) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		all, granule := uint64(p.Primitives(vertices)), uint64(p.Granule)
		if all == 0 {
			return
		}
		primitives, together := all, uint64(instances)
		if most := uint64(p.BatchPrimitives); most != 0 {
			primitives, together = min(all, most), max(most/((all+granule-1)/granule*granule), 1)
		}
		for i := uint64(0); i < uint64(instances); i += together {
			for first := uint64(0); first < all; first += primitives {
				if !yield(Batch{uint32(first), uint32(min(primitives, all-first)), uint32(i), uint32(min(together, uint64(instances)-i))}) {
					return
				}
			}
		}
	}
}

// Alignment divides the offset of each buffer. It must divide the device address of the work memory too.
const Alignment = 16

// Bytes returns the work memory that a batch needs. No batch of a draw needs more than its first.
func (p *Plan) Bytes(b Batch) uint64 { return p.Offset("", b) }

// Offset returns where a buffer starts in the work memory of a batch.
func (p *Plan) Offset(content Content, b Batch) (offset uint64) {
	for i := 0; i < len(p.Buffers) && p.Buffers[i].Content != content; i++ {
		offset += (p.Buffers[i].Bytes.Of(b) + Alignment - 1) &^ (Alignment - 1)
	}
	return offset
}

// Words returns the source [reflection.Batch], given the device address of the work memory.
func (p *Plan) Words(b Batch, address uint64) (words [reflection.BatchWords]uint32) {
	words[reflection.BatchFirstPrimitive], words[reflection.BatchPrimitives] = b.FirstPrimitive, b.Primitives
	words[reflection.BatchFirstInstance], words[reflection.BatchInstances] = b.FirstInstance, b.Instances
	for _, buffer := range p.Buffers {
		at := address + p.Offset(buffer.Content, b)
		words[buffer.Word], words[buffer.Word+1] = uint32(at), uint32(at>>32)
	}
	return words
}
