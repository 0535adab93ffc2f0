// Package testbuilt makes built code for tests: assembly and code objects with llc-22, and with
// writers of its own the bundles, libraries, archives and Triton entries that hold them.
//
//	library := testbuilt.LibraryOf(t, []string{"gfx90a:xnack-", "gfx1100"}, testbuilt.Kernel{Name: "k", Live: 40})
//	testbuilt.Write(t, dir, "libk.so", library)
package testbuilt

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

// Kernel describes one that loads some values, and then stores them.
//
// With 100 values, one for gfx900 or gfx1100 has about 100 VGPRs. For gfx900 it spills if MaxWorkgroup is 1024.
type Kernel struct {
	Name         string
	Live         int    // how many values
	Loop         bool   // it does so in a loop
	MaxWorkgroup int    // 256 by default
	LDS          int    // static bytes
	Attributes   string // more of them, such as "amdgpu-waves-per-eu"="1,2"
}

// IR returns a module of kernels.
func IR(kernels ...Kernel) string {
	var b strings.Builder
	for n, k := range kernels {
		if k.MaxWorkgroup == 0 {
			k.MaxWorkgroup = 256
		}
		if k.LDS > 0 {
			fmt.Fprintf(&b, "@lds%d = internal addrspace(3) global [%d x i8] poison\n", n, k.LDS)
		}
		fmt.Fprintf(&b, "define amdgpu_kernel void @%q(ptr addrspace(1) %%p, i32 %%n) \"amdgpu-flat-work-group-size\"=\"1,%d\" %s {\n", k.Name, k.MaxWorkgroup, k.Attributes)
		b.WriteString("entry:\n%t = call i32 @llvm.amdgcn.workitem.id.x()\n%q = getelementptr float, ptr addrspace(1) %p, i32 %t\n")
		if k.LDS > 0 {
			fmt.Fprintf(&b, "store volatile i8 0, ptr addrspace(3) @lds%d\n", n)
		}
		b.WriteString("br label %body\nbody:\n")
		if k.Loop {
			b.WriteString("%i = phi i32 [0, %entry], [%next, %body]\n")
		}
		for i := range k.Live {
			fmt.Fprintf(&b, "%%v%d = load volatile float, ptr addrspace(1) %%q\n", i)
		}
		for i := range k.Live {
			fmt.Fprintf(&b, "store volatile float %%v%d, ptr addrspace(1) %%q\n", i)
		}
		if k.Loop {
			b.WriteString("%next = add i32 %i, 1\n%more = icmp ult i32 %next, %n\nbr i1 %more, label %body, label %end\nend:\n")
		}
		b.WriteString("ret void\n}\n")
	}
	return b.String()
}

// Assembly compiles kernels for a target id, such as gfx90a:xnack-.
func Assembly(t testing.TB, target string, kernels ...Kernel) []byte {
	t.Helper()
	return Compile(t, target, IR(kernels...))
}

// Object is [Assembly] as a code object.
func Object(t testing.TB, target string, kernels ...Kernel) []byte {
	t.Helper()
	return Compile(t, target, IR(kernels...), "-filetype=obj")
}

var compiled sync.Map

// Compile runs llc-22 for amdhsa, once for the same arguments.
func Compile(t testing.TB, target, ir string, flags ...string) []byte {
	t.Helper()
	settings := strings.Split(target, ":")
	args := []string{"-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + settings[0]}
	for _, setting := range settings[1:] {
		last := len(setting) - 1
		args = append(args, "-mattr="+setting[last:]+setting[:last])
	}
	args = append(args, flags...)
	key := fmt.Sprint(args, ir)
	if known, found := compiled.Load(key); found {
		return []byte(known.(string))
	}
	stdout, stderr, err := testenv.RunLLC(testenv.LLC(t, 22), ir, args...)
	if err != nil {
		t.Fatalf("%v\n%s", err, stderr)
	}
	compiled.Store(key, stdout)
	return []byte(stdout)
}

// BundleOf compiles one translation unit for several targets.
func BundleOf(t testing.TB, targets []string, kernels ...Kernel) []byte {
	t.Helper()
	var entries []Entry
	for _, target := range targets {
		entries = append(entries, Entry{target, Object(t, target, kernels...)})
	}
	return Bundle(entries...)
}

// LibraryOf is a library of one translation unit.
func LibraryOf(t testing.TB, targets []string, kernels ...Kernel) []byte {
	t.Helper()
	return Library(BundleOf(t, targets, kernels...))
}

// Write makes a file and the folders above it, and returns its path.
func Write(t testing.TB, dir, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
