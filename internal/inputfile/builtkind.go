package inputfile

import (
	"path"
	"regexp"
	"strings"
)

// BuiltKind is what the name of a file says of the built code in it. Binary code is known by its
// content, whatever its name. The name tells only whether a file that is not such code is damaged.
type BuiltKind int

const (
	NotBuilt       BuiltKind = iota
	AnyAssembly              // a host's or a device's
	DeviceAssembly           // AMDGPU's
	DeviceCode               // a code object or a bundle
	HostLibrary
	AnyObject
)

var versionedLibrary = regexp.MustCompile(`\.so(\.\d+)+$`)

// BuiltKindOf reads a name, which may end in .gz or .zst.
func BuiltKindOf(name string) BuiltKind {
	plain, _ := CutCompression(name)
	switch strings.ToLower(path.Ext(plain)) {
	case ".s", ".asm":
		return AnyAssembly
	case ".amdgcn":
		return DeviceAssembly
	case ".hsaco", ".co", ".hipfb":
		return DeviceCode
	case ".so", ".a":
		return HostLibrary
	case ".o":
		return AnyObject
	}
	if versionedLibrary.MatchString(plain) {
		return HostLibrary
	}
	return NotBuilt
}
