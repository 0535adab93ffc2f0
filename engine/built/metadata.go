package built

// The metadata of a module is a map, whose key amdhsa.kernels has a map for each kernel.
// A code object has it as MessagePack, and assembly as YAML.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tinylib/msgp/msgp"
)

const descriptorSuffix = ".kd"

type metadata struct {
	triple  string // with the target id; empty before version 4
	kernels []kernelMetadata
}

type kernelMetadata struct {
	stated
	name          string
	descriptor    string // its symbol
	required      int64  // the work-items of .reqd_workgroup_size, or 0
	usesLaunchLDS bool
}

// symbol is the name of the kernel's function.
func (m *kernelMetadata) symbol() string {
	return cmp.Or(strings.TrimSuffix(m.descriptor, descriptorSuffix), m.name)
}

// figure returns where the number under a key goes, or nil.
func (m *kernelMetadata) figure(key string) *int32 {
	switch key {
	case ".vgpr_count":
		return &m.vector
	case ".agpr_count":
		return &m.agprs
	case ".sgpr_count":
		return &m.sgprs
	case ".vgpr_spill_count":
		return &m.vgprSpills
	case ".sgpr_spill_count":
		return &m.sgprSpills
	case ".private_segment_fixed_size":
		return &m.scratch
	case ".group_segment_fixed_size":
		return &m.lds
	case ".uses_dynamic_stack":
		return &m.dynamicStack
	case ".max_flat_workgroup_size":
		return &m.maxGroup
	case ".wavefront_size":
		return &m.wave
	}
	return nil
}

// isLaunchLDS knows the kinds of argument that stand for LDS which is sized at launch.
func isLaunchLDS(kind string) bool {
	return kind == "dynamic_shared_pointer" || kind == "hidden_dynamic_lds_size"
}

// require multiplies in one dimension of the required workgroup.
func (m *kernelMetadata) require(size int32) {
	m.required = min(max(m.required, 1)*int64(size), maxFigure)
}

// kernel makes a kernel of the metadata and of what its descriptor says.
func (m *kernelMetadata) kernel(target string, d descriptor) (*Kernel, error) {
	if m.name == "" || len(m.name) > maxName {
		return nil, fmt.Errorf("the metadata has a kernel whose name is empty, or longer than the limit of %d KiB", maxName>>10)
	}
	s := m.stated
	s.isHSA, s.cuMode = true, d.cuMode
	s.minGroup = min(1, s.maxGroup)
	if m.required > 0 && (s.maxGroup == 0 || m.required <= int64(s.maxGroup)) {
		s.minGroup, s.maxGroup = int32(m.required), int32(m.required)
	}
	if s.agprs == absent && d.firstAGPR > 0 { // LLVM 13 does not state them
		s.agprs = max(0, s.vector-d.firstAGPR)
	}
	k := &Kernel{Target: target, Name: m.name, usesLaunchLDS: m.usesLaunchLDS, allocated: d.allocated}
	return k, k.setStated(s)
}

// unpacker walks through MessagePack without building a tree, since the arguments of kernels
// are most of it. After an error it yields zeros.
type unpacker struct {
	rest []byte
	err  error
}

func unpackMetadata(data []byte) (m metadata, err error) {
	u := &unpacker{rest: data}
	u.eachKey(func(key []byte) {
		switch string(key) {
		case "amdhsa.target":
			m.triple = string(u.text())
		case "amdhsa.kernels":
			u.eachItem(func() { m.kernels = append(m.kernels, u.kernel()) })
		default:
			u.skip(0)
		}
	})
	if u.err != nil {
		return m, fmt.Errorf("its metadata is corrupt: %w", u.err)
	}
	return m, nil
}

func (u *unpacker) kernel() kernelMetadata {
	m := kernelMetadata{stated: nothingStated()}
	u.eachKey(func(key []byte) {
		if figure := m.figure(string(key)); figure != nil {
			*figure = u.number()
			return
		}
		switch string(key) {
		case ".name":
			m.name = string(u.text())
		case ".symbol":
			m.descriptor = string(u.text())
		case ".reqd_workgroup_size":
			u.eachItem(func() { m.require(u.number()) })
		case ".args":
			u.eachItem(func() { m.usesLaunchLDS = u.argumentIsLaunchLDS() || m.usesLaunchLDS })
		default:
			u.skip(0)
		}
	})
	if u.err == nil && m.name == "" {
		u.err = errors.New("a kernel has no name")
	}
	return m
}

func (u *unpacker) argumentIsLaunchLDS() (is bool) {
	u.eachKey(func(key []byte) {
		if bytes.Equal(key, []byte(".value_kind")) {
			is = isLaunchLDS(string(u.text()))
		} else {
			u.skip(0)
		}
	})
	return is
}

// read applies one of msgp's readers.
func read[T any](u *unpacker, reader func([]byte) (T, []byte, error)) (value T) {
	if u.err == nil {
		value, u.rest, u.err = reader(u.rest)
	}
	return value
}

func (u *unpacker) text() []byte { return read(u, msgp.ReadStringZC) }

// number also takes a truth value, as 0 or 1.
func (u *unpacker) number() int32 {
	if msgp.NextType(u.rest) == msgp.BoolType {
		return asNumber(read(u, msgp.ReadBoolBytes))
	}
	n := read(u, msgp.ReadUint64Bytes)
	if n > maxFigure {
		u.err = fmt.Errorf("a figure is %d, which is past the limit of %d", n, maxFigure)
	}
	return int32(n)
}

// eachKey calls a function that must read the key's value.
func (u *unpacker) eachKey(readValue func(key []byte)) {
	for n := read(u, msgp.ReadMapHeaderBytes); n > 0 && u.err == nil; n-- {
		readValue(u.text())
	}
}

func (u *unpacker) eachItem(readItem func()) {
	for n := read(u, msgp.ReadArrayHeaderBytes); n > 0 && u.err == nil; n-- {
		readItem()
	}
}

func (u *unpacker) skip(depth int) {
	switch kind := msgp.NextType(u.rest); {
	case u.err != nil:
	case depth > maxMetadataDepth:
		u.err = fmt.Errorf("it is nested deeper than the limit of %d", maxMetadataDepth)
	case kind == msgp.MapType:
		u.eachKey(func([]byte) { u.skip(depth + 1) })
	case kind == msgp.ArrayType:
		u.eachItem(func() { u.skip(depth + 1) })
	default:
		u.rest, u.err = msgp.Skip(u.rest)
	}
}
