package ir

import (
	"reflect"
	"strings"
	"testing"
)

const module = `target triple="amdgcn--" ; define void @commented()
@text = constant [6 x i8] c"define"
define internal { i32, i32 } @"a\20b"(i32 "param"="x" %define) "k"="inline" #1 {
attributes:
  ret { i32, i32 } { i32 1, i32 2 }
}
define cc 89 void @0()
    section "s" #0 { call void @"a\20b"() ret void }
attributes #0 = { "target-cpu"="gfx900" }
attributes #1 = { nounwind "flag" "k"="group" }
`

func TestScan(t *testing.T) {
	m := Scan(module)
	if m.Triple != "amdgcn--" || len(m.Functions) != 2 {
		t.Fatalf("got %+v", m)
	}
	helper, shader := m.Function("a b"), m.Functions[1]
	if want := []Attribute{{"k", "inline"}, {"flag", ""}, {"k", "group"}}; !reflect.DeepEqual(helper.Attributes, want) || helper.Linkage == External {
		t.Errorf("got %+v", helper)
	}
	if cpu, _ := shader.Attribute("target-cpu"); cpu != "gfx900" || shader.Name != "" || !shader.IsGraphics() {
		t.Errorf("got %+v", shader)
	}
	if !shader.Mentions(helper) || helper.Mentions(shader) {
		t.Error("only the shader calls the other")
	}
}

func TestWithoutAttributes(t *testing.T) {
	text := WithoutAttributes(module, "target-cpu")
	if _, pinned := Scan(text).Functions[1].Attribute("target-cpu"); pinned || len(text) != len(module) {
		t.Errorf("got %s", text)
	}
}

func FuzzScan(f *testing.F) {
	f.Add(module)
	f.Add(bitcodeMagic + "\x21\x0c\x00\x00\x01\x00\x00\x00\x13\x02\x61")
	f.Fuzz(func(t *testing.T, text string) {
		BitcodeTriple([]byte(text))
		if len(Scan(text).Functions) > strings.Count(text, "define") {
			t.Error("functions were made up")
		}
		if edited := WithoutAttributes(text, "target-cpu"); len(edited) != len(text) {
			t.Error("blanking moved the text")
		}
	})
}
