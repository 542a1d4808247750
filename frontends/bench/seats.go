package main

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/adapter/sandbox"
)

const packMiB = 200

// seats times entering a seat, and a large clone and push from one.
func seats(b *bench) {
	server, s := b.realGitea(), b.newShell()
	token := server.Tokens[giteatest.Alice].Reveal()
	script := func(format string, args ...any) { s.run("sh", "-ec", fmt.Sprintf(format, args...)) }
	script(`mkdir -p work .config/mosaic; cd .config/mosaic; echo '{"instances": {"gitea": {"home": {"url": "%s"}}}}' > config.json
		echo '{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "~/state/operator/broker.sock"}}' > topology.json`, server.URL)
	daemon := exec.CommandContext(b.ctx, "mosaicd", "serve", "--state", "state", "--listen", "off")
	daemon.Dir, daemon.Env = s.home, s.env
	b.Must(daemon.Start())
	b.Cleanup(func() { _, _ = daemon.Process.Signal(syscall.SIGTERM), daemon.Wait() })
	script(`for try in $(seq 200); do mosaic identity whoami && break; sleep 0.05; done; mosaic identity seat create dev --lane implementer`)
	s.piping(`{"schemaVersion": 1, "grants": [{"lanes": ["*"], "capabilities": ["git.repo.fetch", "git.repo.push"]}]}`).job("mosaic policy apply --input -")()
	s.piping(token).job("mosaic secret provider set gitea-home --url %s --input -", server.URL)()

	script("git init -q work; git -C work remote add origin %s/acme/widgets.git", server.URL) // a seat's workspace is a checkout
	program, err := exec.LookPath("mosaic")
	b.Must(err)
	for _, command := range [][2]string{{"true", "true"}, {"mosaic version", "/opt/mosaic/bin/mosaic version"}} {
		t := medians(60, s.job("mosaic seat run dev --workspace work -- %s", command[0]), s.job("%s %s", bareSeat(program), command[1]))
		report("enter a seat, run `"+command[0]+"`", ms(t[0]), "bubblewrap, same mounts", ms(t[1]), atMost(2))
	}

	// Every run has a repository of its own, so that each push sends the whole pack. Both sides use the system's git.
	script(`cd work; git init -q source; cd source; git config core.compression 0; for i in $(seq %d); do head -c 1048576 /dev/urandom > $i; done
		git add .; git -c user.name=bench -c user.email=bench@example.test commit -qm Large; git repack -adq --window=0`, packMiB)
	s.piping(fmt.Sprintf("[http]\nextraHeader = Authorization: token %s\n", token)).run("sh", "-c", "cat > .gitconfig")
	const rounds = 3
	var urls []string
	for range 2 * (rounds + 1) {
		urls = append(urls, server.URL+"/"+server.NewRepo(b).FullName())
	}
	both := func(command func() string) []time.Duration {
		return medians(rounds,
			func() { s.run("mosaic", "seat", "run", "dev", "--workspace", "work", "--", "sh", "-ec", command()) },
			func() { script("cd work; PATH=/usr/bin:/bin; %s", command()) })
	}
	before, pushed := peakMemory(b, daemon.Process.Pid).value, 0
	t := both(func() string { pushed++; return "git -C source push -q " + urls[pushed-1] + " HEAD:refs/heads/large" })
	report(fmt.Sprintf("push %d MiB", packMiB), ms(t[0]), "git, directly", ms(t[1]), atMost(1.25))
	t = both(func() string { return "git clone -q --bare " + urls[0] + " copy; rm -rf copy" })
	report(fmt.Sprintf("clone %d MiB", packMiB), ms(t[0]), "git, directly", ms(t[1]), atMost(1.25))
	report("mosaicd's peak memory grows by", figure{peakMemory(b, daemon.Process.Pid).value - before, "MiB"}, "the limit", figure{30, "MiB"}, atMost(1))
}

// bareSeat returns a command of bubblewrap alone, with a seat's namespaces and mounts. It
// leaves out the five small files that a seat has in /etc, its variables and its relay.
func bareSeat(program string) string {
	command := "bwrap --unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent --new-session --clearenv " +
		"--uid 1000 --gid 1000 --hostname dev --proc /proc --dev /dev"
	for _, dir := range []string{"/home/seat", "/tmp", "/dev/shm"} {
		command += " --size 1073741824 --tmpfs " + dir
	}
	for _, path := range sandbox.System() {
		if target, err := os.Readlink(path); err == nil {
			command += " --symlink " + target + " " + path
		} else if _, err := os.Stat(path); err == nil {
			command += " --ro-bind " + path + " " + path
		}
	}
	return command + " --ro-bind .config/mosaic/config.json /home/seat/.config/mosaic/config.json --bind work /workspace " +
		"--ro-bind state/seats/dev /run/mosaic --ro-bind " + program + " /opt/mosaic/bin/mosaic --remount-ro /dev --remount-ro / --chdir /workspace"
}
