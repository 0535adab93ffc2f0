package git

import (
	"context"
	"net/url"
	"slices"
)

// credentialHelper answers git from the environment, which unlike arguments other users cannot read.
const credentialHelper = `!answer() { printf 'username=%s\npassword=%s\n' "$BENCH_GIT_USER" "$BENCH_GIT_PASSWORD"; }; answer`

// Fetch brings refs from a location. A password in that is not kept as a remote or in FETCH_HEAD, and is in no command's arguments.
func (r Repo) Fetch(ctx context.Context, from string, flags []string, refs ...string) error {
	// Upkeep in the background would outlive us, and hold locks that we take for stale.
	settings := []string{"gc.autoDetach=false", "maintenance.autoDetach=false"}
	var environment []string
	if address, err := url.Parse(from); err == nil && address.User != nil {
		user := address.User.Username()
		password, _ := address.User.Password()
		address.User = url.User(user)
		if address.Scheme == "http" || address.Scheme == "https" {
			address.User = nil // a token can stand in the user's place
			// The first drops the user's own helpers, which would store it. The second is for this server alone.
			settings = append(settings, "credential.helper=", "credential."+address.Scheme+"://"+address.Host+".helper="+credentialHelper)
			environment = []string{"BENCH_GIT_USER=" + user, "BENCH_GIT_PASSWORD=" + password}
		}
		from = address.String()
	} else if err != nil {
		from = Redact(from) // git could not use such a password either
	}
	_, err := r.run(ctx, settings, environment, slices.Concat([]string{"fetch", "--quiet", "--no-write-fetch-head"}, flags, []string{"--", from}, refs))
	return err
}
