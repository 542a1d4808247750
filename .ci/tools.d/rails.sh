# shellcheck shell=bash
# What the default rails of a Node and of a Python project run, from their makers.
conda npm nodejs
if [ ! -e "$MOSAIC_TOOLS/rails/node_modules/.bin/oxlint" ]; then
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$MOSAIC_TOOLS/rails" prettier@3.10.3 oxlint@1.100.0 typescript@7.1.2 @types/node@20
fi
if [ ! -x "$MOSAIC_TOOLS/rails/python/bin/pytest" ]; then
	micromamba create --yes --quiet --prefix "$MOSAIC_TOOLS/rails/python" --channel conda-forge python=3.13 ruff mypy pytest
fi
