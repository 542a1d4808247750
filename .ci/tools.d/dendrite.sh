# shellcheck shell=bash
# Builds Dendrite, the Matrix homeserver of the end-to-end tests. That takes minutes, so it is done once.
if [ ! -x "$MOSAIC_TOOLS/bin/dendrite" ]; then
	CGO_ENABLED=0 GOBIN="$MOSAIC_TOOLS/bin" go install -trimpath -ldflags '-s -w' \
		github.com/matrix-org/dendrite/cmd/dendrite@v0.13.8
fi
