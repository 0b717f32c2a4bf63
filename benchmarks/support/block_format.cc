#include "benchmarks/support/block_format.h"

#include "core/sealed/block_reader.h"
#include "plugin/compat/builtin_block.h"

namespace aleph::measure {
namespace {

BlockFormat AlephFormatOf(std::string_view block) {
  switch (internal::BlockReader(block).Kind()) {
    case internal::BlockKind::kEmpty:
      return BlockFormat::kEmpty;
    case internal::BlockKind::kMatchAll:
      return BlockFormat::kMatchAll;
    case internal::BlockKind::kQuotient:
      return BlockFormat::kAlephQuotient;
    case internal::BlockKind::kCompact:
      return BlockFormat::kAlephCompact;
    case internal::BlockKind::kUnknown:
      break;
  }
  return BlockFormat::kUnknown;
}

BlockFormat BuiltinFormatOf(std::string_view block) {
  switch (internal::ParseBuiltinBlock(block).kind) {
    case internal::BuiltinKind::kEmpty:
      return BlockFormat::kEmpty;
    case internal::BuiltinKind::kMatchAll:
      return BlockFormat::kMatchAll;
    case internal::BuiltinKind::kLegacyBloom:
    case internal::BuiltinKind::kBloom:
      return BlockFormat::kBloom;
    case internal::BuiltinKind::kRibbon:
      return BlockFormat::kRibbon;
    case internal::BuiltinKind::kUnknown:
      break;
  }
  return BlockFormat::kUnknown;
}

}  // namespace

BlockFormat FormatOf(std::string_view block) {
  return internal::HasAlephMagic(block) ? AlephFormatOf(block)
                                        : BuiltinFormatOf(block);
}

const char* NameOf(BlockFormat format) {
  switch (format) {
    case BlockFormat::kEmpty:
      return "empty";
    case BlockFormat::kMatchAll:
      return "match-all";
    case BlockFormat::kBloom:
      return "bloom";
    case BlockFormat::kRibbon:
      return "ribbon";
    case BlockFormat::kAlephQuotient:
      return "aleph";
    case BlockFormat::kAlephCompact:
      return "aleph-compact";
    case BlockFormat::kUnknown:
      break;
  }
  return "unknown";
}

}  // namespace aleph::measure
