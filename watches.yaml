# What the operator watches. This file is built into the binary; --watches-file replaces it.
- group: kuduoperator.io
  version: v1alpha1
  kind: KuduCluster
  # This path stands for the built-in chart. Any other is read from disk, relative to this file.
  chart: helm-charts/kudu
  # Watches catch drift at once. This is how often a release is checked all the same.
  reconcilePeriod: 10m
  maxConcurrentReconciles: 8
  # Only KuduClusters with these labels:
  # selector:
  #   matchLabels: {team: analytics}
  # Values that beat every spec, in the syntax of `helm --set`, with $VARIABLES expanded:
  # overrideValues:
  #   image.repository: $KUDU_REPOSITORY
