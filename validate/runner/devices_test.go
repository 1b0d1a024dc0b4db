package runner

import (
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

func TestModelsFollowTheDevice(t *testing.T) {
	const independent = "programs in which no lane"
	noSubgroups := []reflection.Feature{
		reflection.BufferDeviceAddress, reflection.VulkanMemoryModel, reflection.VulkanMemoryModelDeviceScope, reflection.ShaderInt64,
	}
	for _, c := range []struct {
		device translate.Device
		// Lane, split and whole for waves of 32, and then of 64.
		want [6]string
	}{
		{translate.Device{SubgroupSize: 32}, [6]string{"any program", "any program", "any program, 32", independent, "any program, 2", "any program, 64"}},
		{translate.Device{SubgroupSize: 32, Features: noSubgroups}, [6]string{independent, "no: ", "any program, 32", independent, "no: ", "any program, 64"}},
	} {
		got := modelsOn(c.device)
		for i, want := range c.want {
			if !strings.HasPrefix(got[i].Verdict, want) {
				t.Errorf("%+v: got %+v, want %q", c.device, got[i], want)
			}
		}
	}
}
