package runner

import (
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

func TestSubgroupRulesGoByStage(t *testing.T) {
	const all = vulkan.ComputeStage | vulkan.FragmentStage | vulkan.VertexStage
	varying := vulkan.Subgroups{Size: 32, MinSize: 8, MaxSize: 32, MaxPerWorkgroup: 64, Stages: all, RequirableStages: vulkan.ComputeStage}
	fixed := vulkan.Subgroups{Size: 32, MinSize: 32, MaxSize: 32, Stages: all, QuadsInAllStages: true}
	quads := []reflection.Feature{reflection.SubgroupQuad}
	for _, c := range []struct {
		device   vulkan.Subgroups
		stage    vulkan.Stages
		size     uint32
		features []reflection.Feature
		want     string
	}{
		{varying, vulkan.ComputeStage, 16, quads, ""},
		{varying, vulkan.FragmentStage, 0, quads, ""},
		{varying, vulkan.FragmentStage, 32, nil, "picks from 8 to 32"},
		{varying, vulkan.VertexStage, 0, quads, "needs quad operations"},
		{fixed, vulkan.VertexStage, 32, quads, ""},
		{fixed, vulkan.FragmentStage, 16, nil, "are of 32 to 32"},
	} {
		r := &Runner{adapter: &vulkan.Adapter{Subgroups: c.device}, info: Info{Device: translate.Device{Features: quads}}}
		ref := &reflection.Reflection{Features: c.features}
		ref.Wave.SubgroupSize = c.size
		if err := r.checkModule(ref, c.stage); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestTheDriverIsKnownByItsID(t *testing.T) {
	adapter := &vulkan.Adapter{Name: "llvmpipe", Driver: "llvmpipe Mesa 22.3.6"}
	for id, want := range map[vk.DriverId]translate.DriverID{vk.DriverIdMESALlvmpipe: translate.DriverLavapipe, vk.DriverIdNvidiaProprietary: translate.DriverNVIDIA} {
		adapter.DriverID = id
		r := &Runner{adapter: adapter, info: describeProperties(adapter)}
		if got := r.deviceOptions(translate.Options{}).Device.Driver; got != want {
			t.Errorf("the translator is told of driver %d, want %d", got, want)
		}
		if unfit := r.info.Unfit != ""; unfit != (want == translate.DriverLavapipe) {
			t.Errorf("driver %d is unfit: %t", id, unfit)
		}
	}
}
