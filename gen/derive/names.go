package main

// name gives each form the oldest mnemonic of its operation, and adds those to the known ones.
func (t *target) name(known map[string]bool) {
	for _, f := range t.forms {
		f.op = t.rules.oldest(f.mnemonic, known)
		for _, r := range t.rules["reused"] {
			if r.args[0] == f.format.Name && r.pattern.MatchString(f.mnemonic) {
				f.op, r.used = r.args[1], true
			}
		}
	}
	for _, f := range t.forms {
		known[f.op] = true
	}
}

// oldest applies the rules for renaming until they give a known mnemonic. If they give none, the operation is new.
func (rs rules) oldest(mnemonic string, known map[string]bool) string {
	name := mnemonic
	var applied []*rule
	for _, r := range rs["renamed"] {
		if !known[name] && r.pattern.MatchString(name) {
			name, applied = r.pattern.ReplaceAllString(name, r.args[0]), append(applied, r)
		}
	}
	if !known[name] {
		return mnemonic
	}
	for _, r := range applied {
		r.used = true
	}
	return name
}
