/* A host that loads RocksDB late and privately, as a JVM, Python and Node do.
 *
 *   late_host LIBRARY DB MODULE...
 *
 * Each MODULE is c_host.c as a library, and gets a database of its own. LIBRARY
 * is passed on, unless it is empty. The library in the variable FIRST is opened
 * before them. */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (getenv("FIRST") != NULL) dlopen(getenv("FIRST"), RTLD_NOW | RTLD_LOCAL);
  for (int i = 3; i < argc; ++i) {
    typedef int Main(int, char**);
    void* module = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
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
