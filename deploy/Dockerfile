# From the repository's root:
#   docker build -f deploy/Dockerfile --build-arg VERSION=v1.1.0 -t pinsync:v1.1.0 .
# `make image` builds on the host instead, and gives the result in place of this stage.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN sh deploy/build.sh /pinsync "$VERSION"

FROM scratch
# Roots for TLS to the broker, the stores and the trace collector.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /pinsync /pinsync
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
# The default, loopback, cannot be reached from outside the container.
ENV PINSYNC_HTTP_ADDR=0.0.0.0:9464
EXPOSE 9464
ENTRYPOINT ["/pinsync"]
CMD ["run"]
