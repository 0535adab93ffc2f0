package inputfile

import (
	"path"
	"regexp"
	"strings"
)

// The file of a built kernel is its path, with two exceptions that pairing has to know of.
//
// A Triton entry lies in a folder whose name changes with every edit. So its file spells out what it
// is instead: the cache's folder, then the kernel's name with its options and tile shapes in parentheses.
//
// Twins are different kernels that have one target, file and name. Each has a digest of itself after its file.

const twinDigits = 8

var (
	twinSuffix   = regexp.MustCompile(`#[0-9a-f]{8}$`)
	tritonShapes = regexp.MustCompile(`,(tile|types)=[^,)]*`)
	tritonEntry  = regexp.MustCompile(`^[^/(]*\(warps=\d+[^/]*\)$`)
)

// Twin returns the file of one among twins. The digest is in hexadecimal.
func Twin(file, digest string) string { return file + "#" + digest[:twinDigits] }

// CutTwin undoes [Twin], and reports whether the file was that of a twin.
func CutTwin(file string) (shared string, isTwin bool) {
	if !strings.Contains(file, "#") || !twinSuffix.MatchString(file) {
		return file, false
	}
	return file[:len(file)-twinDigits-1], true
}

// TritonOptions is [TritonEntry] without what an edit of the kernel can change: its tile shapes and element types.
func TritonOptions(file string) string {
	entry := TritonEntry(file)
	if entry == "" {
		return ""
	}
	return tritonShapes.ReplaceAllString(entry, "")
}

// TritonEntry returns what identifies a Triton entry wherever its cache lies, or nothing for any other file.
func TritonEntry(file string) string {
	shared, _ := CutTwin(file)
	if entry := path.Base(shared); strings.HasSuffix(entry, ")") && tritonEntry.MatchString(entry) {
		return entry
	}
	return ""
}

// Product is the name that the copies of a built file share: libfoo for lib/libfoo.so.1.2, and k for out/k.hsaco.gz.
func Product(file string) string {
	product, _ := splitProduct(file)
	return product
}

// AreRivals reports whether two built files are, by their names, different products of one kind. Each has its own kernels.
func AreRivals(a, b string) bool {
	productOfA, kindOfA := splitProduct(a)
	productOfB, kindOfB := splitProduct(b)
	return kindOfA == kindOfB && productOfA != productOfB
}

func splitProduct(file string) (product, extension string) {
	shared, _ := CutTwin(file)
	name, _ := CutCompression(path.Base(shared))
	if library, _, isVersioned := strings.Cut(name, ".so."); isVersioned {
		return library, ".so"
	}
	extension = path.Ext(name)
	return strings.TrimSuffix(name, extension), extension
}
