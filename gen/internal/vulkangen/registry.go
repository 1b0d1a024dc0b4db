package vulkangen

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
)

// registry is the part of vk.xml that the generator reads.
type registry struct {
	Tags       []named     `xml:"tags>tag"`
	Types      []*typeInfo `xml:"types>type"`
	Groups     []group     `xml:"enums"`
	Commands   []*command  `xml:"commands>command"`
	Versions   []*provider `xml:"feature"`
	Extensions []*provider `xml:"extensions>extension"`

	types      map[string]*typeInfo
	commands   map[string]*command
	enumerants map[string]*enumerant
	// flags gives the type of flags for each type of their bits.
	flags map[string]string
}

type named struct {
	Name string `xml:"name,attr"`
}

// variant marks an element that belongs only to some of the APIs in the registry, such as Vulkan SC.
type variant struct {
	API string `xml:"api,attr"`
}

func (v variant) foreign() bool { return v.API != "" && !listed(v.API, "vulkan") }

func listed(list, name string) bool { return slices.Contains(strings.Split(list, ","), name) }

// A category is a kind of type.
type category string

const (
	baseType        category = "basetype"
	bitmask         category = "bitmask"
	enumeration     category = "enum"
	functionPointer category = "funcpointer"
	handle          category = "handle"
	structure       category = "struct"
	union           category = "union"
)

type typeInfo struct {
	variant
	Category category `xml:"category,attr"`
	// The registry gives the name in one of three places. Reading leaves it in Name.
	Name      string `xml:"name,attr"`
	InnerName string `xml:"name"`
	ProtoName string `xml:"proto>name"`
	Alias     string `xml:"alias,attr"`
	// Base is what a typedef names, or the macro that defines a handle.
	Base string `xml:"type"`
	// One of Requires and BitValues names a bitmask's bits, if it has any.
	Requires  string        `xml:"requires,attr"`
	BitValues string        `xml:"bitvalues,attr"`
	Extends   string        `xml:"structextends,attr"`
	Members   []declaration `xml:"member"`
}

// declaration is a structure's member or a command's parameter.
type declaration struct {
	variant
	Type string `xml:"type"`
	Name string `xml:"name"`
	// Text is the C around the type and the name: const, stars and brackets.
	Text string `xml:",chardata"`
	// Bound is the constant between the brackets, if there is no number.
	Bound string `xml:"enum"`
	// Length names the count of what a pointer points to.
	Length string `xml:"len,attr"`
	// Values is the VkStructureType of a member sType.
	Values string `xml:"values,attr"`
}

func (d declaration) pointers() int { return strings.Count(d.Text, "*") }

type command struct {
	variant
	Proto  declaration   `xml:"proto"`
	Params []declaration `xml:"param"`
}

type group struct {
	named
	Enumerants []*enumerant `xml:"enum"`
}

type enumerant struct {
	variant
	named
	// Type is the enumeration that it belongs to.
	Type      string `xml:"extends,attr"`
	Alias     string `xml:"alias,attr"`
	Value     string `xml:"value,attr"`
	Bit       *uint  `xml:"bitpos,attr"`
	Offset    *int   `xml:"offset,attr"`
	Extension int    `xml:"extnumber,attr"`
	Sign      string `xml:"dir,attr"`
}

// provider is a version of Vulkan or an extension.
type provider struct {
	variant
	named
	Number string `xml:"number,attr"`
	// Level is "instance" or "device" for an extension.
	Level      string       `xml:"type,attr"`
	Types      []named      `xml:"require>type"`
	Commands   []named      `xml:"require>command"`
	Enumerants []*enumerant `xml:"require>enum"`
}

func readRegistry(text []byte) (*registry, error) {
	r := &registry{types: map[string]*typeInfo{}, commands: map[string]*command{}, enumerants: map[string]*enumerant{}, flags: map[string]string{}}
	if err := xml.Unmarshal(text, r); err != nil {
		return nil, err
	}
	for _, t := range slices.DeleteFunc(r.Types, (*typeInfo).foreign) {
		t.Name, t.Members = cmp.Or(t.Name, t.InnerName, t.ProtoName), slices.DeleteFunc(t.Members, declaration.foreign)
		r.types[t.Name] = t
		if bits := cmp.Or(t.Requires, t.BitValues); t.Category == bitmask && bits != "" {
			r.flags[bits] = t.Name
		}
	}
	for _, c := range slices.DeleteFunc(r.Commands, (*command).foreign) {
		c.Params = slices.DeleteFunc(c.Params, declaration.foreign)
		r.commands[c.Proto.Name] = c
	}
	for _, g := range r.Groups {
		for _, e := range g.Enumerants {
			e.Type, r.enumerants[e.Name] = g.Name, e
		}
	}
	r.Versions = slices.DeleteFunc(r.Versions, (*provider).foreign)
	for _, p := range slices.Concat(r.Versions, r.Extensions) {
		if err := r.addEnumerants(p); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *registry) addEnumerants(p *provider) error {
	p.Enumerants = slices.DeleteFunc(p.Enumerants, func(e *enumerant) bool { return e.foreign() || e.Type == "" })
	for _, e := range p.Enumerants {
		if e.Offset != nil && e.Extension == 0 {
			if _, err := fmt.Sscan(p.Number, &e.Extension); err != nil {
				return fmt.Errorf("%s has no number for %s: %w", p.Name, e.Name, err)
			}
		}
		r.enumerants[e.Name] = e
	}
	return nil
}

// resolve follows aliases, and takes a type of bits for its type of flags. It gives nil for an unknown name.
func (r *registry) resolve(name string) *typeInfo {
	t := r.types[cmp.Or(r.flags[name], name)]
	if t != nil && t.Alias != "" {
		return r.resolve(t.Alias)
	}
	return t
}

// original follows an enumerant's aliases.
func (r *registry) original(name string) *enumerant {
	e := r.enumerants[name]
	if e != nil && e.Alias != "" {
		return r.original(e.Alias)
	}
	return e
}

// literal gives the value as Go source.
func (e *enumerant) literal() string {
	// Each extension has a block of values to itself.
	const firstBlock, blockSize = 1_000_000_000, 1000
	switch {
	case e.Bit != nil:
		return fmt.Sprintf("1 << %d", *e.Bit)
	case e.Offset != nil:
		return fmt.Sprint(e.Sign, firstBlock+(e.Extension-1)*blockSize+*e.Offset)
	}
	return e.Value
}
