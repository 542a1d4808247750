package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// Podman implements seat.Inspector.
func (k *Keeper) Podman(plan seat.Plan) ([]string, error) {
	l, err := k.layout(plan)
	if err != nil {
		return nil, err
	}
	root := filepath.Join(k.Dir, plan.Seat, "root")
	l.files[registryPath] = l.registry
	l.mounts = append(l.mounts, mount{from: root + registryPath, to: registryPath})
	if err := l.writeRoot(root); err != nil {
		return nil, envelope.Unavailable.New("seat.unwritable", "cannot write the seat's root folder: %w", err)
	}
	args := []string{
		"podman", "run", "--rm", "--interactive", "--network=none", "--read-only", "--read-only-tmpfs=false", "--cap-drop=all", "--security-opt=no-new-privileges",
		"--userns=keep-id:uid=" + uid + ",gid=" + uid, "--http-proxy=false", "--no-hosts", fmt.Sprint("--shm-size=", l.size), "--hostname=" + l.name, "--workdir=" + l.dir,
	}
	for _, dir := range []string{homeDir, homeDir + "/.config", "/tmp"} { // left to podman, .config would be root's
		args = append(args, fmt.Sprintf("--mount=type=tmpfs,dst=%s,tmpfs-size=%d,U=true,notmpcopyup", dir, l.size))
	}
	for _, m := range l.mounts {
		if strings.Contains(m.from+m.to, ":") {
			return nil, envelope.Invalid.New("input.invalid", "podman cannot mount %s, whose path has a colon; rename it", m.from)
		}
		args = append(args, "--volume="+m.from+":"+m.to+map[bool]string{true: ":rw", false: ":ro"}[m.writable])
	}
	for _, variable := range l.env {
		args = append(args, "--env="+variable)
	}
	return append(append(args, "--rootfs", root), l.command...), nil
}

// writeRoot makes the folder that stands in for an image.
func (l layout) writeRoot(root string) error {
	var errs []error
	for path, content := range l.files {
		errs = append(errs, os.MkdirAll(filepath.Dir(root+path), 0o755), os.WriteFile(root+path, []byte(content), 0o644))
	}
	for path, target := range l.links {
		errs = append(errs, os.MkdirAll(filepath.Dir(root+path), 0o755))
		if err := os.Symlink(target, root+path); !errors.Is(err, fs.ErrExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(append(errs, os.MkdirAll(root+workspaceDir, 0o755))...)
}
