# The image of the page and the worker in docker-compose.yml; see docs/install.md.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN packaging/build.sh "$(go env GOHOSTARCH)" /bench

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends llvm-19 llvm-22 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home bench
COPY --from=build /bench /usr/local/bin/bench
USER bench
WORKDIR /home/bench
ENTRYPOINT ["bench"]
