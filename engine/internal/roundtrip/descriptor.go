package roundtrip

// A runtime launches a kernel by its descriptor and its metadata, and a driver a shader by the
// values for some hardware registers. Part of that follows from register allocation, and so may
// differ between two schedules. All the rest has to be what llc gives from the IR. Only the first
// part is listed here, so that a key which a later LLVM adds is compared too.

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Descriptors is how the functions of some assembly are to be launched: the value of each key, by
// the function's symbol. What belongs to the whole module stands under the empty name.
type Descriptors map[string]map[string]string

// followsAllocation matches the keys that a schedule may change: counts of registers and spills,
// scratch memory and the stack, and the size of the code.
var followsAllocation = regexp.MustCompile(`(?i)next_free|accum_offset|reserve_|gpr_count|gpr_limit|spill_count|inst_pref_size|` +
	`private_segment_(fixed_size|byte_size|wave)|enable_private_segment|dynamic_(call)?stack|scratch_(en|memory)|stack_(frame_)?size|TMPRING_SIZE`)

// isCompared makes an exception for user_sgpr_count, which only looks like a count of registers in use.
func isCompared(key string) bool {
	return strings.HasSuffix(key, "user_sgpr_count") || !followsAllocation.MatchString(key)
}

// allocationBits are the same within the values of hardware registers, by the end of their names.
var allocationBits = map[string]uint64{"RSRC1": 0x3ff, "RSRC2": 1, "RSRC3": 0xfff}

var hardwareRegister = regexp.MustCompile(`_PGM_(RSRC\d)(_\w+)?\)$`)

// mesaRegisters names the words of Mesa's configuration that no comment repeats.
var mesaRegisters = map[string]string{"165580": "SPI_PS_INPUT_ENA", "165584": "SPI_PS_INPUT_ADDR"}

const functionStart = "; -- Begin function "

var (
	launchComment = regexp.MustCompile(`^; (COMPUTE_PGM_RSRC2:\w+|LDSByteSize|FloatMode|IeeeMode): (\S+)`)
	metadataBlock = regexp.MustCompile(`(?s)\n\t\.amdgpu_(?:pal_)?metadata\n(---\n.*\n\.\.\.\n)\s*\.end_amdgpu_`)
)

// ReadDescriptors reads llc's assembly.
func ReadDescriptors(assembly string) (Descriptors, error) {
	d := Descriptors{}
	d.readDirectives(assembly)
	// Inline assembly may hold any directive, so look only at what follows the last function.
	block := metadataBlock.FindStringSubmatch(assembly[max(0, strings.LastIndex(assembly, "\n.Lfunc_end")):])
	if block == nil {
		return d, nil
	}
	var metadata yaml.Node
	if err := yaml.Unmarshal([]byte(block[1]), &metadata); err != nil {
		return nil, fmt.Errorf("cannot read the metadata in llc's assembly: %w", err)
	}
	d.readMetadata("", "", metadata.Content[0])
	return d, nil
}

func (d Descriptors) readDirectives(assembly string) {
	var function string
	var config []string // Mesa's keys and values in turn, which come before their function
	var inConfig, inKernelCode, inUserAsm bool
	for line := range strings.Lines(assembly) {
		line = strings.TrimSpace(line)
		inConfig = inConfig && strings.HasPrefix(line, ".long")
		switch {
		case line == ";;#ASMSTART" || line == ";;#ASMEND":
			inUserAsm = line == ";;#ASMSTART"
		case inUserAsm:
		case inConfig:
			config = append(config, strings.TrimSpace(line[len(".long"):]))
		case strings.HasPrefix(line, ".section") && strings.Contains(line, ".AMDGPU.config"):
			inConfig, config = true, nil
		case strings.Contains(line, functionStart) && !strings.HasPrefix(line, ".asci"):
			_, function, _ = strings.Cut(line, functionStart)
			d[function] = map[string]string{}
			for ; len(config) >= 2; config = config[2:] {
				if name := mesaRegisters[config[0]]; name != "" {
					d.set(function, name, config[1])
				}
			}
		case line == ".amd_kernel_code_t" || line == ".end_amd_kernel_code_t":
			inKernelCode = line == ".amd_kernel_code_t"
		case inKernelCode:
			key, value, _ := strings.Cut(line, " = ")
			d.setNumber(function, key, value)
		case strings.HasPrefix(line, ".amdhsa_") && function != "":
			key, value, _ := strings.Cut(line, " ")
			d.setNumber(function, key, value)
		case strings.HasPrefix(line, "; "):
			if comment := launchComment.FindStringSubmatch(line); comment != nil {
				d.setNumber(function, comment[1], comment[2])
			}
		}
	}
}

// unresolved stands for an expression over the figures of callees. llc prints a whole word of the
// descriptor that way, and whether it does depends on the order of the functions.
const unresolved = "an expression"

func (d Descriptors) setNumber(function, key, value string) {
	if _, err := strconv.ParseInt(value, 0, 64); err != nil {
		value = unresolved
	}
	d.set(function, key, value)
}

func (d Descriptors) set(function, key, value string) {
	if !isCompared(key) {
		return
	}
	if register := hardwareRegister.FindStringSubmatch(key); register != nil {
		if bits, err := strconv.ParseUint(value, 0, 64); err == nil {
			value = fmt.Sprintf("%#x", bits&^allocationBits[register[1]])
		}
	}
	if d[function] == nil {
		d[function] = map[string]string{}
	}
	d[function][key] = value
}

// readMetadata sets a key for each scalar, named by its path. The lists of kernels and of shader
// functions go by name and the arguments by offset, since their order and number may change.
func (d Descriptors) readMetadata(function, path string, node *yaml.Node) {
	switch node.Kind {
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			key, value := node.Content[i].Value, node.Content[i+1]
			if strings.HasSuffix(path, ".shader_functions") {
				d.readMetadata(key, "metadata ", value)
			} else {
				d.readMetadata(function, path+key, value)
			}
		}
	case yaml.SequenceNode:
		for i, item := range node.Content {
			if path == "amdhsa.kernels" {
				d.readMetadata(entry(item, ".name"), "metadata ", item)
			} else {
				d.readMetadata(function, fmt.Sprintf("%s[%s]", path, cmp.Or(entry(item, ".offset"), strconv.Itoa(i))), item)
			}
		}
	default:
		d.set(function, path, node.Value)
	}
}

// entry returns the scalar under a key of a mapping, or nothing.
func entry(mapping *yaml.Node, key string) string {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1].Value
		}
	}
	return ""
}

// Compare returns the first difference from the descriptors that the IR gives. If the MIR holds
// only some functions of that, what belongs to the whole module is not compared.
func (d Descriptors) Compare(fromIR Descriptors) error {
	isPart := false
	for function := range fromIR {
		isPart = isPart || d[function] == nil
	}
	for _, function := range slices.Sorted(maps.Keys(d)) {
		got, want := d[function], fromIR[function]
		if want == nil || function == "" && isPart {
			continue
		}
		keys := slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want))
		slices.Sort(keys)
		for _, key := range keys {
			if got[key] != want[key] && got[key] != unresolved && want[key] != unresolved {
				return fmt.Errorf("%.100s would get %s for %s, where the IR gives %s",
					cmp.Or(function, "the module"), cmp.Or(got[key], "nothing"), key, cmp.Or(want[key], "nothing"))
			}
		}
	}
	return nil
}
