package runline

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func describe(commands []Command) string {
	var lines []string
	for _, c := range commands {
		if c.Unusable != nil {
			lines = append(lines, fmt.Sprint(c.Line, ": ", c.Unusable))
		} else {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(c.Line, ": ", c.Processor, " ", strings.Join(c.Flags, " "))))
		}
	}
	return strings.Join(lines, "\n")
}

var cases = [][2]string{
	{"; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -O0 -verify-machineinstrs < %s | FileCheck %s", "1: gfx900 -mtriple=amdgcn -O0"},
	{"\n# RUN: llc --mcpu gfx90a -mattr -xnack -run-pass=greedy -o - %s 2>&1 | FileCheck '%s", "2: gfx90a -mattr=-xnack -mtriple=amdgcn"},
	{";RUN: llc -march=amdgcn -verify-machineinstrs<%s -filetype=obj -o %t.o 2> %t > %t.s && rm -rf x", "1:  -mtriple=amdgcn"},
	{"; RUN: llc -march=amdgcn %s\ntarget triple = \"amdgcn--amdpal\"", "1:"},
	{"; RUN: llc -mcpu=fiji \\\n; RUN:   -global-isel=1 %s\n; RUN: llc -mcpu=tahiti %s; touch x", "1: fiji -global-isel=1 -mtriple=amdgcn\n3: tahiti -mtriple=amdgcn"},
	{"; XUN: llc %s\n  %run = add i32 0, 0 ; RUN: llc %s", ""},
	{"; RUN: not llc -mcpu=gfx900 %s", "1: it does not start with llc"},
	{"; RUN: sed s/A/B/ %s | llc -mcpu=gfx900", "1: it does not start with llc"},
	{"; RUN: llc -mcpu=gfx900 < %t.bc", "1: its llc does not read the test itself"},
	{"; RUN: llc -mtriple=r600 -mcpu=redwood %s", "1: it is for r600, not for amdgcn"},
	{"; RUN: llc @flags %s", `1: its llc is given "@flags", besides the test`},
	{"; RUN: llc -load=x.so %s", `1: its flag "-load=x.so" is not known to do nothing but choose code`},
	{"; RUN: llc -load-pass-plugin 1 %s", `1: its flag "-load-pass-plugin=1" is not known to do nothing but choose code`},
	{"; RUN: llc -exec-on-ir-change=sh %s", `1: its flag "-exec-on-ir-change=sh" is not known to do nothing but choose code`},
	{"; RUN: llc -info-output-file=1 %s", `1: its flag "-info-output-file=1" is not known to do nothing but choose code`},
	{"; RUN: llc '-mattr=$(touch x)' %s", `1: its flag "-mattr=$(touch x)" is not known to do nothing but choose code`},
}

func TestParse(t *testing.T) {
	for _, c := range cases {
		if got := describe(Parse([]byte(c[0]))); got != c[1] {
			t.Errorf("%s\ngot  %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestAFileCannotBringFlagsOfItsOwn(t *testing.T) {
	if _, flags, err := CutFlags(WithFlags([]byte("text\n"), []string{"-load=x.so"})); err == nil {
		t.Errorf("%q were taken", flags)
	}
}

// FuzzParse holds that the flags of a usable line are inert, and survive their trip with the input.
func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c[0]))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, c := range Parse(text) {
			if c.Unusable != nil {
				continue
			}
			if joined := strings.Join(c.Flags, ""); strings.ContainsAny(joined, "/@$ \n") {
				t.Errorf("the flags are %q", c.Flags)
			}
			back, flags, err := CutFlags(WithFlags(text, c.Flags))
			if err != nil || string(back) != string(text) || !slices.Equal(flags, c.Flags) {
				t.Errorf("%q came back as %q: %v", c.Flags, flags, err)
			}
		}
	})
}
