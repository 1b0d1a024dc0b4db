package sequence

import (
	"math/rand/v2"
	"sync"

	"github.com/wavelift/wavelift/translate/internal/testing/executor"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
)

// profiles has the built-in ones, and one of which nothing is known.
var profiles = sync.OnceValue(func() []profile.Profile { return append(profile.All(), profile.Profile{}) })

// carry returns where in a seed's memory a multiple of 4 GiB lies, for the interpreter and the executor.
func (s Shape) carry(seed uint64) uint32 {
	return rand.New(rand.NewPCG(seed/Block, 4)).Uint32N(s.slabBytes()) &^ 255
}

// ExecutorOf returns a host for a seed's block. Its profile gains what sequences would be refused without, and at times more.
func ExecutorOf(seed uint64) kit.Executor {
	r, shape := rand.New(rand.NewPCG(seed/Block, 3)), ShapeOf(seed)
	e := kit.Executor{
		Device:  executor.Device{SubgroupSize: pick[uint32](r, 4, 8, 16, 32, 64, 128), Flushes: r.IntN(2) == 0},
		Profile: pick(r, profiles()...), Carry: shape.carry(seed),
	}.With(reflection.ShaderFloat16, reflection.ShaderFloat64, reflection.SubgroupVote, reflection.SubgroupBallot, reflection.SubgroupShuffle)
	// The split model needs a subgroup for each wave.
	e.Profile.Device.WorkgroupInvocations = max(e.Profile.Device.WorkgroupInvocations, 1024)
	if shape.Global || shape.LDS || shape.Scratch {
		e = e.With(reflection.ShaderInt64, reflection.ShaderBufferInt64Atomics)
	}
	if r.IntN(4) == 0 {
		e = e.With(reflection.ShaderMaximalReconvergence, reflection.ShaderFmaFloat16, reflection.ShaderFmaFloat32, reflection.ShaderFmaFloat64)
	}
	return e
}
