# Read by RocksDB's make and CMake builds when this folder is at plugin/aleph.
# CMake takes the first textual match of each setting, comments included, so
# each stays on one line, without variables.
aleph_SOURCES = core/builder/append_filter.cc core/builder/block_builder.cc core/builder/log_store.cc core/builder/recycling_output.cc core/concurrent/shared_store.cc core/hash.cc core/kernels/cpu.cc core/kernels/dispatch.cc core/levels/allocator.cc core/levels/inferred_tree.cc core/levels/key_map.cc core/levels/key_sample.cc core/levels/level_ranges.cc core/levels/tracker.cc core/memory_source.cc core/scan/key_code.cc core/scan/scan_builder.cc core/scan/scan_reader.cc core/scan/trie.cc core/sealed/block_reader.cc core/sealed/block_summary.cc core/sealed/compact_layout.cc core/sealed/compact_view.cc core/sealed/compact_writer.cc core/sealed/plan.cc core/sealed/quotient_layout.cc core/sealed/quotient_view.cc core/sealed/quotient_writer.cc core/sealed/sealed_filter.cc core/sealed/sealer.cc core/sealed/trailer.cc core/table/chunk_pool.cc core/table/region.cc plugin/c_api.cc plugin/compat/builtin_filters.cc plugin/compat/version.cc plugin/cpp_api.cc plugin/inspect/c_inspection.cc plugin/inspect/file_filter.cc plugin/inspect/filter_blocks.cc plugin/inspect/inspect.cc plugin/listener/known_tree.cc plugin/listener/listener.cc plugin/listener/old_files.cc plugin/memtable/extractor.cc plugin/memtable/filtered_rep.cc plugin/memtable/key_filter.cc plugin/memtable/memtable_factory.cc plugin/memtable/memtable_settings.cc plugin/old_releases.cc plugin/options/option_text.cc plugin/policy/bits_builder.cc plugin/policy/block_format.cc plugin/policy/cache_charge.cc plugin/policy/families.cc plugin/policy/file_log.cc plugin/policy/file_rates.cc plugin/policy/filter_policy.cc plugin/policy/known_extractors.cc plugin/policy/policy_settings.cc plugin/policy/ribbon_builder.cc plugin/policy/size_classes.cc plugin/registration.cc plugin/scan/scan_factory.cc plugin/scan/scan_property.cc
aleph_FUNC = aleph_register_objects

# The code of aleph::Filter, which the plugin does not use. ALEPH_WITH_LIBRARY=0
# leaves it out. cmake/AlephInTree.cmake does the same for CMake.
aleph_library = core/library/counters.cc core/library/counting_filter.cc core/library/envelope.cc core/library/filter.cc core/library/merging.cc core/library/packed_store.cc core/library/prefix_set.cc core/library/prefix_table.cc core/library/resizing.cc core/library/saved_filter.cc core/library/schedule.cc core/library/seal_filter.cc core/library/void_prefixes.cc
ifneq ($(filter-out 1 ON on,$(ALEPH_WITH_LIBRARY)),$(filter 0 OFF off,$(ALEPH_WITH_LIBRARY)))
$(error ALEPH_WITH_LIBRARY must be 1 or 0, not '$(ALEPH_WITH_LIBRARY)')
endif
ifeq ($(filter 0 OFF off,$(ALEPH_WITH_LIBRARY)),)
aleph_SOURCES += $(aleph_library)
endif

# aleph_CXXFLAGS would reach all of RocksDB; these flags reach aleph alone.
$(OBJ_DIR)/plugin/aleph/%.o $(OBJ_DIR)/plugin/aleph/%.cc.d: CXXFLAGS += -DALEPH_IN_TREE -Iplugin/aleph -Iplugin/aleph/core/include -Iplugin/aleph/plugin/include
