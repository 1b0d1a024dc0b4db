package vulkangen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	// coreVersion is the last version of Vulkan whose names may be used.
	coreVersion = "1.3"
	// featuresHead is the structure that structures of features extend.
	featuresHead = "VkPhysicalDeviceFeatures2"
	// allocator is left out of every command, since Go supplies none.
	allocator = "VkAllocationCallbacks"
)

// selection is what is wanted from the registry, with all that it needs.
type selection struct {
	*registry
	extensions []*provider
	// providers holds the core versions, and then the extensions.
	providers []*provider
	// provider gives the first of them to offer a command or type.
	provider map[string]*provider
	wanted   []*command
	reached  map[string]*typeInfo
}

// choose reads the list of wanted names.
func choose(r *registry, list string) (*selection, error) {
	s := &selection{registry: r, provider: map[string]*provider{}, reached: map[string]*typeInfo{}}
	var names []string
	for line := range strings.Lines(list) {
		line, _, _ = strings.Cut(line, "#")
		names = append(names, strings.Fields(line)...)
	}
	s.providers = slices.DeleteFunc(slices.Clone(r.Versions), func(v *provider) bool { return v.Number > coreVersion })
	for _, e := range r.Extensions {
		if i := slices.Index(names, e.Name); i >= 0 {
			s.extensions, names = append(s.extensions, e), slices.Delete(names, i, i+1)
		}
	}
	s.providers = append(s.providers, s.extensions...)
	for _, p := range slices.Backward(s.providers) {
		for _, n := range slices.Concat(p.Types, p.Commands) {
			s.provider[n.Name] = p
		}
	}
	for _, e := range s.extensions {
		if t := s.featuresOf(e); t != nil {
			names = append(names, t.Name)
			s.provider[t.Name] = e
		}
	}
	for _, name := range names {
		if err := s.add(name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return s, nil
}

func (s *selection) add(name string) error {
	if s.provider[name] == nil {
		return fmt.Errorf("it is not in Vulkan %s, nor in a wanted extension", coreVersion)
	}
	c := s.commands[name]
	if c == nil {
		return s.reach(name)
	}
	if err := checkCallable(c); err != nil {
		return err
	}
	s.wanted = append(s.wanted, c)
	for _, d := range append(slices.Clone(c.Params), c.Proto) {
		if err := s.reach(d.Type); err != nil {
			return err
		}
	}
	return nil
}

func (s *selection) reach(name string) error {
	if _, ok := scalars[name]; ok || name == "void" || name == allocator {
		return nil
	}
	t := s.resolve(name)
	if t == nil || t.Category == "" || t.Category == baseType && scalars[t.Base] == "" {
		return fmt.Errorf("the type %s has no counterpart in Go", name)
	}
	if s.reached[t.Name] != nil {
		return nil
	}
	s.reached[t.Name] = t
	for _, m := range t.Members {
		if strings.Contains(m.Text, ":") {
			return fmt.Errorf("%s.%s is a bit field, which Go lacks", t.Name, m.Name)
		}
		if err := s.reach(m.Type); err != nil {
			return err
		}
	}
	if t.Category == union && s.words(t.Name) == 0 {
		return fmt.Errorf("the union %s is not made of 32-bit words", t.Name)
	}
	return nil
}

// featuresOf gives an extension's structure of features, or nil.
func (s *selection) featuresOf(extension *provider) *typeInfo {
	for _, n := range extension.Types {
		if t := s.resolve(n.Name); t != nil && listed(t.Extends, featuresHead) {
			return t
		}
	}
	return nil
}

// typesOf lists the reached types of some categories by name.
func (s *selection) typesOf(categories ...category) []*typeInfo {
	var list []*typeInfo
	for _, name := range slices.Sorted(maps.Keys(s.reached)) {
		if t := s.reached[name]; slices.Contains(categories, t.Category) {
			list = append(list, t)
		}
	}
	return list
}

// enumerantsOf lists the values that the providers give a type, without aliases.
// Of the many structure types, it keeps those of the reached structures.
func (s *selection) enumerantsOf(t *typeInfo) []*enumerant {
	var candidates, list []*enumerant
	if t.Name == "VkStructureType" {
		for _, t := range s.typesOf(structure) {
			if tag := t.tag(); tag != "" {
				list = append(list, s.original(tag))
			}
		}
		return list
	}
	for _, g := range s.Groups {
		if s.resolve(g.Name) == t {
			candidates = append(candidates, g.Enumerants...)
		}
	}
	for _, p := range s.providers {
		candidates = append(candidates, p.Enumerants...)
	}
	for _, e := range candidates {
		if e = s.original(e.Name); s.resolve(e.Type) == t && !slices.Contains(list, e) {
			list = append(list, e)
		}
	}
	return list
}

// tag gives the name of a structure's VkStructureType, if it has one.
func (t *typeInfo) tag() string {
	if len(t.Members) == 0 {
		return ""
	}
	return t.Members[0].Values
}
