{{- /* The least that runs Kudu with stable addresses: no scripts, no hooks and no operator. */ -}}
apiVersion: v1
kind: ConfigMap
metadata: {name: {{.Name}}-connection}
data:
  masterAddresses: {{.Config.masters}}
{{- range $role := .Roles}}
{{- $name := print $.Name "-" .Name}}
{{- $labels := printf "{app.kubernetes.io/name: kudu, app.kubernetes.io/instance: %s, app.kubernetes.io/component: %s}" $.Name .Name}}
{{- range .Servers}}
---
apiVersion: v1
kind: Service
metadata: {name: {{$name}}-{{.}}}
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: {{$name}}-{{.}}}
  ports: [{name: rpc, port: {{$role.RPC}}}, {name: web, port: {{$role.Web}}}]
{{- end}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: {{$name}}}
spec:
  serviceName: {{$name}}
  replicas: {{.Servers}}
  podManagementPolicy: Parallel
  selector: {matchLabels: {{$labels}}}
  template:
    metadata: {labels: {{$labels}}}
    spec:
      # Kudu ignores SIGTERM as the first process.
      shareProcessNamespace: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsUser: 1000, runAsNonRoot: true, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      initContainers:
        - name: hosts
          image: &image {{$.Image}}
          securityContext: &confined {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          command: [bash, -c, 'printf "127.0.0.1 localhost\n$POD_IP $HOSTNAME.{{$.Namespace}}.svc.cluster.local $HOSTNAME\n" >/tmp/hosts']
          env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      containers:
        - name: kudu
          image: *image
          securityContext: *confined
          command:
            - kudu
            - {{.Name}}
            - run
            - --{{.MastersFlag}}={{$.Config.masters}}
            {{- range .Flags}}
            - {{printf "%q" .}}
            {{- end}}
          resources: {{.Resources}}
          env: [{name: KUDU_USER_NAME, value: kudu}]
          readinessProbe: {httpGet: {path: /healthz, port: {{.Web}}}, periodSeconds: 1}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: tmp, mountPath: /etc/hosts, subPath: hosts}
            - {name: data-0, mountPath: /var/lib/kudu/data-0}
      volumes: [{name: tmp, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata: {name: data-0}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- end}}
