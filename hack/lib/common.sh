# shellcheck shell=bash
# Paths and messages shared by the scripts in hack/.

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Outside the checkout, so that a fresh clone reuses the downloads.
cache=${KUDU_OPERATOR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kudu-operator}
export repo cache

say() { echo "==> $*" >&2; }

die() {
  echo "error: $*" >&2
  exit 1
}

# need PROGRAM ADVICE
need() { command -v "$1" >/dev/null || die "$1 is not on PATH. $2"; }

# once STAMP KEY COMMAND... runs COMMAND unless it has already succeeded for KEY.
once() {
  local stamp=$1 key=$2
  shift 2
  mkdir -p "$(dirname "$stamp")"
  {
    flock 7
    if [[ ! -e $stamp || $(<"$stamp") != "$key" ]]; then
      rm -f "$stamp"
      "$@"
      echo "$key" >"$stamp"
    fi
  } 7>"$stamp.lock"
}

# digest FILE... prints one checksum of the files' contents.
digest() { cat "$@" | sha256sum | cut -d' ' -f1; }

# use_image_store FOLDER has buildah keep its images there, apart from the user's own.
use_image_store() {
  export CONTAINERS_STORAGE_CONF=$1/storage.conf BUILDAH_ISOLATION=chroot
  printf '[storage]\ndriver = "vfs"\ngraphroot = "%s/graph"\nrunroot = "%s/run"\n' "$1" "$1" >"$CONTAINERS_STORAGE_CONF"
}
