package github

import (
	"errors"
	"fmt"
	"os"
)

// summaryLimit is 1 MiB. GitHub drops a larger step summary without failing the job.
const summaryLimit = 1 << 20

// AppendSummary adds Markdown to the step summary at path, which is GITHUB_STEP_SUMMARY.
// render is told how many bytes are left. If it returns more, the file stays as it was.
func AppendSummary(path string, render func(limit int) string) error {
	if err := appendSummary(path, render); err != nil {
		return fmt.Errorf("cannot write the step summary: %w", err)
	}
	return nil
}

func appendSummary(path string, render func(limit int) string) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	gap := ""
	if info.Size() > 0 {
		gap = "\n\n" // Ends whatever table or paragraph is there.
	}
	if limit := summaryLimit - 1 - int(info.Size()) - len(gap); limit > 0 {
		if text := render(limit); text != "" && len(text) <= limit {
			_, err := file.WriteString(gap + text)
			return err
		}
	}
	return fmt.Errorf("%s holds %d bytes already, and the report does not fit in the rest of GitHub's 1 MiB", path, info.Size())
}
