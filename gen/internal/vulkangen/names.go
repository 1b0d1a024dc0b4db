package vulkangen

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"
)

// scalars gives Go's type for each of C's.
var scalars = map[string]string{
	"char": "byte", "float": "float32", "size_t": "uintptr", "int32_t": "int32", "int64_t": "int64",
	"uint8_t": "uint8", "uint16_t": "uint16", "uint32_t": "uint32", "uint64_t": "uint64",
	"VkFlags": "uint32", "VkFlags64": "uint64",
}

// goName drops the prefix of a type or command: VkBuffer is Buffer.
func goName(name string) string { return name[len("Vk"):] }

func exported(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func unexported(name string) string { return strings.ToLower(name[:1]) + name[1:] }

// constantName turns VK_SHADER_STAGE_MESH_BIT_EXT into ShaderStageMeshBitEXT.
// Vendors' tags and words with digits stay as they are.
func (r *registry) constantName(name string) string {
	words := strings.Split(name, "_")[1:]
	for i, word := range words {
		if !strings.ContainsAny(word, "0123456789") && !slices.Contains(r.Tags, named{word}) {
			words[i] = exported(strings.ToLower(word))
		}
	}
	return strings.Join(words, "")
}

var brackets = regexp.MustCompile(`\[(\d*)\]`)

// bounds gives the sizes of an array, from the outermost.
func (r *registry) bounds(d declaration) []int {
	var list []int
	for _, match := range brackets.FindAllStringSubmatch(d.Text, -1) {
		text := match[1]
		if text == "" {
			text = r.original(d.Bound).Value
		}
		n, _ := strconv.Atoi(text) // The layout test would find a zero.
		list = append(list, n)
	}
	return list
}

// goType gives the type of a declaration.
func (r *registry) goType(d declaration) *jen.Statement {
	code := jen.Null()
	for _, n := range r.bounds(d) {
		code.Index(jen.Lit(n))
	}
	if d.Type == "void" {
		return code.Op(strings.Repeat("*", d.pointers()-1)).Qual("unsafe", "Pointer")
	}
	return code.Op(strings.Repeat("*", d.pointers())).Id(r.elementType(d.Type))
}

func (r *registry) elementType(name string) string {
	if scalar, ok := scalars[name]; ok {
		return scalar
	}
	if t := r.resolve(name); t.Category != functionPointer {
		return goName(t.Name)
	}
	return "uintptr"
}

// words gives the size of a type that holds only 32-bit numbers, and otherwise zero.
func (r *registry) words(name string) int {
	if strings.HasSuffix(scalars[name], "32") {
		return 1
	}
	t, total := r.resolve(name), 0
	for _, m := range t.Members {
		n := r.words(m.Type)
		for _, bound := range r.bounds(m) {
			n *= bound
		}
		switch {
		case n == 0 || m.pointers() > 0:
			return 0
		case t.Category == union:
			total = max(total, n)
		default:
			total += n
		}
	}
	return total
}
