package vulkan

import (
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

var topologies = map[program.Topology]Topology{
	program.Points: PointList, program.Lines: LineList, program.Triangles: TriangleList, program.Patches: vk.PrimitiveTopologyPatchList,
	program.LineStrip: vk.PrimitiveTopologyLineStrip, program.TriangleStrip: vk.PrimitiveTopologyTriangleStrip,
	program.TriangleFan:    vk.PrimitiveTopologyTriangleFan,
	program.LinesAdjacency: vk.PrimitiveTopologyLineListWithAdjacency, program.TrianglesAdjacency: vk.PrimitiveTopologyTriangleListWithAdjacency,
	program.LineStripAdjacency:     vk.PrimitiveTopologyLineStripWithAdjacency,
	program.TriangleStripAdjacency: vk.PrimitiveTopologyTriangleStripWithAdjacency,
}

// TopologyOf returns the counterpart of the guest's topology, and whether it has one.
func TopologyOf(t program.Topology) (Topology, bool) {
	own, ok := topologies[t]
	return own, ok
}
