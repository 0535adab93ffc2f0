package inspect

// A build leaves one kernel in many places: in its assembly, its object and its library, and once for each
// translation unit that uses a template. It counts once, under the first file that has it. The files are
// in the order of their forms, the library first, since that is what is shipped and what every build has.
//
// Two kernels of one form are copies if their code and metadata are the same. Assembly is a copy of machine code
// if the name, the metadata and the outline of the instructions are the same. It then gives the
// figures, since it tells more, unless disassembly shows a finer difference: see [CodeReader.dropStaleAssembly].
// Assembly with another outline is another kernel. Where the outlines cannot be compared, it is taken
// for a copy by its size or by the name of its file, but gives no figure.
//
// Two things keep their own kernels. One is a file of the same form as the first but of another name, such as a second
// library, since a change to that one alone would otherwise look like a new kernel, and not be judged.
// The other is an entry of a Triton cache with a name of its own, since a cache is read to compare its entries.

import (
	"cmp"
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/inputfile"
)

// counted is a kernel, and the file that it counts under.
type counted struct {
	*kernel
	path     string
	form     built.Form // of that file
	isRepeat bool       // an earlier file of that form has it too
	stems    []string   // of the files that have it as machine code, if there is assembly to match
}

// copyKey is the same for copies in one form. With a product, it is so only for those in files of one name.
type copyKey struct {
	entry, product string
	digest         [sha256.Size]byte
}

type nameKey struct{ entry, target, name string }

// countOnce takes sources with assembly last.
func countOnce(sources []*source) (kernels []*counted) {
	hasAssembly := slices.ContainsFunc(sources, func(s *source) bool { return s.Form == built.Assembly })
	first := map[copyKey]*counted{}
	objects := map[nameKey][]*counted{}
	for _, s := range sources {
		entry, product := s.entry(), inputfile.Product(s.path)
		for _, found := range s.Kernels {
			k := &kernel{Kernel: found, source: s}
			name := nameKey{entry, k.Target, k.Name}
			anywhere := copyKey{entry: entry, digest: k.digest()}
			inProduct := copyKey{entry, product, anywhere.digest}
			earlier := first[anywhere]
			c := first[inProduct]
			if c == nil && k.IsAssembly() {
				c = adopt(k, objects[name])
			}
			if c == nil && earlier != nil && earlier.form != s.Form {
				c = earlier
			}
			if c == nil {
				c = &counted{kernel: k, path: s.path, form: s.Form, isRepeat: earlier != nil}
				kernels = append(kernels, c)
				if hasAssembly && !k.IsAssembly() {
					objects[name] = append(objects[name], c)
				}
			}
			first[inProduct], first[anywhere] = c, cmp.Or(earlier, c)
			if hasAssembly && !k.IsAssembly() {
				c.stems = append(c.stems, stem(s.file.Path))
			}
		}
		s.Kernels = nil
	}
	return kernels
}

// entry identifies the Triton entry that a file is in, if any. Without a launch file, that is its folder.
func (s *source) entry() string {
	if !s.isTriton {
		return ""
	}
	return path.Join(path.Dir(s.path), inputfile.TritonEntry(s.path))
}

// adopt finds the machine code that a kernel of assembly was made into. If it is sure, it lets the assembly stand for it.
// A file of the same stem is the best evidence. Without one, it returns nil if there is a choice.
func adopt(assembly *kernel, objects []*counted) *counted {
	var byStem, bySize, byOutline []*counted
	for _, c := range objects {
		if c.IsAssembly() || !slices.Equal(c.source.launches, assembly.source.launches) {
			continue
		}
		likeness := assembly.LikenessTo(c.Kernel)
		if likeness.Possible && slices.Contains(c.stems, stem(assembly.source.file.Path)) {
			byStem = append(byStem, c)
		}
		if likeness.SameSize && !c.isRepeat {
			bySize = append(bySize, c)
		}
		if likeness.SameOutline && !c.isRepeat {
			byOutline = append(byOutline, c)
		}
	}
	for _, candidates := range [][]*counted{byStem, bySize, byOutline} {
		if len(candidates) != 1 {
			continue
		}
		c := candidates[0]
		if assembly.LikenessTo(c.Kernel).SameOutline {
			assembly.Adopt(c.Kernel)
			assembly.object, c.kernel = c.kernel, assembly
		}
		return c
	}
	return nil
}

// stem is a path without its extension.
func stem(file string) string {
	plain, _ := inputfile.CutCompression(file)
	return strings.TrimSuffix(plain, path.Ext(plain))
}
