// Package translate turns AMD GCN and RDNA machine code into SPIR-V for Vulkan 1.3.
//
// [Translate] gives a module that computes what the hardware would, whatever
// the host's subgroup size, or refuses the program and says why. The module's
// [reflection.Reflection] tells a host how to bind and run it.
package translate

import (
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/budget"
	"github.com/wavelift/wavelift/translate/internal/lift"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Result is a translated program.
type Result struct {
	// Words is the SPIR-V module.
	Words      []uint32
	Reflection reflection.Reflection
}

// Modules returns the module, and then those of a vertex shader's helper stages.
func (r *Result) Modules() [][]uint32 {
	all := [][]uint32{r.Words}
	if v := r.Reflection.Vertex; v != nil {
		for _, h := range v.Helpers {
			all = append(all, h.Words)
		}
	}
	return all
}

var pipelines = sync.Pool{New: func() any { return new(pipeline) }}

// Translate translates a program. The same program and options always give the
// same result. It is safe for concurrent use, and changes neither argument.
//
// The error is a [*RefusedError], an [*OptionError] or a [*MalformedError].
//
// One stage of a draw with several becomes the module that it is on the general path. [PlanDraw] gives all that such a draw needs.
func Translate(p *program.Program, o Options) (*Result, error) { return translateIn(p, &o, role{}) }

func translateIn(p *program.Program, o *Options, usual role) (*Result, error) {
	if p != nil && p.Context.Primitive != nil {
		return translatePrimitive(p, o, usual)
	}
	return translateAs(p, o, &usual)
}

// translateAs makes the module that plays one role in a draw, and tells the role what it has settled.
func translateAs(p *program.Program, o *Options, r *role) (result *Result, err error) {
	pipe := pipelines.Get().(*pipeline)
	defer func() {
		// After a panic the pipeline is dropped, since its storage may be in any state.
		switch fault := recover().(type) {
		case nil:
		case budget.Exceeded:
			result, err = nil, refusal(&pipe.unit, []report.Blocker{{Site: fault.Site, Reason: fault.Reason}})
		default:
			result, err = nil, &MalformedError{fmt.Errorf("panic in %s: %v", panicSite(), fault)}
		}
	}()
	if result, err = pipe.run(p, o, r); err == nil {
		r.learn(pipe)
	}
	if pipe.release(); pipe.isWorthKeeping() {
		pipelines.Put(pipe)
	}
	return result, err
}

// panicSite, called while recovering, names the innermost line of the translator on the stack.
func panicSite() string {
	var callers [16]uintptr
	for frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])]); ; {
		if frame, more := frames.Next(); !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line)
		}
	}
}

// Support says whether an operation is translated.
type Support struct {
	Op isa.Op
	// Refusal is why it is not, or empty.
	Refusal string
}

// Coverage lists every operation of an architecture, from the tables that [Translate] uses.
func Coverage(arch isa.Arch) []Support {
	var all []Support
	for op := range arch.Ops() {
		all = append(all, Support{op, lift.Refusal(op)})
	}
	return all
}
