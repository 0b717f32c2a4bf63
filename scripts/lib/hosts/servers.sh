# Starts and stops the servers of scripts/hosts.
# shellcheck shell=bash

servers=()

# Prints a TCP port that is not in use, from below the range that Linux hands out.
free_port() {
  local port
  until port=$(shuf -i 20000-29999 -n 1) && [[ -z $(ss -Htan "sport = :$port") ]]; do :; done
  echo "$port"
}

# start_server LOG COMMAND...: runs it in a process group of its own.
start_server() {
  setsid "${@:2}" &>"$1" &
  servers+=($!)
}

# The servers hold nothing that must be saved.
stop_servers() {
  local server
  for server in "${servers[@]}"; do
    kill -KILL -- "-$server" 2>/dev/null || true
    wait "$server" 2>/dev/null || true
  done
  servers=()
}

# await WHAT LOG COMMAND...: repeats the command until it succeeds, for up to 10 minutes.
await() {
  local deadline=$((SECONDS + 600))
  until "${@:3}"; do
    { ((SECONDS < deadline)) && kill -0 "${servers[@]}"; } 2>/dev/null ||
      die "gave up waiting for $1. ${2##*/} ends with: $(tail -n 40 "$2")"
    sleep 0.5
  done
}

expect_loopback_only() {
  local pid open
  for pid in $(IFS=, && pgrep -g "${servers[*]}"); do
    open=$(ss -Hltnp | grep "pid=$pid," | awk '$4 !~ /127\.0\.0\.1\]?:/' || true)
    [[ -z $open ]] || die "a server listens beyond loopback: $open"
  done
}
