# shellcheck shell=bash

daemons=()

# start PROGRAM ARGUMENT... runs a daemon, with its log in the current folder. It ends by itself, should the script be killed.
start() {
  timeout 600 "$@" >>"${1##*/}.log" 2>&1 &
  daemons+=($!)
}

await() {
  for _ in {1..1500}; do
    "$@" && return
    sleep 0.2
  done
  echo "this never held: $*" >&2
  return 1
}

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}
