# shellcheck shell=bash
# Installs strace, with which the canaries' test sees the arguments of every process.
if ! command -v strace >/dev/null; then
	as_root=()
	[ "$(id -u)" = 0 ] || as_root=(sudo --non-interactive)
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" apt-get install -qq --yes --no-install-recommends strace
fi
