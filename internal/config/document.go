package config

// document is bench.toml as it is written. Its tags are also the list of known keys.
type document struct {
	Targets  []string `toml:"targets"`
	Depth    *scalar  `toml:"depth"`
	Engine   string   `toml:"engine"`
	Vary     *scalar  `toml:"vary"`
	Series   []string `toml:"series"`
	Jobs     *scalar  `toml:"jobs"`
	Repeat   *scalar  `toml:"repeat"`
	Timeout  *scalar  `toml:"timeout"`
	Memory   *scalar  `toml:"memory"`
	Remats   bool     `toml:"remats"`
	Timing   bool     `toml:"timing"`
	Listings bool     `toml:"listings"`

	Corpora map[string]corpusTable `toml:"corpora"`
	Engines map[string]engineTable `toml:"engines"`
	Gates   gatesTable             `toml:"gates"`
	Ignore  []ignoreTable          `toml:"ignore"`
	Limit   []limitTable           `toml:"limit"`
	Launch  []launchTable          `toml:"launch"`
	Check   checkTable             `toml:"check"`
	Nightly nightlyTable           `toml:"nightly"`
}

type corpusTable struct {
	Path     string   `toml:"path"`
	Include  []string `toml:"include"`
	Targets  []string `toml:"targets"`
	Depth    *scalar  `toml:"depth"`
	Retarget bool     `toml:"retarget"`
	RunLines bool     `toml:"run_lines"`
}

type engineTable struct {
	Command  string `toml:"command"`
	Series   string `toml:"series"`
	CacheKey string `toml:"cache_key"`
	Repo     string `toml:"repo"`
	URL      string `toml:"url"`
	Branch   string `toml:"branch"`
	Build    string `toml:"build"`
	Release  string `toml:"release"`
}

type gatesTable struct {
	MinCoverage *scalar           `toml:"min_coverage"`
	Function    map[string]scalar `toml:"function"`
	Shift       map[string]scalar `toml:"shift"`
}

type ignoreTable struct {
	Corpus   string `toml:"corpus"`
	Target   string `toml:"target"`
	File     string `toml:"file"`
	Function string `toml:"function"`
	Reason   string `toml:"reason"`
}

type limitTable struct {
	Corpus   string  `toml:"corpus"`
	Target   string  `toml:"target"`
	File     string  `toml:"file"`
	Function string  `toml:"function"`
	Metric   string  `toml:"metric"`
	Min      *scalar `toml:"min"`
	Max      *scalar `toml:"max"`
	Reason   string  `toml:"reason"`
}

type launchTable struct {
	Corpus    string  `toml:"corpus"`
	File      string  `toml:"file"`
	Function  string  `toml:"function"`
	Workgroup *scalar `toml:"workgroup"`
	LDS       *scalar `toml:"lds"`
}

type checkTable struct {
	Rules   []string `toml:"rules"`
	Base    string   `toml:"base"`
	Include []string `toml:"include"`
}

type nightlyTable struct {
	Reports    string `toml:"reports"`
	WebhookEnv string `toml:"webhook_env"`
	Link       string `toml:"link"`
}

// scalar is a value that may be written with or without quotes, such as 2 and "5%".
type scalar struct{ text string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *scalar) UnmarshalText(text []byte) error {
	s.text = string(text)
	return nil
}
