package verify_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/mirgen"
)

// program is generated MIR, edited as text so that the tests share nothing with the
// verifier. Its lines are those of the body.
type program struct {
	header string
	lines  []string
	random *rand.Rand
}

func generate(seed uint64, ssa bool) *program {
	features := mirgen.Some(seed)
	features.SSA, features.Debug, features.Bundles = ssa, false, false
	header, body, _ := strings.Cut(mirgen.Generate(seed, features), "body: |\n")
	return &program{header, strings.Split(strings.TrimSuffix(body, "\n...\n"), "\n"), rand.New(rand.NewPCG(seed, 0))}
}

func (p *program) String() string { return p.header + "body: |\n" + strings.Join(p.lines, "\n") + "\n" }

var (
	virtualRegister = regexp.MustCompile(`%\d+`)
	definition      = regexp.MustCompile(`^ +(?:undef )?(%\d+)(\.\w+)?:(\w+) = `)
	crossLane       = regexp.MustCompile(`READFIRSTLANE|BPERMUTE|_dpp`)
)

// find returns a random line that matches, or -1.
func (p *program) find(pattern string) int {
	matches := regexp.MustCompile(pattern).MatchString
	for _, i := range p.random.Perm(len(p.lines)) {
		if matches(p.lines[i]) {
			return i
		}
	}
	return -1
}

// mentions returns the lines that name a register.
func (p *program) mentions(reg string) (lines []int) {
	for i, line := range p.lines {
		if strings.Contains(line, reg) && slices.Contains(virtualRegister.FindAllString(line, -1), reg) {
			lines = append(lines, i)
		}
	}
	return lines
}

func defined(line string) string {
	if parts := definition.FindStringSubmatch(line); parts != nil {
		return parts[1]
	}
	return ""
}

func rename(line, from, to string) string {
	return virtualRegister.ReplaceAllStringFunc(line, func(reg string) string {
		if reg == from {
			return to
		}
		return reg
	})
}

func (p *program) move(from, to int) {
	line := p.lines[from]
	p.lines = slices.Insert(slices.Delete(p.lines, from, from+1), to, line)
}

// spill keeps a vector register in a slot, with a new register around each mention.
// It returns false if a cross-lane instruction reads the register.
func (p *program) spill(reg, class string, slot int) bool {
	mentions := p.mentions(reg)
	if slices.ContainsFunc(mentions, func(i int) bool { return crossLane.MatchString(p.lines[i]) }) {
		return false
	}
	bits := map[string]int{"vgpr_32": 32, "vreg_64_align2": 64, "vreg_128_align2": 128}[class]
	place := fmt.Sprintf("%%stack.%d, $sgpr32, 0, implicit $exec", slot)
	for n, i := range slices.Backward(mentions) {
		fresh, parts := fmt.Sprintf("%%%d", 10000+1000*slot+n), definition.FindStringSubmatch(p.lines[i])
		writes := defined(p.lines[i]) == reg
		lines := []string{rename(p.lines[i], reg, fresh)}
		if !writes || strings.Count(lines[0], fresh) > 1 || parts[2] != "" && !strings.Contains(lines[0], "undef") {
			lines = slices.Insert(lines, 0, fmt.Sprintf("    %s:%s = SI_SPILL_V%d_RESTORE %s", fresh, class, bits, place))
		}
		if writes {
			lines = append(lines, fmt.Sprintf("    SI_SPILL_V%d_SAVE %s, %s", bits, fresh, place))
		}
		p.lines = slices.Replace(p.lines, i, i+1, lines...)
	}
	if slot == 0 {
		p.header += "  hasSpilledVGPRs: true\nstack:\n"
	}
	p.header += fmt.Sprintf("  - { id: %d, type: spill-slot, size: %d }\n", slot, bits/8)
	return true
}

func (p *program) spillSome() {
	for slot, tries := 0, 0; tries < 30; tries++ {
		i := p.find(`^ +(undef )?%\d{1,4}(\.\w+)?:v(gpr|reg)\w+ = `)
		if i < 0 {
			return
		}
		if parts := definition.FindStringSubmatch(p.lines[i]); p.spill(parts[1], parts[3], slot) {
			slot++
		}
	}
}

// copyConstants gives each reader of a constant its own copy, and drops the original.
func (p *program) copyConstants() {
	for round := range 20 {
		i := p.find(`^ +%\d{1,4}:\w+ = (S_MOV_B32|V_MOV_B32_e32) \d`)
		if i < 0 {
			return
		}
		original, reg := p.lines[i], defined(p.lines[i])
		mentions := p.mentions(reg)
		rest := strings.Join(p.lines[i:], "\n")
		restOfBlock, _, _ := strings.Cut(rest, "\n  bb.")
		if len(mentions) == 1 || strings.Contains(restOfBlock, "SCHED_BARRIER") || slices.ContainsFunc(mentions, func(i int) bool {
			return crossLane.MatchString(p.lines[i]) || strings.Contains(p.lines[i], "PHI")
		}) {
			continue
		}
		for n, at := range slices.Backward(mentions[1:]) {
			fresh := fmt.Sprintf("%%%d", 100000+1000*round+n)
			p.lines = slices.Replace(p.lines, at, at+1, rename(original, reg, fresh), rename(p.lines[at], reg, fresh))
		}
		p.lines = slices.Delete(p.lines, i, i+1)
	}
}

// shuffle swaps neighbours of which one is plain arithmetic, and that share no register.
func (p *program) shuffle() {
	plain := regexp.MustCompile(`= (V_(ADD|SUB|AND|XOR)_[UB]32_e32|S_MUL_I32) `)
	for range 3 * len(p.lines) {
		i := p.random.IntN(len(p.lines) - 1)
		a, b := p.lines[i], p.lines[i+1]
		shared := slices.ContainsFunc(virtualRegister.FindAllString(a, -1), func(reg string) bool { return rename(b, reg, "") != b })
		if plain.MatchString(a) && defined(b) != "" && !shared && !strings.Contains(b, "%bb") && !strings.Contains(b, "-def $exec") {
			p.move(i, i+1)
		}
	}
}

func TestLegalEditsOfGeneratedCodeAreProved(t *testing.T) {
	for seed := range uint64(100) {
		ssa := seed%4 == 0
		p := generate(seed, ssa)
		before := p.String()
		p.shuffle()
		p.copyConstants()
		if !ssa {
			p.spillSome()
		}
		if fault := check(t, before, p.String()); fault != nil {
			t.Errorf("seed %d: %+v", seed, *fault)
		}
	}
}

// Each mutation is wrong wherever it applies, and reports whether it did.
var mutations = map[string]func(p *program) bool{
	"delete": func(p *program) bool {
		i := p.find(` = |STORE|WRITE|BARRIER|S_CMP`)
		p.lines = slices.Delete(p.lines, i, i+1)
		return true
	},
	"repeat a store": func(p *program) bool {
		i := p.find(`GLOBAL_STORE|DS_WRITE`)
		p.lines = slices.Insert(p.lines, i, p.lines[i])
		return true
	},
	"swap operands": func(p *program) bool {
		i := p.find(`V_XOR_B32`)
		if i < 0 {
			return false
		}
		old := p.lines[i]
		p.lines[i] = regexp.MustCompile(`e32 (\S+) (\S+)`).ReplaceAllString(old, "e32 $2 $1")
		return p.lines[i] != old
	},
	"define after the first use": func(p *program) bool {
		i := p.find(`^ +%\d+:\w+ = [VS]_(ADD|MUL|XOR_B32)`)
		if i < 0 {
			return false
		}
		mentions := p.mentions(defined(p.lines[i]))
		if len(mentions) < 2 || mentions[0] != i || strings.Contains(p.lines[mentions[1]], "PHI") {
			return false
		}
		p.move(i, mentions[1])
		return true
	},
	"flat load above a store": func(p *program) bool { return p.hoistAbove(`FLAT_LOAD`, "(store") },
	"load above a barrier":    func(p *program) bool { return p.hoistAbove(`GLOBAL_LOAD`, "S_BARRIER") },
	"select above its compare": func(p *program) bool {
		return p.hoistAbove(`S_CSELECT`, "S_CMP_LT")
	},
	"reload from another slot": func(p *program) bool {
		p.spillSome()
		i := p.find(`V32_RESTORE %stack.[1-9]`)
		if i >= 0 {
			p.lines[i] = regexp.MustCompile(`%stack.\d+`).ReplaceAllString(p.lines[i], "%stack.0")
		}
		return i >= 0
	},
	"out of a divergent loop": func(p *program) bool {
		latch := p.find(`SI_LOOP|S_CBRANCH_EXECNZ`)
		if latch < 0 {
			return false
		}
		bait, exit := latch, latch
		for !strings.Contains(p.lines[bait], ", 1, 0, implicit $exec") {
			bait--
		}
		for !strings.Contains(p.lines[exit], "SI_END_CF") && !strings.Contains(p.lines[exit], "$exec = S_OR") {
			exit++
		}
		p.move(bait, exit)
		return true
	},
}

// hoistAbove moves a matching line above the nearest earlier one that holds the text.
func (p *program) hoistAbove(pattern, text string) bool {
	from := p.find(pattern)
	for to := from - 1; to >= 0; to-- {
		if strings.Contains(p.lines[to], text) {
			p.move(from, to)
			return true
		}
	}
	return false
}

func TestMutationsOfGeneratedCodeAreRejected(t *testing.T) {
	for name, mutate := range mutations {
		t.Run(name, func(t *testing.T) {
			applied := 0
			for seed := range uint64(80) {
				p := generate(seed, seed%2 == 0 && !strings.Contains(name, "slot"))
				if before := p.String(); mutate(p) {
					if applied++; check(t, before, p.String()) == nil {
						t.Errorf("seed %d is accepted", seed)
					}
				}
			}
			if applied < 10 {
				t.Errorf("it applied to only %d programs", applied)
			}
		})
	}
}
