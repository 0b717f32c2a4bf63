# The trial that scripts/hosts gives each stream processor. Its job takes numbers, and
# keeps state for each. The host's own file defines:
#
#   <host>_prepare              sets $aleph, $classpath and $keys, and starts any lasting server
#   <host>_job FIRST LAST HOW   runs the job on those numbers, in the environment $preload, and
#                               checks its results. Its state is under $state, and it has
#                               seen the numbers up to $seen. HOW is "new", "restart", or
#                               "recover" for the host's hardest kind of restart. It sets
#                               $wasted to the reads that SST filters let through in vain,
#                               and leaves its standard error in $state/stderr.
#   <host>_files                prints the paths for FilterBytes
#
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154  # the variables are shared with scripts/hosts and those files

# shellcheck source=spark.sh
source "$root/scripts/lib/hosts/spark.sh"
# shellcheck source=kafka.sh
source "$root/scripts/lib/hosts/kafka.sh"
# shellcheck source=flink.sh
source "$root/scripts/lib/hosts/flink.sh"

# These JVMs are short-lived, and share few cores.
quick_jvm='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
ribbon_options='block_based_table_factory={filter_policy={id=alephfilter;auto_rates=true;layout=ribbon}}'
new_keys=20000

# job ALEPH_OPTIONS FIRST LAST HOW: the empty string runs the host without aleph.
job() {
  preload=()
  [[ -z $1 ]] || preload=("LD_PRELOAD=$aleph/libaleph_preload.so" "ALEPH_OPTIONS=$1")
  "${host}_job" "${@:2}"
  seen=$3
  [[ -z $1 ]] || grep -q 'ALEPH_OPTIONS is in effect' "$state/stderr" || die "aleph did not take effect"
  ! grep 'is not in use:' "$state/stderr" || die "aleph declined"
}

# probe ALEPH_OPTIONS WHAT: gives the job only new numbers, so every SST lookup is in vain.
probe() {
  job "$1" $((seen + 1)) $((seen + new_keys)) restart
  echo "$2: results right, $wasted wasted reads for $new_keys new keys"
}

# expect_filtered COMPLAINT. With no wasted read at all, the count might be broken.
expect_filtered() { ((wasted > 0 && wasted < new_keys / 10)) || die "$1"; }

# grow NAME ALEPH_OPTIONS POLICY: builds a new state in two runs, and sets $filters.
grow() {
  local paths
  step "$host with $1"
  state=$work/$1 seen=0
  mkdir "$state"
  job "$2" 1 "$keys" new
  job "$2" 1 $((2 * keys)) recover
  mapfile -t paths < <("${host}_files")
  java -cp "$classpath:$work/classes" FilterBytes "${paths[@]}" | tee "$state/filters"
  filters=$(grep "^$3" "$state/filters") || die "no file names $3"
  [[ -z $2 ]] || ! grep -v "^$3" "$state/filters" || die "not every file names $3"
  [[ $host != spark ]] || (($(field keys "$filters") == seen)) || die "the files do not hold each key once"
  probe "$2" "after a restart"
}

stream_trial() {
  local bloom
  "${host}_prepare"
  compile_java "$classpath" "$programs/FilterBytes.java" "$programs/$host"/*.java
  jar --create --file "$work/job.jar" -C "$work/classes" .

  grow bloom '' bloomfilter
  bloom=$filters
  probe "$options" "with aleph turned on"
  expect_filtered "aleph does not use Bloom's filters"

  grow aleph "$options" alephfilter
  expect_saving "$bloom" "$filters"
  [[ $host != flink ]] || (($(grep -c ' level=' <<<"$filters") >= 3)) || die "the tree has under three levels"
  # This shows that the count would notice files that are not filtered.
  probe '' "with aleph removed"
  ((wasted > new_keys / 2)) || die "files in aleph's own layouts seem to be filtered without aleph"

  grow ribbon "$ribbon_options" alephfilter
  expect_saving "$bloom" "$filters"
  probe '' "with aleph removed"
  expect_filtered "the files of layout=ribbon are not filtered without aleph"
}

run_spark() { stream_trial; }
run_kafka() { stream_trial; }
run_flink() { stream_trial; }
