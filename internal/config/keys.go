package config

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2/unstable"
)

// key is the path to a value. An element of an array of tables has its index for a part.
type key []string

func (k key) with(parts ...string) key { return slices.Concat(k, parts) }
func (k key) String() string           { return strings.Join(k, ".") }

// outline checks each key against the document's types, and remembers its line.
type outline struct {
	*problems
	parser unstable.Parser
	arrays map[string]int // how many elements each array of tables has so far
}

// place is a key with the type of its value, which is nil below an unknown key.
type place struct {
	key
	kind reflect.Type
	line int
}

// outlineOf stops at a syntax error, which decoding then reports.
func outlineOf(text []byte, p *problems) {
	o := outline{problems: p, arrays: map[string]int{}}
	root := place{kind: reflect.TypeFor[document]()}
	table := root
	for o.parser.Reset(text); len(p.list) < mostProblems && o.parser.NextExpression(); {
		switch node := o.parser.Expression(); node.Kind {
		case unstable.KeyValue:
			o.value(o.descend(table, node), node.Value())
		case unstable.Table:
			table = o.descend(root, node)
			o.expect(&table, unstable.InlineTable)
		case unstable.ArrayTable:
			table = o.descend(root, node)
			o.expect(&table, unstable.ArrayTable)
			table = o.element(table)
		}
	}
}

func (o *outline) descend(from place, node *unstable.Node) place {
	for parts := node.Key(); parts.Next() && from.kind != nil; {
		name, line := string(parts.Node().Data), o.parser.Shape(parts.Node().Raw).Start.Line
		var kind reflect.Type
		switch {
		case from.kind.Kind() == reflect.Map:
			kind = from.kind.Elem()
		case from.kind.Kind() == reflect.Struct && !isScalar(from.kind):
			kind = fieldType(from.kind, strings.ToLower(name))
			if kind == nil {
				o.atLine(line, "unknown key %q%s", from.with(name), adviceOnKey(from, name))
			}
			name = strings.ToLower(name)
		default:
			o.atLine(line, "%s must be %s", from.key, describe(from.kind))
		}
		from = place{from.with(name), kind, line}
		if _, seen := o.lines[from.String()]; !seen {
			o.lines[from.String()] = line
		}
	}
	return from
}

func (o *outline) element(array place) place {
	if array.kind == nil {
		return array
	}
	element := place{array.with(strconv.Itoa(o.arrays[array.String()])), array.kind.Elem(), array.line}
	o.arrays[array.String()]++
	o.lines[element.String()] = array.line
	return element
}

func (o *outline) value(at place, node *unstable.Node) {
	o.expect(&at, node.Kind)
	for children := node.Children(); at.kind != nil && children.Next(); {
		switch child := children.Node(); {
		case node.Kind == unstable.InlineTable:
			o.value(o.descend(at, child), child.Value())
		case node.Kind == unstable.Array:
			o.value(o.element(at), child)
		}
	}
}

// expect complains if what is written is not of the place's type.
func (o *outline) expect(at *place, written unstable.Kind) {
	if at.kind == nil {
		return
	}
	var fits bool
	switch kind := at.kind.Kind(); {
	case isScalar(at.kind):
		fits = slices.Contains([]unstable.Kind{unstable.String, unstable.Integer, unstable.Float, unstable.Bool}, written)
	case kind == reflect.String:
		fits = written == unstable.String
	case kind == reflect.Bool:
		fits = written == unstable.Bool
	case kind == reflect.Slice:
		fits = written == unstable.Array || written == unstable.ArrayTable && at.kind.Elem().Kind() == reflect.Struct
	default:
		fits = written == unstable.InlineTable
	}
	if !fits {
		o.atLine(at.line, "%s must be %s", at.key, strings.ReplaceAll(describe(at.kind), "KEY", at.String()))
		at.kind = nil
	}
}

func isScalar(t reflect.Type) bool {
	return t == reflect.TypeFor[scalar]() || t == reflect.TypeFor[*scalar]()
}

func describe(t reflect.Type) string {
	switch kind := t.Kind(); {
	case isScalar(t):
		return "a single value"
	case kind == reflect.String:
		return "text in quotes"
	case kind == reflect.Bool:
		return "true or false, without quotes"
	case kind == reflect.Slice && t.Elem().Kind() == reflect.String:
		return `a list such as ["a", "b"]`
	case kind == reflect.Slice:
		return "a list of tables, each under [[KEY]]"
	case kind == reflect.Map && !isScalar(t.Elem()):
		return "a table for each name, under [KEY.NAME]"
	}
	return "a table, under [KEY]"
}

func fieldType(table reflect.Type, name string) reflect.Type {
	for field := range table.Fields() {
		if field.Tag.Get("toml") == name {
			return field.Type
		}
	}
	return nil
}

func keysOf(table reflect.Type) (names []string) {
	for field := range table.Fields() {
		names = append(names, field.Tag.Get("toml"))
	}
	return names
}

// adviceOnKey names a like key of the same table, or the table that the key belongs in.
func adviceOnKey(table place, name string) string {
	known := keysOf(table.kind)
	if like := nearest(name, known); like != "" {
		return fmt.Sprintf("; did you mean %q?", like)
	}
	root := reflect.TypeFor[document]()
	if fieldType(root, name) != nil {
		return "; it belongs at the top, before the first table"
	}
	for field := range root.Fields() {
		kind, title := field.Type, "["+field.Tag.Get("toml")+"]"
		switch kind.Kind() {
		case reflect.Map:
			kind, title = kind.Elem(), strings.Replace(title, "]", ".NAME]", 1)
		case reflect.Slice:
			kind, title = kind.Elem(), "["+title+"]"
		}
		if kind.Kind() == reflect.Struct && fieldType(kind, name) != nil {
			return "; it belongs under " + title
		}
	}
	if _, isMetric := metricNamed(name); isMetric {
		return "; a threshold belongs under [gates.function] or [gates.shift]"
	}
	return "; the keys here are " + strings.Join(known, ", ")
}

// advice follows the complaint about an unknown name.
func advice(name string, known []string) string {
	if like := nearest(name, known); like != "" {
		return fmt.Sprintf("; did you mean %q?", like)
	}
	return "; there are " + strings.Join(known, ", ")
}

// nearest returns the known word that name is most likely a slip for, if any.
func nearest(name string, known []string) (best string) {
	const longest = 64 // the distance takes quadratic time
	name = strings.ToLower(name[:min(len(name), longest)])
	least := max(2, (len(name)+1)/2) + 1
	if len(name) <= 4 {
		least = 2
	}
	for _, word := range known {
		distance := levenshtein.ComputeDistance(name, word)
		if len(name) >= 4 && (strings.Contains(word, name) || strings.HasPrefix(name, word)) {
			distance = min(distance, 1)
		}
		if distance < least && distance <= (len(word)+1)/2 {
			best, least = word, distance
		}
	}
	return best
}
