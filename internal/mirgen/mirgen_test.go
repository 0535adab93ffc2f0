package mirgen_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/mirgen"
	"github.com/occubench/occubench/internal/testenv"
)

func TestLLCFinishesWhatIsGenerated(t *testing.T) {
	llc := testenv.LLC(t, 22)
	seeds := make([]uint64, 120)
	for i := range seeds {
		seeds[i] = uint64(i)
	}
	for _, seed := range testenv.Sample(seeds, 11) {
		features, processor := mirgen.Some(seed), []string{"gfx906", "gfx908", "gfx90a"}[seed%3]
		features.SSA, features.AGPRs = seed%2 == 1, processor != "gfx906"
		start := "-start-before=machine-scheduler"
		if features.SSA {
			start = "-start-before=machine-sink"
		}
		if _, stderr, err := testenv.RunLLC(llc, mirgen.Generate(seed, features), "-x=mir", "-mcpu="+processor, "-verify-machineinstrs", start); err != nil || stderr != "" {
			t.Errorf("seed %d on %s: %v\n%s", seed, processor, err, stderr[max(strings.Index(stderr, "*** Bad"), 0):])
		}
	}
}

func TestDebugInstructionsChangeNothingElse(t *testing.T) {
	debugLines := regexp.MustCompile(`(?m)^ *DBG_VALUE .*\n`)
	for seed := range uint64(30) {
		features := mirgen.All()
		features.SSA = seed%2 == 1
		with := mirgen.Generate(seed, features)
		features.Debug = false
		if without := mirgen.Generate(seed, features); with == without || debugLines.ReplaceAllString(with, "") != without {
			t.Errorf("seed %d: the texts do not differ in debug instructions alone", seed)
		}
	}
}

func TestSeedDecidesTheTextAndEveryOpcodeIsKnown(t *testing.T) {
	for seed := range uint64(100) {
		features := mirgen.Some(seed)
		features.SSA, features.AGPRs = seed%2 == 1, true
		text := mirgen.Generate(seed, features)
		if text != mirgen.Generate(seed, features) || text == mirgen.Generate(seed+1, features) {
			t.Fatalf("seed %d does not decide the text", seed)
		}
		file, err := mir.Parse("generated.mir", text)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, block := range file.Functions[0].Blocks {
			for _, in := range block.Instrs {
				if !in.Has(mir.Known) {
					t.Fatalf("seed %d: %s is unknown", seed, in.Opcode)
				}
			}
		}
	}
}
