/* A host that uses RocksDB through its C API, and calls nothing of aleph's.
 *
 *   c_host DB [LIBRARY]
 *
 * It asks for aleph by name, in an option string. Given LIBRARY, it opens that
 * and asks through <aleph/c.h> too. It carries on past aleph's errors. Built
 * with NO_ROCKSDB, it only tries the library. With the variable IN_A_CHILD, a
 * forked child does the work. */

#include <dlfcn.h>
#include <rocksdb/c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char* error = NULL;

static void Report(const char* step) {
  printf("%s: %s\n", step, error != NULL ? error : "OK");
  free(error);
  error = NULL;
}

static void TryLibrary(const char* path, void* table, void* options) {
  typedef void Register(char**);
  typedef void Add(void*, char**);
  typedef void Set(void*, const char*, char**);
  void* library = dlopen(path, RTLD_NOW);
  if (library == NULL) {
    printf("%s\n", dlerror());
    exit(EXIT_FAILURE);
  }
  ((Register*)dlsym(library, "aleph_register"))(&error);
  Report("register");
  ((Set*)dlsym(library, "aleph_block_based_options_set_filter_policy"))(
      table, "alephfilter:10", &error);
  Report("policy");
  ((Set*)dlsym(library, "aleph_options_set_memtable_factory"))(
      options, "alephmemtable", &error);
  Report("memtable");
  ((Add*)dlsym(library, "aleph_options_add_listener"))(options, &error);
  Report("listener");
  dlclose(library);
}

#ifdef NO_ROCKSDB

/* A loader that searched this program's constants would take this for a sign of
 * a hidden RocksDB. */
const char* const kDecoy = "rocksdb.ReverseBytewiseComparator";

int main(int argc, char** argv) {
  if (argc > 2) TryLibrary(argv[2], NULL, NULL);
  printf("ran to the end\n");
  return EXIT_SUCCESS;
}

#else

static void WriteEvenKeys(rocksdb_t* db) {
  rocksdb_writeoptions_t* write = rocksdb_writeoptions_create();
  for (int key = 0; key < 1000; key += 2) {
    rocksdb_put(db, write, (char*)&key, sizeof key, "value", 5, &error);
  }
  rocksdb_writeoptions_destroy(write);
  rocksdb_flushoptions_t* flush = rocksdb_flushoptions_create();
  rocksdb_flush(db, flush, &error);
  rocksdb_flushoptions_destroy(flush);
}

static void ReadAllKeys(rocksdb_t* db) {
  rocksdb_readoptions_t* read = rocksdb_readoptions_create();
  int found = 0;
  for (int key = 0; key < 1000; ++key) {
    size_t size = 0;
    char* value = rocksdb_get(db, read, (char*)&key, sizeof key, &size, &error);
    found += value != NULL;
    rocksdb_free(value);
  }
  rocksdb_readoptions_destroy(read);
  char* properties =
      rocksdb_property_value(db, "rocksdb.aggregated-table-properties");
  printf(
      "found %d %s\n", found,
      strstr(properties, "filter block size=0;") ? "unfiltered" : "filtered");
  rocksdb_free(properties);
}

int main(int argc, char** argv) {
  if (getenv("IN_A_CHILD") != NULL && fork() != 0) {
    int status = 0;
    return wait(&status) < 0 || status != 0;
  }
  rocksdb_options_t* options = rocksdb_options_create();
  rocksdb_options_set_create_if_missing(options, 1);
  if (argc > 2) {
    rocksdb_block_based_table_options_t* table =
        rocksdb_block_based_options_create();
    TryLibrary(argv[2], table, options);
    rocksdb_options_set_block_based_table_factory(options, table);
    rocksdb_block_based_options_destroy(table);
  } else {
    rocksdb_options_t* base = options;
    options = rocksdb_options_create();
    rocksdb_get_options_from_string(base, "listeners=alephlistener", base,
                                    &error);
    rocksdb_get_options_from_string(
        base, "block_based_table_factory={filter_policy=alephfilter:10}",
        options, &error);
    rocksdb_options_destroy(base);
    Report("string");
    rocksdb_options_set_create_if_missing(options, 1);
  }

  rocksdb_t* db = rocksdb_open(options, argv[1], &error);
  rocksdb_options_destroy(options);
  Report("open");
  if (db == NULL) return EXIT_FAILURE;
  WriteEvenKeys(db);
  ReadAllKeys(db);
  rocksdb_close(db);
  printf("ran to the end\n");
  return EXIT_SUCCESS;
}

#endif
