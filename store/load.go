package store

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

type storedFile struct{ target, path, inputHash string }

func (f *storedFile) compare(other *storedFile) int {
	if f.target != other.target {
		return strings.Compare(f.target, other.target)
	}
	return strings.Compare(f.path, other.path)
}

// span is a part of a list. It is a third of the size of a slice.
type span struct{ start, end int32 }

// loader turns selections into rows. What several runs share it reads once, and their rows
// share its strings. It numbers the entries of all selections through, and the rows too.
type loader struct {
	sorter
	selections  []*selection
	files       []storedFile
	fileOf      []int32 // each entry's index in files
	functionIDs []int32
	spare       []want // the room for each table's wants in turn
	functionsOf []span // each entry's part of functionIDs
}

// load returns the rows of each selection, in order of target, file and name.
//
// It joins in memory, one table at a time: the entries' files, their results' lists of function
// ids, and last the functions. Files are sorted once for all selections, and each row is laid
// out in its final place before its function is read, so no row is ever moved.
func load(ctx context.Context, tx pgx.Tx, selections ...*selection) ([]record.RunResults, error) {
	l := loader{selections: selections}
	if err := l.readFiles(ctx, tx); err != nil {
		return nil, err
	}
	if err := l.readResults(ctx, tx); err != nil {
		return nil, err
	}
	total := 0
	for _, functions := range l.functionsOf {
		total += int(functions.end - functions.start)
	}
	var (
		rows       = make([]record.Row, 0, total)
		wants      = slices.Grow(l.spare[:0], total)
		runs       = make([]record.RunResults, len(selections))
		ranks      = l.ranks()
		firstEntry int
	)
	for n, s := range selections {
		order := make([]want, len(s.entries))
		for i := range order {
			order[i] = wantAt(ranks[l.fileOf[firstEntry+i]], i)
		}
		l.sortByID(order)
		firstRow, rowsOf := len(rows), make([]span, len(s.entries))
		for _, next := range order {
			i, start := next.place(), len(rows)
			file, functions := &l.files[l.fileOf[firstEntry+i]], l.functionsOf[firstEntry+i]
			for _, id := range l.functionIDs[functions.start:functions.end] {
				wants = append(wants, wantAt(id, len(rows)))
				rows = rows[:len(rows)+1]
				row := &rows[len(rows)-1]
				row.Target, row.File, row.InputHash = file.target, file.path, file.inputHash
			}
			rowsOf[i] = span{int32(start), int32(len(rows))}
		}
		err := s.eachSampled(ctx, tx, func(i int, samples []engine.Values) { setMedians(rows[rowsOf[i].start:rowsOf[i].end], samples) })
		if err != nil {
			return nil, err
		}
		runs[n] = record.RunResults{Run: s.Run, Rows: slices.Clip(rows[firstRow:])}
		firstEntry += len(s.entries)
	}
	l.sortByID(wants)
	if err := readFunctions(ctx, tx, rows, wants); err != nil {
		return nil, err
	}
	for _, run := range runs {
		sortVersions(run.Rows)
	}
	return runs, nil
}

// wants asks for one row on behalf of each entry.
func (l *loader) wants(id func(entry) int32) []want {
	total := 0
	for _, s := range l.selections {
		total += len(s.entries)
	}
	wants := slices.Grow(l.spare[:0], total)
	for _, s := range l.selections {
		for _, e := range s.entries {
			wants = append(wants, wantAt(id(e), len(wants)))
		}
	}
	l.spare = wants
	l.sortByID(wants)
	return wants
}

func (l *loader) readFiles(ctx context.Context, tx pgx.Tx) error {
	wants := l.wants(entry.fileID)
	l.fileOf, l.files = make([]int32, len(wants)), make([]storedFile, 0, len(l.selections[0].entries))
	targets := map[string]string{}
	var texts textArena
	return fetch(ctx, tx, "files", "target, path, input_hash", wants, func(row rawRow, wants []want) {
		target, seen := targets[string(row[0])]
		if !seen {
			target = row.text(0)
			targets[string(row[0])] = target
		}
		for _, w := range wants {
			l.fileOf[w.place()] = int32(len(l.files))
		}
		l.files = append(l.files, storedFile{target, texts.text(row[1]), texts.text(row[2])})
	})
}

func (l *loader) readResults(ctx context.Context, tx pgx.Tx) error {
	wants := l.wants(func(e entry) int32 { return e.result })
	l.functionsOf, l.functionIDs = make([]span, len(wants)), make([]int32, 0, len(wants))
	return fetch(ctx, tx, "results", "function_ids", wants, func(row rawRow, wants []want) {
		start := len(l.functionIDs)
		l.functionIDs = row.appendIDs(l.functionIDs, 0)
		for _, w := range wants {
			l.functionsOf[w.place()] = span{int32(start), int32(len(l.functionIDs))}
		}
	})
}

// ranks returns each file's position in the order of target and path.
func (l *loader) ranks() []int32 {
	order, ranks := make([]int32, len(l.files)), make([]int32, len(l.files))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return l.files[a].compare(&l.files[b]) })
	for rank, i := range order {
		ranks[i] = int32(rank)
	}
	return ranks
}

// readFunctions completes rows, which have their noisy metrics already.
func readFunctions(ctx context.Context, tx pgx.Tx, rows []record.Row, wants []want) error {
	var texts textArena
	return fetch(ctx, tx, "functions", functionColumns, wants, func(raw rawRow, wants []want) {
		f := raw.functionIn(&texts)
		for _, w := range wants {
			row := &rows[w.place()]
			noisy := row.Values
			row.Function = f
			for _, m := range noisyColumns {
				if value, known := noisy.Get(m); known {
					row.Values.Set(m, value)
				}
			}
		}
	})
}

// sortVersions mends the order where an import gave one path several input hashes.
func sortVersions(rows []record.Row) {
	for i := 1; i < len(rows); i++ {
		a, b := &rows[i-1], &rows[i]
		if a.File == b.File && a.InputHash != b.InputHash && a.Target == b.Target {
			slices.SortFunc(rows, compareRows)
			return
		}
	}
}

func compareRows(a, b record.Row) int { return record.CompareRows(&a, &b) }
