// The results from which release 1.0 wrote format_1.json.

#pragma once

#include "db_bench_ext/report/results.h"

namespace aleph::bench {

inline Results ResultsOfFormat1() {
  Section section{"from_db",
                  "Café \"keys\"",
                  {"A note."},
                  {"--num=5"},
                  {"none", "bloom", "aleph"}};
  section.baseline = 1;
  section.cases = {{"first"}, {""}};
  section.cases[0].rows = {
      {{"fill", "ops/s"}, {{400, 840, 1200}, {100, 210, 300}, {120, 190, 330}}},
      {kFilterSize, {{0}, {10}, {8.925}}}};
  section.cases[1].rows = {
      {{"compact", "seconds"}, {{}, {0.5, 0.25}, {1, 2}}},
      {{"false positives", "%", false, 2e5}, {{100}, {1}, {1.01}}}};
  section.listing = {{"file", "level"}, {"000009.sst", "6"}};
  section.commands = {"db_bench --num=5"};
  return {{{"command", "db_bench_ext"}, {"aleph", "1.0.0"}},
          {section},
          "interrupted"};
}

}  // namespace aleph::bench
