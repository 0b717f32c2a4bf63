#include "plugin/listener/known_tree.h"

namespace aleph::internal {

std::optional<bool> KnownTree::HasFilter(uint64_t file) {
  const std::lock_guard lock(mutex_);
  const auto known = files_.find(file);
  // There is no use in describing files whose order cannot be followed.
  if (!order_known_) return true;
  if (known == files_.end()) return std::nullopt;
  return !known->second.spans.empty();
}

void KnownTree::Describe(uint64_t file, std::vector<Span> spans) {
  const std::lock_guard lock(mutex_);
  files_[file].spans = std::move(spans);
}

void KnownTree::Move(File& file, int level) {
  if (level == file.level) return;
  level0_files_ += (level == 0 ? 1 : 0) - (file.level == 0 ? 1 : 0);
  file.level = level;
  ++changed_files_;
}

void KnownTree::Erase(uint64_t file) {
  if (const auto erased = files_.extract(file)) Move(erased.mapped(), kNoLevel);
}

void KnownTree::SetFiles(const Levels& files) {
  const std::lock_guard lock(mutex_);
  size_t known = 0;
  for (auto at = files_.begin(); at != files_.end();) {
    auto& [number, file] = *at++;
    if (const auto listed = files.find(number); listed != files.end()) {
      Move(file, listed->second);
      ++known;
    } else if (file.level != kNoLevel) {
      Erase(number);
    }
  }
  snapshot_.complete = known == files.size();
}

void KnownTree::Delete(uint64_t file) {
  const std::lock_guard lock(mutex_);
  Erase(file);
}

void KnownTree::BeginJob(int job, std::vector<uint64_t> inputs, Cause cause) {
  const std::lock_guard lock(mutex_);
  jobs_[job] = {std::move(inputs), cause};
}

bool KnownTree::IsRunning(int job) {
  const std::lock_guard lock(mutex_);
  return jobs_.count(job) != 0;
}

void KnownTree::EndJob(int job, const std::optional<Levels>& outputs) {
  const std::lock_guard lock(mutex_);
  const auto ended = jobs_.extract(job);
  if (!ended || !outputs) return;
  // A file that is both an input and an output has been trivially moved.
  for (const uint64_t input : ended.mapped().inputs) {
    if (outputs->count(input) == 0) Erase(input);
  }
  for (const auto& [output, level] : *outputs) {
    const auto known = files_.find(output);
    if (known != files_.end()) Move(known->second, level);
  }
  // Or the next flush would pay for all the files of this compaction.
  if (!ended.mapped().inputs.empty()) UpdateMap();
}

std::vector<Span> KnownTree::Spans() const {
  std::vector<Span> spans;
  for (const auto& [number, file] : files_) {
    if (file.level == kNoLevel) continue;
    for (const Span& span : file.spans) {
      spans.emplace_back(span).level = file.level;
    }
  }
  return spans;
}

template <typename Visit>
void KnownTree::ForEachInputSpan(const Job& job, const Visit& visit) const {
  for (const uint64_t input : job.inputs) {
    const auto known = files_.find(input);
    if (known == files_.end()) continue;
    for (const Span& span : known->second.spans) visit(span);
  }
}

Compaction KnownTree::CompactionOf(Output& file, const KeyRange& range) {
  const KeyMap& map = snapshot_.map;
  Job& job = jobs_.at(file.job);
  if (job.compaction) return *job.compaction;

  Compaction compaction{range, {}};
  ForEachInputSpan(job, [&](const Span& span) {
    compaction.range.Include(span.range);
    compaction.inputs.Add(map.TotalsOf(span, file.goal));
  });
  if (file.bottommost && job.cause != Cause::kAutomatic) {
    // A full compaction merges the upper runs in key order, so later steps take
    // the rest of them. The files that no step reaches are kept. After any
    // other manual compaction, it is not known which files stay.
    const KeyRange own = compaction.range;
    map.Widen(compaction.range, /*with_deepest=*/false);
    const bool in_order = compaction.range.first == own.first ||
                          compaction.range.last == own.last;
    if (!in_order || job.cause == Cause::kManualRewrite) {
      map.Widen(compaction.range, /*with_deepest=*/true);
    }
    compaction.leaves_one_run = true;
    compaction.inputs = map.Overlapping(compaction.range);
  }
  return job.compaction.emplace(std::move(compaction));
}

// Overwrites and deletes make the outputs smaller than this.
std::optional<NewFile> KnownTree::AllOutputs(Output& file) {
  Job& job = jobs_.at(file.job);
  std::optional<NewFile>& all = job.all_outputs;
  if (all) return all;
  ForEachInputSpan(job, [&](const Span& span) {
    if (!all) all = {span.range, 0, 0, file.bottommost, std::nullopt};
    all->range.Include(span.range);
    all->keys += span.keys;
  });
  if (all) all->compaction = CompactionOf(file, all->range);
  return all;
}

void KnownTree::Store(Output& file, const KeyRange& /*range*/,
                      const std::vector<SampledSpan>& spans) {
  std::vector<Span>& stored = files_[file.number].spans;
  for (const SampledSpan& each : spans) stored.push_back(each.span);
}

}  // namespace aleph::internal
