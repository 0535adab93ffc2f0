package testbuilt

import (
	"bytes"
	"compress/zlib"
	"crypto/md5"
	"debug/elf"
	"encoding/binary"
	"fmt"

	"github.com/klauspost/compress/zstd"
)

const page = 4096

var le = binary.LittleEndian

func padTo(data []byte, alignment int) []byte {
	return append(data, make([]byte, -len(data)&(alignment-1))...)
}

// Entry is the code for one target id.
type Entry struct {
	Target string
	Code   []byte
}

// Bundle is a plain offload bundle, with the empty entry for the host first.
func Bundle(entries ...Entry) []byte {
	header := le.AppendUint64([]byte("__CLANG_OFFLOAD_BUNDLE__"), uint64(len(entries)+1))
	var code []byte
	add := func(id string, content []byte) {
		code = padTo(code, page)
		for _, n := range []int{page + len(code), len(content), len(id)} {
			header = le.AppendUint64(header, uint64(n))
		}
		header, code = append(header, id...), append(code, content...)
	}
	add("host-x86_64-unknown-linux-gnu-", nil)
	for _, e := range entries {
		add("hipv4-amdgcn-amd-amdhsa--"+e.Target, e.Code)
	}
	return append(padTo(header, page), code...)
}

// Method is a way to compress a bundle.
type Method uint16

const (
	Zlib Method = iota
	Zstd
)

// Compressed packs a bundle, with a header of version 1, 2 or 3.
func Compressed(bundle []byte, version int, method Method) []byte {
	var stream bytes.Buffer
	if method == Zlib {
		w := zlib.NewWriter(&stream)
		w.Write(bundle)
		w.Close()
	} else {
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1)) // as LLVM writes it
		stream.Write(w.EncodeAll(bundle, nil))
	}
	header := le.AppendUint16(le.AppendUint16([]byte("CCOB"), uint16(version)), uint16(method))
	switch version {
	case 1:
		header = le.AppendUint32(header, uint32(len(bundle)))
	case 2:
		header = le.AppendUint32(le.AppendUint32(header, uint32(24+stream.Len())), uint32(len(bundle)))
	default:
		header = le.AppendUint64(le.AppendUint64(header, uint64(32+stream.Len())), uint64(len(bundle)))
	}
	hash := md5.Sum(bundle)
	return append(append(header, hash[:8]...), stream.Bytes()...)
}

// Library is a shared library for x86-64 with bundles in its .hip_fatbin.
func Library(bundles ...[]byte) []byte { return Host(elf.ET_DYN, ".hip_fatbin", bundles...) }

// HostObject is [Library] before linking.
func HostObject(bundles ...[]byte) []byte { return Host(elf.ET_REL, ".hip_fatbin", bundles...) }

// Host is an ELF file for x86-64 with one section, in which each part starts on a page. As in
// a linker's output, the table of sections comes last.
func Host(kind elf.Type, section string, parts ...[]byte) []byte {
	file := make([]byte, page)
	for _, part := range parts {
		file = append(padTo(file, page), part...)
	}
	names := "\x00.shstrtab\x00" + section + "\x00"
	sections := []elf.Section64{
		{},
		{Name: uint32(len("\x00.shstrtab\x00")), Type: uint32(elf.SHT_PROGBITS), Off: page, Size: uint64(len(file) - page)},
		{Name: 1, Type: uint32(elf.SHT_STRTAB), Off: uint64(len(file)), Size: uint64(len(names))},
	}
	file = padTo(append(file, names...), 8)
	header := elf.Header64{
		Type: uint16(kind), Machine: uint16(elf.EM_X86_64), Version: 1, Shoff: uint64(len(file)),
		Ehsize: 64, Shentsize: 64, Shnum: uint16(len(sections)), Shstrndx: 2,
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	binary.Encode(file, le, header)
	file, _ = binary.Append(file, le, sections) // their size is fixed
	return file
}

// Archive is a static library, whose members are named 0.o, 1.o and so on.
func Archive(members ...[]byte) []byte {
	file := []byte("!<arch>\n")
	for i, member := range members {
		file = fmt.Appendf(file, "%-16s%-12d%-6d%-6d%-8d%-10d`\n", fmt.Sprint(i, ".o/"), 0, 0, 0, 644, len(member))
		file = padTo(append(file, member...), 2)
	}
	return file
}
