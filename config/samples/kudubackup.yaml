apiVersion: kuduoperator.io/v1alpha1
kind: KuduBackup
metadata: {name: nightly}
spec:
  cluster: demo
  storage: {claim: backups, path: demo}
  schedule: 0 2 * * *
  retention: {days: 30}
