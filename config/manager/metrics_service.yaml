apiVersion: v1
kind: Service
metadata:
  name: kudu-operator-metrics
spec:
  ports:
    - {name: https, port: 8443, targetPort: metrics}
