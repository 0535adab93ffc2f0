package built

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseMetadata reads the YAML between .amdgpu_metadata and its end, which starts on a given line.
func parseMetadata(text string, firstLine int) (m metadata, err error) {
	if len(text) > maxYAML {
		return m, pastLimit("its metadata", uint64(len(text)), maxYAML)
	}
	var document yaml.Node
	// Empty lines in front make the library's errors name the lines of the file.
	if err := yaml.Unmarshal([]byte(strings.Repeat("\n", firstLine-1)+strings.TrimRight(text, " \t\n")+"\n"), &document); err != nil {
		return m, fmt.Errorf("its metadata is corrupt: %w", err)
	}
	var kernels *yaml.Node
	for _, top := range document.Content {
		kernels = valueOf(top, "amdhsa.kernels")
	}
	if kernels == nil {
		return m, fmt.Errorf("line %d: its metadata lacks amdhsa.kernels", firstLine)
	}
	for _, node := range kernels.Content {
		kernel, err := parseKernel(node)
		if err != nil {
			return m, err
		}
		m.kernels = append(m.kernels, kernel)
	}
	return m, nil
}

// valueOf returns what a mapping has under a key, or nil.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func parseKernel(node *yaml.Node) (m kernelMetadata, err error) {
	m.stated = nothingStated()
	for i := 0; i+1 < len(node.Content) && err == nil; i += 2 {
		key, value := node.Content[i].Value, node.Content[i+1]
		if figure := m.figure(key); figure != nil {
			*figure, err = parseNumber(value)
		}
		switch key {
		case ".name":
			m.name = value.Value
		case ".symbol":
			m.descriptor = value.Value
		case ".reqd_workgroup_size":
			for _, item := range value.Content {
				size, err := parseNumber(item)
				if err != nil {
					return m, err
				}
				m.require(size)
			}
		case ".args":
			for _, argument := range value.Content {
				kind := valueOf(argument, ".value_kind")
				m.usesLaunchLDS = m.usesLaunchLDS || kind != nil && isLaunchLDS(kind.Value)
			}
		}
	}
	return m, err
}

func parseNumber(node *yaml.Node) (int32, error) {
	if node.Value == "true" || node.Value == "false" {
		return asNumber(node.Value == "true"), nil
	}
	n, err := strconv.ParseUint(node.Value, 0, 31)
	if err != nil {
		return 0, fmt.Errorf("line %d: its metadata has %.40q in place of a number", node.Line, node.Value)
	}
	return int32(n), nil
}
