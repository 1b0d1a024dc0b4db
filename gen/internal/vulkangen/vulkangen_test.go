package vulkangen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

func TestChoose(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "grammar", "vulkan", "vk.xml"))
	if err != nil {
		t.Fatal(err)
	}
	r, err := readRegistry(text)
	if err != nil {
		t.Fatal(err)
	}
	for list, want := range map[string]string{
		"vkCreateBufer":          "vkCreateBufer: it is not in Vulkan 1.3",
		"VK_EXT_no_such_thing":   "VK_EXT_no_such_thing: it is not in Vulkan 1.3",
		"vkCmdDrawMeshTasksEXT":  "nor in a wanted extension",
		"vkCmdPushDescriptorSet": "it is not in Vulkan 1.3",
		"vkCmdSetLineWidth":      "takes a float",
		"vkCmdPipelineBarrier":   "more than eight parameters",
		"VK_KHR_acceleration_structure VkAccelerationStructureInstanceKHR": "is a bit field",
		"VK_KHR_acceleration_structure VkDeviceOrHostAddressKHR":           "not made of 32-bit words",
		"VK_KHR_xlib_surface vkCreateXlibSurfaceKHR":                       "Display has no counterpart",
	} {
		if _, err := choose(r, list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", list, err, want)
		}
	}

	s, err := choose(r, "vkCmdCopyBuffer # and not vkCreateImage\nVK_KHR_shader_clock\n")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, t := range s.typesOf(structure) {
		got = append(got, t.Name)
	}
	if got, want := strings.Join(got, " "), "VkBufferCopy VkPhysicalDeviceShaderClockFeaturesKHR"; got != want {
		t.Errorf("reached %s, want %s", got, want)
	}
}
