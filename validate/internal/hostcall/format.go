package hostcall

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// arguments is the rest of a message. A number takes 8 bytes, and a string its bytes and a zero, padded to a multiple of 8.
type arguments []byte

func (a *arguments) word() (w uint64) {
	if len(*a) >= 8 {
		w, *a = le.Uint64(*a), (*a)[8:]
	}
	return w
}

func (a *arguments) text() string {
	text, _, _ := bytes.Cut(*a, []byte{0})
	*a = (*a)[min(len(text)/8*8+8, len(*a)):]
	return string(text)
}

var specification = regexp.MustCompile(`%([-+ #0']*)(\*|\d*)(\.(?:\*|\d*))?(hh|h|ll|l|j|z|t|L)?([diouxXfFeEgGaAcspn%])`)

// maxField bounds a width and a precision, which a kernel could make billions.
const maxField = 1 << 20

// conversion is one specification of C's printf. The precision is negative if there is none.
type conversion struct {
	flags            string
	width, precision int
	verb             byte
}

func (c *conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

// format is C's printf.
func format(text string, args *arguments) string {
	field := func(digits string) int {
		n, _ := strconv.Atoi(digits) // No digits stand for zero.
		if digits == "*" {
			n = int(int32(args.word()))
		}
		return max(min(n, maxField), -maxField)
	}
	return specification.ReplaceAllStringFunc(text, func(found string) string {
		parts := specification.FindStringSubmatch(found)
		c := conversion{flags: parts[1], width: field(parts[2]), precision: -1, verb: parts[5][0]}
		if parts[3] != "" {
			c.precision = field(parts[3][1:])
		}
		if c.width < 0 {
			c.flags, c.width = c.flags+"-", -c.width
		}
		return c.apply(parts[4], args)
	})
}

// unusedBits says how much of an argument lies above an integer of each length. Longs take all of it.
var unusedBits = map[string]int{"hh": 56, "h": 48, "": 32}

func (c *conversion) apply(length string, args *arguments) string {
	switch c.verb {
	case '%':
		return "%"
	case 's':
		text := args.text()
		if c.precision >= 0 {
			text = text[:min(c.precision, len(text))]
		}
		return c.pad("", text, false)
	}
	switch word, unused := args.word(), unusedBits[length]; c.verb {
	case 'n':
		return ""
	case 'c':
		return c.pad("", string([]byte{byte(word)}), false)
	case 'p':
		if word == 0 {
			return c.pad("", "(nil)", false)
		}
		return c.integer("0x", word, 16)
	case 'd', 'i':
		n := int64(word) << unused >> unused
		return c.integer(c.sign(n < 0), uint64(max(n, -n)), 10)
	case 'u':
		return c.integer("", word<<unused>>unused, 10)
	case 'o':
		return c.integer("", word<<unused>>unused, 8)
	case 'x', 'X':
		if word = word << unused >> unused; word != 0 && c.has("#") {
			return c.integer("0x", word, 16)
		}
		return c.integer("", word, 16)
	default:
		return c.float(math.Float64frombits(word))
	}
}

func (c *conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

// pad fills the field. Zeros go between the prefix and the body, if the conversion allows them.
func (c *conversion) pad(prefix, body string, zeros bool) string {
	if c.verb < 'a' {
		prefix, body = strings.ToUpper(prefix), strings.ToUpper(body)
	}
	switch room := max(c.width-len(prefix)-len(body), 0); {
	case c.has("-"):
		return prefix + body + strings.Repeat(" ", room)
	case zeros && c.has("0"):
		return prefix + strings.Repeat("0", room) + body
	default:
		return strings.Repeat(" ", room) + prefix + body
	}
}

func (c *conversion) integer(prefix string, n uint64, base int) string {
	digits := strconv.FormatUint(n, base)
	if n == 0 && c.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(c.precision-len(digits), 0)) + digits
	if base == 8 && c.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return c.pad(prefix, digits, c.precision < 0)
}

func (c *conversion) float(x float64) string {
	const lowerCase, usualPrecision = 0x20, 6
	prefix, precision := c.sign(math.Signbit(x)), c.precision
	if precision < 0 {
		precision = usualPrecision
	}
	var digits, exponent string
	switch x = math.Abs(x); {
	case math.IsNaN(x):
		return c.pad(prefix, "nan", false)
	case math.IsInf(x, 0):
		return c.pad(prefix, "inf", false)
	case c.verb|lowerCase == 'a':
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(x, 'x', c.precision, 64)[2:], "p")
		prefix, exponent = prefix+"0x", "p"+exponent[:1]+strings.TrimPrefix(exponent[1:], "0")
	case c.verb|lowerCase == 'f':
		digits = strconv.FormatFloat(x, 'f', precision, 64)
	case c.verb|lowerCase == 'e':
		digits, exponent = scientific(x, precision)
	default:
		digits, exponent = c.general(x, max(precision, 1))
	}
	if c.has("#") && !strings.Contains(digits, ".") {
		digits += "."
	}
	return c.pad(prefix, digits+exponent, true)
}

func scientific(x float64, precision int) (digits, exponent string) {
	digits, exponent, _ = strings.Cut(strconv.FormatFloat(x, 'e', precision, 64), "e")
	return digits, "e" + exponent
}

// general is the style of %g, for some number of significant digits.
func (c *conversion) general(x float64, significant int) (digits, exponent string) {
	digits, exponent = scientific(x, significant-1)
	if power, _ := strconv.Atoi(exponent[1:]); power >= -4 && power < significant {
		digits, exponent = strconv.FormatFloat(x, 'f', significant-1-power, 64), ""
	}
	if !c.has("#") && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return digits, exponent
}
