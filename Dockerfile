# `make docker-build` compiles the static binary first, so no base image is pulled.
FROM scratch
COPY bin/linux/kudu-operator /kudu-operator
USER 65532:65532
ENTRYPOINT ["/kudu-operator"]
