package text

import (
	"strconv"
	"strings"
)

// Count writes a number with a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// List joins the first few items, and counts the others.
func List(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:most], ", ") + " and " + strconv.Itoa(len(items)-most) + " more"
}

// Wrap breaks s at spaces into lines of at most width, indenting all but the first.
func Wrap(s string, width int) string {
	const indent = "  "
	var b strings.Builder
	used := 0
	for i, word := range strings.Split(s, " ") {
		switch {
		case i == 0:
		case used+1+Width(word) > width:
			b.WriteString("\n" + indent)
			used = len(indent)
		default:
			b.WriteByte(' ')
			used++
		}
		b.WriteString(word)
		used += Width(word)
	}
	return b.String()
}
