package passtest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

var ruleSyntax = regexp.MustCompile(`^(\w+) (lacks|has(?: ([1-9]\d*))?): (.+)$`)

// brokenRules says which rules do not hold for the printed sections, or cannot be read.
func brokenRules(rules string, printed []txtar.File) (faults []string) {
	if strings.TrimSpace(rules) == "" {
		return []string{"it has no rules"}
	}
	for line := range strings.Lines(rules) {
		rule := strings.TrimSuffix(line, "\n")
		if fault := checkRule(rule, printed); fault != "" {
			faults = append(faults, fmt.Sprintf("the rule `%s` %s", rule, fault))
		}
	}
	return faults
}

func checkRule(rule string, printed []txtar.File) (fault string) {
	parts := ruleSyntax.FindStringSubmatch(rule)
	if parts == nil {
		return "is none of SECTION has: PATTERN, SECTION has N: PATTERN and SECTION lacks: PATTERN"
	}
	text, verb, count := section(printed, parts[1]), parts[2], parts[3]
	pattern, err := regexp.Compile("(?m)" + parts[4])
	switch {
	case err != nil:
		return "has a bad pattern: " + err.Error()
	case text == "" && parts[1] != "findings":
		return "names a section that was not printed"
	}
	matches := len(pattern.FindAllString(text, -1))
	if (matches == 0) != (verb == "lacks") || count != "" && count != strconv.Itoa(matches) {
		return fmt.Sprintf("is broken: the matches number %d", matches)
	}
	return ""
}
