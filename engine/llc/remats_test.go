package llc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
)

// loopKernel is one that the scheduler changes.
func loopKernel() string {
	var stores strings.Builder
	for i := range 26 {
		fmt.Fprintf(&stores, "  store volatile i32 %d, ptr addrspace(3) %%p\n", 1000+i)
	}
	return "define amdgpu_kernel void @k(ptr addrspace(3) %p, i32 %n) \"amdgpu-flat-work-group-size\"=\"1,64\" {\nentry:\n  br label %loop\nloop:\n" +
		"  %i = phi i32 [0, %entry], [%next, %loop]\n" + stores.String() +
		"  %next = add i32 %i, 1\n  %more = icmp ult i32 %next, %n\n  br i1 %more, label %loop, label %exit\nexit:\n  ret void\n}\n"
}

// A real llc dumps only what changed, and one behind a wrapper accounts for every function.
func TestQuietDumpsGiveTheSameResults(t *testing.T) {
	const unchanged = "define void @unchanged() {\n  ret void\n}\n"
	eachVersion(t, func(t *testing.T, e *Engine) {
		opts := options(t, "gfx906")
		opts.Listings = true
		quiet := measure(t, e, engine.IR, loopKernel()+unchanged, opts)
		verbose := measure(t, open(t, script(t, "exec "+e.path+` "$@"`)), engine.IR, loopKernel()+unchanged, opts)
		expect(t, quiet, "unchanged", "status=ok remats=0")
		if !slices.Equal(quiet.Functions, verbose.Functions) || quiet.Listings[0].Scheduled != verbose.Listings[0].Scheduled {
			t.Errorf("quiet: %+v\nverbose: %+v", quiet.Functions, verbose.Functions)
		}
	})
}

func TestSilenceIsNotTakenForZeroWithoutCause(t *testing.T) {
	real := testenv.LLC(t, 22)
	expect(t, measure(t, open(t, real+" -O0"), engine.IR, loopKernel(), options(t, "gfx906")), "k", "status=ok remats=?")

	e := open(t, real)
	tools := t.TempDir()
	if err := os.WriteFile(filepath.Join(tools, "diff"), []byte("#!/bin/sh\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", tools)
	expectProblem(t, measure(t, e, engine.IR, loopKernel(), options(t, "gfx906")), engine.Failed, "cut short")
}
