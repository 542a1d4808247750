# The official TypeScript SDK for MCP, and a public OpenAPI validator.
conda npm nodejs
if [ ! -d "$MOSAIC_TOOLS/js/node_modules/@apidevtools/swagger-parser" ]; then
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$MOSAIC_TOOLS/js" \
		@modelcontextprotocol/sdk@1.32.3 @apidevtools/swagger-parser@12
fi
