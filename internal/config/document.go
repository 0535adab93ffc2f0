package config

// document is bench.toml as it is written. Its tags are also the list of known keys.
//
// Paths lead from the file, and keys may be in any letter case. An unknown key or a wrong value is an error that gives the line.
//
//	targets = ["gfx906", "gfx90a", "gfx1100"]
//
//	[corpora.kernels]
//	path = "corpus/kernels"
//
//	[engines.llvm]
//	repo = "llvm-project"
//	command = "build/bin/llc"
//	build = """
//	cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLLVM_TARGETS_TO_BUILD=AMDGPU
//	ninja -C build llc
//	"""
//	release = "llvmorg-22.1.0"
//
//	[[ignore]]
//	file = "hashcat/m03200-*"
//	reason = "needs more LDS than any target has"
type document struct {
	Targets []string `toml:"targets"` // The same as `--target`, for the commands that take several.
	Depth   *scalar  `toml:"depth"`   // The same as the flag.
	Engine  string   `toml:"engine"`  // The default engine. It is not needed if `[engines]` has only one.
	Vary    *scalar  `toml:"vary"`    // The same as the flag.
	// The series that take their [gates and ignores](history.md#what-is-stored) from this file, wherever it lies. Those of its
	// engines always do.
	Series  []string `toml:"series"`
	Jobs    *scalar  `toml:"jobs"`    // The same as the flag.
	Repeat  *scalar  `toml:"repeat"`  // The same as the flag.
	Timeout *scalar  `toml:"timeout"` // The same as the flag, such as `"5m"`.
	Memory  *scalar  `toml:"memory"`  // The same as the flag, such as `"4GiB"`.
	Remats  bool     `toml:"remats"`  // Whether to count remats; true by default. `--no-remats=false` overrides false.
	// Whether to take compile time and memory. By default they are taken where that [costs no
	// process](engines.md#the-cost-of-a-run).
	Timing bool `toml:"timing"`
	// Whether to keep the code that `explain` needs; true by default. `--no-listings=false` overrides false.
	Listings bool `toml:"listings"`

	Corpora map[string]corpusTable `toml:"corpora"`
	Engines map[string]engineTable `toml:"engines"`
	Gates   gatesTable             `toml:"gates"`
	Ignore  []ignoreTable          `toml:"ignore"`
	Limit   []limitTable           `toml:"limit"`
	Launch  []launchTable          `toml:"launch"`
	Check   checkTable             `toml:"check"`
	Nightly nightlyTable           `toml:"nightly"`
}

// corpusTable is one corpus.
//
// A command that takes a corpus also takes its name. Given no corpus, it makes a run for each corpus, except that `bench check` takes one at a time.
// The runs share a name, which stands for all of them in `compare`, `comment`, `accept` and `explain`; `id:N` means one alone. In those commands,
// `--target` and `--include` leave out the corpora in which they match nothing, and a head that lacks one of the base's corpora cannot pass.
// `show`, `export` and `headroom` take only the newest of the runs, with a warning.
//
//	[corpora.tests]
//	path = "llvm-project/llvm/test/CodeGen/AMDGPU"
//	include = ["*.mir"]
//	depth = "sched"
type corpusTable struct {
	// A folder or file. The default is NAME. Where `bench` builds the engine `built`, it looks in the work tree: at the
	// corpus's path inside `repo`, or else at its path from this file.
	Path     string   `toml:"path"`
	Include  []string `toml:"include"`   // The same as the flag.
	Targets  []string `toml:"targets"`   // These replace those at the top.
	Depth    *scalar  `toml:"depth"`     // This replaces that at the top.
	Retarget bool     `toml:"retarget"`  // The same as the flag.
	RunLines bool     `toml:"run_lines"` // The same as the flag.
}

// engineTable is one engine, and how it is built.
//
// `--engine`, `--base` and `--head` take such a name. If you give them [a command](engines.md#engines) instead, none of these keys applies.
type engineTable struct {
	// The engine. A program's relative path leads into `repo`, or into the work tree where `bench` has built it. So does a path
	// among its flags, if the file is there.
	Command  string `toml:"command"`
	Series   string `toml:"series"`    // The series of its runs. The default is NAME.
	CacheKey string `toml:"cache_key"` // What is [behind a wrapper](engines.md#identity).
	Repo     string `toml:"repo"`      // The checkout that it is built from.
	// Where `nightly`, `bisect` and `worker --build` fetch from. The default is the `origin` of `repo`, or else `repo` itself.
	URL string `toml:"url"`
	// The main branch. The default is the first of `main`, `master`, `trunk` and the remote's own.
	Branch string `toml:"branch"`
	// A script for `sh -e`, which those commands run at the top of a work tree, with `BENCH_COMMIT` set.
	Build   string `toml:"build"`
	Release string `toml:"release"` // A tag or commit that each night is also compared with.
}

// gatesTable says what counts as a regression.
//
// A metric that is not named keeps [its default](comparing.md#the-verdict). A change within a gate is neither a regression nor an improvement.
// A percentage is of the base's value, so any rise from zero exceeds it. A gate for `loop_copies` or `loop_cycles` replaces both parts
// of the default, and still applies only where no wave was gained.
//
//	[gates]
//	min_coverage = "90%"
//
//	[gates.function]
//	vgpr_spills = 2
//	scratch_bytes = "10%"
//	sgpr_spills = "off"
//
//	[gates.shift]
//	code_bytes = "1%"
//	compile_ms = "3%"
type gatesTable struct {
	MinCoverage *scalar           `toml:"min_coverage"` // The same as the flag.
	Function    map[string]scalar `toml:"function"`     // For each metric, the worsening that any one function is allowed: a number, a percentage or `"off"`.
	Shift       map[string]scalar `toml:"shift"`        // For each metric, the smallest significant corpus-wide shift that counts. Compile time and memory can be gated only here.
}

// ignoreTable selects functions that are not judged.
//
// An ignored function is still measured and stored, but is left out of the verdict, totals, shifts and coverage. The report lists what would have been
// its regressions. A rule needs `function` or `file`, and draws a warning if it matches nothing. If every measured function is ignored, there is no verdict.
type ignoreTable struct {
	Corpus string `toml:"corpus"` // Only in the corpus of this name.
	Target string `toml:"target"` // Only on this target. A processor takes in its variants, such as `gfx90a:xnack-`.
	File   string `toml:"file"`   // A glob of paths inside the corpus.
	// A glob of names, optionally after a glob of files and a colon: `"blur*"`, `"hashcat/**:m0*"`. A C++ name is its symbol, or
	// `ns::gemm`, `ns::gemm<64>` or `void ns::gemm<64>(float*)`.
	Function string `toml:"function"`
	Reason   string `toml:"reason"` // Text that reports show.
}

// limitTable is an absolute bound.
//
// A [limit](comparing.md#limits) needs a `metric`, and `min` or `max` or both. Without other keys, it is for every function.
// It spares one that is ignored or skipped, or cannot have the figure, as a callee has no waves. A limit that selects nothing draws a warning.
//
//	[[limit]]
//	function = "gemm*"
//	target = "gfx9*"
//	metric = "occupancy"
//	min = 4
//	reason = "fewer waves no longer hide the loads"
type limitTable struct {
	Corpus   string  `toml:"corpus"`   // Only in the corpus of this name.
	Target   string  `toml:"target"`   // A glob of targets.
	File     string  `toml:"file"`     // A glob of paths inside the corpus.
	Function string  `toml:"function"` // A glob of names, as in `[[ignore]]`.
	Metric   string  `toml:"metric"`   // Any exact [figure](formats.md#show).
	Min      *scalar `toml:"min"`      // The least value that is allowed.
	Max      *scalar `toml:"max"`      // The greatest value that is allowed.
	Reason   string  `toml:"reason"`   // Text that reports show.
}

// launchTable says how some kernels are started.
//
// A rule says how kernels are started, which their [occupancy](occupancy.md#the-launch) depends on. It needs `workgroup` or `lds`, and `function` or `file`.
// Each rule overrides what earlier rules and Triton's `.json` say of the same key. A run warns of a rule that matches no kernel, or whose `corpus` is unknown.
// A rule is not in the input hash, but a change to it has the kernel measured again.
//
//	[[launch]]
//	function = "reduce_*"
//	workgroup = 256
//	lds = 32768
type launchTable struct {
	Corpus    string  `toml:"corpus"`    // Only in the corpus of this name, from `[corpora]`, the folder or `--corpus`.
	File      string  `toml:"file"`      // A glob of paths. Frozen MIR ends in `.mir`, so `"blur.*"` selects both forms.
	Function  string  `toml:"function"`  // A glob of names, mangled or not.
	Workgroup *scalar `toml:"workgroup"` // The work-items in a workgroup.
	LDS       *scalar `toml:"lds"`       // The bytes of LDS on top of the static LDS.
}

type checkTable struct {
	Rules   []string `toml:"rules"`   // The [rules](check.md) whose new violations join the report of `diff` and `pr`.
	Base    string   `toml:"base"`    // For `bench pr`, the engine whose violations do not count as new.
	Include []string `toml:"include"` // Globs that keep the check to some of the files.
}

type nightlyTable struct {
	Reports string `toml:"reports"` // The folder for reports. The default is `reports` under `BENCH_HOME`.
	// The variable that holds the URL of [the webhook](fields.md#the-webhook). The URL is never printed or stored.
	WebhookEnv string `toml:"webhook_env"`
	Link       string `toml:"link"` // Where `bench serve` is, for the links in a message.
}

// scalar is a value that may be written with or without quotes, such as 2 and "5%".
type scalar struct{ text string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *scalar) UnmarshalText(text []byte) error {
	s.text = string(text)
	return nil
}
