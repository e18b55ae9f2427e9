# docker compose up                    the service, Redis, Prometheus and Grafana
# docker compose --profile arena up    also simulated players, so that the charts move
#
# Put your own settings in docker-compose.override.yml. See docs/guides/deploy.md.
name: evenmatch

x-defaults: &defaults
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

# The image has no name, so that Compose never looks for one like it in a registry.
x-build: &build
  context: .
  dockerfile: service/deploy/Dockerfile

services:
  # Runs once at each start. It is root only to hand each file to the user who reads it.
  secrets:
    <<: *defaults
    build: *build
    entrypoint: [python3, /opt/evenmatch/deploy/generate_secrets.py]
    command: [generate]
    user: "0"
    cap_add: [CHOWN, DAC_OVERRIDE]
    network_mode: none
    restart: "no"
    healthcheck: { disable: true }
    volumes:
      - evenmatch-secrets:/run/evenmatch/evenmatch
      - redis-secrets:/run/evenmatch/redis
      - prometheus-secrets:/run/evenmatch/prometheus
      - grafana-secrets:/run/evenmatch/grafana
      - arena-secrets:/run/evenmatch/arena

  # Its health check is the image's.
  evenmatch:
    <<: *defaults
    build: *build
    user: "10001"
    environment:
      EVENMATCH_ADMIN_KEY_FILE: /run/evenmatch/evenmatch/admin-key
      EVENMATCH_OLD_ADMIN_KEY_FILE: /run/evenmatch/evenmatch/old-admin-key
      EVENMATCH_STORE_FILE: /run/evenmatch/evenmatch/store-url
      # Off unless it is set, such as to /data/events. See docs/reference/events.md.
      EVENMATCH_EVENTS: ${EVENMATCH_EVENTS:-}
    ports:
      # An empty variable takes a free port, as `--scale evenmatch=2` needs.
      - 127.0.0.1:${EVENMATCH_GRPC_PORT-7610}:7610
      - 127.0.0.1:${EVENMATCH_HTTP_PORT-7611}:7611
    networks: [default, store]
    volumes:
      - evenmatch-secrets:/run/evenmatch/evenmatch:ro
      - evenmatch-data:/data
    # Calls in flight have 5 s to finish, and then the last commits are written.
    stop_grace_period: 20s
    depends_on:
      secrets: { condition: service_completed_successfully }
      redis: { condition: service_healthy }

  redis:
    <<: *defaults
    image: docker.io/library/redis:7.4.7-alpine
    user: "999"
    command: >-
      redis-server /run/evenmatch/redis/password.conf
      --appendonly yes --appendfsync everysec --maxmemory-policy noeviction
    networks: [store]
    volumes:
      - redis-secrets:/run/evenmatch/redis:ro
      - redis-data:/data
    healthcheck:
      # redis-cli exits with 0 on an error too, such as while Redis is still loading.
      test: REDISCLI_AUTH=$$(cat /run/evenmatch/redis/password) redis-cli ping | grep -q PONG
      interval: 5s
      timeout: 5s
      start_period: 5m
    stop_grace_period: 1m
    depends_on:
      secrets: { condition: service_completed_successfully }

  prometheus:
    <<: *defaults
    image: docker.io/prom/prometheus:v3.5.0
    user: "65534"
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.config.file=/run/evenmatch/prometheus/login.yml
    ports:
      - 127.0.0.1:${PROMETHEUS_PORT:-9090}:9090
    volumes:
      - ./service/deploy/prometheus:/etc/prometheus:ro
      - prometheus-secrets:/run/evenmatch/prometheus:ro
      - prometheus-data:/prometheus
    healthcheck:
      # Every page needs the password, which would show in the host's list of processes.
      test: wget -S -O /dev/null http://127.0.0.1:9090/-/ready 2>&1 | grep -q '401 Unauthorized'
      interval: 5s
      timeout: 5s
      start_period: 2m
    depends_on:
      secrets: { condition: service_completed_successfully }

  grafana:
    <<: *defaults
    image: docker.io/grafana/grafana:12.3.3
    user: "472"
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/evenmatch/grafana/admin-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/evenmatch.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    ports:
      - 127.0.0.1:${GRAFANA_PORT:-3000}:3000
    tmpfs: [/tmp]
    volumes:
      - ./service/deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./service/deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana-secrets:/run/evenmatch/grafana:ro
      - grafana-data:/var/lib/grafana
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 5s
      timeout: 5s
      start_period: 5m
    depends_on:
      secrets: { condition: service_completed_successfully }

  arena:
    <<: *defaults
    profiles: [arena]
    build: *build
    user: "10001"
    command: [arena, --server, "evenmatch:7610"]
    environment:
      EVENMATCH_KEY_FILE: /run/evenmatch/arena/token
    volumes:
      - arena-secrets:/run/evenmatch/arena:ro
    healthcheck: { disable: true }
    depends_on:
      evenmatch: { condition: service_healthy }

networks:
  default: {}
  store: { internal: true }

volumes:
  evenmatch-data:
  redis-data:
  prometheus-data:
  grafana-data:
  evenmatch-secrets:
  redis-secrets:
  prometheus-secrets:
  grafana-secrets:
  arena-secrets:
