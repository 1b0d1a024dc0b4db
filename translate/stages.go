package translate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// settleStage checks and fills in what concerns a graphics stage.
func settleStage(u *unit.Unit, o *Options) error {
	if err := appendParts(u); err != nil {
		return err
	}
	if o.PixelLDS != "" && o.PixelLDS != PrivateLDS {
		return &OptionError{"pixel LDS", fmt.Sprintf("%q is not private", o.PixelLDS)}
	}
	if !u.Stage.Workgroup {
		if o.PixelLDS == PrivateLDS {
			u.PrivateLDS = cmp.Or(u.LDSBytes, maxLDS)
		}
		u.LDSBytes = 0
	}
	switch u.Stage.Exports {
	case stage.Pixels:
		return settleColors(u, o)
	case stage.Vertices, stage.Primitives, stage.Emits:
		u.Points = o.Points
		return settleVaryings(u, o)
	}
	return nil
}

// appendParts puts the code that was supplied beside the program after its image.
func appendParts(u *unit.Unit) (err error) {
	p := u.Program
	switch {
	case len(p.Fetch) > 0 && u.Context.Feeder() != program.FedByVertices:
		return &OptionError{"fetch shader", fmt.Sprintf("a %s shader has none", u.Context.Stage)}
	case len(p.SecondPart) > 0 && p.Kernel != nil:
		return &OptionError{"second part", "a code object's kernel has none"}
	}
	if u.FetchOffset, err = appendPart(u, "fetch shader", p.Fetch); err == nil {
		u.SecondOffset, err = appendPart(u, "second part", p.SecondPart)
	}
	return err
}

func appendPart(u *unit.Unit, name string, code []byte) (offset uint32, err error) {
	switch {
	case len(code) == 0:
		return 0, nil
	case len(code)%4 != 0 || len(code) > program.MaxImageBytes:
		return 0, optionError(name, "%d bytes are not a whole number of dwords within a program's limit", uint32(len(code)))
	}
	// A dword that no generation decodes keeps code that lacks its end from running on into the next part.
	gap := []byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}[:4+-len(u.Code)&3]
	offset, u.Code = uint32(len(u.Code)+len(gap)), slices.Concat(u.Code, gap, code)
	return offset, nil
}

func settleColors(u *unit.Unit, o *Options) error {
	for target, number := range o.Colors {
		if number != "" && number != reflection.ColorFloat && number != reflection.ColorUint && number != reflection.ColorSint {
			return &OptionError{"colors", fmt.Sprintf("target %d is %q, which is none of float, uint and sint", target, number)}
		}
	}
	p := u.Context.Pixel
	for mrt, format := range p.ColorFormats {
		var color reflection.Color
		switch {
		case format == program.ExportZero || p.DualSource && mrt > 1:
			continue
		case p.DualSource:
			color.Index = uint32(mrt)
		case mrt >= len(p.ColorTargets):
			continue
		case slices.Contains(p.ColorTargets[:mrt], p.ColorTargets[mrt]):
			return optionError("context", "two exports land in target %d, but dual_source is not set", p.ColorTargets[mrt])
		default:
			color.Target = p.ColorTargets[mrt]
		}
		switch given := o.Colors[color.Target]; format {
		case program.ExportUint16ABGR:
			color.Number = reflection.ColorUint
		case program.ExportSint16ABGR:
			color.Number = reflection.ColorSint
		case program.ExportFP16ABGR, program.ExportUnorm16ABGR, program.ExportSnorm16ABGR:
			color.Number = reflection.ColorFloat
		default:
			color.Number, color.Assumed = cmp.Or(given, reflection.ColorFloat), given == ""
		}
		u.Colors[mrt] = color
	}
	return nil
}

func settleVaryings(u *unit.Unit, o *Options) error {
	var taken uint32
	for _, v := range o.Varyings {
		switch {
		case v.Location >= ir.Locations || v.Param >= ir.Locations:
			return optionError("varyings", "location %d and param %d are not both below %d", v.Location, v.Param, ir.Locations)
		case taken>>v.Location&1 != 0:
			return optionError("varyings", "location %d is listed twice", v.Location)
		case v.Corner > 2 || v.Corner != 0 && v.Interpolation != reflection.Flat:
			return optionError("varyings", "location %d has corner %d, but only a flat varying has one, of 1 or 2", v.Location, v.Corner)
		case v.Part != reflection.AllBits && v.Part != reflection.LowHalf && v.Part != reflection.HighHalf:
			return &OptionError{"varyings", fmt.Sprintf("the part %q is neither low nor high", v.Part)}
		}
		taken |= 1 << v.Location
	}
	u.Varyings = o.Varyings
	return nil
}
