package load

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// One returns the only program among entries that has the given name, or the
// only one at all if name is empty. Where several processors have it, target
// (such as "gfx1031" or "gfx906:xnack-") picks between them. If the choice
// is open, the error is a [*ChoiceError].
func One(entries iter.Seq[Entry], name, target string) (Entry, error) {
	var matches []Entry
	var names, passedOver []string
	var failure error
	target = strings.ToLower(target)
	for e := range entries {
		switch {
		case errors.Is(e.Err, ErrNotPicked):
			passedOver = append(passedOver, kindOf(e))
		case e.Err != nil && (e.Name == "" || unsupported(e.Err)):
			if failure == nil || unsupported(failure) {
				failure = e.Err
			}
		case name == "" || e.Name == name:
			matches = append(matches, e)
		default:
			names = append(names, e.Name)
		}
	}
	switch {
	// What could not be read may be the program that was meant.
	case failure != nil && (!unsupported(failure) || len(matches)+len(names) == 0):
		return Entry{}, failure
	case len(matches) > 0:
		return choose(matches, target)
	case len(names) > 0:
		return Entry{}, &ChoiceError{Missing: name, Names: distinct(names)}
	}
	return Entry{}, fmt.Errorf("no program has the architecture, stage and wave size asked for; the file is for %s",
		strings.Join(distinct(passedOver), ", "))
}

// kindOf says what is known of a program that was not picked.
func kindOf(e Entry) string {
	if other, ok := errors.AsType[*notPickedError](e.Err); ok {
		return fmt.Sprintf("%s (%s, wave%d)", e.Target, other.stage, other.wave)
	}
	return e.Target
}

func choose(matches []Entry, target string) (Entry, error) {
	for _, same := range []func(Entry) bool{
		func(e Entry) bool { return strings.HasPrefix(e.Target+":", target+":") },
		func(e Entry) bool { return e.Target == target },
	} {
		if slices.ContainsFunc(matches, same) {
			matches = slices.DeleteFunc(matches, func(e Entry) bool { return !same(e) })
		}
	}
	var names, targets, contexts []string
	for _, e := range matches {
		names, targets, contexts = append(names, e.Name), append(targets, e.Target), append(contexts, e.Context)
	}
	open := ChoiceError{Names: several(names), Targets: several(targets), Contexts: several(contexts)}
	if open.Names != nil || open.Targets != nil || open.Contexts != nil {
		return Entry{}, &open
	}
	// Several translation units of one host program can each hold the same template kernel.
	return matches[0], matches[0].Err
}

func unsupported(err error) bool {
	e, ok := errors.AsType[*isa.ArchError](err)
	return ok && e.Unsupported
}

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

func several(list []string) []string {
	if list = distinct(list); len(list) > 1 {
		return list
	}
	return nil
}

// ChoiceError says that a file has several programs and lists the choices still open.
type ChoiceError struct {
	// Missing is the name asked for, if no program has it.
	Missing                  string
	Names, Targets, Contexts []string
}

func (e *ChoiceError) Error() string {
	var b strings.Builder
	if e.Missing != "" {
		fmt.Fprintf(&b, "no kernel is named %q", e.Missing)
	} else {
		b.WriteString("the file has several programs")
	}
	for _, group := range []struct {
		title   string
		choices []string
	}{{"architectures", e.Targets}, {"contexts", e.Contexts}, {"kernels", e.Names}} {
		if len(group.choices) > 0 {
			fmt.Fprintf(&b, "\n%s:\n  %s", group.title, strings.Join(group.choices, "\n  "))
		}
	}
	return b.String()
}
