package unattended

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// ownMounts is set for a test process whose mounts nobody else sees.
const ownMounts = "BENCH_TEST_OWN_MOUNTS"

// TestMain starts the tests again in a mount namespace, so that their mounts go however they end.
func TestMain(m *testing.M) {
	if os.Getenv(ownMounts) != "" {
		os.Exit(m.Run())
	}
	runtime.LockOSThread() // the signal of a parent's death comes when its thread ends
	cmd := exec.Command(must(os.Executable()), os.Args[1:]...)
	cmd.Env = append(os.Environ(), ownMounts+"=1")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		cmd.SysProcAttr.Cloneflags = unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
	}
	if err := cmd.Start(); err != nil {
		os.Exit(m.Run())
	}
	cmd.Wait()
	os.Exit(cmd.ProcessState.ExitCode())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// volume is a tmpfs, or where the tests may mount nothing, a folder that cannot be filled.
type volume struct {
	path    string
	mounted bool
}

const roomy = "size=2g"

func newVolume(t testing.TB) volume {
	// The path of a socket in t.TempDir could be too long.
	v := volume{path: must(os.MkdirTemp("", "unattended"))}
	v.mounted = os.Getenv(ownMounts) != "" && unix.Mount("tmpfs", v.path, "tmpfs", 0, roomy+",mode=700") == nil
	t.Cleanup(func() {
		if v.mounted {
			must(0, unix.Unmount(v.path, unix.MNT_DETACH))
		}
		os.RemoveAll(v.path)
	})
	return v
}

// fill shrinks the volume until it has only so many blocks free.
func (v volume) fill(free uint64) {
	for {
		var stat unix.Statfs_t
		must(0, unix.Statfs(v.path, &stat))
		blocks := max(1, stat.Blocks-stat.Bfree+free) // 0 would lift the limit
		err := unix.Mount("", v.path, "", unix.MS_REMOUNT, fmt.Sprint("nr_blocks=", blocks))
		if !errors.Is(err, unix.EINVAL) { // or it has grown meanwhile
			must(0, err)
			return
		}
	}
}

func (v volume) makeRoom() { must(0, unix.Mount("", v.path, "", unix.MS_REMOUNT, roomy)) }
