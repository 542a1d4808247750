#!/bin/sh
# Runs mission.json on two workers, with a mosaicd of its own in a temporary home.
# It needs mosaic and mosaicd on PATH, git and bubblewrap, and no key or forge.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
HOME=$(mktemp -d)
export HOME
started=
trap 'kill $started; wait; rm -rf "$HOME"' EXIT

mosaicd serve --state "$HOME/state" --listen off 2>"$HOME/log" &
started=$!
mosaic connect "$HOME/state" >/dev/null || { cat "$HOME/log"; exit 1; }

for seat in dev-1 dev-2; do
	mosaic identity seat create $seat --lane implementer >/dev/null 2>&1
	mosaic worker run $seat &
	started="$! $started"
done

mission=$(mosaic coord mission import --input "$here/mission.json" | awk '$1 == "id" { print $2 }')
mosaic coord mission view "$mission" --timeout 1m
echo
mosaic coord event list --task "$mission.manual"
echo
git -C "$HOME/.local/state/mosaic/work.git" --no-pager log --graph --format=%s --branches='*release*'
