/* The aleph filter for programs and language bindings that use rocksdb/c.h.
 *
 * Errors follow that header's convention: *errptr is NULL or came from
 * malloc(); a failure frees it and stores a message, which the caller releases
 * with rocksdb_free(). A failure leaves the options as they were. */

#pragma once

#include <rocksdb/c.h>

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

/* Makes `alephfilter`, `alephmemtable` and `alephlistener` known to option
 * strings and OPTIONS files. The shared library calls this when it is loaded,
 * and so does each function below. All these functions fail if aleph declines
 * to run, as it does under a RocksDB release that it was not built for. With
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

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
