// Looks through the program and the libraries that this process has loaded.
// Unlike dlopen() and dlsym(), this sees libraries that were loaded with
// RTLD_LOCAL, and runs no library's initialisers.

#pragma once

#include <link.h>

namespace aleph::internal {

// Valid until the library is unloaded.
class LoadedObject {
 public:
  LoadedObject() = default;
  explicit LoadedObject(const dl_phdr_info& info)
      : base_(info.dlpi_addr),
        path_(info.dlpi_name),
        segments_(info.dlpi_phdr),
        segment_count_(info.dlpi_phnum) {}

  // The first, in the order of loading, of which `test` is true.
  template <typename Test>
  static LoadedObject Find(const Test& test) {
    struct Search {
      const Test& test;
      LoadedObject found;
    } search = {test, {}};
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* data) {
          auto* state = static_cast<Search*>(data);
          if (!state->test(LoadedObject(*info))) return 0;
          state->found = LoadedObject(*info);
          return 1;
        },
        &search);
    return search.found;
  }

  static LoadedObject At(const void* address);

  explicit operator bool() const { return segments_ != nullptr; }

  // Empty for the program itself.
  const char* path() const { return path_; }
  bool IsProgram() const { return *path_ == '\0'; }

  // The address of a symbol that this very object defines and exports, or null.
  void* Exported(const char* symbol) const;

  // What this object's uses of a function have been bound to. Null if it has
  // none, or has not yet called it.
  const void* Imported(const char* symbol) const;

  // Whether this text, with its final zero, is among the object's constants.
  bool HasConstant(const char* text) const;

 private:
  // 0 if there is no such entry.
  ElfW(Addr) DynamicEntry(ElfW(Sxword) tag) const;
  template <typename T>
  const T* DynamicTable(ElfW(Sxword) tag) const;

  ElfW(Addr) base_ = 0;
  const char* path_ = "";
  const ElfW(Phdr) * segments_ = nullptr;
  int segment_count_ = 0;
};

}  // namespace aleph::internal
