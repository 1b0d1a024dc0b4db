// Package unloaded warns of registers that a program uses although nothing has loaded or written them.
//
// The hardware leaves there what the last wave did, so such a use mostly means that the context
// describes another program. Compilers do read such registers where the value makes no difference, as
// in the high word of a sum that is cut to its low one, and save them on the stack for a caller.
// So only bits that can reach a branch or an effect count.
package unloaded

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/reflection"
)

// maxNamed is the most registers that one warning names.
const maxNamed = 8

// Check warns of the [ir.Unloaded] values that matter, and turns all into [ir.Undef] where they stand.
func Check(f *ir.Func, to *report.Report) {
	needed := findNeededBits(f)
	var used []ir.Register
	site := report.NoSite
	for v := range f.Next() {
		in := f.At(v)
		if in.Op != ir.Unloaded {
			continue
		}
		if needed[v] != 0 {
			used, site = append(used, ir.Register(in.Imm)), min(site, in.Site)
		}
		f.Forget(v)
	}
	slices.Sort(used)
	var names []string
	for _, r := range slices.Compact(used) {
		names = append(names, r.String())
	}
	if len(names) > maxNamed {
		names = append(names[:maxNamed], fmt.Sprintf("and %d more", len(names)-maxNamed))
	}
	if len(names) > 0 {
		to.Warn(site, reflection.WarnUnloaded, fmt.Sprintf(
			"it uses %s, which nothing has loaded or written; check the context, since the hardware leaves any value there", strings.Join(names, ", ")))
	}
}
