package built

import "github.com/occubench/occubench/engine"

// Likeness says how far some assembly is known to be that of some machine code.
type Likeness struct {
	// Possible is set if the names and the metadata agree, and the outlines do not disagree.
	Possible bool
	// SameOutline is not set where either outline is unknown.
	SameOutline bool
	// SameSize is set too if the compiler only estimated the size. It is a hint, since the compiler may miscount.
	SameSize bool
}

// LikenessTo compares a kernel of assembly with one of a code object.
func (k *Kernel) LikenessTo(object *Kernel) Likeness {
	knowsOutlines := k.outline != 0 && object.outline != 0
	if k.Target != object.Target || k.Name != object.Name || k.stated != object.stated || knowsOutlines && k.outline != object.outline {
		return Likeness{}
	}
	sameSize := k.sizeIsEstimate || k.CodeBytes() == 0 || k.CodeBytes() == object.CodeBytes()
	return Likeness{Possible: true, SameOutline: knowsOutlines, SameSize: sameSize}
}

// IsRefutedBy reports whether a code object's disassembly, if it has been read, differs from a kernel's assembly.
func (k *Kernel) IsRefutedBy(object *Kernel) bool {
	return object.operations != 0 && object.operations != k.operations
}

// Adopt makes a kernel of assembly stand for its code object too, from which it takes the size and the hash.
// So neither changes when the assembly is no longer kept.
func (k *Kernel) Adopt(object *Kernel) {
	k.CodeHash, k.allocated = object.CodeHash, object.allocated
	if size, known := object.values.Get(engine.CodeBytes); known {
		k.values.Set(engine.CodeBytes, size)
	}
	if k.vgprsAreBound && !object.vgprsAreBound {
		vgprs, _ := object.values.Get(engine.VGPRs)
		k.offerVGPRs(vgprs)
	}
}
