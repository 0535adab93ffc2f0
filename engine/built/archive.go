package built

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

const archiveMagic = "!<arch>\n"

// readArchive reads each member of a static library. A member has a header of 60 bytes of text,
// and starts at an even offset.
func (r *reader) readArchive(p part) {
	const headerSize, nameEnd, sizeStart, sizeEnd = 60, 16, 48, 58
	var longNames part
	for offset := int64(len(archiveMagic)); offset < p.Size() && r.ctx.Err() == nil; offset += offset % 2 {
		header := string(p.head(offset, headerSize))
		if err := checkWithin("a member's header", uint64(offset), headerSize, p.Size()); err != nil || len(header) < headerSize {
			r.fail(p, "", fmt.Errorf("it is cut short inside the header of the member at byte %d", offset))
			return
		}
		size, err := strconv.ParseUint(strings.TrimSpace(header[sizeStart:sizeEnd]), 10, 63)
		if err != nil || !strings.HasSuffix(header, "`\n") {
			r.fail(p, "", fmt.Errorf("it is corrupt: byte %d does not start a member", offset))
			return
		}
		offset += headerSize
		name := strings.TrimSpace(header[:nameEnd])
		label := "member " + memberName(name, longNames)
		if err := checkWithin(label, uint64(offset), size, p.Size()); err != nil {
			r.fail(p, "", err)
			return
		}
		member := p.inner(offset, int64(size), label)
		switch name {
		case "//":
			longNames = member
		case "/", "/SYM64/":
			r.checkIndex(p, member, name != "/")
		default:
			skipped := min(bsdNameLength(name), member.Size())
			r.readAny(p.inner(offset+skipped, member.Size()-skipped, label))
		}
		offset += int64(size)
	}
}

// checkIndex finds an archive that is cut between two members: its index of symbols leads past its end.
func (r *reader) checkIndex(archive, index part, wide bool) {
	width := int64(4)
	if wide {
		width = 8
	}
	number := func(position int64) (n int64) {
		for _, b := range index.head(position*width, int(width)) {
			n = n<<8 | int64(b)
		}
		return n
	}
	count := number(0)
	if count > 0 && count < index.Size()/width && number(count) >= archive.Size() {
		r.fail(archive, "", fmt.Errorf("it is cut short: its index names a member at byte %d, but there are only %d", number(count), archive.Size()))
	}
}

// memberName resolves GNU's "/123", which is an offset into the member "//".
func memberName(name string, longNames part) string {
	offset, err := strconv.ParseUint(strings.TrimPrefix(name, "/"), 10, 31)
	if err == nil && longNames.SectionReader != nil {
		long, _, _ := bytes.Cut(longNames.head(int64(offset), 100), []byte("\n"))
		name = string(long)
	}
	return strings.TrimSuffix(name, "/")
}

// bsdNameLength reads BSD's "#1/20", after which the content starts with a name of that length.
func bsdNameLength(name string) int64 {
	digits, found := strings.CutPrefix(name, "#1/")
	length, err := strconv.ParseUint(digits, 10, 31)
	if !found || err != nil {
		return 0
	}
	return int64(length)
}
