# To pin the base, pass --build-arg NODE_IMAGE=node:24-slim@sha256:<digest>.
ARG NODE_IMAGE=node:24-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${NODE_IMAGE}
LABEL org.opencontainers.image.title="Millrace" \
      org.opencontainers.image.description="A Kafka Connect worker in TypeScript" \
      org.opencontainers.image.licenses="Apache-2.0"
WORKDIR /opt/millrace
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/dist dist
COPY openapi openapi
COPY package.json LICENSE ./
# Defaults, which CONNECT_* variables override. Plugins go in /opt/millrace/plugins.
RUN mkdir plugins && printf '%s\n' 'rest.host.name=0.0.0.0' 'plugin.path=/opt/millrace/plugins' > worker.properties

# The rest of the container's memory is for buffers, which live outside the heap.
ENV NODE_ENV=production NODE_OPTIONS=--max-old-space-size-percentage=60
USER 1000:1000
# A smoke run, with the native modules that a worker loads only when it needs them.
RUN node dist/cli.js --version && node --require snappy --require lz4-napi --require @node-rs/crc32 --eval 0

EXPOSE 8083
HEALTHCHECK --interval=10s --timeout=5s --retries=6 \
  CMD ["node", "--eval", "fetch(`http://127.0.0.1:${process.env.CONNECT_REST_PORT ?? 8083}/health/live`).then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["node", "/opt/millrace/dist/cli.js"]
CMD ["start", "/opt/millrace/worker.properties"]
