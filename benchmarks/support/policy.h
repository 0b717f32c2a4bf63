// Drives a FilterPolicy through the calls that RocksDB's table builder and
// reader make, with no database around it.

#pragma once

#include <rocksdb/filter_policy.h>
#include <rocksdb/slice.h>
#include <rocksdb/table.h>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/support/keys.h"
#include "plugin/compat/filter_bits.h"
#include "plugin/policy/block_format.h"

namespace aleph::measure {

using internal::BlockFormat;

// The name of a format in the tools' messages, tables and JSON, such as
// "bloom". Some differ from aleph::Inspect()'s: its "aleph-quotient" is "aleph"
// here.
const char* NameOf(BlockFormat format);

// A finished filter block. `bytes` points into `buffer`, or at static storage.
struct Block {
  std::unique_ptr<const char[]> buffer;
  rocksdb::Slice bytes;
  size_t keys = 0;
};

// Const methods may run concurrently. All throw std::runtime_error, with a
// message that names the option string.
class Policy {
 public:
  // `spec` is a value of the filter_policy option, such as "alephfilter:10" or
  // "ribbonfilter:10:-1". It must give a valid policy that builds filters.
  // The other table options, such as optimize_filters_for_memory, default to
  // those of this RocksDB release.
  explicit Policy(std::string spec,
                  rocksdb::BlockBasedTableOptions table_options = {});

  // The option string as the policy itself writes it, which is the same for
  // every spelling of one setting.
  std::string CanonicalText() const;

  // A builder for a file of unknown level, which counts as bottommost.
  std::unique_ptr<rocksdb::FilterBitsBuilder> NewBuilder() const;

  // `bytes` must outlive the reader.
  std::unique_ptr<rocksdb::FilterBitsReader> NewReader(
      const rocksdb::Slice& bytes) const;

  // Builds one filter over keys[begin, end), and throws unless its bytes have
  // the format that the option string names. `builder` comes from NewBuilder()
  // and can be used again, as for the next partition.
  Block Build(rocksdb::FilterBitsBuilder& builder, const KeyList& keys,
              size_t begin, size_t end) const;

 private:
  [[noreturn]] void Fail(const std::string& cause) const;
  void CheckFormat(const Block& block) const;

  std::string spec_;
  std::vector<BlockFormat> formats_;  // As in ParsedPolicy.
  rocksdb::BlockBasedTableOptions table_options_;
};

}  // namespace aleph::measure
