package runner

import (
	"math"
	"slices"
)

const maxClipPlanes, maxStreamBuffers = 6, 4

// StreamBuffer is the state of one buffer of stream out, in dwords. The shader finds the memory through its own descriptor.
type StreamBuffer struct {
	Size   uint32 `json:"size"`
	Stride uint32 `json:"stride"`
	Offset uint32 `json:"offset"`
	// Stream is that of a geometry shader which it takes.
	Stream uint32 `json:"stream"`
}

// streamRoom is the number of vertices, in whole primitives of some corners, for which every buffer of a stream has room.
func (d *Draw) streamRoom(stream, corners uint32) uint32 {
	var rooms []uint32
	for _, b := range d.StreamOut {
		if b.Stride != 0 && b.Stream == stream {
			rooms = append(rooms, (max(b.Size, b.Offset)-b.Offset)/b.Stride)
		}
	}
	if rooms == nil {
		return 0
	}
	return slices.Min(rooms) / corners * corners
}

// stateWords gives the words of the source [reflection.Draw] from the clip planes on.
func (d *Draw) stateWords(corners uint32) (data []byte) {
	var planes [maxClipPlanes][4]float32
	copy(planes[:], d.ClipPlanes)
	port := Viewport{Width: float32(d.Width), Height: float32(d.Height)}
	if len(d.Viewports) > 0 {
		port = d.Viewports[0]
	}
	var floats []float32
	for _, plane := range planes {
		floats = append(floats, plane[:]...)
	}
	for _, f := range append(floats, port.Width/2, port.X+port.Width/2, port.Height/2, port.Y+port.Height/2, 1, 0, float32(d.Width), float32(d.Height)) {
		data = le.AppendUint32(data, math.Float32bits(f))
	}
	var buffers [maxStreamBuffers]StreamBuffer
	copy(buffers[:], d.StreamOut)
	data = le.AppendUint32(data, d.streamRoom(0, corners))
	for _, b := range buffers {
		data = le.AppendUint32(data, b.Offset)
	}
	for stream := uint32(1); stream < maxStreamBuffers; stream++ {
		data = le.AppendUint32(data, d.streamRoom(stream, corners))
	}
	return data
}
