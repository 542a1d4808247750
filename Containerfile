# mosaicd from the Debian package. After `make dist`:
#
#   podman build --tag mosaic --file Containerfile .build/dist
#
# docs/install.md says how to run it.
ARG BASE=debian:12-slim
FROM $BASE

COPY mosaic_*.deb /tmp/packages/
# The package makes a master key, which must not be shared by everyone who has the image.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/packages/mosaic_*_"$(dpkg --print-architecture)".deb \
 && rm -r /etc/mosaic/mosaicd.key /tmp/packages /var/lib/apt/lists/* \
 && install -d -o mosaicd -g mosaicd -m 711 /var/lib/mosaicd \
 && echo '{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "/var/lib/mosaicd/operator/broker.sock"}}' > /etc/mosaic/topology.json

USER mosaicd
VOLUME /var/lib/mosaicd
EXPOSE 14242
# Standard output has the link that makes the first admin, which no log should keep.
ENTRYPOINT ["sh", "-c", "exec mosaicd serve --state /var/lib/mosaicd \"$@\" >/dev/null", "mosaicd"]
