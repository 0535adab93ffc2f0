package mir

import (
	"strings"
	"testing"
)

func TestPrefer(t *testing.T) {
	const (
		body  = "body: |\n  bb.0:\n    %0:vgpr_32 = COPY %name:vgpr_32\n    %1:vreg_64 = IMPLICIT_DEF\n"
		first = "  - { id: 0, class: vgpr_32, preferred-register: '$vgpr7' }\n"
		other = "  - { id: 1, class: vreg_64, preferred-register: '$vgpr2_vgpr3' }\n"
		flow  = "registers: [{ id: 0, class: vgpr_32 }]\n"
	)
	for before, after := range map[string]string{
		"": "registers:\n" + first + other,
		"registers:\n  - { id: 0, class: vgpr_32 }\n": "registers:\n" + first + other,
		"registers:\n  - { id: 1, class: vreg_64, preferred-register: '%0', \n      flags: [  ] }\n": "registers:\n" +
			"  - { id: 1, class: vreg_64, preferred-register: '$vgpr2_vgpr3', \n      flags: [  ] }\n" + first,
		flow: flow,
	} {
		file, err := Parse("", "name: f\n"+before+body)
		if err != nil {
			t.Fatal(err)
		}
		f := file.Functions[0].Clone()
		var preferences []Preference
		for r, reg := range f.Regs {
			preferences = append(preferences, Preference{Reg(r), map[string]string{"0": "$vgpr7", "1": "$vgpr2_vgpr3", "name": "$vgpr0"}[reg.Name]})
		}
		f.Prefer(preferences)
		if got := string(f.Append(nil)); got != "name: f\n"+after+body {
			t.Errorf("from\n%s\ncame\n%s", before, got)
		}
		if strings.Contains(string(file.Append(nil)), "$vgpr") {
			t.Error("the clone shares its header")
		}
	}
}
