/* For scripts/build-for-host: loads a host's RocksDB, as the host would.
 *
 *   probe LIBRARY SYMBOL         prints the release that SYMBOL returns
 *   probe LIBRARY SYMBOL ALEPH   then loads ALEPH, and fails if it declines */

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* Either of libstdc++'s strings begins with a pointer to its characters. */
struct String {
  const char* chars;
  char rest[56];
};

/* The script defines as this function every symbol that the library expects its
 * program to have, such as those of Node's API. */
void* Absent(void) { return NULL; }

static void* Need(void* found) {
  if (found != NULL) return found;
  fprintf(stderr, "%s\n", dlerror());
  exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  typedef struct String Release(int with_patch);
  typedef void Register(char** error);
  if (argc < 3) return EXIT_FAILURE;
  void* library = Need(dlopen(argv[1], RTLD_LAZY));
  const struct String release = ((Release*)Need(dlsym(library, argv[2])))(1);
  printf("%s\n", release.chars);

  char* error = NULL;
  if (argc > 3) {
    void* aleph = Need(dlopen(argv[3], RTLD_NOW));
    ((Register*)Need(dlsym(aleph, "aleph_register")))(&error);
  }
  return error == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
