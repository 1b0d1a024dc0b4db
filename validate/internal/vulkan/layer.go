package vulkan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// LayerVariable is the environment variable that, if not empty, turns on Khronos' validation layer.
const LayerVariable = "WAVELIFT_VALIDATION_LAYER"

const layerName = "VK_LAYER_KHRONOS_validation"

// ErrMisuse is wrapped when the validation layer reports an error or a warning.
var ErrMisuse = errors.New("the validation layer objects")

// layer collects the validation layer's messages for one instance.
type layer struct {
	messenger vk.DebugUtilsMessengerEXT
	mu        sync.Mutex
	messages  []string
}

// listening keeps each layer alive while C holds its address, even if its instance is abandoned.
var listening sync.Map

// request adds the layer to a new instance, and gives the extension that this needs.
func (l *layer) request(info *vk.InstanceCreateInfo) *byte {
	name := vk.CString(layerName)
	var settings []vk.LayerSettingEXT
	for setting, on := range map[string]bool{
		// A message that earlier jobs caused too must still fail this one.
		"enable_message_limit": false,
		"validate_sync":        true,
		// Its cache of valid modules is one file, which processes would write at the same time.
		"check_shaders_caching": false,
	} {
		settings = append(settings, vk.LayerSettingEXT{
			PLayerName: name, PSettingName: vk.CString(setting), Type: vk.LayerSettingTypeBOOL32EXT, ValueCount: 1, PValues: unsafe.Pointer(new(vk.Bool(on))),
		})
	}
	// The layer reads these without VK_EXT_layer_settings being enabled, which loaders older than that extension refuse.
	info.Extend(&vk.LayerSettingsCreateInfoEXT{SettingCount: vk.Count(settings), PSettings: vk.First(settings)})
	// This one hears of vkCreateInstance and vkDestroyInstance.
	info.Extend(l.messengerInfo())
	info.EnabledLayerCount, info.PpEnabledLayerNames = 1, &name
	return vk.CString(vk.EXTDebugUtils)
}

// callback is made once, since a process can have only so many.
var callback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, _ uintptr, data *vk.DebugUtilsMessengerCallbackDataEXT, l *layer) uintptr {
		// The loader warns through the same callback about other drivers and layers on the machine.
		if id := vk.GoStringAt(data.PMessageIdName); id != "Loader Message" {
			l.add(id + ": " + vk.GoStringAt(data.PMessage))
		}
		return 0
	})
})

func (l *layer) add(message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.messages, message) {
		l.messages = append(l.messages, message)
	}
}

func (l *layer) messengerInfo() *vk.DebugUtilsMessengerCreateInfoEXT {
	return &vk.DebugUtilsMessengerCreateInfoEXT{
		MessageSeverity: vk.DebugUtilsMessageSeverityWarningBitEXT | vk.DebugUtilsMessageSeverityErrorBitEXT,
		MessageType:     vk.DebugUtilsMessageTypeGeneralBitEXT | vk.DebugUtilsMessageTypeValidationBitEXT | vk.DebugUtilsMessageTypePerformanceBitEXT,
		PfnUserCallback: callback(), PUserData: unsafe.Pointer(l),
	}
}

func (in *Instance) listen() error {
	listening.Store(in.layer, nil)
	return in.vk.CreateDebugUtilsMessengerEXT(in.handle, in.layer.messengerInfo(), &in.layer.messenger)
}

// Misuse gives what the validation layer has reported since the last call, or nil.
func (in *Instance) Misuse() error {
	l := in.layer
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.messages == nil {
		return nil
	}
	text := strings.Join(l.messages, "\n")
	l.messages = nil
	return fmt.Errorf("%w: %s", ErrMisuse, text)
}
