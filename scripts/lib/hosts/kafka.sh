# Kafka Streams, against one broker. To recover, it loses its local state. See streams.sh.
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154  # the variables are shared with streams.sh

kafka_prepare() {
  local -x JAVA_TOOL_OPTIONS=$quick_jvm
  local controller
  [[ -d $build_root/kafka ]] || mvn --quiet --batch-mode --file "$programs/kafka/pom.xml" \
    dependency:copy-dependencies -DoutputDirectory="$build_root/kafka"
  aleph=$("$root/scripts/build-for-host" "$build_root/kafka")
  classpath="$build_root/kafka/*" keys=200000
  broker=127.0.0.1:$(free_port) controller=127.0.0.1:$(free_port)
  cat >"$work/broker.properties" <<END
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@$controller
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://$broker,CONTROLLER://$controller
log.dirs=$work/broker
num.partitions=2
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
group.initial.rebalance.delay.ms=0
END
  java -cp "$classpath" kafka.tools.StorageTool format --cluster-id AAAAAAAAAAAAAAAAAAAAZA \
    --config "$work/broker.properties" &>"$work/broker.log" || die "$(tail -n 40 "$work/broker.log")"
  start_server "$work/broker.log" java -cp "$classpath" kafka.Kafka "$work/broker.properties"
  await "Kafka's broker" "$work/broker.log" grep -q 'Kafka Server started' "$work/broker.log"
  expect_loopback_only
}

kafka_job() {
  local summary restored
  [[ $3 != recover ]] || rm -r "$state/stores"
  summary=$(env "${preload[@]}" JAVA_TOOL_OPTIONS="$quick_jvm" java -cp "$classpath:$work/classes" \
    -Dorg.slf4j.simpleLogger.defaultLogLevel=warn Clicks "$broker" "$state" "$seen" "$1" "$2" \
    2>"$state/stderr") || die "Kafka Streams failed: $(tail -n 40 "$state/stderr")"
  seq "$1" "$2" | awk -v seen="$seen" '{ print $1, $1 <= seen ? 2 : 1, $1 % 2 ? "null" : "profile-" $1 }' |
    cmp - <(sort -n "$state/results") || die "Kafka Streams gave wrong results"
  # The window store has a record for each user, and the table for every second one.
  restored=$(field restored "$summary")
  [[ $3 != recover ]] || ((2 * restored >= 3 * seen)) || die "only $restored records were restored"
  [[ $3 != restart ]] || ((restored == 0)) || die "the local state was not used"
  wasted=$(field wasted_reads "$summary")
}

kafka_files() { find "$state/stores" -name CURRENT -printf '%h\n'; }
