package hip

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

type logLevel int

const (
	logErrors logLevel = iota
	logWarnings
	logAll
)

// settings is what the environment says.
type settings struct {
	// target is the processor to present, or empty.
	target                  string
	checked, exactDenormals bool
	log                     logLevel
	// cacheDir is empty if nothing is to be kept.
	cacheDir   string
	cacheBytes int64
}

const prefix = "WAVELIFT_HIP_"

func readSettings() (s settings, err error) {
	var errs []error
	get := func(name, fallback string) string { return cmp.Or(os.Getenv(prefix+name), fallback) }
	choose := func(name, fallback string, values ...string) int {
		i := slices.Index(values, get(name, fallback))
		if i < 0 {
			errs = append(errs, fmt.Errorf("%s%s is %q, which is none of %s", prefix, name, get(name, ""), strings.Join(values, ", ")))
		}
		return i
	}
	s.checked, s.exactDenormals = choose("CHECK", "0", "0", "1") == 1, choose("EXACT_DENORMALS", "0", "0", "1") == 1
	s.log = logLevel(choose("LOG", "warnings", "errors", "warnings", "all"))
	if s.target = strings.ToLower(get("ARCH", "")); s.target != "" {
		if _, err := isa.ParseArch(s.target); err != nil {
			errs = append(errs, fmt.Errorf("%sARCH: %w", prefix, err))
		}
	}
	megabytes, err := strconv.ParseUint(get("CACHE_MB", "1024"), 10, 32)
	if err != nil {
		errs = append(errs, fmt.Errorf("%sCACHE_MB is %q, which is no number of megabytes", prefix, get("CACHE_MB", "")))
	}
	if s.cacheBytes = int64(megabytes) << 20; megabytes > 0 {
		// A user without a home has no cache.
		if home, err := os.UserCacheDir(); err == nil {
			s.cacheDir = filepath.Join(home, "wavelift", "hip")
		}
		s.cacheDir = get("CACHE", s.cacheDir)
	}
	return s, errors.Join(errs...)
}
