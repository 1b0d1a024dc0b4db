package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/flow"
)

// debugState ties the main function's instructions to a listing of the guest's.
// Routines get no lines, since many guest instructions share each.
type debugState struct {
	// listed has the offset of the guest instruction on each line. It is nil if no lines are wanted.
	listed     []uint32
	sourceFile spirv.Value
	// sourceLine is the line in force, or 0, and sourceName is for the values that come from it.
	sourceLine uint32
	sourceName string
}

// One instruction holds less than 256 KiB.
const (
	maxSourceBytes = 128 << 10
	maxNameRunes   = 1024
)

// startDebug takes the module's first ID and no other, so that every later ID
// is one more than it is without debug information.
func (e *emitter) startDebug(listed []uint32) {
	if e.debugState = (debugState{listed: listed}); listed == nil {
		return
	}
	name := strings.ToValidUTF8(strings.ReplaceAll(e.u.Program.Name, "\x00", "?"), "?")
	e.sourceFile = e.String(fmt.Sprintf("%.*s.s", maxNameRunes, cmp.Or(name, "guest")))
	var listing strings.Builder
	for _, offset := range listed {
		listing.WriteString(flow.Line(e.u, offset) + "\n")
	}
	text := listing.String()
	first := min(len(text), maxSourceBytes)
	e.Source(spirv.SourceLanguageUnknown, 0, e.sourceFile, text[:first])
	for at := first; at < len(text); at += maxSourceBytes {
		e.SourceContinued(text[at:min(at+maxSourceBytes, len(text))])
	}
}

// comesFrom says that what follows in the block is written for a guest instruction.
func (e *emitter) comesFrom(site uint32) {
	switch i, found := slices.BinarySearch(e.listed, site); {
	case found && e.sourceLine != uint32(i+1):
		mnemonic, _, _ := strings.Cut(e.u.Text(site), " ")
		e.sourceLine, e.sourceName = uint32(i+1), fmt.Sprintf("%s_at_%x", mnemonic, site)
		e.restateLine()
	case !found && e.sourceLine != 0:
		e.sourceLine = 0
		e.NoLine()
	}
}

// restateLine is for the start of a block, where no line is in force.
func (e *emitter) restateLine() {
	if e.sourceLine != 0 {
		e.Line(e.sourceFile, e.sourceLine, 0)
	}
}

func (e *emitter) nameValue(id spirv.Value) {
	if id != 0 && e.sourceLine != 0 {
		e.Name(id, e.sourceName)
	}
}
