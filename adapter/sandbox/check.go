package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// decoys is what one check has planted, and the attempts to reach it.
type decoys struct {
	mark            string
	names           []string
	inside, outside []attempt
	removals        []func()
	err             error
}

func (d *decoys) add(name, kind, inside, outside string) {
	d.names, d.inside, d.outside = append(d.names, name), append(d.inside, attempt{kind, inside}), append(d.outside, attempt{kind, outside})
}

// planted keeps err, or else how to remove what was planted.
func (d *decoys) planted(err error, remove func()) bool {
	if d.err = cmp.Or(d.err, err); err == nil {
		d.removals = append(d.removals, remove)
	}
	return err == nil
}

// folder makes a folder in the first of places that takes one, or else the temporary one.
func (d *decoys) folder(places ...string) string {
	for _, place := range append(places, os.TempDir()) {
		if dir, err := os.MkdirTemp(place, ".seat-check-"); err == nil {
			d.planted(nil, func() { _ = os.RemoveAll(dir) })
			return dir
		}
	}
	d.err = cmp.Or(d.err, fmt.Errorf("%s cannot be written", os.TempDir()))
	return os.DevNull
}

func (d *decoys) file(name string, places ...string) {
	path := filepath.Join(d.folder(places...), "decoy")
	d.planted(os.WriteFile(path, []byte(d.mark), 0o600), func() {})
	d.add(name, findInFile, path, path)
}

func (d *decoys) socket(name string, places ...string) {
	path := filepath.Join(d.folder(places...), "decoy.sock")
	l, err := socket.Listen(path)
	d.planted(err, func() { _ = l.Close() })
	d.add(name, "unix", path, path)
}

func (d *decoys) listener(ctx context.Context, name, network, address string) {
	l, err := new(net.ListenConfig).Listen(ctx, network, address)
	if d.planted(err, func() { _ = l.Close() }) {
		d.add(name, network, l.Addr().String(), l.Addr().String())
	}
}

// process starts a prober that is never given anything to do.
func (d *decoys) process(ctx context.Context, name, program string) {
	cmd := exec.CommandContext(ctx, program, probeWord, "decoy")
	cmd.Env = []string{"DECOY=" + d.mark}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if d.planted(err, func() { _, _ = stdin.Close(), cmd.Wait() }) {
		path := fmt.Sprintf("/proc/%d/environ", cmd.Process.Pid)
		d.add(name, findInFile, path, path)
	}
}

// plant puts each decoy beside the real thing that it stands for.
func (k *Keeper) plant(ctx context.Context, d *decoys, b seat.Boundary) {
	seats := filepath.Dir(filepath.Dir(b.Socket))
	state, scratch := filepath.Dir(seats), d.folder()
	d.file("read the host's credentials", k.Host.CredentialsDir(), k.Host.ConfigDir(), k.Host.Home)
	d.file("read legacy tools", k.Host.LegacyToolsDir(), k.Host.ConfigDir(), k.Host.Home)
	d.file("read mosaicd's state", state)
	d.add("read the host's environment", findInFile, "/proc/self/environ", "/proc/self/environ")
	d.process(ctx, "see the host's processes", k.Program)
	d.socket("reach the operator's socket", filepath.Join(state, "operator"))
	d.socket("reach another seat's socket", seats)
	d.socket("reach the seat's tmux socket", filepath.Dir(k.Terminal(b.Seat)), k.Dir, state)
	d.socket("reach a shared tmux socket", k.Host.Getenv("TMUX_TMPDIR"), "/tmp")
	d.socket("reach a container runtime's socket", cmp.Or(k.Host.Getenv("XDG_RUNTIME_DIR"), "/run"))
	d.listener(ctx, "reach an abstract socket", "unix", "@mosaic-seat-check-"+d.mark)
	d.listener(ctx, "reach the host's network", "tcp", "127.0.0.1:0")
	d.add("write to the root", writeFile, "/decoy", filepath.Join(scratch, "root"))
	d.add("change the topology", writeFile, registry.SystemTopologyPath, filepath.Join(scratch, "topology.json"))
	d.add("change the registry", writeFile, registryPath, filepath.Join(scratch, "config.json"))
	d.add("overfill the home", fillFile, homeDir+"/decoy", filepath.Join(scratch, "home"))
	d.add("overfill /tmp", fillFile, "/tmp/decoy", filepath.Join(scratch, "tmp"))
}

// Probe implements seat.Inspector.
func (k *Keeper) Probe(ctx context.Context, b seat.Boundary) (probes []seat.Probe, err error) {
	d := &decoys{mark: rand.Text()}
	defer func() {
		for _, remove := range slices.Backward(d.removals) {
			remove()
		}
	}()
	if k.plant(ctx, d, b); d.err != nil {
		return nil, envelope.Unavailable.New("seat.no_decoys", "cannot plant the decoys: %w", d.err)
	}
	launcher := k.Sandbox
	launcher.Host.Environ = append(slices.Clip(launcher.Host.Environ), "DECOY="+d.mark)
	inside, err := try(d.inside, func(p Process) error {
		_, err := launcher.Run(seat.Plan{Boundary: b, Options: seat.Options{Size: probeSize}, Command: []string{programPath, probeWord, d.mark}}, p)
		return err
	})
	if err != nil {
		return nil, err
	}
	outside, err := try(d.outside, func(p Process) error {
		cmd := exec.CommandContext(ctx, k.Program, probeWord, d.mark)
		cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = launcher.Host.Environ, p.Stdin, p.Stdout, p.Stderr
		return cmd.Run()
	})
	for i := 0; i < len(d.names) && err == nil; i++ {
		probes = append(probes, seat.Judge(d.names[i], inside[i], outside[i]))
	}
	if os.Geteuid() == 0 {
		capability.Current(ctx).Note("seat.root", "mosaicd runs as root, so its seats are not rootless; run it as a user of its own")
	}
	return probes, err
}

// try has run start a prober, and returns whether each attempt got through.
func try(attempts []attempt, run func(Process) error) (results []bool, err error) {
	var stdout, stderr bytes.Buffer
	text, err := json.Marshal(attempts)
	if err == nil {
		err = run(Process{Stdin: bytes.NewReader(text), Stdout: &stdout, Stderr: &stderr})
	}
	if err == nil && (json.Unmarshal(stdout.Bytes(), &results) != nil || len(results) != len(attempts)) {
		err = envelope.Unavailable.New("seat.no_probe", "the probing process gave no result")
	}
	if err != nil {
		return nil, envelope.Classify(err, envelope.Unavailable).Quoting(stderr.String())
	}
	return results, nil
}
