# shellcheck shell=bash

# need PROGRAM:PACKAGE... installs the Debian package of each program that is missing.
need() {
  local pair missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for pair in "$@"; do
    PATH=$PATH:/usr/sbin command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  [[ $EUID -eq 0 ]] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}
