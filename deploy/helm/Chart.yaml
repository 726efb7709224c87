apiVersion: v2
name: pinsync
description: Keeps a PostgreSQL replica and ClickHouse dimensions true to Kafka
version: 0.1.0
