# Kafka, Gorse and a worker that joins them, for a trial on one machine:
#   export MILLRACE_PASSWORD=<choose one>
#   docker compose up --build
name: millrace

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ['127.0.0.1:9092:9092']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:29092,OUTSIDE://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:29092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0

  gorse:
    image: zhenghaoz/gorse-in-one:0.5.11
    ports: ['127.0.0.1:8088:8088']
    environment:
      GORSE_SERVER_API_KEY: ${MILLRACE_PASSWORD:?choose a password for the worker and for Gorse}
      GORSE_ADMIN_API_KEY: ${MILLRACE_PASSWORD}
      GORSE_DASHBOARD_USER_NAME: admin
      GORSE_DASHBOARD_PASSWORD: ${MILLRACE_PASSWORD}

  # It waits for Kafka by itself.
  worker:
    build: .
    depends_on: [kafka, gorse]
    ports: ['127.0.0.1:8083:8083']
    stop_grace_period: 30s
    mem_limit: 1g
    cap_drop: [ALL]
    environment:
      CONNECT_BOOTSTRAP_SERVERS: kafka:29092
      CONNECT_REST_AUTH_USER_ADMIN_PASSWORD: ${MILLRACE_PASSWORD}
      CONNECT_CONNECTORS_PATH: /etc/millrace/connectors
      CONNECT_CONFIG_PROVIDERS: env
      CONNECT_CONFIG_PROVIDERS_ENV_CLASS: EnvVarConfigProvider
      CONNECT_CONFIG_PROVIDERS_ENV_PARAM_ALLOWLIST_PATTERN: GORSE_API_KEY
      GORSE_API_KEY: ${MILLRACE_PASSWORD}
    configs:
      - source: feedback
        target: /etc/millrace/connectors/feedback.yaml

configs:
  feedback:
    content: |
      connector.class: io.gorse.gorse4j.connect.GorseSinkConnector
      topics: feedback
      gorse.endpoint: http://gorse:8088
      gorse.api.key: $${env:GORSE_API_KEY}
