package built

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/machinecode"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/process"
)

// ErrChanged is the error for a file that no longer holds what [Read] found in it.
var ErrChanged = errors.New("it changed while it was being read; run again")

// ReadCode goes through the instructions of kernels that [ByUnit] has grouped, and adds the figures that
// come from them. If opts asks for listings, keep gets each kernel's code. Calls for different groups may overlap.
//
// Where llvm-objdump cannot disassemble a kernel, those figures stay unknown, and trouble says why.
func (e *Engine) ReadCode(ctx context.Context, file *io.SectionReader, kernels []*Kernel, opts engine.Options, keep func(k *Kernel, code string)) (trouble string, err error) {
	u := kernels[0].unit
	if u.isAssembly && !opts.Listings || !u.isAssembly && !e.Disassembles() {
		return "", nil
	}
	data, err := u.place.load(file)
	if err != nil {
		return "", ErrChanged
	}
	if u.isAssembly {
		return "", listAssembly(string(data), kernels, keep)
	}
	if err := checkUnchanged(data, kernels); err != nil {
		return "", err
	}
	return e.disassemble(ctx, data, kernels, opts, func(k *Kernel, code *machinecode.Function) {
		k.takeCode(code)
		if opts.Listings {
			keep(k, code.Listing(true))
		}
	})
}

// listAssembly gives the code of kernels whose figures [Read] has taken already.
func listAssembly(text string, kernels []*Kernel, keep func(*Kernel, string)) error {
	wanted := map[string]*Kernel{}
	for _, k := range kernels {
		wanted[k.Name] = k
	}
	_, err := scanModule(text, 1).kernels(func(string) bool { return true }, func(again *Kernel, code *machinecode.Function) {
		if k := wanted[again.Name]; k != nil && k.stated == again.stated {
			keep(k, code.Listing(true))
			delete(wanted, k.Name)
		}
	})
	if err != nil || len(wanted) > 0 {
		return ErrChanged
	}
	return nil
}

func checkUnchanged(data []byte, kernels []*Kernel) error {
	f, err := openELF(inMemory(data))
	if err != nil {
		return ErrChanged
	}
	object := codeObject{sections: &sections{}, elf: f}
	object.sections.reset(inMemory(data))
	for _, k := range kernels {
		code, err := object.content(symbol{section: int(k.extent.section), value: k.extent.address}, uint64(k.extent.size))
		if err != nil || hashCode(code, k.processor().Name()) != k.CodeHash {
			return ErrChanged
		}
	}
	return nil
}

// disassemble runs llvm-objdump. Its output is some twenty times the size of the code, so it goes through a file.
func (e *Engine) disassemble(ctx context.Context, object []byte, kernels []*Kernel, opts engine.Options, take func(*Kernel, *machinecode.Function)) (trouble string, err error) {
	scratch, err := disk.NewScratch("")
	if err != nil {
		return "", err
	}
	defer scratch.Remove()
	dir := scratch.Path
	const name = "code.o"
	if err := os.WriteFile(filepath.Join(dir, name), object, 0o600); err != nil {
		return "", err
	}
	output, err := os.Create(filepath.Join(dir, "code.s"))
	if err != nil {
		return "", err
	}
	defer output.Close()
	program, err := filepath.Abs(e.objdump)
	if err != nil {
		return "", err
	}
	out, err := process.Run(ctx, process.Command{
		Path: program, Args: []string{"--disassemble", "--disassemble-zeroes", name}, Dir: dir, Log: output,
		Env: []string{"LLVM_DISABLE_SYMBOLIZATION=1"}, Timeout: opts.Timeout, Memory: opts.Memory,
	})
	if err != nil {
		return "", err
	}
	tool := strings.TrimPrefix(e.identity.Version, "with ")
	switch {
	case out.TimedOut:
		return fmt.Sprintf("%s took more than %v on code for %s", tool, opts.Timeout, kernels[0].Target), nil
	case !out.Succeeded():
		return fmt.Sprintf("%s ended with %v on code for %s", tool, out.Exit, kernels[0].Target), nil
	}
	if _, err := output.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	taken, err := readDisassembly(output, kernels, take)
	if err == nil && taken < len(kernels) {
		trouble = fmt.Sprintf("%s cannot decode some of the code for %s", tool, kernels[0].Target)
	}
	return trouble, err
}
