# shellcheck shell=bash
# systemd-analyze checks the generated units, and needs no running systemd. ripgrep is the census's peer.
if [ "$1" = bench ]; then
	conda rg ripgrep
elif ! type -P systemd-analyze >/dev/null; then
	as_root=()
	[ "$(id -u)" = 0 ] || as_root=(sudo --non-interactive)
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" apt-get install -qq --yes --no-install-recommends systemd
fi
