# Any Debian 12 image with Rust and a C compiler builds it; any with glibc and libgcc runs it.
ARG BUILD_IMAGE=rust:1.95-slim-bookworm
ARG RUN_IMAGE=gcr.io/distroless/cc-debian12

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked --bin regressd \
    && mkdir -p /out/data \
    && strip -o /out/regressd target/release/regressd

FROM ${RUN_IMAGE}
COPY --from=build /out/regressd /usr/local/bin/regressd
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
# Off loopback it starts only with REGRESSD_API_KEY or REGRESSD_NO_AUTH=true.
ENV REGRESSD_LISTEN=0.0.0.0:8080 \
    REGRESSD_STORE=/data/regressd.db
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=5s \
    CMD ["/usr/local/bin/regressd", "--check-health"]
ENTRYPOINT ["/usr/local/bin/regressd"]
