// Package budget bounds the memory and the time of a translation.
//
// Every pass works in storage that is in proportion to a function of the IR, or
// to one of a few other stores. So one limit on the size of any such store,
// checked only where it grows, bounds them all. Growth can come at any depth of
// any pass, so passing the limit is a panic, which Translate turns into a refusal.
package budget

import "fmt"

// Bytes is the most that one store may take. It has room for as many values as a
// module can have IDs, and all that a translation holds is under eight times as much. Only a test changes it.
var Bytes = 232 << 20

// MaxIDs is SPIR-V's limit on the ID bound.
const MaxIDs = 1<<22 - 1

// Exceeded is the value of the panic.
type Exceeded struct {
	// Site is the offset of the instruction that was being worked on.
	Site   uint32
	Reason string
}

// Check ends the translation if a store of that many bytes is too large.
func Check(bytes int, site uint32) {
	if bytes > Bytes {
		panic(Exceeded{site, fmt.Sprintf("its SSA form passes %d MiB, the limit", Bytes>>20)})
	}
}

// CheckID ends the translation if a module cannot have an ID.
func CheckID(id, site uint32) {
	if id > MaxIDs {
		panic(Exceeded{site, fmt.Sprintf("its module needs more than %d IDs, SPIR-V's limit", MaxIDs)})
	}
}
