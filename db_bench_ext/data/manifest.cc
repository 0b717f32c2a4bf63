#include "db_bench_ext/data/manifest.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "db_bench_ext/data/coding.h"

namespace aleph::bench {
namespace {

// A VersionEdit is a series of fields, each of which begins with one of these
// tags.
enum EditTag : uint64_t {
  kComparatorName = 1,
  kLogNumber = 2,
  kNextFileNumber = 3,
  kLastSequence = 4,
  kCompactCursor = 5,
  kDeletedFile = 6,
  kNewFile1 = 7,
  kPreviousLogNumber = 9,
  kOldestLogToKeep = 10,
  kNewFile2 = 100,  // Adds sequence numbers.
  kNewFile3 = 102,  // Adds sequence numbers and a path id.
  kNewFile4 = 103,  // Adds sequence numbers and tagged fields.
  kFamilyId = 200,
  kFamilyAdded = 201,
  kFamilyDropped = 202,
  kLargestFamilyId = 203,
  kEditsLeftInGroup = 300,
  kBlobFileAdded = 400,
  kBlobGarbage = 401,
  // A tag with this bit has a length, so that any release can skip it.
  kSkippable = 1 << 13,
};

struct Edit {
  uint64_t family = 0;
  std::optional<std::string> added_name;
  std::optional<std::string> comparator;
  bool dropped = false;
  // The edits that remain in an atomic group, which applies only once complete.
  uint64_t left_in_group = 0;
  std::vector<uint64_t> deleted_files;
  std::map<uint64_t, ManifestFile> new_files;
};

void SkipVarints(Cursor& fields, int count) {
  while (count-- > 0) fields.Varint();
}

void SkipTaggedFields(Cursor& fields, uint64_t end_tag) {
  while (fields.Varint() != end_tag) fields.Text();
}

// An internal key ends in 8 bytes of sequence number and type.
std::string UserKey(std::string_view key) {
  return std::string(Cursor(key).Bytes(key.size() - 8));
}

void ReadNewFile(uint64_t tag, Cursor& fields, Edit& edit) {
  const auto level = static_cast<int>(fields.Varint());
  ManifestFile& file = edit.new_files[fields.Varint()];
  file.level = level;
  if (tag == kNewFile3) fields.Varint();
  file.bytes = fields.Varint();
  file.first_key = UserKey(fields.Text());
  file.last_key = UserKey(fields.Text());
  if (tag != kNewFile1) SkipVarints(fields, 2);
  if (tag == kNewFile4) SkipTaggedFields(fields, 1);
}

Edit ReadEdit(Cursor fields) {
  Edit edit;
  while (fields.Left() != 0) {
    switch (const uint64_t tag = fields.Varint()) {
      case kFamilyId:
        edit.family = fields.Varint();
        break;
      case kFamilyAdded:
        edit.added_name = fields.Text();
        break;
      case kFamilyDropped:
        edit.dropped = true;
        break;
      case kComparatorName:
        edit.comparator = fields.Text();
        break;
      case kEditsLeftInGroup:
        edit.left_in_group = fields.Varint();
        break;
      case kDeletedFile:
        fields.Varint();  // Its level.
        edit.deleted_files.push_back(fields.Varint());
        break;
      case kNewFile1:
      case kNewFile2:
      case kNewFile3:
      case kNewFile4:
        ReadNewFile(tag, fields, edit);
        break;
      case kLogNumber:
      case kNextFileNumber:
      case kLastSequence:
      case kPreviousLogNumber:
      case kOldestLogToKeep:
      case kLargestFamilyId:
        fields.Varint();
        break;
      case kCompactCursor:
        fields.Varint();
        fields.Text();
        break;
      case kBlobFileAdded:
      case kBlobGarbage:
        SkipVarints(fields, 3);
        if (tag == kBlobFileAdded) {
          fields.Text();  // The kind of checksum, and its value.
          fields.Text();
        }
        SkipTaggedFields(fields, 0);
        break;
      default:
        if ((tag & kSkippable) == 0) {
          throw Damaged("it has the unknown field " + std::to_string(tag));
        }
        fields.Text();
    }
  }
  return edit;
}

void Apply(Edit& edit, std::map<uint64_t, ManifestFamily>& families) {
  if (edit.added_name) families[edit.family] = {*edit.added_name};
  if (edit.dropped) families.erase(edit.family);
  const auto found = families.find(edit.family);
  if (found == families.end()) return;
  ManifestFamily& family = found->second;
  if (edit.comparator) family.comparator = *edit.comparator;
  // A file that moves to another level is deleted and added in one edit.
  for (const uint64_t number : edit.deleted_files) family.files.erase(number);
  family.files.merge(edit.new_files);
}

// The log is in pages of 32 KiB, and a record is cut into pieces that fit them:
//
//   checksum (4 bytes)   length (2)   type (1)   the piece
//
// Returns nothing after the last complete record.
std::optional<std::string> NextRecord(std::string_view log, Cursor& rest) {
  constexpr size_t kPageBytes = 32768;
  constexpr size_t kHeaderBytes = 7;
  enum Type { kUnwritten, kWhole, kFirst, kMiddle, kLast };
  std::string record;
  for (;;) {
    const size_t room = kPageBytes - (log.size() - rest.Left()) % kPageBytes;
    if (room < kHeaderBytes) rest.Bytes(std::min(room, rest.Left()));
    if (rest.Left() < kHeaderBytes) return std::nullopt;
    const uint64_t checksum = rest.Fixed(4);
    const uint64_t length = rest.Fixed(2);
    if (length >= rest.Left()) {
      if (rest.Left() > kPageBytes) throw Damaged("a record is too long");
      return std::nullopt;
    }
    const std::string_view piece = rest.Bytes(1 + length);
    if (piece[0] == kUnwritten && length == 0) continue;
    if (checksum != StoredCrc(piece)) throw Damaged("a checksum is wrong");
    record += piece.substr(1);
    if (piece[0] == kWhole || piece[0] == kLast) return record;
  }
}

}  // namespace

std::map<uint64_t, ManifestFamily> ReplayManifest(std::string_view log) {
  std::map<uint64_t, ManifestFamily> families = {{0, {"default"}}};
  std::vector<Edit> group;
  Cursor rest(log);
  bool any = false;
  while (const auto record = NextRecord(log, rest)) {
    any = true;
    group.push_back(ReadEdit(Cursor(*record)));
    if (group.back().left_in_group != 0) continue;
    for (Edit& edit : group) Apply(edit, families);
    group.clear();
  }
  if (!any) throw Damaged("it has no whole record");
  return families;
}

}  // namespace aleph::bench
