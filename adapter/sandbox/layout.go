// Package sandbox confines a command to a seat. One layout describes the boundary, and
// is rendered for bubblewrap or for podman. The mosaic binary is the first process
// inside: see [pid1] and [Main].
package sandbox

import (
	"fmt"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/sandbox/pid1"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/registry"
)

// The places inside a seat.
const (
	homeDir      = "/home/seat"
	workspaceDir = "/workspace"
	socketDir    = "/run/mosaic"
	socketPath   = socketDir + "/broker.sock"
	programDir   = "/opt/mosaic/bin"
	programPath  = programDir + "/mosaic"
	registryPath = homeDir + "/.config/mosaic/config.json"
	// uid is the seat's user and group.
	uid = "1000"
)

// System lists what a seat sees of the host, where it exists. The rest of /etc may hold credentials.
func System() []string {
	return []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64",
		"/etc/alternatives", "/etc/ld.so.cache", "/etc/ssl/certs", "/etc/ca-certificates/extracted", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
	}
}

// Sandbox runs commands in seats.
type Sandbox struct {
	// Program is the path of the mosaic binary.
	Program string
	// Host is the launching user's home and environment.
	Host registry.Host
}

type mount struct {
	from, to string
	writable bool
}

// layout is a boundary in terms that every runtime has.
type layout struct {
	name   string
	mounts []mount
	// links and files are part of the read-only root, by path.
	links, files map[string]string
	// registry is a read-only file at registryPath.
	registry string
	// scratch lists the writable folders, which hold size bytes each.
	scratch []string
	size    int64
	dir     string
	env     []string
	command []string
}

func (s Sandbox) layout(plan seat.Plan) (layout, error) {
	l := layout{
		name: plan.Seat, links: map[string]string{}, registry: registryOf(plan.Boundary),
		scratch: []string{homeDir, "/tmp", "/dev/shm"}, size: int64(plan.Size) << 20, dir: homeDir,
		env: s.environment(plan), command: append([]string{programPath, pid1.Word}, plan.Command...),
	}
	if plan.Workspace != "" {
		l.dir = workspaceDir
	}
	for _, path := range System() {
		if target, err := os.Readlink(path); err == nil {
			l.links[path] = target
		} else if _, err := os.Stat(path); err == nil {
			l.mounts = append(l.mounts, mount{from: path, to: path})
		}
	}
	err := capability.Together(
		func() (err error) { l.mounts, err = s.guard(plan, l.mounts); return err },
		func() error { l.files = files(plan); return nil }, // which may run git
	)
	return l, err
}

func (s Sandbox) environment(plan seat.Plan) []string {
	env := []string{
		"HOME=" + homeDir, "USER=" + plan.Seat, "LANG=C.UTF-8", "PATH=" + programDir + ":/usr/local/bin:/usr/bin:/bin",
		"MOSAIC_SEAT=" + plan.Seat, "GIT_TERMINAL_PROMPT=0", "NO_PROXY=127.0.0.1,localhost,::1", "no_proxy=127.0.0.1,localhost,::1",
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env = append(env, name+"=http://"+seat.Relay)
	}
	for _, name := range []string{"TERM", "COLORTERM"} {
		if value := s.Host.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	for _, api := range plan.Models { // clients refuse to start without some key
		env = append(env, registry.EnvName(api)+"_BASE_URL=http://"+seat.Relay+seat.ModelPath+api, registry.EnvName(api)+"_API_KEY=added-by-mosaicd")
	}
	return append(env, plan.Env...)
}

func files(plan seat.Plan) map[string]string {
	b := plan.Boundary
	return map[string]string{
		registry.SystemTopologyPath: `{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "` + socketPath + `"}}` + "\n",
		"/etc/passwd":               fmt.Sprintf("%s:x:%s:%[2]s::%s:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n", b.Seat, uid, homeDir),
		"/etc/group":                fmt.Sprintf("%s:x:%s:\nnogroup:x:65534:\n", b.Seat, uid),
		"/etc/hosts":                "127.0.0.1 localhost " + b.Seat + "\n::1 localhost\n",
		"/etc/gitconfig":            gitConfig(b, remotesOf(plan.Workspace)),
	}
}

func relayed(instance string) string { return "http://" + seat.Relay + seat.GitPath + instance }

// registryOf gives each forge the URL that git reports in a seat, so that a repository
// can be inferred from its remotes.
func registryOf(b seat.Boundary) string {
	instances := map[string]map[string]string{}
	for name := range b.Forges {
		instances[name] = map[string]string{"url": relayed(name)}
	}
	text, _ := json.Marshal(instances, json.Deterministic(true)) // plain data always marshals
	return `{"instances": {"gitea": ` + string(text) + "}}\n"
}
