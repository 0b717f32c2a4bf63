// The libraries that one dlopen() loads can all use each other's symbols. So
// this makes a stub library in memory, which has no code and only depends on
// the others, and opens that.

#include "plugin/host/loader/open_beside.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>

#include "plugin/host/loader/loaded_objects.h"

// The header of the loader's own file, which the linker provides.
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start;

namespace aleph::internal {
namespace {

// The providers, then the library itself: the order in which they are searched.
constexpr size_t kNeeded = kProviders + 1;

// The stub's ELF file, except for the string table at its end. That table has
// an empty string and then the libraries' names.
struct StubLibrary {
  ElfW(Ehdr) header;
  ElfW(Phdr) segments[3];
  ElfW(Dyn) dynamic[kNeeded + 5];
  ElfW(Sym) null_symbol;
};

StubLibrary MakeStub(const char* const (&names)[kNeeded]) {
  StubLibrary file = {__ehdr_start, {}, {}, {}};
  ElfW(Dyn)* entry = file.dynamic;
  size_t string_bytes = 1;
  for (const char* name : names) {
    *entry++ = {DT_NEEDED, {string_bytes}};
    string_bytes += std::strlen(name) + 1;
  }
  *entry++ = {DT_STRTAB, {sizeof(StubLibrary)}};
  *entry++ = {DT_STRSZ, {string_bytes}};
  *entry++ = {DT_SYMTAB, {offsetof(StubLibrary, null_symbol)}};
  *entry++ = {DT_SYMENT, {sizeof(ElfW(Sym))}};
  *entry = {DT_NULL, {0}};

  file.header.e_phoff = offsetof(StubLibrary, segments);
  file.header.e_phnum = sizeof(file.segments) / sizeof(file.segments[0]);
  file.header.e_entry = file.header.e_shoff = 0;
  file.header.e_shnum = file.header.e_shstrndx = 0;

  const auto segment = [](ElfW(Word) type, size_t offset, size_t bytes) {
    ElfW(Phdr) header = {};
    header.p_type = type;
    header.p_flags = PF_R | PF_W;
    header.p_offset = header.p_vaddr = offset;
    header.p_filesz = header.p_memsz = bytes;
    header.p_align = type == PT_LOAD ? getpagesize() : alignof(ElfW(Dyn));
    return header;
  };
  file.segments[0] = segment(PT_LOAD, 0, sizeof(file) + string_bytes);
  file.segments[1] =
      segment(PT_DYNAMIC, offsetof(StubLibrary, dynamic), sizeof(file.dynamic));
  // Without this, the host's stacks would be made executable.
  file.segments[2] = segment(PT_GNU_STACK, 0, 0);
  return file;
}

bool WriteStub(int file, const char* const (&names)[kNeeded]) {
  const auto put = [file](const void* data, size_t bytes) {
    return write(file, data, bytes) == static_cast<ssize_t>(bytes);
  };
  const StubLibrary stub = MakeStub(names);
  bool written = put(&stub, sizeof(stub)) && put("", 1);
  for (const char* name : names) {
    written = written && put(name, std::strlen(name) + 1);
  }
  return written;
}

// The dynamic linker identifies a library by the name that it was opened with.
// If the host once opened a library as /proc/self/fd/N and then closed N,
// opening our file under that name would return the host's library. So this
// adds "./" to the path until no loaded library has that name.
Text UnusedNameOf(int file) {
  Text folder = Text::Of("/proc/self/fd/./");
  for (;;) {
    Text name = Text::Of("%s%d", folder.c_str(), file);
    if (!LoadedObject::Find([&name](const LoadedObject& object) {
          return std::strcmp(object.path(), name.c_str()) == 0;
        })) {
      return name;
    }
    folder = Text::Of("%s./", folder.c_str());
  }
}

}  // namespace

Text LinkerError() {
  const char* error = dlerror();
  return Text::Of("%s", error != nullptr ? error : "dlopen() gave no reason");
}

void* OpenBeside(const char* path, const char* const (&providers)[kProviders],
                 Text* error) {
  void* library = nullptr;
  const int file = memfd_create("aleph", MFD_CLOEXEC);
  if (file < 0 || !WriteStub(file, {providers[0], providers[1], path})) {
    *error = Text::Of("cannot make a file in memory: %s", strerror(errno));
  } else if (void* all = dlopen(UnusedNameOf(file).c_str(), RTLD_NOW)) {
    library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (library == nullptr) *error = LinkerError();
    dlclose(all);
  } else {
    *error = LinkerError();
  }
  if (file >= 0) close(file);
  return library;
}

}  // namespace aleph::internal
