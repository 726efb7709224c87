# pinsync with its three servers, to try on one machine. Its passwords protect
# nothing, so every port is on loopback.
#   docker compose -f deploy/compose.yaml up --build
name: pinsync

x-pinsync: &pinsync
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  read_only: true
  environment:
    PINSYNC_KAFKA_BROKERS: kafka:19092
    PINSYNC_POSTGRES_DSN: postgres://pinsync:local@postgres:5432/pin?sslmode=disable
    PINSYNC_CLICKHOUSE_DSN: clickhouse://pinsync:local@clickhouse:9000/pin_dev_stats?sslmode=disable

x-patience: &patience
  interval: 3s
  timeout: 20s
  retries: 40

services:
  pinsync:
    <<: *pinsync
    ports: ["127.0.0.1:9464:9464"]
    stop_grace_period: 1m
    depends_on:
      migrate: {condition: service_completed_successfully}
      topics: {condition: service_completed_successfully}

  migrate:
    <<: *pinsync
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}
      clickhouse: {condition: service_healthy}

  topics:
    <<: *pinsync
    command: [topics, --create]
    depends_on:
      migrate: {condition: service_completed_successfully}
      source-topics: {condition: service_completed_successfully}

  # On a real platform, their producers create these.
  source-topics:
    image: apache/kafka:4.1.0
    entrypoint: [sh, -ec]
    command:
      - |
        for topic in pin.handbook.countries.v1 pin.handbook.regions.v1 pin.handbook.cities.v1 \
          pin.handbook.currencies.v1 pin.chessboard.developer-upserted.v1; do
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 \
            --create --if-not-exists --topic "$$topic" --config retention.ms=-1
        done
    depends_on:
      kafka: {condition: service_healthy}

  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      <<: *patience
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]

  postgres:
    image: postgres:17
    ports: ["127.0.0.1:5432:5432"]
    environment:
      POSTGRES_USER: pinsync
      POSTGRES_PASSWORD: local
      POSTGRES_DB: pin
    healthcheck:
      <<: *patience
      # Over TCP, since the server that sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1]

  clickhouse:
    image: clickhouse/clickhouse-server:25.8
    ports: ["127.0.0.1:9000:9000", "127.0.0.1:8123:8123"]
    environment:
      CLICKHOUSE_USER: pinsync
      CLICKHOUSE_PASSWORD: local
    healthcheck:
      <<: *patience
      test: [CMD, clickhouse-client, --host, clickhouse, --user, pinsync, --password, local, --query, SELECT 1]
