// Package runner runs translated programs on a Vulkan device.
//
// It binds a module from its reflection alone, as an emulator would, and plays
// the part of the HSA runtime for a kernel. The Vulkan loader is opened at run
// time, so a program that imports this package still starts without it.
package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Errors that sort the runner's failures.
var (
	// ErrUnavailable is wrapped when there is no device, or it cannot do what is asked.
	ErrUnavailable = errors.New("device unavailable")
	// ErrJob is wrapped when a job is malformed or does not fit its program.
	ErrJob = errors.New("bad job")
	// ErrInvalid is wrapped when the validator rejects a module, which is then not run,
	// and when Khronos' validation layer objects to a job. The environment variable
	// WAVELIFT_VALIDATION_LAYER turns that layer on.
	ErrInvalid = errors.New("invalid module")
	// ErrTimeout is wrapped when a dispatch or draw passes its time limit. Vulkan cannot
	// stop it, so it goes on until the process ends, and the Runner is of no more use.
	ErrTimeout = errors.New("time limit passed")
)

// DeviceVariable is the environment variable that stands in for an empty [Config.Device].
const DeviceVariable = "WAVELIFT_DEVICE"

// Config says how to open a runner.
type Config struct {
	// Device is a device's number in the loader's order, or part of its name
	// in any letter case. By default a real GPU goes before a software device.
	Device string
	// SkipValidation runs modules without showing them to spirv-val first.
	SkipValidation bool
	// Robust turns on the device's robust access to buffers and images, which BindBuffers needs and Buffers is faster with.
	Robust bool
	// Profile, if set, holds the device back to the features and limits that it shares with another.
	Profile *translate.Device
}

// Runner is an open device. It is safe for concurrent use; jobs take turns on the device.
type Runner struct {
	adapter *vulkan.Adapter
	info    Info
	// validator is nil if validation is turned off.
	validator *validate.Validator

	mu       sync.Mutex
	instance *vulkan.Instance
	device   *vulkan.Device
}

// Info describes a runner's device.
type Info struct {
	Name, Driver string
	// Software says that the device is the CPU.
	Software bool
	// Unfit, if not empty, says why the device's results cannot be trusted.
	Unfit string
	// Device is what the translator needs to know.
	Device translate.Device
}

// Open opens a device. Its errors wrap [ErrUnavailable].
func Open(c Config) (*Runner, error) {
	instance, err := vulkan.NewInstance()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	r := &Runner{instance: instance}
	if err := r.open(cmp.Or(c.Device, os.Getenv(DeviceVariable)), c); err != nil {
		instance.Close()
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if !c.SkipValidation {
		r.validator = new(validate.Find())
	}
	return r, nil
}

func (r *Runner) open(choice string, c Config) error {
	adapters, err := r.instance.Adapters()
	if err != nil {
		return err
	}
	if r.adapter, err = pick(adapters, choice); err != nil {
		return err
	}
	if c.Robust {
		if r.adapter, err = r.adapter.Robust(); err != nil {
			return err
		}
	}
	if r.info = describe(r.adapter); c.Profile != nil {
		if r.adapter, err = r.adapter.Without(withheld(&r.info.Device, c.Profile)); err != nil {
			return err
		}
		r.info.Device = narrowed(r.info.Device, c.Profile)
	}
	if r.device, err = r.adapter.Open(); err != nil {
		return fmt.Errorf("%s: %w", r.adapter.Name, err)
	}
	return nil
}

// Info describes the device.
func (r *Runner) Info() Info {
	info := r.info
	info.Device.Features = slices.Clone(info.Device.Features)
	return info
}

// Close releases the device. It does not wait for a dispatch that passed its time limit.
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.device != nil && r.device.Abandoned() == nil {
		r.device.Close()
		r.instance.Close()
	}
	r.device = nil
}

// withDevice gives work sole use of the device, and a scope for its objects.
func (r *Runner) withDevice(work func(*vulkan.Scope) (*Result, error)) (*Result, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.device == nil {
		return nil, fmt.Errorf("%w: the runner is closed", ErrUnavailable)
	}
	if err := r.device.Abandoned(); err != nil {
		return nil, fmt.Errorf("%w: an earlier job left it unusable: %s", ErrUnavailable, err.Error())
	}
	scope := r.device.NewScope()
	result, err := work(scope)
	scope.Release()
	switch err = errors.Join(err, r.instance.Misuse()); {
	case errors.Is(err, vulkan.ErrMisuse):
		// It must not pass for any other failure, which a caller may expect.
		return nil, fmt.Errorf("%w: %s", ErrInvalid, err.Error())
	case err == nil:
		return result, nil
	case errors.Is(err, ErrTimeout), errors.Is(err, ErrJob), errors.Is(err, errAgain):
		return nil, err
	}
	return nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, r.info.Name, err)
}

func pick(adapters []*vulkan.Adapter, choice string) (*vulkan.Adapter, error) {
	preference := map[vk.PhysicalDeviceType]int{
		vk.PhysicalDeviceTypeDiscreteGpu: 4, vk.PhysicalDeviceTypeIntegratedGpu: 3, vk.PhysicalDeviceTypeVirtualGpu: 2, vk.PhysicalDeviceTypeOther: 1,
	}
	number, numberErr := strconv.ParseUint(choice, 10, 4)
	var best *vulkan.Adapter
	var listing []string
	for i, a := range adapters {
		line := fmt.Sprintf("%d: %s", i, a.Name)
		named := numberErr == nil && number == uint64(i) ||
			numberErr != nil && strings.Contains(strings.ToLower(a.Name), strings.ToLower(choice)) ||
			a.DriverID == vk.DriverIdMESALlvmpipe && strings.EqualFold(choice, "lavapipe")
		if a.APIVersion < vulkan.Version13 {
			line += " (older than Vulkan 1.3)"
		} else if named && (best == nil || preference[a.Kind] > preference[best.Kind]) {
			best = a
		}
		listing = append(listing, line)
	}
	switch {
	case best != nil:
		return best, nil
	case len(adapters) == 0:
		return nil, errors.New("the Vulkan loader finds no device")
	case choice == "":
		return nil, fmt.Errorf("no device will do; there are %s", strings.Join(listing, "; "))
	}
	return nil, fmt.Errorf("no usable device matches %q; there are %s", choice, strings.Join(listing, "; "))
}

func describe(a *vulkan.Adapter) Info {
	info := describeProperties(a)
	info.Device.UnsampledFormats, info.Device.UnstorableFormats = missingFormats(a)
	return info
}

// describeProperties gives what is known of an adapter without a call to its driver.
func describeProperties(a *vulkan.Adapter) Info {
	independence := map[vk.ShaderFloatControlsIndependence]translate.Independence{
		vk.ShaderFloatControlsIndependence32BitOnly: translate.Independent32Only,
		vk.ShaderFloatControlsIndependenceAll:       translate.IndependentAll,
		vk.ShaderFloatControlsIndependenceNone:      translate.IndependentNone,
	}
	info := Info{Name: a.Name, Driver: a.Driver, Software: a.Kind == vk.PhysicalDeviceTypeCpu, Unfit: unfit(a), Device: translate.Device{
		SubgroupSize:         a.Subgroups.Size,
		PushConstantBytes:    a.Limits.MaxPushConstantsSize,
		WorkgroupBytes:       a.Limits.MaxComputeSharedMemorySize,
		WorkgroupInvocations: min(a.Limits.MaxComputeWorkGroupInvocations, a.Limits.MaxComputeWorkGroupSize[0], a.Limits.MaxComputeWorkGroupSize[1]),
		IndependentDenormals: independence[a.DenormIndependence],
		IndependentRounding:  independence[a.RoundingIndependence],
		Driver:               translate.DriverID(a.DriverID),

		WorkgroupSubgroups:      a.Subgroups.MaxPerWorkgroup,
		WithoutSubgroups:        translate.Stages(a.Subgroups.Unusable()),
		MeshWorkgroupBytes:      a.Mesh.MaxMeshSharedMemorySize,
		VertexOutputComponents:  a.Limits.MaxVertexOutputComponents,
		MeshOutputComponents:    a.Mesh.MaxMeshOutputComponents,
		FragmentInputComponents: a.Limits.MaxFragmentInputComponents,
		GatherOffsets:           [2]int32{a.Limits.MinTexelGatherOffset, int32(a.Limits.MaxTexelGatherOffset)},
	}}
	for _, name := range a.Features {
		info.Device.Features = append(info.Device.Features, reflection.Feature(name))
	}
	return info
}

// unfit knows the ways in which lavapipe gives wrong results without an error.
func unfit(a *vulkan.Adapter) string {
	const oldestKnownGood, widestSubgroup = 26, 16
	if a.DriverID != vk.DriverIdMESALlvmpipe {
		return ""
	}
	_, version, _ := strings.Cut(a.Driver, "Mesa ")
	version, _, _ = strings.Cut(version, ".")
	if major, _ := strconv.Atoi(version); major < oldestKnownGood {
		return fmt.Sprintf("%s is older than Mesa %d; old versions do not fuse fma and stop loops after 65,535 turns", a.Driver, oldestKnownGood)
	}
	if a.Subgroups.Size > widestSubgroup {
		return fmt.Sprintf("lavapipe reports subgroups of %d but runs %d lanes; set LP_NATIVE_VECTOR_WIDTH to 512 or less", a.Subgroups.Size, widestSubgroup)
	}
	return ""
}
