# shellcheck shell=bash
# The real clients of the gateway's protocols. The conformance suite needs the harnesses' newer Node.
if [ ! -d "$MOSAIC_TOOLS/js/node_modules/@modelcontextprotocol/conformance" ]; then
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$MOSAIC_TOOLS/js" \
		better-auth@1.7.29 socket.io-client@4.8.4 @modelcontextprotocol/conformance@0.1.16
fi
if [ "$1" = bench ] && [ ! -d "$MOSAIC_TOOLS/js/node_modules/mcp-proxy" ]; then
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$MOSAIC_TOOLS/js" mcp-proxy@6
fi
