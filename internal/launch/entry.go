package launch

// Triton names an entry's folder by a hash of its source, so that name changes with every edit. What
// stays is the configuration: the options in the .json, and the tiles and element types in the .ttir.
//
//	gemm(warps=4,stages=2,tile=128x64x32,types=f16)
//
// An edit must seldom change that name, so it takes little from the IR. The tiles are the shapes of the
// dots, as MxNxK; or, without any, those of the loads and stores with the most dimensions. The types are
// those of the first pointer argument, the operands of the dots, and the largest store. The weakness is
// that variants which differ only in a constant of another kind, or in what Triton knows of an
// argument's alignment, share a name.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// options are those of Triton's that change the code, beyond warps and stages. Each is named only where it is not at its default.
var options = []struct{ key, name, usual string }{
	{"num_ctas", "ctas", "1"},
	{"waves_per_eu", "waves_per_eu", "0"},
	{"kpack", "kpack", "1"},
	{"matrix_instr_nonkdim", "nonkdim", "0"},
	{"schedule_hint", "hint", "none"},
	{"instruction_sched_variant", "hint", "none"},
	{"enable_fp_fusion", "fp_fusion", "true"},
	{"allow_flush_denorm", "flush_denorm", "false"},
	{"launch_cooperative_grid", "cooperative", "false"},
	{"debug", "debug", "false"},
	{"instrumentation_mode", "instrumentation", ""},
}

var (
	// notPlain is what may not stand in a name: it would end a part of it, or mean something in a glob.
	notPlain = regexp.MustCompile(`[^\pL\pN_.+-]`)

	firstPointer = regexp.MustCompile(`tt\.func public @[^\n]*?!tt\.(?:ptr<|tensordesc<(?:tensor<)?(?:\d+x)+)(\w+)`)
	operation    = regexp.MustCompile(`^\s*(?:%\S+ = )?"?(?:tt|amdg|amdgpu)\.(dot|dot_scaled|(?:buffer_|descriptor_)?(?:load|store))\b`)
	tensor       = regexp.MustCompile(`tensor<((?:\d{1,9}x)+)(?:!tt\.ptr<)?(\w+)`)
)

const longestPart = 200

func plain(text string) string {
	return notPlain.ReplaceAllString(fmt.Sprintf("%.*s", longestPart, text), "_")
}

// EntryName names an entry of a Triton cache by its launch file, which [Parse] must accept, and its IR, which may be empty.
func EntryName(launchFile []byte, ttir string) string {
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(launchFile, &keys) // it has been parsed before
	value := func(key string) string {
		var text string
		if json.Unmarshal(keys[key], &text) == nil { // as for null
			return text
		}
		return string(keys[key])
	}
	l, _ := Parse(launchFile)
	parts := []string{fmt.Sprint("warps=", l.Workgroup/max(1, l.Wave))}
	add := func(name, value string) {
		if value != "" {
			parts = append(parts, name+"="+plain(value))
		}
	}
	add("stages", value("num_stages"))
	tiles, types := readTiles(ttir)
	add("tile", strings.Join(tiles, "+"))
	add("types", strings.Join(types, "+"))
	for _, o := range options {
		if value(o.key) != o.usual {
			add(o.name, value(o.key))
		}
	}
	return plain(l.Function) + "(" + strings.Join(parts, ",") + ")"
}

// tensorType is a type such as tensor<64x32xf16>, or a tensor of pointers to such elements.
type tensorType struct {
	sizes   []string
	element string
}

func tensorsIn(line string) (types []tensorType) {
	for _, match := range tensor.FindAllStringSubmatch(line, 8) {
		types = append(types, tensorType{strings.Split(strings.TrimSuffix(match[1], "x"), "x"), match[2]})
	}
	return types
}

func (t tensorType) elements() float64 {
	count := 1.0
	for _, size := range t.sizes {
		n, _ := strconv.ParseFloat(size, 64)
		count *= n
	}
	return count
}

// extents leaves out the dimensions of size 1, which only broadcast.
func (t tensorType) extents() []string {
	return slices.DeleteFunc(slices.Clone(t.sizes), func(size string) bool { return size == "1" })
}

func readTiles(ttir string) (tiles, types []string) {
	var dots, dotTypes []string
	var accesses []tensorType
	var stored tensorType
	for line := range strings.Lines(ttir) {
		match := operation.FindStringSubmatch(line)
		tensors := tensorsIn(line[strings.LastIndex(line, " : ")+1:])
		switch {
		case match == nil || len(tensors) == 0:
		case strings.HasPrefix(match[1], "dot"):
			a, result := tensors[0], tensors[len(tensors)-1]
			dots = append(dots, strings.Join(result.sizes, "x")+"x"+a.sizes[len(a.sizes)-1])
			dotTypes = append(dotTypes, a.element)
			if _, right, found := strings.Cut(line, " * "); found && len(tensorsIn(right)) > 0 {
				dotTypes = append(dotTypes, tensorsIn(right)[0].element)
			}
		default:
			accesses = append(accesses, tensors[0])
			if strings.HasSuffix(match[1], "store") && tensors[0].elements() >= stored.elements() {
				stored = tensors[0]
			}
		}
	}
	if match := firstPointer.FindStringSubmatch(ttir); match != nil {
		types = append(types, match[1])
	}
	slices.Sort(dotTypes)
	for _, element := range append(dotTypes, stored.element) {
		if element != "" && !slices.Contains(types, element) {
			types = append(types, element)
		}
	}
	tiles = dots
	if len(dots) == 0 {
		tiles = widestShapes(accesses)
	}
	slices.Sort(tiles)
	return slices.Compact(tiles), types
}

// widestShapes returns the shapes of the tensors with the most dimensions.
func widestShapes(tensors []tensorType) (shapes []string) {
	most := 0
	for _, t := range tensors {
		most = max(most, len(t.extents()))
	}
	for _, t := range tensors {
		if len(t.extents()) == most {
			shapes = append(shapes, cmp.Or(strings.Join(t.extents(), "x"), "1"))
		}
	}
	return shapes
}
