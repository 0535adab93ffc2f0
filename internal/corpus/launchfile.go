package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/targets"
)

// maxLaunchFile is a thousand times what Triton writes.
const maxLaunchFile = 1 << 20

// launchPath is where an input's launch file lies: k.json for k.llir or k.llir.gz.
func launchPath(input string) string {
	plain, _ := inputfile.CutCompression(input)
	return strings.TrimSuffix(plain, path.Ext(plain)) + ".json"
}

// launches reads the launch file beside an input, if there is one.
//
// Any program may have left a .json there, so a faulty one fails the input only if it looks
// like Triton's, or the input does. To pass over Triton's would overstate the waves.
func (f File) launches(content []byte) ([]engine.Launch, error) {
	_, launches, err := f.launchFile(f.isTritons(content))
	return launches, err
}

// launchFile also returns the file's text.
func (f File) launchFile(isTritons bool) ([]byte, []engine.Launch, error) {
	for _, compression := range []string{"", ".gz", ".zst"} {
		location := launchPath(f.location) + compression
		_, err := os.Lstat(location)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENAMETOOLONG) || location == f.location {
			continue
		}
		text, err := readLaunchFile(location, compression)
		var l engine.Launch
		if err == nil {
			l, err = launch.Parse(text)
		}
		switch {
		case err == nil:
			return text, []engine.Launch{l}, nil
		case isTritons || launch.LooksLikeTriton(text) || errors.Is(err, fs.ErrPermission):
			return nil, nil, fmt.Errorf("cannot use the launch file %s: %w", path.Base(location), withoutPath(err))
		}
	}
	return nil, nil, nil
}

// isTritons knows Triton's IR by its extension, or by the name that it gives to its LDS.
func (f File) isTritons(content []byte) bool {
	plain, _ := inputfile.CutCompression(f.Path)
	return strings.EqualFold(path.Ext(plain), ".llir") || bytes.Contains(content, []byte("@global_smem"))
}

// readLaunchFile returns what it could read even with an error, since that may show whose file it is.
func readLaunchFile(location, compression string) ([]byte, error) {
	file, size, err := openRegular(location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stream, err := decompress(io.NewSectionReader(file, 0, size), compression)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	text, err := io.ReadAll(io.LimitReader(stream, maxLaunchFile+1))
	if err != nil {
		return text, err
	}
	if len(text) > maxLaunchFile {
		return text, fmt.Errorf("it is larger than the limit of %d MiB", maxLaunchFile>>20)
	}
	return normalise(text)
}

// WriteLaunchFile gives a file that was made from an input that input's launch file, for a
// target. If the input has none, it removes one that it wrote earlier. It never touches a
// .json that it did not write, and fails if such a one says something else.
func WriteLaunchFile(made string, launches []engine.Launch, target string) error {
	location := launchPath(made)
	text, err := readLaunchFile(location, "")
	absent := errors.Is(err, fs.ErrNotExist)
	old, err := launch.Parse(text)
	ours := err == nil && bytes.Equal(text, launch.Encode(old))
	l, found := engine.LaunchFile(launches)
	l = retargeted(l, target)
	switch {
	case !found && ours:
		return os.Remove(location)
	case !found || l == old:
		return nil
	case absent || ours:
		return disk.WriteWhole(location, launch.Encode(l))
	}
	return fmt.Errorf("%s %w", path.Base(location), ErrInTheWay)
}

// retargeted keeps the workgroup of a launch, in waves of the size that another processor has.
func retargeted(l engine.Launch, target string) engine.Launch {
	processor, err := targets.Lookup(target)
	if err == nil && !processor.Is(l.Target) && l.Workgroup%processor.Wave() == 0 {
		l.Wave = processor.Wave()
	}
	l.Target = target
	return l
}

// ErrInTheWay is the error for a .json that keeps a launch file from being written.
var ErrInTheWay = errors.New("is in the way of the launch file; remove it, or write elsewhere")
