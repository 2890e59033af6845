# The end-to-end cases that run Spark are skipped unless this names Apache's kudu-backup jar.
KUDU_BACKUP_JAR ?=

test-e2e-full: $(if $(KUDU_BACKUP_JAR),sandbox-spark)

sandbox-spark: sandbox
	hack/spark/prepare install
	hack/spark/prepare load
