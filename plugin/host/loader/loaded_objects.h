// Looks through the program and the libraries that this process has loaded.
// Unlike dlopen() and dlsym(), this sees libraries that were loaded with
// RTLD_LOCAL, and runs no library's initialisers.

#pragma once

#include <link.h>

namespace aleph::internal {

// The program or one of its libraries, or empty. It is valid until that library
// is unloaded.
class LoadedObject {
 public:
  LoadedObject() = default;
  explicit LoadedObject(const dl_phdr_info& info)
      : base_(info.dlpi_addr),
        path_(info.dlpi_name),
        segments_(info.dlpi_phdr),
        segment_count_(info.dlpi_phnum) {}

  // The first object, in the order of loading, for which `test` is true.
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

  // The object that contains this address.
  static LoadedObject At(const void* address);

  explicit operator bool() const { return segments_ != nullptr; }

  // Empty for the program itself.
  const char* path() const { return path_; }
  bool IsProgram() const { return *path_ == '\0'; }

  // The address of a symbol that this very object defines and exports, or null.
  void* Exported(const char* symbol) const;

  // The address that this object's calls to the function `symbol` go to. Null
  // if it has no such calls, or if the dynamic linker has not yet bound them.
  const void* Binding(const char* symbol) const;

  // Whether this object calls the function `symbol` through the dynamic linker.
  bool Calls(const char* symbol) const {
    return RelocationOf(symbol) != nullptr;
  }

  // Whether this text, with its final zero, is among the object's constants.
  // This reads all of them, which may be many megabytes.
  bool HasConstant(const char* text) const;

 private:
  // The first relocation that names `symbol`, or null.
  const Elf64_Rela* RelocationOf(const char* symbol) const;
  // The value of this entry of the dynamic section, or 0 if there is none.
  ElfW(Addr) DynamicEntry(ElfW(Sxword) tag) const;
  template <typename T>
  const T* DynamicTable(ElfW(Sxword) tag) const;

  ElfW(Addr) base_ = 0;
  const char* path_ = "";
  const ElfW(Phdr) * segments_ = nullptr;
  int segment_count_ = 0;
};

}  // namespace aleph::internal
