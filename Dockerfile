# Go cross-compiles, so the build runs at native speed for either architecture.
FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/spyglass ./cmd/spyglass

FROM debian:bookworm-slim
# A new volume takes its owner from the image. A cluster mounts one at /scripts, and one at /logins.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --home-dir /data spyglass \
    && install -d -m 700 -o spyglass -g spyglass /data /scripts /logins
COPY --from=build /out/spyglass /usr/local/bin/spyglass
COPY LICENSE /usr/share/doc/spyglass/LICENSE

# Chromium's sandbox needs privileges that the container is better off without.
ENV SPYGLASS_BROWSER_SANDBOX=false \
    SPYGLASS_DATA_DIR=/data \
    SPYGLASS_HTTP_HOST=0.0.0.0
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8931
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s CMD ["spyglass", "call", "server_health"]

# tini reaps the helpers that a crashed browser leaves behind.
ENTRYPOINT ["tini", "--", "spyglass"]
CMD ["serve"]
