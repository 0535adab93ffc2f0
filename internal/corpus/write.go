package corpus

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/launch"
)

// WriteInput puts a stored input into dir under its path in the corpus, compressed as that says, so that
// dir can be read as a corpus. It refuses a path that leads out of dir. A launch file goes beside it.
func WriteInput(dir, name string, content []byte, launches ...engine.Launch) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if content, err = compress(name, content); err != nil {
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if l, found := engine.LaunchFile(launches); found {
		if err := root.WriteFile(launchPath(name), launch.Encode(l), 0o600); err != nil {
			return err
		}
	}
	return root.WriteFile(name, content, 0o600)
}

func compress(name string, content []byte) (_ []byte, err error) {
	var packed bytes.Buffer
	var packer io.WriteCloser
	switch _, compression := inputfile.CutCompression(name); compression {
	case ".gz":
		packer, err = gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	case ".zst":
		packer, err = zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest))
	default:
		return content, nil
	}
	if err != nil {
		return nil, err
	}
	_, err = packer.Write(content)
	err = cmp.Or(err, packer.Close())
	return packed.Bytes(), err
}
