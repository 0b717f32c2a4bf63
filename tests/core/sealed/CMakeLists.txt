aleph_add_test(sealed_test OPTIMIZE
  SOURCES
    block_builder_test.cc
    block_damage_test.cc
    block_summary_test.cc
    block_test.cc
    golden_test.cc
    kernel_solving_test.cc
    kernel_test.cc
    rate_test.cc
    table_test.cc
  LIBRARIES aleph_core)

add_executable(instruction_probe EXCLUDE_FROM_ALL instruction_probe.cc)
target_link_libraries(instruction_probe PRIVATE aleph_core)

# The environment is read once, so each choice needs a process of its own.
function(aleph_add_kernel_choice_test name expected)
  add_test(NAME KernelChoice.${name}
    COMMAND sealed_test --gtest_filter=KernelTest.EnvironmentChoosesTheKernel)
  set_tests_properties(KernelChoice.${name} PROPERTIES
    ENVIRONMENT ALEPH_KERNEL=${name} LABELS core/sealed_test
    PASS_REGULAR_EXPRESSION "${expected}" FAIL_REGULAR_EXPRESSION FAILED)
endfunction()
aleph_add_kernel_choice_test(portable "active kernel: portable")
aleph_add_kernel_choice_test(sse9 "ignoring ALEPH_KERNEL=sse9")
