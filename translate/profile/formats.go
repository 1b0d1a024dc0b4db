package profile

import (
	"path"
	"slices"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Devices agree on all but rare formats, so every built-in profile lacks those that any of the reported devices lacks.
var (
	unsampled  = []string{"*SCALED*", "R4G4_*", "R8_SRGB", "R8G8_SRGB", "A2B10G10R10_S*", "A2R10G10B10_*", "R32G32B32_*", "X8_D24_*"}
	unstorable = slices.Concat(unsampled, []string{"*_SRGB", "*_PACK16", "E5B9G9R9_*"})
)

// formatsLike returns the counterparts of the guest's formats whose names match a pattern.
func formatsLike(patterns []string) (formats []reflection.Format) {
	for f := range texel.Counterparts() {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, f.Name)
			return matches
		}) {
			formats = append(formats, reflection.Format(f.Vulkan))
		}
	}
	return formats
}
