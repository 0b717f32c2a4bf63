# Flink's RocksDB backend, on a standalone cluster, with incremental checkpoints and with
# files so small that the tree grows three levels. To recover, the job goes from two
# subtasks to three. See streams.sh.
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154  # the variables are shared with streams.sh

# Apache's Python packages hold Flink's whole distribution, which Maven's do not.
flink_prepare() {
  pip_install "$build_root/flink" apache-flink==2.3.0 apache-flink-libraries==2.3.0
  flink_home=$build_root/flink/pyflink
  aleph=$("$root/scripts/build-for-host" "$flink_home")
  classpath="$flink_home/lib/*" keys=1000000
}

# Flink's Bloom is on only without aleph. By default it is off.
flink_configure() {
  local port bloom=true
  ((${#preload[@]} == 0)) || bloom=false
  port=$(free_port)
  rest=http://127.0.0.1:$port
  mkdir -p "$FLINK_CONF_DIR"
  cp "$flink_home"/conf/log4j* "$FLINK_CONF_DIR"
  cat >"$FLINK_CONF_DIR/config.yaml" <<END
env.java.opts.all: $(grep -o -- '--add-.*' "$flink_home/conf/config.yaml")
jobmanager: {bind-host: 127.0.0.1, memory.process.size: 1g, rpc: {address: 127.0.0.1, port: $(free_port)}}
taskmanager: {bind-host: 127.0.0.1, host: 127.0.0.1, memory.process.size: 2g, numberOfTaskSlots: 3}
rest: {bind-address: 127.0.0.1, address: 127.0.0.1, port: $port}
io.tmp.dirs: $state
metrics.fetcher.update-interval: 500ms
restart-strategy.type: none
execution.checkpointing:
  dir: file://$state/checkpoints
  interval: 3s
  incremental: true
  externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
state.backend.type: rocksdb
state.backend.rocksdb:
  localdir: $state/stores
  use-bloom-filter: $bloom
  metrics: {bloom-filter-full-positive: true, bloom-filter-full-true-positive: true}
  writebuffer.size: 2mb
  compaction.level: {target-file-size-base: 256kb, max-size-level-base: 1mb}
END
}

flink_get() { curl --silent --fail --noproxy '*' "$rest/$1"; }
flink_has_slots() { flink_get overview | jq -e '."slots-total" > 0' >/dev/null; }

# flink_has_output LINES. The sink shows a line only once a checkpoint covers it.
flink_has_output() {
  [[ $(flink_get "jobs/$job_id" | jq -r .state) != FAILED ]] ||
    die "Flink's job failed: $(flink_get "jobs/$job_id/exceptions" | jq -r '.. | .stacktrace? // empty')"
  (($(find "$state/output" -name 'part-*' -exec cat {} + | wc -l) >= $1))
}

# flink_metric SUFFIX: prints its sum over the subtasks of the keyed operator.
flink_metric() {
  local metrics name
  metrics=jobs/$job_id/vertices/$(flink_get "jobs/$job_id" | jq -r '.vertices[1].id')/subtasks/metrics
  name=$(flink_get "$metrics" | jq -er --arg suffix "$1" '.[].id | select(endswith($suffix))') &&
    flink_get "$metrics?get=$name" | jq -e '.[0].sum | round'
}

# The cluster is killed when the job is done, and the next one starts from the last checkpoint.
flink_job() {
  local -x FLINK_CONF_DIR=$state/conf FLINK_LOG_DIR=$state FLINK_PID_DIR=$state
  local -x JAVA_TOOL_OPTIONS=$quick_jvm
  local from=(--parallelism 2)
  [[ $3 == new ]] || from=(--parallelism 3 --fromSavepoint "$checkpoint")
  rm -rf "$state/stores"
  mkdir -p "$state"/{input,output}
  seq "$1" "$2" >"$state/input/$2"
  flink_configure
  start_server "$state/jobmanager" bash "$flink_home/bin/jobmanager.sh" start-foreground
  start_server "$state/stderr" env "${preload[@]}" bash "$flink_home/bin/taskmanager.sh" start-foreground
  await "Flink's cluster" "$state/stderr" flink_has_slots
  job_id=$(bash "$flink_home/bin/flink" run --detached "${from[@]}" --class Deduplicate "$work/job.jar" \
    "$state/input" "$state/output" 2>"$state/client" | grep -oP 'JobID \K\w+') ||
    die "Flink did not take the job: $(tail -n 40 "$state/client")"
  await "Flink's output" "$state/stderr" flink_has_output "$2"
  expect_loopback_only
  # Flink copies RocksDB's counters into its metrics every 5 seconds, and its REST
  # server fetches those only after it has been asked once.
  sleep 6
  flink_metric positive >/dev/null || true
  sleep 2
  wasted=$(($(flink_metric bloom_filter_full_positive) - $(flink_metric bloom_filter_full_true_positive)))
  flink_get "jobs/$job_id/checkpoints/config" | jq -e '.state_backend == "EmbeddedRocksDBStateBackend"' >/dev/null ||
    die "Flink did not use its RocksDB backend"
  stop_servers
  checkpoint=$(find "$state/checkpoints/$job_id" -name _metadata | sort -V | tail -n 1)
  [[ $(ls "$state/checkpoints/$job_id/shared") ]] || die "the checkpoint is not incremental"
  find "$state/output" -name 'part-*' -exec cat {} + | sort -n | cmp - <(seq "$2") ||
    die "Flink did not pass on each of $2 lines once"
}

flink_files() { find "$state/stores" -path '*/db/CURRENT' -printf '%h\n'; }
