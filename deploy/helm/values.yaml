# docs/deploy.md explains how to install and upgrade.

image:
  # Required, as is the tag.
  repository: ""
  tag: ""
  # Names of Secrets.
  pullSecrets: []

replicas: 2

# The arguments of `pinsync run`. With none, it runs every stream that has a store.
streams: []

# The text of the config file. Give it with --set-file config=pinsync.yaml.
config: ""

# The variables of docs/settings.md that hold no secret, and OTEL_*:
#   PINSYNC_KAFKA_BROKERS: kafka-0.example:9092,kafka-1.example:9092
settings: {}

# The variables that come from a Secret. For one that ends in _FILE, the key is
# mounted as a file:
#   PINSYNC_POSTGRES_DSN_FILE: {name: pinsync, key: postgres-dsn}
secrets: {}

# Files that a DSN names, from a Secret. They appear in /etc/pinsync:
#   ca.pem: {name: database-ca, key: ca.crt}
files: {}

# The Job that runs `pinsync migrate` before each install and upgrade.
migrate:
  # Other Secrets for some of the variables above, such as the DSN of a role that may create tables.
  secrets: {}
  # To pass --reconfigure or --adopt, give a reason. The flag is passed once for
  # each new reason, so one that stays in your values does no harm.
  reconfigure: ""
  adopt: ""

# The memory suits two streams, an audit, and one command run with kubectl exec.
# GOMEMLIMIT is 80% of the limit. Kubernetes requests the limit, unless you request less.
resources:
  requests:
    cpu: 250m
  limits:
    memory: 768Mi

# Both need the Prometheus Operator. Give the labels by which your Prometheus selects them.
serviceMonitor:
  enabled: false
  labels: {}
# The rules cover every deployment that a Prometheus scrapes, so enable them in one release.
prometheusRule:
  enabled: false
  labels: {}

# For the pods of both the Deployment and the Job.
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
