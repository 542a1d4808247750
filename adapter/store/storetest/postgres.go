// Package storetest runs a private PostgreSQL, and gives tests a database on either engine.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

const nobody = 65534

// Postgres is a running server, which listens only on a socket in its folder.
type Postgres struct {
	// URL is that of its one database.
	URL string

	dir, programs string
}

// Start runs the server that postgres-17 on PATH links to, in a new folder. The caller must Stop it.
func Start(ctx context.Context) (*Postgres, error) {
	program, err := exec.LookPath("postgres-17")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return nil, err
	}
	p := &Postgres{programs: filepath.Dir(program)}
	if p.dir, err = os.MkdirTemp("", "mosaic-pg-"); err != nil {
		return nil, err
	}
	p.URL = "postgres://mosaic@/postgres?host=" + p.dir
	if os.Geteuid() == 0 {
		err = errors.Join(os.Chown(p.dir, nobody, nobody), os.Chmod(p.dir, 0o711)) // some tests run as a third user
	}
	if err == nil {
		err = p.run(ctx, "initdb", "--username", "mosaic", "--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync")
	}
	if err == nil {
		err = p.control(ctx, "start")
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(p.dir))
	}
	return p, nil
}

// Crash ends the server without a checkpoint, and starts it again.
func (p *Postgres) Crash(ctx context.Context) error { return p.control(ctx, "restart") }

// Stop ends the server, and removes its data.
func (p *Postgres) Stop() {
	_ = p.control(context.Background(), "stop")
	_ = os.RemoveAll(p.dir)
}

func (p *Postgres) control(ctx context.Context, verb string) error {
	return p.run(ctx, "pg_ctl", verb, "--mode", "immediate", "--log", "log", "--options", "-c listen_addresses= -c max_connections=400 -k "+p.dir)
}

func (p *Postgres) run(ctx context.Context, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(p.programs, program), args...)
	cmd.Dir, cmd.Env = p.dir, []string{"PGDATA=" + filepath.Join(p.dir, "data")}
	if os.Geteuid() == 0 { // PostgreSQL does not run as root
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}
