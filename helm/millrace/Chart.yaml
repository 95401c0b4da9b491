apiVersion: v2
name: millrace
description: Millrace, a Kafka Connect worker in TypeScript
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.27.0-0'
keywords: [kafka, kafka-connect, zeebe, gorse]
