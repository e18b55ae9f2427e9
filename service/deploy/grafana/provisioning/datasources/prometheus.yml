apiVersion: 1

datasources:
  - name: Prometheus
    uid: evenmatch-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    basicAuth: true
    basicAuthUser: admin
    secureJsonData:
      basicAuthPassword: $__file{/run/evenmatch/grafana/prometheus-password}
    jsonData:
      # Prometheus's scrape_interval. Grafana sizes the windows of rates by it.
      timeInterval: 15s
