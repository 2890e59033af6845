# shellcheck shell=bash
# What every Job's script begins with. Its one argument is the termination log. The scripts are
# joined into the pod's command, since a hook may run before the release's ConfigMap has them.
# Kubernetes halves a doubled dollar sign there.
set -uo pipefail

termination_log=$1
scratch=$(mktemp -d)

verdict() { echo "$*" | tee "$termination_log"; }

fail() {
  verdict "$*"
  exit 1
}

# Ends a step that is worth trying again, as in: blocked "why" || return
blocked() {
  obstacle=$*
  return 1
}

made_progress() { progress_at=$SECONDS attempts=0; }

# persist SECONDS FAILURE STEP repeats the step until it succeeds, or has made no progress for that long.
persist() {
  local said=
  made_progress
  until "$3"; do
    if ((++attempts > 2 && SECONDS - progress_at > $1)); then fail "$2: $obstacle"; fi
    if [[ $obstacle != "$said" ]]; then echo "Waiting: $obstacle"; fi
    said=$obstacle
    sleep 2
  done
}

# Prints the last of Kudu's statuses, such as "Illegal state: ...", or else the last line. Advice may follow a status.
last_error() {
  awk 'NF { line = $0 } /^[A-Z][A-Za-z]*( [a-z]+)?: ./ { status = $0 }
    END { print substr(status != "" ? status : line, 1, 1000) }' "$scratch/errors"
}

# Runs one short command of Kudu's. Some of them have no deadline of their own.
ask_kudu() {
  timeout 30 kudu "$1" "$2" "${@:3}" 2>"$scratch/errors" || blocked "kudu $1 $2 failed. $(last_error)"
}

# Runs a long command of Kudu's and shows its output. Only a wait lets bash act on SIGTERM.
run_kudu() {
  { kudu "$@" 2>&1 | tee "$scratch/errors"; } &
  wait "$!" || blocked "kudu $1 $2 failed. $(last_error)"
}

ksck_is_clean() {
  kudu cluster ksck "$KUDU_MASTERS" >"$scratch/ksck" 2>&1 ||
    blocked "ksck finds faults. $(grep . "$scratch/ksck" | tail -n 5 | cut -c 1-300)"
}

trap 'exit 143' TERM INT
