package text

import (
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/occubench/occubench/internal/mangling"
)

const (
	ellipsis = "…"
	// plainEllipsis is as wide. Measuring the real one makes the library build a table of 2 MB.
	plainEllipsis = "."
	tagWidth      = 5
)

// columns ignores the locale, so that reports are the same everywhere.
var columns = &runewidth.Condition{StrictEmojiNeutral: true}

var qualifier = regexp.MustCompile(`(\w+|\(anonymous namespace\))::`)

// Width is the number of terminal columns that printable text takes.
func Width(s string) int {
	if isPlainASCII(s) {
		return len(s)
	}
	return columns.StringWidth(strings.ReplaceAll(s, ellipsis, plainEllipsis))
}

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
	short := mangling.WithoutParameters(symbol)
	name := Printable(short)
	// The parameters take most of the time, so they are read only if there may be room for them.
	if short == symbol || Width(name) <= width {
		whole, ok := demangled(symbol)
		if !ok {
			return cutMiddle(symbol, width, 2)
		}
		if Width(whole) <= width {
			return whole
		}
	}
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
		names = append(names, whole, Printable(mangling.WithoutParameters(symbol)))
	}
	if strings.HasSuffix(query, tag(symbol)) {
		for width := tagWidth + 1; width <= min(Width(query)+2, mangling.Longest); width++ {
			names = append(names, Function(symbol, width))
		}
	}
	return names
}

func demangled(symbol string) (name string, ok bool) {
	name = mangling.Demangled(symbol)
	return Printable(name), name != symbol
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
