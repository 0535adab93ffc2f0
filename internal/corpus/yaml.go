package corpus

import "bytes"

// A yamlShape follows the outline of one YAML document, line by line. A YAML parser
// cannot do this for us, since it holds a whole document before anything can be counted.
type yamlShape struct {
	open   []collection
	flows  int // how many of them, at the end, are in brackets
	values int
	quote  byte // of a string that is still open
}

type collection struct {
	column int // where a block starts
	keys   int
}

// addRegisterEntry is the short way for the most common line, and reports whether this is one.
func (y *yamlShape) addRegisterEntry(line []byte) bool {
	if y.flows > 0 || y.quote != 0 || !isRegisterEntry(line) {
		return false
	}
	y.enterBlock(len("  "))
	return true
}

func (y *yamlShape) addLine(line []byte, number int) error {
	atValue, valueStart := y.quote == 0, 0
	for i := 0; i < len(line); i++ {
		c, spaceFollows := line[i], i+1 == len(line) || line[i+1] <= ' '
		switch {
		case y.quote != 0:
			i += y.readQuoted(line[i:])
			continue
		case c <= ' ':
			continue
		case c == '#' && (i == 0 || line[i-1] <= ' '):
			return nil
		case atValue && c == '*' && !spaceFollows:
			return limitAt(number, "YAML aliases are not read, by llc or by bench; write the value out, or put it in quotes")
		case atValue && (c == '-' || c == '?') && spaceFollows:
			y.enterBlock(i)
		case atValue && (c == '&' || c == '!'):
			for i+1 < len(line) && line[i+1] > ' ' {
				i++
			}
		case (c == '[' || c == '{') && (atValue || y.flows > 0):
			y.open, y.flows, atValue = append(y.open, collection{}), y.flows+1, true
		case (c == ']' || c == '}') && y.flows > 0:
			y.open, y.flows, atValue = y.open[:len(y.open)-1], y.flows-1, false
		case c == ',' && y.flows > 0:
			atValue = true
		case c == ':' && spaceFollows:
			y.enterBlock(valueStart)
			y.open[len(y.open)-1].keys++
			atValue = true
		case atValue:
			atValue, valueStart = false, i
			if c == '\'' || c == '"' {
				y.quote = c
			}
			continue
		default:
			continue
		}
		y.values++
		if err := y.check(number); err != nil {
			return err
		}
	}
	return nil
}

// isRegisterEntry spots a line of the list of registers as llc writes it. That list grows with the
// body, and the MIR parser reads it without a YAML parser.
func isRegisterEntry(line []byte) bool {
	const longest = 120
	return len(line) <= longest && bytes.HasPrefix(line, []byte("  - { id: ")) && bytes.Contains(line, []byte(", class: ")) ||
		string(line) == "      flags: [  ] }"
}

// readQuoted takes a byte of a string, and returns how many more belong to it as an escape.
func (y *yamlShape) readQuoted(rest []byte) int {
	if y.quote == '"' && rest[0] == '\\' || y.quote == '\'' && len(rest) > 1 && string(rest[:2]) == "''" {
		return 1
	}
	if rest[0] == y.quote {
		y.quote = 0
	}
	return 0
}

// enterBlock makes the block at a column the innermost. Inside brackets, columns mean nothing.
func (y *yamlShape) enterBlock(column int) {
	if y.flows > 0 {
		return
	}
	n := len(y.open)
	for n > 0 && y.open[n-1].column > column {
		n--
	}
	y.open = y.open[:n]
	if n == 0 || y.open[n-1].column < column {
		y.open = append(y.open, collection{column: column})
	}
}

func (y *yamlShape) check(line int) error {
	switch depth := len(y.open); {
	case depth > maxYAMLDepth:
		return limitAt(line, "the YAML nests deeper than the limit of %d", maxYAMLDepth)
	case depth > 0 && y.open[depth-1].keys > maxYAMLKeys:
		return limitAt(line, "a YAML mapping has more than the limit of %d keys", maxYAMLKeys)
	case y.values > maxYAMLValues:
		return limitAt(line, "a function's header has more than the limit of %d keys and values", maxYAMLValues)
	}
	return nil
}
