package vk

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/wavelift/wavelift/internal/testenv"
)

const prelude = `
#define VK_ENABLE_BETA_EXTENSIONS
#include <stddef.h>
#include <stdio.h>
#include <vulkan/vulkan.h>
static int failed;
#define CHECK(claim) if (!(claim)) { puts("false: " #claim); failed = 1; }
#define IS_FLOAT(x) _Generic((x), float: 1, default: 0)
#define IS_SIGNED(x) _Generic((x), int32_t: 1, int64_t: 1, default: 0)
`

// verify has the C compiler check claims against Vulkan's headers, and gives those that are false.
func verify(t *testing.T, claims ...string) (log string, ok bool) {
	program := filepath.Join(t.TempDir(), "claims.exe")
	cc := exec.Command(testenv.Tool(t, "cc"), "-std=c11", "-I", cmp.Or(os.Getenv("WAVELIFT_VULKAN_INCLUDE"), "."), "-o", program, "-xc", "-")
	cc.Stdin = strings.NewReader(prelude + "int main(void) {\nCHECK(" + strings.Join(claims, ")\nCHECK(") + ")\nreturn failed;\n}\n")
	out, err := cc.CombinedOutput()
	if err == nil {
		out, err = exec.Command(program).CombinedOutput()
	}
	return string(out), err == nil
}

func needHeaders(t *testing.T) {
	if log, ok := verify(t, "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FMA_FEATURES_KHR"); !ok {
		testenv.Skip(t, "Vulkan's headers are missing or old; `make test` installs them:\n%s", log)
	}
}

// claimsAbout says in C how Go lays a type out.
func claimsAbout(name string, t reflect.Type) []string {
	claims := []string{fmt.Sprintf("sizeof(%s) == %d", name, t.Size()), fmt.Sprintf("_Alignof(%s) == %d", name, t.Align())}
	if t.Kind() != reflect.Struct {
		return claims
	}
	for f := range t.Fields() {
		if f.Name == "_" {
			continue
		}
		member := strings.ToLower(f.Name[:1]) + f.Name[1:]
		value, element := fmt.Sprintf("((%s *)0)->%s", name, member), f.Type
		claims = append(claims, fmt.Sprintf("offsetof(%s, %s) == %d", name, member, f.Offset), fmt.Sprintf("sizeof(%s) == %d", value, f.Type.Size()))
		for ; element.Kind() == reflect.Array && element.Name() == ""; element = element.Elem() {
			value += "[0]"
		}
		claims = append(claims, fmt.Sprintf("IS_FLOAT(%s) == %d", value, Bool(element.Kind() == reflect.Float32)))
		// C leaves the sign of an enumeration to the compiler.
		if element.PkgPath() == "" {
			claims = append(claims, fmt.Sprintf("IS_SIGNED(%s) == %d", value, Bool(element.Kind() == reflect.Int32 || element.Kind() == reflect.Int64)))
		}
	}
	return claims
}

func TestBindingAgreesWithTheHeaders(t *testing.T) {
	needHeaders(t)
	claims := []string{fmt.Sprintf("VK_WHOLE_SIZE == %dull", WholeSize), fmt.Sprintf("VK_TRUE == %d", True)}
	for _, name := range slices.Sorted(maps.Keys(allTypes)) {
		claims = append(claims, claimsAbout(name, allTypes[name])...)
	}
	claims = append(claims, claimsAbout("VkBaseInStructure", reflect.TypeFor[header]())...)
	for name, value := range allConstants {
		claims = append(claims, fmt.Sprintf("%s == %d", name, value))
	}
	if log, ok := verify(t, claims...); !ok {
		t.Error(log)
	}
	t.Logf("%d claims about %d types and %d constants", len(claims), len(allTypes), len(allConstants))
}

func TestWrongLayoutsAreCaught(t *testing.T) {
	needHeaders(t)
	for want, wrong := range map[string]reflect.Type{
		"offsetof(VkOffset2D, y) == 0": reflect.TypeFor[struct{ Y, X int32 }](),
		"sizeof(VkOffset2D) == 4":      reflect.TypeFor[struct{ X int32 }](),
		"IS_FLOAT":                     reflect.TypeFor[struct{ X, Y float32 }](),
		"IS_SIGNED":                    reflect.TypeFor[struct{ X, Y uint32 }](),
	} {
		if log, ok := verify(t, claimsAbout("VkOffset2D", wrong)...); ok || !strings.Contains(log, "false: "+want) {
			t.Errorf("%v: want a failure of %s, got:\n%s", wrong, want, log)
		}
	}
}

func TestChainsKeepEveryLink(t *testing.T) {
	var features PhysicalDeviceFeatures2
	features.Extend(new(PhysicalDeviceVulkan11Features))
	features.Extend(new(PhysicalDeviceVulkan12Features))
	var info DeviceCreateInfo
	info.Extend(new(PhysicalDeviceVulkan13Features))
	info.Extend(&features)
	tagAll(&info, 1)
	var got []StructureType
	for h := (*header)(unsafe.Pointer(&info)); h != nil; h = (*header)(h.pNext) {
		got = append(got, h.sType)
	}
	// The numbers are the specification's.
	if want := []StructureType{3, 1000059000, 51, 49, 53}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
