# The three agent harnesses, from their makers. Pi needs Node 22.19 or later, so they have their own.
harnesses=$MOSAIC_TOOLS/harnesses
if [ ! -x "$harnesses/bin/node" ]; then
	micromamba create --yes --quiet --prefix "$harnesses" --channel conda-forge nodejs=24
fi
if [ ! -e "$harnesses/bin/pi" ]; then
	PATH=$harnesses/bin:$PATH npm install --global --silent --no-audit --no-fund --ignore-scripts --prefix "$harnesses" \
		@earendil-works/pi-coding-agent@1.11.0 @openai/codex@0.169.0
fi
if [ ! -e "$harnesses/bin/claude" ]; then # its script puts the native program in place
	PATH=$harnesses/bin:$PATH npm install --global --silent --no-audit --no-fund --prefix "$harnesses" @anthropic-ai/claude-code@2.1.358
fi
