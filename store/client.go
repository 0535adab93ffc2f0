package store

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/occubench/occubench/store/internal/cluster"
)

// Client prepares one of PostgreSQL's programs, such as psql, to work on this database.
// A password reaches it through its environment, which other users cannot read.
func (s *Store) Client(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	if s.private != nil {
		return s.private.Client(ctx, program, args)
	}
	path, err := cluster.NewestProgram(program)
	if err != nil {
		return nil, err
	}
	conn := s.pool.Config().ConnConfig
	address, err := libpqAddress(s.address)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, append([]string{"--dbname=" + address}, args...)...)
	cmd.Env = append(os.Environ(), "PGOPTIONS="+serverOptions(conn.RuntimeParams))
	if conn.Password != "" {
		cmd.Env = append(cmd.Env, "PGPASSWORD="+conn.Password)
	}
	return cmd, nil
}

// PasswordIn returns the password that connecting to an address would use, or "".
func PasswordIn(address string) string {
	if address == "" {
		return ""
	}
	config, err := pgconn.ParseConfig(address)
	if err != nil {
		return ""
	}
	return config.Password
}

// libpqSettings are those of an address that are no secret, and mean the same to PostgreSQL's programs.
var libpqSettings = []string{
	"host", "port", "dbname", "user", "passfile", "service", "connect_timeout", "application_name", "target_session_attrs",
	"sslmode", "sslcert", "sslkey", "sslrootcert", "sslsni", "sslnegotiation", "channel_binding", "require_auth", "krbsrvname",
}

var keyAndValue = regexp.MustCompile(`(?s)([\w.]+)\s*=\s*('(?:\\.|[^'\\])*'|(?:\\.|[^\s\\])*)`)

// libpqAddress drops from an address its password, and what only our driver understands.
func libpqAddress(address string) (string, error) {
	var kept []string
	keep := func(key, value string) {
		if key == "database" {
			key = "dbname"
		}
		if slices.Contains(libpqSettings, key) {
			kept = append(kept, key+"="+value)
		}
	}
	if !strings.HasPrefix(address, "postgres://") && !strings.HasPrefix(address, "postgresql://") {
		for _, setting := range keyAndValue.FindAllStringSubmatch(address, -1) {
			keep(setting[1], setting[2])
		}
		return strings.Join(append(kept, "fallback_application_name=bench"), " "), nil
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return "", errBadAddress
	}
	if parsed.User != nil {
		parsed.User = url.User(parsed.User.Username())
	}
	for setting := range strings.SplitSeq(parsed.RawQuery, "&") {
		key, value, _ := strings.Cut(setting, "=")
		keep(key, value)
	}
	// Without a host or a path, the URL would be printed without its slashes.
	if parsed.Path == "" {
		parsed.Path = "/"
	}
	parsed.RawQuery = strings.Join(kept, "&")
	return parsed.String(), nil
}

// serverOptions turns settings such as search_path into the value of PGOPTIONS.
func serverOptions(settings map[string]string) string {
	options := settings["options"]
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if name != "options" && name != "application_name" {
			options += fmt.Sprintf(" -c %s=%s", name, strings.NewReplacer(`\`, `\\`, ` `, `\ `).Replace(settings[name]))
		}
	}
	return options
}
