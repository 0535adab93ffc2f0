package exchange

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// largestCount bounds a count, so that sums over millions of rows cannot overflow.
const largestCount = 1<<40 - 1

var (
	grouped      = regexp.MustCompile(`^[1-9]\d{0,2}([.,' \x{a0}\x{202f}]\d{3})+([.,]\d+)?$`)
	zeroFraction = regexp.MustCompile(`^(\d+)[.,]0+$`)
	scientific   = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[eE]\+?(\d\d?)$`)
	negative     = regexp.MustCompile(`^[-−]\d`)
)

// isUnknown reports whether a cell says that it has no value.
func isUnknown(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "null", "na", "n/a", "#n/a", "nan", "none":
		return true
	}
	return false
}

// parseCount reads a whole number that is not negative. It never guesses whether
// a point or comma sets off thousands or a fraction.
func parseCount(cell string) (int64, error) {
	digits := cell
	if cell == "" || strings.Trim(cell, "0123456789") != "" {
		whole := zeroFraction.FindStringSubmatch(withoutExponent(cell))
		switch {
		case grouped.MatchString(cell):
			return 0, fmt.Errorf("%.40q is ambiguous; write whole numbers without thousands separators or decimals", cell)
		case negative.MatchString(cell):
			return 0, fmt.Errorf("%.40q is negative; leave the cell empty if the value is unknown", cell)
		case whole == nil:
			return 0, fmt.Errorf("%.40q is not a whole number in plain digits", cell)
		}
		digits = whole[1]
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n > largestCount {
		return 0, fmt.Errorf("%.40q is too large; the limit is %d", cell, int64(largestCount))
	}
	return n, nil
}

// withoutExponent rewrites scientific notation if it shows every digit. Otherwise,
// as in 1.05E+06, a spreadsheet may have rounded the number.
func withoutExponent(cell string) string {
	parts := scientific.FindStringSubmatch(cell)
	if parts == nil {
		return cell
	}
	fraction := parts[2]
	exponent, _ := strconv.Atoi(parts[3])
	if exponent > len(fraction) {
		return cell
	}
	return parts[1] + fraction[:exponent] + "." + fraction[exponent:] + "0"
}
