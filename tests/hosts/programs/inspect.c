/* Prints what aleph_inspect() says of a closed database's default family and
 * of its family "other".
 *
 *   inspect DB */

#include <aleph/inspect.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc != 2) return EXIT_FAILURE;
  char* error = NULL;
  rocksdb_options_t* options = rocksdb_options_create();
  const char* names[] = {"default", "other"};
  const rocksdb_options_t* family_options[] = {options, options};
  rocksdb_column_family_handle_t* handles[2];
  rocksdb_t* db = rocksdb_open_for_read_only_column_families(
      options, argv[1], 2, names, family_options, handles, 0, &error);
  aleph_inspection_t* seen =
      db != NULL ? aleph_inspect(db, handles, 2, &error) : NULL;
  if (seen == NULL) {
    printf("%s\n", error);
    return EXIT_FAILURE;
  }
  for (size_t i = 0; i < seen->family_count; ++i) {
    const aleph_family_t* family = &seen->families[i];
    printf("%s writes %s, %s of %" PRIu64 "\n", family->name,
           family->filter_policy, family->memtable_factory, family->entries);
  }
  for (size_t i = 0; i < seen->level_count; ++i) {
    const aleph_level_t* level = &seen->levels[i];
    printf("%s L%d has %" PRIu64 " %s of %" PRIu64 " keys at %.2f\n",
           level->family, level->level, level->files, level->filter,
           level->keys, level->rate);
  }
  printf("%s", seen->text);
  rocksdb_free(seen);

  if (aleph_inspect(NULL, NULL, 0, &error) == NULL) printf("%s\n", error);
  rocksdb_free(error);
  rocksdb_column_family_handle_destroy(handles[0]);
  rocksdb_column_family_handle_destroy(handles[1]);
  rocksdb_close(db);
  rocksdb_options_destroy(options);
  return EXIT_SUCCESS;
}
