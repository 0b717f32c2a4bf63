/* The aleph filter for programs and language bindings that use rocksdb/c.h.
 *
 * Errors follow that header's convention: *errptr is NULL or came from
 * malloc(); a failure frees it and stores a message, which the caller releases
 * with rocksdb_free(). A failure leaves the options as they were. */

#pragma once

#include <rocksdb/c.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/* Makes `alephfilter`, `alephmemtable`, `alephlistener` and `alephscan` known
 * to option strings and OPTIONS files. The shared library calls this when it is
 * loaded, and so does each function below. They all fail if aleph declines to
 * run, as it does under a RocksDB release that it was not built for. With
 * ALEPH_REQUIRED=1 in the environment, declining ends the process instead. */
void aleph_register(char** errptr);

/* `policy` is an option string, such as "alephfilter:10" or
 * "{id=alephfilter;bits_per_key=10;layout=compact}". Call this before
 * rocksdb_options_set_block_based_table_factory(), which copies `options`. */
void aleph_block_based_options_set_filter_policy(
    rocksdb_block_based_table_options_t* options, const char* policy,
    char** errptr);

/* `factory` is an option string, such as "alephmemtable" or
 * "{id=alephmemtable;rate=0.001}". */
void aleph_options_set_memtable_factory(rocksdb_options_t* options,
                                        const char* factory, char** errptr);

/* Adds `alephlistener`, which tells the filter policy which SST files the
 * database has. Use it with `auto` or a budget. The listeners that `options`
 * already has are kept, and aleph's is not added a second time. */
void aleph_options_add_listener(rocksdb_options_t* options, char** errptr);

/* Adds the collector that gives SST files a scan filter. `factory` is an option
 * string: "alephscan" or "{id=alephscan;last_level_bits_per_key=4}". The other
 * collectors of `options` are kept, and an earlier `alephscan` is replaced. */
void aleph_options_add_scan_filter(rocksdb_options_t* options,
                                   const char* factory, char** errptr);

/* NOLINTNEXTLINE(readability-identifier-naming) */
typedef struct aleph_scan_stats_t {
  uint64_t files_checked;
  uint64_t files_skipped;
} aleph_scan_stats_t;

/* The C form of aleph::NewScan(), which <aleph/scan.h> describes. `family` is
 * NULL for the default column family, and `stats` may be NULL. Pass the result
 * to rocksdb_iter_destroy(). On failure, it is NULL. */
rocksdb_iterator_t* aleph_create_scan(rocksdb_t* db,
                                      const rocksdb_readoptions_t* options,
                                      rocksdb_column_family_handle_t* family,
                                      const char* begin, size_t begin_size,
                                      const char* end, size_t end_size,
                                      aleph_scan_stats_t* stats, char** errptr);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
