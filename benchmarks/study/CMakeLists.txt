find_package(CLI11 QUIET)
if(NOT TARGET aleph_support OR NOT CLI11_FOUND)
  aleph_skip("the study" "it needs benchmarks/support and CLI11 (Debian: libcli11-dev)")
  return()
endif()

add_library(aleph_study_report STATIC report.cc)
target_link_libraries(aleph_study_report PUBLIC aleph_support aleph_plot)

add_executable(aleph_study
  chain.cc deletes.cc growth.cc main.cc quotient.cc regimes.cc scalable.cc window.cc)
target_link_libraries(aleph_study PRIVATE aleph::core aleph_study_report CLI11::CLI11)
target_compile_options(aleph_study PRIVATE -O2)
# CLI11 is slow to compile with optimisation, and nothing in main.cc is timed.
set_source_files_properties(main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
