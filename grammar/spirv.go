package grammar

import (
	_ "embed"
	"strings"
)

//go:embed spirv/VERSION
var spirvVersion string

// SPIRVVersion returns the release of SPIRV-Headers that the SPIR-V grammars come from.
func SPIRVVersion() string { return strings.TrimSpace(spirvVersion) }
