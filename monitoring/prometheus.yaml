# A Prometheus for workers outside Kubernetes. List each worker's REST address under targets.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files:
  - alerts.yaml
scrape_configs:
  - job_name: millrace
    static_configs:
      - targets: ['127.0.0.1:8083']
