# shellcheck shell=bash
# PostgreSQL 17 with pgvector. It does not run as root, so root's copy goes where the user nobody can reach it.
if [ ! -x "$MOSAIC_TOOLS/bin/postgres-17" ]; then
	prefix=$MOSAIC_TOOLS/postgresql
	[ "$(id -u)" = 0 ] && prefix=/opt/mosaic-test-postgresql
	[ -x "$prefix/bin/postgres" ] || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge postgresql=17 pgvector
	ln -sf "$prefix/bin/postgres" "$MOSAIC_TOOLS/bin/postgres-17"
fi
