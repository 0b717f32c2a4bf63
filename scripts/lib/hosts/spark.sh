# Spark's state store, with two executors. See streams.sh.
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154  # the variables are shared with streams.sh

spark_folder() {
  conda_install "$conda_root/pyspark-4.1.2" --no-deps pyspark=4.1.2 >&2
  dirname "$(find "$conda_root/pyspark-4.1.2" -type d -path '*/pyspark/jars')"
}

spark_prepare() {
  spark_home=$(spark_folder)
  aleph=$("$root/scripts/build-for-host" "$spark_home")
  classpath="$spark_home/jars/*" keys=200000
}

spark_job() {
  local -x SPARK_HOME=$spark_home SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_DIRS=$work/local
  local -x SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 JAVA_TOOL_OPTIONS=$quick_jvm
  mkdir -p "$state/input"
  seq "$1" "$2" >"$state/input/$2"
  rm -rf "$spark_home/work"
  (cd "$state" && bash "$spark_home/bin/spark-submit" --master 'local-cluster[2,1,1024]' \
    --conf spark.driver.bindAddress=127.0.0.1 --conf spark.driver.host=127.0.0.1 \
    --conf spark.ui.enabled=false --conf spark.master.rest.enabled=false \
    --conf spark.sql.shuffle.partitions=4 --conf spark.locality.wait=0 \
    --conf spark.scheduler.minRegisteredResourcesRatio=1 \
    --conf spark.scheduler.maxRegisteredResourcesWaitingTime=600s \
    --conf spark.sql.streaming.stateStore.providerClass=org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider \
    "${preload[@]/#/--conf=spark.executorEnv.}" \
    --class Deduplicate "$work/job.jar" input output checkpoint &>spark.log) ||
    die "Spark failed: $(tail -n 40 "$state/spark.log")"
  sort -n "$state"/output/part-* | cmp - <(seq "$2") || die "Spark did not pass on each of $2 lines once"
  ((${#preload[@]} == 0 || $(grep -l 'ALEPH_OPTIONS is in effect' "$spark_home"/work/*/*/stderr | wc -l) == 2)) ||
    die "aleph did not take effect in both executors"
  cat "$spark_home"/work/*/*/stderr >"$state/stderr"
  wasted=$(awk -F= '$1 == "filter_matches" { sum += $2 } END { print sum + 0 }' "$state/stderr")
}

# Nothing is compacted in so short a job, so all of the checkpoint's files are live.
spark_files() { find "$state/checkpoint/state" -name '*.sst'; }
