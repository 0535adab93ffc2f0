package engines

import (
	"strings"
	"testing"
)

// releasedReply is an answer as the first release gives it.
const releasedReply = `{"version":"native","fingerprint":"f","opaque":false,"functions":[{"name":"aw==","status":"ok","reason":"",` +
	`"code_hash":"c","values":{"vgprs":12},"listing":"eyJzY2hlZHVsZWQiOjB9Cg=="}],"samples":null,"partial":false}` + "\n"

func TestOnlyAWholeReplyIsUsed(t *testing.T) {
	r, whole := decodeReply(releasedReply)
	result, err := r.result()
	if !whole || err != nil || result.Functions[0].Name != "k" || len(result.Listings) != 1 {
		t.Fatalf("got %+v, %v", result, err)
	}
	for n := range len(releasedReply) {
		if _, whole := decodeReply(releasedReply[:n]); whole {
			t.Errorf("%q passes for a reply", releasedReply[:n])
		}
	}
	for good, bad := range map[string]string{`"functions"`: `"other"`, `"ok"`: `"fine"`, "eyJzY2hl": "AAAA"} {
		r, _ := decodeReply(strings.Replace(releasedReply, good, bad, 1))
		if _, err := r.result(); err == nil {
			t.Errorf("a reply with %s in place of %s is used", bad, good)
		}
	}
}
