# Kvarn in production. docs/deployment.md says how to make the three secrets that it requires.
name: kvarn

x-kept: &kept
  restart: unless-stopped
  logging:
    driver: local

x-checked: &checked
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 2m

x-kvarn: &kvarn
  <<: *kept
  build:
    context: .
    args:
      EXTRAS: ${EXTRAS:-}
  init: true
  volumes:
    - cache:/cache
  environment:
    KVARN_DATABASE_URL: postgresql://postgres:${POSTGRES_PASSWORD:?see docs/deployment.md}@postgres/kvarn
    KVARN_KAFKA_BOOTSTRAP: kafka:19092
    KVARN_KAFKA: >-
      {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN",
      "sasl.username": "kvarn", "sasl.password": "${KAFKA_PASSWORD:?see docs/deployment.md}"}
    KVARN_RAY_ADDRESS: ray:6379
    KVARN_HTTP_PORT: "8400"
    KVARN_HTTP_ORIGINS: ${KVARN_HTTP_ORIGINS:-}
    KVARN_TRUSTED_PROXIES: ${KVARN_TRUSTED_PROXIES:-}
    KVARN_PUBLIC: >-
      {"port": 8401, "kinds": ${PUBLIC_KINDS:-[]}, "requests_per_minute": ${PUBLIC_REQUESTS_PER_MINUTE:-120}}
    KVARN_EMBEDDING_MODEL: ${KVARN_EMBEDDING_MODEL:-}
    KVARN_EMBEDDING_URL: ${KVARN_EMBEDDING_URL:-}
    KVARN_EMBEDDING_API_KEY: ${KVARN_EMBEDDING_API_KEY:-}
    KVARN_EMBEDDING_TOKENIZER: ${KVARN_EMBEDDING_TOKENIZER:-}
    KVARN_MODELS: ${KVARN_MODELS:-}
    KVARN_ROLES: ${KVARN_ROLES:-}
    KVARN_TENDERS: ${KVARN_TENDERS:-}
    KVARN_ALERT_URLS: ${KVARN_ALERT_URLS:-}
    KVARN_EXPECTATIONS: ${KVARN_EXPECTATIONS:-}
    KVARN_MONITOR: ${KVARN_MONITOR:-}
    KVARN_NIGHTLY: ${KVARN_NIGHTLY:-}
    TZ: ${TZ:-UTC}
    KVARN_DROP_FOLDER: ${KVARN_DROP_FOLDER:-}
    KVARN_LLM_MODEL: ${KVARN_LLM_MODEL:-}
    KVARN_LLM_URL: ${KVARN_LLM_URL:-${KVARN_LLM_MODEL:+http://vllm:8000/v1}}
    KVARN_LLM_API_KEY: ${KVARN_LLM_API_KEY:-}
    RAY_AUTH_MODE: token
    RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?see docs/deployment.md}
  depends_on: &prepared
    prepare:
      condition: service_completed_successfully

services:
  postgres:
    <<: *kept
    image: pgvector/pgvector:0.8.1-pg18
    command: >-
      postgres -c shared_buffers=1GB -c work_mem=16MB -c maintenance_work_mem=512MB -c max_wal_size=4GB
      -c default_toast_compression=lz4 -c wal_compression=lz4 -c random_page_cost=1.1
    shm_size: 1gb
    environment:
      POSTGRES_DB: kvarn
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/deployment.md}
      POSTGRES_INITDB_ARGS: --locale=C.UTF-8 --locale-provider=builtin --builtin-locale=C.UTF-8
    ports:
      - ${POSTGRES_ADDRESS:-127.0.0.1}:5432:5432
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      <<: *checked
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres, --dbname=kvarn]

  kafka:
    <<: *kept
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:SASL_PLAINTEXT,HOST:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_SASL_MECHANISM_CONTROLLER_PROTOCOL: PLAIN
      KAFKA_LISTENER_NAME_INSIDE_PLAIN_SASL_JAAS_CONFIG: &login >-
        org.apache.kafka.common.security.plain.PlainLoginModule required username="kvarn"
        password="${KAFKA_PASSWORD:?see docs/deployment.md}" user_kvarn="${KAFKA_PASSWORD}";
      KAFKA_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG: *login
      KAFKA_LISTENER_NAME_CONTROLLER_PLAIN_SASL_JAAS_CONFIG: *login
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: "1"
      KAFKA_LOG_RETENTION_HOURS: "168"
      KAFKA_LOG_ROLL_HOURS: "24"
      KAFKA_MESSAGE_MAX_BYTES: "18874368"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      <<: *checked
      test: [CMD, bash, -c, exec 3<>/dev/tcp/127.0.0.1/19092]

  prepare:
    <<: *kvarn
    command: kvarn serve prepare
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy
      kafka:
        condition: service_healthy

  ray:
    <<: *kvarn
    command: >-
      ray start --head --block --port=6379 --include-dashboard=false --disable-usage-stats
      --object-store-memory=104857600 --resources='{"TPU": 0}'
    shm_size: 256mb
    healthcheck:
      <<: *checked
      test: [CMD, python, -m, ops.stack.readiness, ray]

  intake:
    <<: *kvarn
    command: kvarn serve intake
    healthcheck:
      <<: *checked
      test: [CMD, python, -m, ops.stack.readiness, intake]

  collector:
    <<: *kvarn
    command: kvarn serve collector
    healthcheck:
      <<: *checked
      test: [CMD, python, -m, ops.stack.readiness, collector]

  monitor:
    <<: *kvarn
    command: kvarn serve monitor
    healthcheck:
      <<: *checked
      test: [CMD, python, -m, ops.stack.readiness, monitor]

  # A Ray driver needs a node beside it, so this container joins the cluster as one with no processors.
  workers:
    <<: *kvarn
    command:
      - sh
      - -c
      - >-
        ray start --address=ray:6379 --num-cpus=0 --object-store-memory=104857600 --resources='{"TPU": 0}'
        && exec kvarn serve workers
    shm_size: 256mb
    depends_on:
      <<: *prepared
      ray:
        condition: service_healthy
        restart: true
    healthcheck:
      <<: *checked
      test: [CMD, python, -m, ops.stack.readiness, workers]

  # A published port is no loopback to the container, so callers need a token.
  http:
    <<: *kvarn
    command: kvarn serve http --host 0.0.0.0
    ports:
      - 127.0.0.1:8400:8400
      - 127.0.0.1:8401:8401
    healthcheck:
      <<: *checked
      test: [CMD, python, -m, ops.stack.readiness, http]

  # The key guards only some of vLLM's routes, so its port is not published.
  vllm:
    <<: *kept
    profiles: [gpu]
    image: vllm/vllm-openai:v0.36.0
    init: true
    # Compose would ask for a required variable even with the profile off, so the container does the asking.
    entrypoint:
      - sh
      - -c
      - >-
        : "$${VLLM_API_KEY:?set KVARN_LLM_API_KEY in .env}" "$${MODEL:?set KVARN_LLM_MODEL in .env}"
        && exec vllm serve "$$MODEL" "$$@"
      - vllm
    command: >-
      --port=8000 --enable-prefix-caching --tensor-parallel-size=${VLLM_GPUS:-1}
      --gpu-memory-utilization=${VLLM_GPU_MEMORY:-0.85} --max-model-len=${VLLM_CONTEXT_TOKENS:-8192}
      ${VLLM_QUANTIZATION:+--quantization=${VLLM_QUANTIZATION}} ${VLLM_ARGUMENTS:-}
    environment:
      MODEL: ${KVARN_LLM_MODEL:-}
      VLLM_API_KEY: ${KVARN_LLM_API_KEY:-}
      HF_TOKEN: ${HF_TOKEN:-}
      VLLM_HOST_IP: 127.0.0.1
      VLLM_NO_USAGE_STATS: "1"
      DO_NOT_TRACK: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"
    shm_size: 8gb
    volumes:
      - models:/root/.cache
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}
    healthcheck:
      <<: *checked
      start_period: 30m
      test: [CMD, python3, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]

volumes:
  cache:
  kafka:
  models:
  postgres:
