/* Turns aleph on from C, and counts the reads that its SST filter spared.
 *
 *   example DB [POLICY [MEMTABLE]] */

#include <aleph/c.h>
#include <rocksdb/c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char* error = NULL;

static void ExitOnError(void) {
  if (error == NULL) return;
  printf("%s\n", error);
  rocksdb_free(error);
  exit(EXIT_FAILURE);
}

static rocksdb_t* Open(const char* path, const char* policy,
                       const char* memtable) {
  rocksdb_options_t* options = rocksdb_options_create();
  rocksdb_block_based_table_options_t* table =
      rocksdb_block_based_options_create();
  rocksdb_options_set_create_if_missing(options, 1);

  aleph_block_based_options_set_filter_policy(table, policy, &error);
  rocksdb_options_set_block_based_table_factory(options, table);
  aleph_options_set_memtable_factory(options, memtable, &error);
  aleph_options_add_listener(options, &error);

  rocksdb_t* db = error == NULL ? rocksdb_open(options, path, &error) : NULL;
  rocksdb_block_based_options_destroy(table);
  rocksdb_options_destroy(options);
  ExitOnError();
  return db;
}

static void WriteEvenKeys(rocksdb_t* db) {
  rocksdb_writeoptions_t* write = rocksdb_writeoptions_create();
  for (int i = 0; i < 1000; i += 2) {
    char key[16];
    snprintf(key, sizeof key, "key%04d", i);
    rocksdb_put(db, write, key, strlen(key), "value", 5, &error);
  }
  rocksdb_writeoptions_destroy(write);

  rocksdb_flushoptions_t* flush = rocksdb_flushoptions_create();
  rocksdb_flush(db, flush, &error);
  rocksdb_flushoptions_destroy(flush);
  ExitOnError();
}

static void ReadAllKeys(rocksdb_t* db) {
  rocksdb_set_perf_level(rocksdb_enable_count);
  rocksdb_perfcontext_t* perf = rocksdb_perfcontext_create();
  rocksdb_readoptions_t* read = rocksdb_readoptions_create();
  int found = 0;
  for (int i = 0; i < 1000; ++i) {
    char key[16];
    size_t size = 0;
    snprintf(key, sizeof key, "key%04d", i);
    char* value = rocksdb_get(db, read, key, strlen(key), &size, &error);
    found += value != NULL;
    rocksdb_free(value);
  }
  printf("found %d, spared %d\n", found,
         (int)rocksdb_perfcontext_metric(perf, rocksdb_bloom_sst_miss_count));
  rocksdb_readoptions_destroy(read);
  rocksdb_perfcontext_destroy(perf);
  ExitOnError();
}

int main(int argc, char** argv) {
  if (argc < 2) {
    printf("usage: example DB [POLICY [MEMTABLE]]\n");
    return EXIT_FAILURE;
  }
  aleph_register(&error);
  ExitOnError();

  rocksdb_t* db = Open(argv[1], argc > 2 ? argv[2] : "alephfilter:10:auto",
                       argc > 3 ? argv[3] : "alephmemtable");
  WriteEvenKeys(db);
  ReadAllKeys(db);
  rocksdb_close(db);
  return EXIT_SUCCESS;
}
