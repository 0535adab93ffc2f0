package text

import (
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
	"github.com/mattn/go-runewidth"
)

const (
	// A mangled name can expand exponentially, so both ends of demangling are bounded.
	longestMangled = 2048
	demangledLog2  = 12

	ellipsis = "…"
	// plainEllipsis is as wide. Measuring the real one makes the library build a table of 2 MB.
	plainEllipsis = "."
	tagWidth      = 5
)

// columns ignores the locale, so that reports are the same everywhere.
var columns = &runewidth.Condition{StrictEmojiNeutral: true}

var qualifier = regexp.MustCompile(`(\w+|\(anonymous namespace\))::`)

// Width is the number of terminal columns that printable text takes.
func Width(s string) int { return columns.StringWidth(strings.ReplaceAll(s, ellipsis, plainEllipsis)) }

// Clip makes s printable and cuts its end to fit width.
func Clip(s string, width int) string {
	s = Printable(s)
	if Width(s) <= width {
		return s
	}
	return strings.TrimSuffix(columns.Truncate(s, width, plainEllipsis), plainEllipsis) + ellipsis
}

// Path makes a path printable and cuts its middle to fit width.
func Path(path string, width int) string { return cutMiddle(path, width, 3) }

// Function makes a symbol readable within width. A C++ name gives up its
// parameters first, then its namespaces, then its end.
func Function(symbol string, width int) string {
	whole, ok := demangled(symbol)
	if !ok {
		return cutMiddle(symbol, width, 2)
	}
	if Width(whole) <= width {
		return whole
	}
	name, _ := demangled(symbol, demangle.NoParams)
	if Width(name) > width-tagWidth {
		name = strings.ReplaceAll(qualifier.ReplaceAllString(name, ""), ", ", ",")
	}
	return Clip(name, width-tagWidth) + tag(symbol)
}

// Spellings lists the names under which [Function] may have shown a symbol. The
// shortened ones are included only if query ends in the symbol's tag.
func Spellings(symbol, query string) []string {
	names := []string{Printable(symbol)}
	if whole, ok := demangled(symbol); ok {
		short, _ := demangled(symbol, demangle.NoParams)
		names = append(names, whole, short)
	}
	if strings.HasSuffix(query, tag(symbol)) {
		for width := tagWidth + 1; width <= min(Width(query)+2, longestMangled); width++ {
			names = append(names, Function(symbol, width))
		}
	}
	return names
}

// Demangled returns a C++ symbol as its source has it, and any other as it is.
func Demangled(symbol string) string {
	if name, ok := demangled(symbol); ok {
		return name
	}
	return symbol
}

// WithoutParameters is [Demangled] without the parameters, and without the suffix that a compiler gives to a clone.
func WithoutParameters(symbol string) string {
	if name, ok := demangled(symbol, demangle.NoParams, demangle.NoClones); ok {
		return name
	}
	return symbol
}

func demangled(symbol string, options ...demangle.Option) (name string, ok bool) {
	if !strings.HasPrefix(symbol, "_Z") || len(symbol) > longestMangled {
		return "", false
	}
	// The demangler panics on a few malformed names, which are then shown as they are.
	defer func() { ok = recover() == nil && ok }()
	name, err := demangle.ToString(symbol, append(options, demangle.MaxLength(demangledLog2))...)
	return Printable(name), err == nil
}

// cutMiddle gives one part in parts to the start of s, and the rest to its end.
func cutMiddle(s string, width, parts int) string {
	shown := Printable(s)
	if Width(shown) <= width {
		return shown
	}
	room := width - tagWidth - Width(ellipsis)
	start := columns.Truncate(shown, room/parts, "")
	end := columns.TruncateLeft(shown, Width(shown)-(room-Width(start)), "")
	return start + ellipsis + end + tag(s)
}

// tag tells apart names that shorten to the same text. It depends on the name
// alone, so it is the same in every report.
func tag(name string) string {
	const span = 36 * 36 * 36 * 36
	digits := strconv.FormatUint(uint64(span+crc32.ChecksumIEEE([]byte(name))%span), 36)
	return "~" + digits[1:]
}
