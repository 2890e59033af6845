# Holds a pod's namespaces. As PID 1, bash reaps orphans while it waits.
FROM scratch
COPY . /
ENTRYPOINT ["/usr/bin/bash", "-c", "trap exit TERM INT; /usr/bin/sleep infinity & wait"]
