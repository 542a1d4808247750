// Package systemdtest has stand-ins for systemd's programs, for machines that run none.
package systemdtest

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Systemctl is a shell script to put on a PATH as systemctl. Its state is a file for
// each fact in $HOME/.systemctl: NAME.enabled, NAME.active, and NAME.broken for a unit
// that cannot start. A service's timer is the one of the same name. The file log there
// gets each call that changes something.
const Systemctl = `#!/bin/sh
state=$HOME/.systemctl units=$HOME/.config/systemd/user
mkdir -p "$state"
for name; do :; done
[ "$2" = show ] || echo "$*" >>"$state/log"
case $2 in
show)
	if [ -e "$units/$name" ] || [ -e "$units/${name%%@*}@.${name##*.}" ]; then echo LoadState=loaded; else echo LoadState=not-found; fi
	if [ -e "$state/$name.enabled" ]; then echo UnitFileState=enabled; else echo UnitFileState=disabled; fi
	if [ -e "$state/$name.active" ]; then echo ActiveState=active; else echo ActiveState=inactive; fi
	if [ -e "$units/${name%.service}.timer" ]; then echo "TriggeredBy=${name%.service}.timer"; fi ;;
enable) touch "$state/$name.enabled" "$state/$name.active" ;;
reenable) touch "$state/$name.enabled" ;;
disable) rm -f "$state/$name.enabled" "$state/$name.active" ;;
start | restart)
	if [ -e "$state/$name.broken" ]; then echo "Job for $name failed." >&2; exit 1; fi
	[ "$2" = start ] || touch "$state/$name.active" ;;
daemon-reload) ;;
*) echo "Unknown command verb $2." >&2; exit 1 ;;
esac
`

// Analyze is a stand-in for systemd-analyze, which asks only that its last file exists.
const Analyze = `#!/bin/sh
for file; do :; done
[ -e "$file" ]
`

// WriteScript writes an executable file, and the folders above it. It panics if it cannot.
func WriteScript(path, text string) {
	// A child that another test starts now would inherit the descriptor, and keep the script busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		panic(err)
	}
}
