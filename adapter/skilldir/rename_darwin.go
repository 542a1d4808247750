package skilldir

import "golang.org/x/sys/unix"

// renameExclusive fails if to exists.
func renameExclusive(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
