package main

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/wavelift/wavelift/gen/internal/isagen"
)

// A rule is a record of rules.txt.
type rule struct {
	where   string
	pattern *regexp.Regexp
	args    []string // the words other than the kind and the pattern
	used    bool
}

// rules holds the rules of each kind, in order.
type rules map[string][]*rule

// ruleKinds gives each kind's pattern position and least number of other words.
var ruleKinds = map[string]struct{ pattern, args int }{
	"fill": {1, 0}, "avoid": {1, 0}, "like": {1, 1}, "family": {2, 1}, "role": {1, 1}, "implicit": {1, 2},
	"returns": {1, 0}, "halved": {1, 0}, "type": {1, 1}, "symbols": {2, 5},
	"renamed": {1, 1}, "reused": {2, 2}, "dual": {1, 1}, "runs": {1, 2},
}

func readRules(fsys fs.FS) (rules, error) {
	records, err := isagen.ReadRecords(fsys, "rules.txt")
	if err != nil {
		return nil, err
	}
	rs := rules{}
	for _, r := range records {
		kind, ok := ruleKinds[r.Words[0]]
		if !ok || len(r.Words) < 2+kind.args {
			return nil, fmt.Errorf("%s: unknown or incomplete %q rule", r.Where, r.Words[0])
		}
		pattern, err := regexp.Compile("^(?:" + r.Words[kind.pattern] + ")$")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.Where, err)
		}
		args := append(append([]string{}, r.Words[1:kind.pattern]...), r.Words[kind.pattern+1:]...)
		rs[r.Words[0]] = append(rs[r.Words[0]], &rule{where: r.Where, pattern: pattern, args: args})
	}
	return rs, nil
}

// matching returns the rules of a kind that match any of the names.
func (rs rules) matching(kind string, names ...string) []*rule {
	var found []*rule
	for _, r := range rs[kind] {
		for _, name := range names {
			if r.pattern.MatchString(name) {
				r.used = true
				found = append(found, r)
				break
			}
		}
	}
	return found
}

// settings merges the key=value words of the matching rules, later over earlier.
func (rs rules) settings(kind string, names ...string) map[string]string {
	merged := map[string]string{}
	for _, r := range rs.matching(kind, names...) {
		for _, arg := range r.args {
			key, value, _ := strings.Cut(arg, "=")
			merged[key] = value
		}
	}
	return merged
}

// checkUsed reports the rules that have matched nothing.
func (rs rules) checkUsed() error {
	var errs []error
	for _, kind := range rs {
		for _, r := range kind {
			if !r.used {
				errs = append(errs, fmt.Errorf("%s: the rule matches nothing", r.where))
			}
		}
	}
	return errors.Join(errs...)
}
