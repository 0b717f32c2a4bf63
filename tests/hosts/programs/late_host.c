/* A host that loads RocksDB late and privately, as a JVM, Python and Node do.
 *
 *   late_host LIBRARY DB MODULE...
 *
 * Each MODULE is c_host.c as a library, and gets a database of its own. LIBRARY
 * is passed on, unless it is empty. The library in the variable FIRST is opened
 * before them. With the variable BY_DESCRIPTOR, each is opened as
 * /proc/self/fd/N, as a library from a jar or an archive may be, and N is then
 * closed. */

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void* OpenModule(const char* path) {
  if (getenv("BY_DESCRIPTOR") == NULL) {
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  }
  const int file = open(path, O_RDONLY);
  char name[64];
  snprintf(name, sizeof name, "/proc/self/fd/%d", file);
  void* module = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  close(file);
  return module;
}

int main(int argc, char** argv) {
  if (getenv("FIRST") != NULL) dlopen(getenv("FIRST"), RTLD_NOW | RTLD_LOCAL);
  for (int i = 3; i < argc; ++i) {
    typedef int Main(int, char**);
    void* module = OpenModule(argv[i]);
    if (module == NULL) {
      printf("%s\n", dlerror());
      return EXIT_FAILURE;
    }
    char db[4096];
    snprintf(db, sizeof db, "%s-%d", argv[2], i - 3);
    char* arguments[] = {argv[0], db, argv[1], NULL};
    printf("module %d\n", i - 3);
    if (((Main*)dlsym(module, "main"))(*argv[1] != '\0' ? 3 : 2, arguments)) {
      return EXIT_FAILURE;
    }
  }
  if (dlsym(dlopen(NULL, RTLD_LAZY), "rocksdb_open") != NULL) {
    printf("RocksDB has become global\n");
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
