// Tests saving and loading a filter, with valid, damaged and forged bytes.

#include <fstream>
#include <random>
#include <sstream>

#include "aleph/filter.h"
#include "tests/core/golden.h"

namespace aleph::internal {
namespace {

std::string SavedSample(uint64_t count) {
  Filter filter(0.01);
  for (uint64_t i = 0; i < count; ++i) filter.Insert(Key(i));
  return filter.Save();
}

template <typename Load>
std::string ErrorOf(const Load& load) {
  try {
    load();
  } catch (const FormatError& error) {
    return error.what();
  }
  return "";
}

std::string LoadError(std::string_view bytes) {
  return ErrorOf([&] { Filter::Load(bytes); });
}

std::string StreamError(const std::string& bytes) {
  std::istringstream in(bytes);
  return ErrorOf([&] { Filter::LoadFrom(in); });
}

bool Names(const std::string& error, const char* cause) {
  return error.find(cause) != std::string::npos;
}

// Changes one byte, and recomputes the checksum so that it still matches.
std::string WithByte(std::string bytes, size_t at, char value) {
  bytes[at] = value;
  const size_t covered = bytes.size() - 8;
  Put(&bytes[covered], Hash(std::string_view(bytes).substr(0, covered)));
  return bytes;
}

TEST(SavedFilterTest, LoadedFilterGoesOnAsTheOriginalWould) {
  // The last count is in the middle of an expansion.
  for (const uint64_t count : {0, 1, 5000, 27'980}) {
    Filter original(0.01);
    for (uint64_t i = 0; i < count; ++i) original.Insert(Key(i));
    Filter loaded = Filter::Load(original.Save());
    EXPECT_TRUE(loaded.Save() == original.Save());
    EXPECT_EQ(loaded.ExpectedRate(), original.ExpectedRate());
    for (uint64_t i = count; i < 100'000; ++i) loaded.Insert(Key(i));
    for (uint64_t i = 0; i < 100'000; i += 2) {
      ASSERT_TRUE(loaded.Remove(Key(i)));
    }
    for (uint64_t i = 1; i < 100'000; i += 2) {
      ASSERT_TRUE(loaded.MayContain(Key(i)));
    }
    EXPECT_LE(loaded.ExpectedRate(), 0.01);
  }
}

TEST(SavedFilterTest, LargeEmptyTableRoundTrips) {
  Filter filter(0.01);
  for (int i = 0; i < 10; ++i) filter.Expand();
  EXPECT_EQ(Filter::Load(filter.Save()).Stats().slots, 1U << 21);
}

TEST(SavedFilterTest, StreamsHoldTheSameBytesOneFilterAfterAnother) {
  const std::string bytes = SavedSample(30'000);
  std::stringstream stream;
  stream << GoldenBytes("v1-rate.filter");
  Filter::Load(bytes).SaveTo(stream);
  stream << "rest";
  EXPECT_EQ(Filter::LoadFrom(stream).Count(), 3000U);
  EXPECT_TRUE(Filter::LoadFrom(stream).Save() == bytes);
  EXPECT_EQ(std::string(std::istreambuf_iterator<char>(stream), {}), "rest");
}

TEST(SavedFilterTest, FailedStreamsAreReported) {
  std::fstream closed;
  EXPECT_THROW(Filter(0.01).SaveTo(closed), std::ios_base::failure);
  EXPECT_TRUE(
      Names(ErrorOf([&] { Filter::LoadFrom(closed); }), "cannot be read"));
}

// The loader cannot know a stream's length in advance, so it must not allocate
// a table on the word of the header alone.
TEST(SavedFilterTest, StreamThatClaimsAHugeTableIsTruncated) {
  std::string bytes = SavedSample(300);
  Put<uint64_t>(&bytes[12], uint64_t{1} << 50);
  bytes[56] = 35;
  EXPECT_TRUE(Names(StreamError(bytes), "truncated"));
}

TEST(SavedFilterTest, EveryTruncationAndFlippedBitIsRefused) {
  const std::string bytes = SavedSample(300);
  for (size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_TRUE(Names(LoadError(bytes.substr(0, at)), "truncated")) << at;
    EXPECT_TRUE(Names(StreamError(bytes.substr(0, at)), "truncated")) << at;
    std::string damaged = bytes;
    damaged[at] ^= static_cast<char>(1 << at % 8);
    EXPECT_NE(LoadError(damaged), "") << at;
    EXPECT_TRUE(Names(StreamError(damaged), at < 20 ? "aleph" : "checksum"))
        << at;
  }
}

TEST(SavedFilterTest, ErrorsNameTheirCause) {
  const std::string bytes = SavedSample(300);
  std::string flipped = bytes;
  flipped[100] ^= 1;
  EXPECT_TRUE(Names(LoadError(flipped), "checksum"));
  EXPECT_TRUE(Names(LoadError("hello, world"), "not a saved aleph filter"));
  EXPECT_TRUE(Names(LoadError(bytes + "x"), "too long"));
  EXPECT_TRUE(Names(LoadError(WithByte(bytes, 8, 3)), "format version 3"));
  EXPECT_TRUE(Names(LoadError(WithByte(bytes, 27, 0x7f)), "the rate is"));
  EXPECT_TRUE(
      Names(LoadError(WithByte(bytes, 56, 25)), "too large for its size"));
  EXPECT_TRUE(Names(LoadError(WithByte(bytes, 59, 0)), "generations_per_bit"));
  EXPECT_TRUE(Names(LoadError(WithByte(bytes, 60, 2)), "flags"));
  EXPECT_TRUE(Names(LoadError(WithByte(bytes, 61, -1)), "no known kind"));
  EXPECT_TRUE(Names(LoadError(WithByte(bytes, 61, 5)), "longer than its list"));
  for (const std::string& forged :
       {WithByte(bytes, 61, 2),
        WithByte(GoldenBytes("v1-rate.filter"), 57, 1)}) {
    EXPECT_TRUE(Names(LoadError(forged), "shorter than any address"));
  }
}

TEST(SavedFilterTest, ForgedBytesGiveAnErrorOrASmallWorkingFilter) {
  std::mt19937_64 random(4);
  const std::string sound = SavedSample(300);
  int loaded = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::string bytes = WithByte(
        sound, 20 + random() % (round % 2 == 0 ? 50 : sound.size() - 28),
        static_cast<char>(random()));
    if (!LoadError(bytes).empty()) continue;
    ++loaded;
    Filter filter = Filter::Load(bytes);
    EXPECT_LT(filter.MemoryUsage(), 200 * bytes.size());
    filter.Insert("new");
    EXPECT_TRUE(filter.MayContain("new"));
  }
  EXPECT_GT(loaded, 300);
}

}  // namespace
}  // namespace aleph::internal
