# shellcheck shell=bash
# Installs the seats' runtimes and, for tests that root runs, the ordinary user that they act as.
# They must be the system's own, since that is all that a seat, or that user, can see.
missing=()
for pair in bwrap:bubblewrap podman:podman runc:runc newuidmap:uidmap curl:curl jq:jq git:git tmux:tmux; do
	[ -x "/usr/bin/${pair%:*}" ] || missing+=("${pair#*:}")
done
if [ ${#missing[@]} -gt 0 ]; then
	as_root=()
	[ "$(id -u)" = 0 ] || as_root=(sudo --non-interactive)
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}"
fi
if [ "$(id -u)" = 0 ] && ! id mosaic-test >/dev/null 2>&1; then
	useradd --no-create-home --shell /bin/sh mosaic-test # which also assigns the subordinate ids that podman needs
fi
