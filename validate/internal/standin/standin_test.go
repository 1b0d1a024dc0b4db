package standin

import (
	"testing"

	"github.com/wavelift/wavelift/isa"
)

// A routine that does not assemble leaves the library's in place, which nothing but the time would show.
func TestEveryArchitectureHasTheRoutines(t *testing.T) {
	const firstFree = 40
	routines := map[string]func(*assembler){
		"call":      func(a *assembler) { logCall(a, append(firstVGPRs(callWords-1), literal(1<<20))) },
		"assertion": builtIn{}.standIn(assertionWords), "built-in assertion": builtIn{texts: make([]constant, 3), line: 1000}.standIn(0),
		"failure": logFailure, "malloc": mallocSmall, "free": free,
	}
	for _, arch := range isa.Archs() {
		for name, write := range routines {
			counted := func(a *assembler) {
				if write(a); a.next > firstFree+1+Temporaries {
					t.Errorf("%s takes %d VGPRs", name, a.next-firstFree)
				}
			}
			if _, err := assemble(counted, arch, isa.Wave64, firstFree+1, 0); err != nil {
				t.Errorf("%s for %s: %v", name, arch, err)
			}
		}
	}
}
