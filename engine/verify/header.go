package verify

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/occubench/occubench/internal/mir"
)

// compareModules compares the embedded IR, without comments and the source's name.
func compareModules(before, after string) *Fault {
	if before == after {
		return nil
	}
	original, changed := moduleLines(before), moduleLines(after)
	for i, line := range changed {
		if i == len(original) || line.text != original[i].text {
			return &Fault{Line: line.number, Cause: "the embedded IR has changed"}
		}
	}
	if len(original) > len(changed) {
		return &Fault{Line: original[len(changed)].number, InBefore: true, Cause: "part of the embedded IR is lost"}
	}
	return nil
}

type moduleLine struct {
	number int
	text   string
}

func moduleLines(preamble string) (lines []moduleLine) {
	for i, line := range strings.Split(preamble, "\n") {
		line = strings.TrimSpace(line)
		if strings.Trim(line, "-.| ") != "" && line[0] != ';' && line[0] != '#' && !strings.HasPrefix(line, "source_filename") {
			lines = append(lines, moduleLine{i + 1, line})
		}
	}
	return lines
}

// frame is what the header of after says about spilling.
type frame struct {
	slots                      map[int]*slot // the new ones, by id
	spillsScalar, spillsVector bool
}

// slot is a stack object that only after has.
type slot struct {
	bytes  int
	scalar bool
	span   span // empty until spill code names the slot
}

// compareHeaders allows the changes that scheduling and spilling call for.
func compareHeaders(before, after *mir.Function) (frame, *Fault) {
	var result frame
	for _, field := range after.Fields {
		if cause := result.compareField(field.Key, before.Field(field.Key), &field); cause != "" {
			return result, &Fault{Line: field.Line, Cause: cause}
		}
	}
	for _, field := range before.Fields {
		if after.Field(field.Key) != nil {
			continue
		}
		if cause := result.compareField(field.Key, &field, nil); cause != "" {
			return result, &Fault{Line: field.Line, InBefore: true, Cause: cause}
		}
	}
	if len(result.slots) > 0 {
		info, _ := fieldValue[map[string]any](after.Field("machineFunctionInfo"))
		result.spillsScalar, result.spillsVector = info["hasSpilledSGPRs"] == true, info["hasSpilledVGPRs"] == true
	}
	return result, nil
}

// compareField returns what is wrong with a field, which either side may lack.
func (f *frame) compareField(key string, before, after *mir.Field) (cause string) {
	if key == "registers" || key == "body" || before != nil && after != nil && before.Text == after.Text {
		return ""
	}
	switch key {
	case "stack":
		return f.compareStacks(before, after)
	case "machineFunctionInfo":
		if before != nil && after != nil && withoutOccupancy(before.Text) == withoutOccupancy(after.Text) {
			return ""
		}
		original, ok1 := fieldValue[map[string]any](before)
		changed, ok2 := fieldValue[map[string]any](after)
		for _, info := range []map[string]any{original, changed} {
			delete(info, "occupancy")
			for _, flag := range []string{"hasSpilledSGPRs", "hasSpilledVGPRs"} {
				if original[flag] != true {
					delete(info, flag)
				}
			}
		}
		if ok1 && ok2 && (len(original)+len(changed) == 0 || reflect.DeepEqual(original, changed)) {
			return ""
		}
	default:
		original, ok1 := fieldValue[any](before)
		changed, ok2 := fieldValue[any](after)
		if ok1 && ok2 && reflect.DeepEqual(original, changed) {
			return ""
		}
	}
	return fmt.Sprintf("the header's '%s' has changed", key)
}

// withoutOccupancy drops that number from the layout that llc writes, which saves decoding it.
func withoutOccupancy(info string) string {
	const key = "\n  occupancy:       "
	head, tail, _ := strings.Cut(info, key)
	if rest := strings.TrimLeft(tail, "0123456789"); rest != tail && strings.HasPrefix(info, "machineFunctionInfo:\n  ") && info[len("machineFunctionInfo:\n  ")] != ' ' {
		return head + key + rest
	}
	return info
}

func (f *frame) compareStacks(before, after *mir.Field) (cause string) {
	original, ok1 := fieldValue[[]map[string]any](before)
	changed, ok2 := fieldValue[[]map[string]any](after)
	if !ok1 || !ok2 {
		return "the header's 'stack' is malformed"
	}
	objects := map[int]map[string]any{}
	for _, object := range changed {
		id, ok := object["id"].(int)
		if !ok || objects[id] != nil {
			return "a stack object has no id of its own"
		}
		objects[id] = object
	}
	for _, object := range original {
		id, _ := object["id"].(int)
		if !reflect.DeepEqual(object, objects[id]) {
			return fmt.Sprintf("%%stack.%d has changed", id)
		}
		delete(objects, id)
	}
	f.slots = map[int]*slot{}
	for _, object := range changed {
		id, _ := object["id"].(int)
		if objects[id] == nil {
			continue
		}
		if object["type"] != "spill-slot" {
			return fmt.Sprintf("%%stack.%d is new, but is no spill slot", id)
		}
		bytes, _ := object["size"].(int)
		f.slots[id] = &slot{bytes: bytes, scalar: object["stack-id"] == "sgpr-spill"}
	}
	return ""
}

// fieldValue decodes a field. A missing one has the zero value.
func fieldValue[T any](field *mir.Field) (value T, ok bool) {
	if field == nil {
		return value, true
	}
	var mapping map[string]T
	err := yaml.Unmarshal([]byte(field.Text), &mapping)
	return mapping[field.Key], err == nil
}

// compareBlocks requires the same blocks in the same order. Successors that the
// text leaves out follow from the terminators, which are compared later.
func compareBlocks(before, after *mir.Function) *Fault {
	for i, block := range after.Blocks {
		cause := ""
		switch {
		case i == len(before.Blocks) || block.Number != before.Blocks[i].Number:
			cause = "bb.%d is not at this place in the original"
		case !slices.Equal(successors(before, i), successors(after, i)):
			cause = "the successors of bb.%d have changed"
		case !slices.Equal(block.LiveIns, before.Blocks[i].LiveIns):
			cause = "the live-in registers of bb.%d have changed"
		default:
			continue
		}
		return &Fault{Line: block.Line, Cause: fmt.Sprintf(cause, block.Number)}
	}
	if len(before.Blocks) > len(after.Blocks) {
		lost := before.Blocks[len(after.Blocks)]
		return &Fault{Line: lost.Line, InBefore: true, Cause: fmt.Sprintf("bb.%d is lost", lost.Number)}
	}
	return nil
}
