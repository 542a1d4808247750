# shellcheck shell=bash
# Chromium for the dashboard's tests, Playwright to drive it, and axe-core to judge its pages.
if [ "$1" = e2e ]; then
	if ! type -P chromium >/dev/null; then
		as_root=()
		[ "$(id -u)" = 0 ] || as_root=(sudo --non-interactive)
		"${as_root[@]}" apt-get update -qq
		"${as_root[@]}" apt-get install -qq --yes --no-install-recommends chromium fonts-inter fonts-dejavu-core
	fi
	conda npm nodejs
	if [ ! -d "$MOSAIC_TOOLS/browser/node_modules/axe-core" ]; then
		npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$MOSAIC_TOOLS/browser" playwright-core@1.64.1 axe-core@4.14.1
	fi
fi
