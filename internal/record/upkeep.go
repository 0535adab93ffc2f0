package record

// Pruned is what a pruning of the database deleted, or in a dry run would have.
type Pruned struct {
	DryRun      bool
	Runs        []RunSummary // oldest first
	Samples     int64        // runs that stay, but lost their samples
	InputsInUse bool         // no input was deleted, since a run is in progress

	Cache, Listings, Inputs, Files, Results, Functions int64 // rows
}

// DatabaseStatus describes a database.
type DatabaseStatus struct {
	Place, Name, Role string // the place is a server's address, or the private cluster's folder
	Server            string // PostgreSQL's version
	Schema, Known     int64  // the version that it has, 0 for none, and the one that this bench uses
	Current           bool   // it needs no migration, and is not too new
	Bytes             int64
	Runs, Running     int         // 0 unless it is current
	Tables            []TableSize // the largest first
}

// TableSize is the space that a table takes, with its indexes.
type TableSize struct {
	Name  string
	Bytes int64
}
