# shellcheck shell=bash
# Questions to one server. With pipefail set, each fails unless the server answers.

# http_get HOST:PORT PATH prints the response with its headers. The image has no curl.
http_get() {
  # shellcheck disable=SC2016 # The inner shell expands them.
  timeout 30 bash -c 'exec 3<>"/dev/tcp/${1/://}" && printf "GET %s HTTP/1.0\r\n\r\n" "$2" >&3 && cat <&3' \
    http_get "$1" "$2" 2>/dev/null
}

# list_replicas ADDRESS prints a tserver's tablets. Only it knows those of soft-deleted tables.
list_replicas() {
  timeout 30 kudu remote_replica list "$1" --include_schema=false 2>/dev/null |
    awk '/^Tablet id: / { tablet = $3 } /^Data state: / && $3 != "TABLET_DATA_TOMBSTONED" { print tablet }'
}

count_replicas() { list_replicas "$1" | wc -l; }

# dump_catalog HOST:PORT prints a master's own copy as JSON. It leaves out soft-deleted tables.
dump_catalog() {
  local dump
  dump=$(http_get "$1" /dump-entities) && [[ $dump == *'"tablet_servers":'* ]] && echo "$dump"
}

# HTTPS and SPNEGO are beyond http_get, so Kudu's tools must ask over RPC instead.
web_is_secured() { [[ -n ${KUDU_WEB_SECURED:-} ]]; }

# has_open_catalog ADDRESS needs no leader. A master tracks the memory of its one tablet from when it opens it.
has_open_catalog() {
  [[ $(timeout 15 kudu master dump_memtrackers "$1" --memtracker_output=json_compact 2>/dev/null) =~ \"tablet-0{32}\" ]]
}

# serves_catalog ADDRESS WEB_PORT
serves_catalog() {
  if web_is_secured; then has_open_catalog "$1"; else dump_catalog "${1%:*}:$2" >/dev/null; fi
}
