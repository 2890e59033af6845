# kubectl delete heeds no annotation. Deleting the CRD would delete every KuduCluster,
# and deleting the operator's namespace would delete any that live there.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: protect.kuduoperator.io
spec:
  failurePolicy: Fail
  # One atomic field. With its defaults left out, a server-side apply would conflict with an earlier apply.
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector:
      matchLabels: {kuduoperator.io/protected: "true"}
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [customresourcedefinitions]
        scope: "*"
      - apiGroups: [""]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [namespaces]
        scope: "*"
  validations:
    - expression: "false"
      reason: Forbidden
      message: >-
        it is kept, because deleting it would delete the Kudu clusters that depend on it. To delete it
        all the same, first remove its label kuduoperator.io/protected.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: protect.kuduoperator.io
spec:
  policyName: protect.kuduoperator.io
  validationActions: [Deny]
