if(NOT TARGET aleph_study)
  return()
endif()

aleph_add_test(study_test
  SOURCES baselines_test.cc quotient_filter_test.cc report_test.cc
  LIBRARIES aleph::core aleph_study_report GTest::gmock
  OPTIMIZE)

add_test(NAME StudyQuick COMMAND aleph_study --quick)
set_tests_properties(StudyQuick PROPERTIES LABELS study/aleph_study)
